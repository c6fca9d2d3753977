from dataclasses import replace
from datetime import timedelta
from decimal import Decimal
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shared.clock import now
from shared.config.settings import Settings
from shared.duel.assessment import Margins, assess
from shared.duel.holding_advice import Judged, advise
from shared.duel.model_answers import HeadToHeadRuling, Ruling
from shared.duel.terms import Choice, frame
from shared.markets.order_books import MarketMaker, OrderBook
from shared.markets.positions import Bid, HeldQuote, bids_for
from shared.scoring.trust import Trust
from shared.venues.manifold.records import Question
from shared.venues.polymarket.records import binary
from tests.support.manifold import manifold_choice
from tests.support.venues import gamma_market

MARGINS = Margins.of(Settings.model_construct(), Decimal(1000))
MARKET = binary(gamma_market(outcomePrices=[0.5, 0.5], bestBid=0.49, bestAsk=0.51))
PROVEN, UNPROVEN = Trust("proven", 1.0), Trust()
SAID = {"reasoning": "Because.", "winner": "bull", "confidence": 0.6}


def held(outcome="Yes", market=MARKET, backs=True):
    side = {"contract": market.ref, "is_first_side": outcome == "Yes"}
    side = side if market.is_binary else dict.fromkeys(side)
    return SimpleNamespace(market_id=market.ref, outcome=outcome, backs=backs, **side)


def advice(chance, trust=UNPROVEN, side="Yes", shares=100, held_back=None, age=None, **changes):
    framing, began = frame(MARKET, Choice()), now() - (age or timedelta(minutes=1))
    assessment = assess(Ruling(probability=chance, **SAID), framing, MARKET, MARGINS, trust)
    quote = {
        "price": 0.5,
        "cost_to_add": 0.51,
        "bids": [Bid(price=0.49, shares=shares)],
        "read_at": now(),
    } | dict.fromkeys(("priced_by", "untradable_reason", "paid"))
    judged = Judged("d", MARKET, framing, assessment, began, held_back)
    judged = changes.pop("edit", lambda same: same)(judged)
    in_all, shares = Decimal(changes.pop("in_all", shares)), Decimal(shares)
    quote = HeldQuote(**quote | changes)
    return advise(judged, held(side), shares, quote, MARGINS, now(), in_all=in_all)


def in_play_money(judged):
    return replace(judged, market=judged.market.model_copy(update={"play_money": True}))


def untradable_then(judged):
    then = judged.assessment.model_copy(update={"untradable_reason": "it is in play"})
    return replace(judged, assessment=then)


@pytest.mark.parametrize(
    ("case", "action", "words"),
    [
        (
            {"chance": 0.39},
            "look",
            "The duel gives Yes a 39% chance, and selling brings 49 cents a share.",
        ),
        ({"chance": 0.395}, "hold", "brings 49 cents a share. The edge is too small"),
        ({"chance": 0.61}, "look", "The duel gives Yes a 61% chance, and buying more costs 51"),
        ({"chance": 0.605}, "hold", "51 cents a share. The edge is too small"),
        ({"chance": 0.7, "side": "No"}, "look", "The duel gives No a 30% chance"),
        ({"chance": 0.1, "held_back": "it had no review"}, "hold", "It had no review."),
        ({"chance": 0.1, "bids": []}, "hold", "nobody is bidding"),
        ({"chance": 0.1, "untradable_reason": "it is in play"}, "hold", "in play"),
        ({"chance": 0.7, "price": 0.3, "cost_to_add": 0.31}, "hold", "moved 20 points"),
        ({"chance": 0.1, "age": timedelta(days=4)}, "hold", "over 3 days old"),
        ({"chance": 0.1, "read_at": now() - timedelta(hours=1)}, "hold", "No fresh price"),
        (
            {"chance": 0.45, "trust": PROVEN},
            "sell",
            "Allowing for the price, the duel gives Yes a 45% chance",
        ),
        ({"chance": 0.45, "trust": Trust("proven", 0.5)}, "hold", "The edge is too small"),
        ({"chance": 0.7, "trust": PROVEN}, "hold", "already hold the advised $20.00"),
        ({"chance": 0.7, "trust": PROVEN, "shares": 10, "in_all": 100}, "hold", "already hold"),
        ({"chance": 0.1, "trust": PROVEN, "edit": untradable_then}, "hold", "at the verdict"),
        (
            {"chance": 0.7, "trust": PROVEN, "edit": in_play_money},
            "add",
            "It is play money, so no stake is given",
        ),
        ({"chance": 0.7, "edit": untradable_then}, "hold", "not be traded at the verdict"),
        ({"chance": 0.1, "bids": [Bid(price=0.49, shares=0.01)]}, "hold", "Less than one share"),
    ],
)
def test_the_margins_are_those_of_any_position(case, action, words):
    found = advice(**case)
    assert (found.action, words in found.reason) == (action, True), found.reason


