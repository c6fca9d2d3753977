from datetime import timedelta
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shared.duel.deliberation import Deliberation, JudgeOpinion, MarketView
from shared.duel.log_odds_pool import pool, pool_each
from shared.duel.model_answers import Ruling
from shared.duel.terms import Choice, Framing, frame
from shared.duel.whole_event import WholeEvent
from shared.markets.offline import example_market

MARKET = example_market()
BINARY = frame(MARKET, Choice())
YES = BINARY.bull_outcome
chance = st.floats(0, 1)


def threes(strategy):
    return st.lists(strategy, min_size=3, max_size=3)


def framing(mode, event=None):
    return Framing(mode=mode, bull_index=0, bull_outcome="a", bear_outcome="b", event=event)


@pytest.mark.parametrize(
    ("chances", "pooled"),
    [
        ((0.5, 0.5, 8 / 9), 2 / 3),  # The cube root of odds of 1, 1 and 8.
        ((0.1, 0.5, 0.9), 0.5),
        ((0, 0.5, 0.5), 0.090937),
        ((0, 0, 0), 0),
        ((0.9999, 0.9999, 0.9999), 0.9999),
    ],
)
def test_the_pool_is_the_mean_in_log_odds(chances, pooled):
    assert pool(chances) == pytest.approx(pooled, abs=1e-6)


@given(threes(chance))
def test_the_pool_lies_among_its_judges_and_favours_neither_side(chances):
    assert min(chances) <= pool(chances) <= max(chances)
    assert pool([1 - each for each in chances]) == pytest.approx(1 - pool(chances), abs=2e-6)


@given(threes(st.tuples(chance, chance)))
def test_two_rivals_never_pool_to_more_than_one(pairs):
    judged = [{"a": first, "b": share * (1 - first)} for first, share in pairs]
    assert round(sum(pool_each(judged, framing("head-to-head")).values()), 9) <= 1


@given(threes(threes(chance)), st.sampled_from(["closed", "open", "ladder"]))
def test_an_events_pool_is_coherent(rows, kind):
    names, is_ladder = [*"abc"], kind == "ladder"
    event = WholeEvent(
        kind="ladder" if is_ladder else "exclusive",
        outcomes=names,
        debated="a",
        ladders=[names] * is_ladder,
        leaves_room=kind == "open",
    )
    judged = [event.coherent(dict(zip(names, row, strict=True))) for row in rows]
    pooled = [*pool_each(judged, framing("event", event)).values()]
    if is_ladder:
        assert pooled == sorted(pooled, reverse=True)
    else:
        assert (kind == "closed") - 1e-9 <= sum(pooled) <= 1 + 1e-9


@pytest.mark.parametrize(
    ("winners", "facts", "winner", "speaker", "doubt"),
    [
        (("bull", "bear", "bull"), (True, True, False), "bull", 3, "only after a review"),
        (("bear", "bear", "bear"), (True, None, False), "bear", 2, "most of the judges lacked"),
        (("bull", "bear", "inconclusive"), (True,) * 3, "inconclusive", 3, "only after a review"),
    ],
)
def test_three_judges_decide_by_majority_in_any_order(winners, facts, winner, speaker, doubt):
    reached = Deliberation()
    for seat in (3, 1, 2):
        assert reached.blind is None
        ruling = Ruling(
            reasoning=f"Judge {seat}.",
            winner=winners[seat - 1],
            confidence=0.6,
            had_facts=facts[seat - 1],
            probability=(0.2, 0.6, 0.7)[seat - 1],
        )
        reached = reached.with_opinion(JudgeOpinion.of(ruling, BINARY, seat, "m"), 3, BINARY)
    ruling = reached.ruling(BINARY)
    assert (ruling.winner, ruling.reasoning) == (winner, f"Judge {speaker}.")
    assert ruling.probability == pool([0.2, 0.6, 0.7])
    assert doubt in reached.doubt


def test_the_reviewer_gets_a_few_past_prices_and_none_from_the_future():
    hours = range(700, -5, -1)
    points = [(MARKET.fetched_at - timedelta(hours=age), Decimal("0.5")) for age in hours]
    history = MarketView.of(MARKET, BINARY, {YES: points}).prices[YES].history
    ages = [round((MARKET.fetched_at - each.at) / timedelta(hours=1)) for each in history]
    assert ages == [700, 336, 168, 72, 48, 24, 12, 6, 3, 1, 0]
