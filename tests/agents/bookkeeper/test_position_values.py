"""Properties of the money, over seeded stakes, pools and endings."""

from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.bookkeeper import pool_shares
from agents.bookkeeper.position_values import value
from shared.markets.endings import market_state
from shared.markets.market import Market, Outcome
from shared.markets.order_books import Pool
from shared.markets.payout import Payout
from shared.money import MICRO
from shared.store.paper_bets import Position

dollars = st.decimals("0.1", 500, places=2)
shares = st.sampled_from([Decimal(0), Decimal(1)]) | st.decimals(0, 1, places=4)
payouts = st.builds(Payout, per_share=shares | st.none())
pools = st.lists(st.integers(5, 5000), min_size=2, max_size=6).map(
    lambda counts: {str(index): Decimal(count) for index, count in enumerate(counts)}
)


def position(cost, payout, backs=True):
    about = dict.fromkeys(("duel_id", "market_id", "event_id", "priced_by", "opened_at"), "x")
    money = {"cost": cost, "payout": payout, "worth": cost}
    return Position(**about, **money, book="shadow", outcome="A", backs=backs)


def worth(held, payout):
    outcomes = [Outcome(name="A", payout=payout), Outcome(name="B")]
    quote = Market(venue="kalshi", id="x", question="?", outcomes=outcomes, status="closed")
    return value(held, quote, outcomes[0], [held])


@given(dollars, dollars, payouts)
def test_the_two_sides_of_a_contract_share_one_payout_or_get_their_stakes_back(cost, gain, payout):
    sides = [worth(position(cost, cost + gain, backs), payout) for backs in (True, False)]
    (backing, opposing), statuses = zip(*sides, strict=True)
    if payout.per_share is None:
        assert sides == [(cost, "void")] * 2
    else:
        assert 0 <= cost + gain - backing - opposing <= MICRO
        assert 0 <= (cost + gain) * payout.per_share - backing < MICRO
        assert set(statuses) == ({"split"} if 0 < payout.per_share < 1 else {"won", "lost"})


@given(dollars, dollars, st.lists(payouts | st.none(), max_size=5), payouts)
def test_only_the_last_result_decides_however_often_it_was_corrected(cost, gain, earlier, last):
    held = fresh = position(cost, cost + gain)
    for payout in earlier:
        amount, status = worth(held, payout)
        assert (status == "open") == (payout is None)
        held = held.model_copy(update={"worth": amount, "status": status})
    assert worth(held, last) == worth(fresh, last)


@given(pools, dollars, st.booleans())
def test_an_untouched_pool_pays_what_the_fill_promised_and_buys_back_at_cost(others, stake, backs):
    names = [name for name in others if (name == "0") == backs]
    whole = sum(count**2 for count in others.values())
    chance = sum(others[name] ** 2 for name in names) / whole
    fill = Pool(whole.sqrt(), chance, Decimal(0)).buy(stake, Decimal(1))
    held = pool_shares.bought(others, names, fill.cost)
    after = pool_shares.together(others, held)
    assert pool_shares.sold(after, held) == pytest.approx(fill.cost)
    for name in others:
        promised = fill.payout if name in names else 0
        assert float(pool_shares.redeemed(after, held, name)) == pytest.approx(
            float(promised), abs=1e-4
        )


@given(pools, dollars)
def test_every_ending_pays_out_the_whole_pool_and_no_more(others, stake):
    held = pool_shares.bought(others, ["0"], stake)
    after = pool_shares.together(others, held)
    size = sum(count**2 for count in others.values()).sqrt() + stake
    assert pool_shares.liquidated(after, held) + pool_shares.liquidated(
        after, others
    ) == pytest.approx(size)
    for winner in others:
        paid = pool_shares.redeemed(after, held, winner) + pool_shares.redeemed(
            after, others, winner
        )
        assert paid == pytest.approx(size)


@given(st.lists(st.sampled_from(["open", "closed"]) | payouts, min_size=2, max_size=6))
def test_an_event_loses_no_contract_and_has_ended_only_when_each_is_paid(states):
    outcomes = [
        Outcome(name=str(index), payout=None if isinstance(state, str) else state)
        for index, state in enumerate(states)
    ]
    stands = market_state(outcomes, [state == "open" for state in states])
    after = sorted([*stands.outcomes, *stands.left_out], key=lambda each: each.name)
    assert len(stands.outcomes) >= 2
    assert all(was.payout in (None, now.payout) for was, now in zip(outcomes, after, strict=True))
    assert (stands.status not in ("open", "closed")) == all(each.payout for each in after)