@pytest.mark.parametrize("age", [None, timedelta(days=4)])
def test_the_baseline_does_not_read_as_advice(age):
    found = advice(0.48, age=age, edit=lambda judged: replace(judged, is_baseline=True))
    assert (found.action, found.headline, found.is_against) == ("hold", "No model asked", False)


def test_a_hold_for_want_of_a_price_is_marked_as_such():
    unread = advice(0.1, read_at=now() - timedelta(hours=1))
    assert (unread.awaits_price, advice(0.5).awaits_price) == (True, False)


def test_a_proven_forecaster_sizes_by_the_bids_and_by_what_is_held():
    thin = [Bid(price=0.49, shares=30), Bid(price=0.3, shares=70)]
    sale, more = advice(0.4, PROVEN, bids=thin), advice(0.7, PROVEN, shares=10)
    assert (sale.sell_shares, round(sale.sell_down_to, 2)) == (30, Decimal("0.43"))
    assert (more.action, more.add_usd, round(more.buy_up_to, 2)) == ("add", 15, Decimal("0.67"))
    assert sale.headline.startswith("Sell Yes: 30 shares at 43")
    assert more.headline.startswith("Add to Yes: $15.00 at up to 6")


@given(st.floats(0.01, 0.99), st.sampled_from(["Yes", "No"]))
def test_an_unproven_forecaster_never_gives_an_order(chance, side):
    found = advice(chance, side=side)
    assert {found.sell_shares, found.sell_down_to, found.add_usd, found.buy_up_to} == {None}
    way = "buying more" if found.probability > 0.5 else "selling"
    assert (found.action, found.headline) in [("hold", "Hold"), ("look", f"Worth a look: {way}")]
    assert found.reason.startswith(f"The duel gives {side} a")
    assert float(found.probability) == pytest.approx(
        chance if side == "Yes" else 1 - chance, abs=1e-6
    )


def test_in_a_head_to_head_each_outcome_has_its_own_probability():
    row = manifold_choice({"Lions": 0.5, "Tigers": 0.3, "Bears": 0.2})
    market = Question.model_validate(row).market()
    framing = frame(market, Choice(bull="Lions", bear="Tigers"))
    ruling = HeadToHeadRuling(probability=0.3, bear_probability=0.55, **SAID)
    assessment = assess(ruling, framing, market, MARGINS, UNPROVEN)
    judged = Judged("d", market, framing, assessment, now(), None)
    sides = [held("Tigers", market), held("Lions", market, backs=False), held("Bears", market)]
    found = [each and tuple(map(float, each)) for each in map(judged.on, sides)]
    assert found == [(0.55, 0.3), (0.7, 0.5), None]


@given(st.dictionaries(st.integers(1, 99), st.integers(1, 300), min_size=1), st.integers(1, 900))
def test_a_sale_walks_the_book_level_by_level(levels, shares):
    asks = sorted((Decimal(cents) / 100, Decimal(size)) for cents, size in levels.items())
    left, expected = shares, 0
    for ask, size in asks:
        expected, left = expected + min(size, left) * (1 - ask), max(left - size, 0)
    bids = bids_for(Decimal(shares), OrderBook(asks), asks[0][0])
    assert sum(bid.shares for bid in bids) == shares - left
    assert abs(sum(bid.price * bid.shares for bid in bids) - expected) < Decimal("0.001")


def test_a_sale_to_a_market_maker_follows_its_curve():
    """Buying 50 No from a pool of 100 each costs c, where (100 + c) * (50 + c) = 10,000."""
    maker = MarketMaker(Decimal(100), Decimal(100), Decimal("0.5"))
    bids = bids_for(Decimal(50), maker, Decimal("0.5"))
    assert float(sum(bid.price * bid.shares for bid in bids)) == pytest.approx(21.922, abs=0.02)
