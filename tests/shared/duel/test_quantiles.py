"""Scales as they are read from labels, and their prices from a model's quantiles."""

import json
import random
from datetime import UTC, datetime
from itertools import pairwise
from statistics import NormalDist

import pytest

from shared.duel.event_answers import EventReviewAnswer, answer_for
from shared.duel.terms import Brief, Choice, frame
from shared.duel.user_message import dossier, scales_of
from shared.duel.whole_event import WholeEvent
from shared.llm.strict_json import InvalidAnswer, read_answer
from shared.markets.ladders import ladders_in
from shared.markets.market import Market, Outcome

NOW = datetime(2027, 1, 1, tzinfo=UTC)
CHANCES = (0.02, 0.1, 0.25, 0.5, 0.75, 0.9, 0.98)


def buckets(*names, question="How many?", **fields):
    outcomes = [Outcome(name=name) for name in names]
    fields |= {"outcomes": outcomes, "exhaustive": False, "fetched_at": NOW}
    return Market(venue="file", id="m", question=question, **fields)


def ladder(wording, *labels):
    outcomes = [Outcome(name=label, question=wording.format(label)) for label in labels]
    fields = {"outcomes": outcomes, "ladders": ladders_in(outcomes), "exclusive": False}
    return buckets(*labels).model_copy(update=fields)


def conditions(market):
    brief = Brief.of(market, frame(market, Choice()), NOW)
    return [[*scale["happens_if"].values()] for scale in scales_of(brief).get("scales", [])]


def prices(market, *curves, step=0):
    given = [
        {
            "scale": number,
            "step": step,
            "quantiles": [{"value": value, "chance_at_or_below": p} for value, p in points],
        }
        for number, points in enumerate(curves, 1)
    ]
    reply = json.dumps({"explanation": "Why.", "distributions": given, "probabilities": []})
    return read_answer(reply, answer_for(WholeEvent.of(market), EventReviewAnswer)).chances()


POSTS = buckets("<300", "300-319", "320-339", "340+")
CUTS = buckets("0 cuts", "1 cut", "2 cuts", "3+ cuts")
GOALS = ladder("Will they score {}?", "1+ goals", "2+ goals", "3+ goals")
CPI = ladder("Will CPI rise {}?", "Above 0.1%", "Above 0.2%", "Above 0.3%")
TOUCH = ladder("What will it hit? {}", "↑ 110k", "↑ 120k", "↑ 130k", "↓ 95k", "↓ 90k", "↓ 80k")
DATES = ladder("A deal by {}?", "January 10, 2027", "January 20, 2027", "January 30, 2027")


@pytest.mark.parametrize(
    ("names", "edges"),
    [
        (["<300", "300-319", "320\u2013339", "340+"], [299.5, 319.5, 339.5]),
        (["68° or below", "69° to 70°", "71° to 72°", "73° or above"], [68.5, 70.5, 72.5]),
        (["-3°C or below", "-2°C", "-1°C", "0°C or higher"], [-2.5, -1.5, -0.5]),
        (["<100k", "100-110k", "110k-120k", ">120k"], [100_000, 110_000, 120_000]),
        (["Less than $900k", "$900k-$1m", "$1-1.1m", "$1.1m+"], [900_000, 10**6, 1_100_000]),
        (["≤0.1%", "0.2%", "0.3%", "≥0.4%"], [0.15, 0.25, 0.35]),
        (["50+ bps decrease", "25 bps decrease", "No change", "25+ bps increase"], None),
        (["Smith 0-5%", "Jones 5-10%", "Smith 10-15%"], None),
        (["1-0", "2-0", "2-1", "3-1"], None),
        (["January 1-7", "January 8-14", "January 15-21"], None),
        (["0-9", "10-19", "40-49", "50-59"], None),
        (["0-9", "10-19", "20-29", "Other"], None),
    ],
)
def test_buckets_are_read_only_if_they_follow_on_from_each_other(names, edges):
    scales = WholeEvent.of(buckets(*names)).scales
    expected = [[*pairwise([None, *edges, None])]] if edges else []
    assert [[(span.low, span.high) for span in each.spans] for each in scales] == expected


def test_a_model_is_told_where_each_rung_lies():
    assert conditions(POSTS) == [
        ["x < 299.5", "299.5 < x < 319.5", "319.5 < x < 339.5", "x > 339.5"]
    ]
    assert conditions(GOALS) == [["x >= 1", "x >= 2", "x >= 3"]]
    assert conditions(CPI) == [["x > 0.1", "x > 0.2", "x > 0.3"]]
    assert conditions(DATES) == [["x <= 30", "x <= 20", "x <= 10"]]
    assert sorted(conditions(TOUCH)) == [
        ["x <= 95000", "x <= 90000", "x <= 80000"],
        ["x >= 110000", "x >= 120000", "x >= 130000"],
    ]


def test_normal_quantiles_give_normal_buckets():
    curve = NormalDist(322, 15)
    edges = [0, *map(curve.cdf, (299.5, 319.5, 339.5)), 1]
    found = prices(POSTS, [(curve.inv_cdf(p), p) for p in CHANCES])
    assert [*found.values()] == pytest.approx([b - a for a, b in pairwise(edges)], abs=1e-4)


def test_counts_and_rounded_figures_are_cut_between_their_values():
    lumpy = [(0.5, 0.85), (1.5, 0.95), (2.5, 0.99)]
    assert [*prices(CUTS, lumpy, step=1).values()] == pytest.approx([0.85, 0.1, 0.04, 0.01])
    assert [*prices(GOALS, lumpy, step=1).values()] == pytest.approx([0.15, 0.05, 0.01])
    rates = [(0.15, 0.2), (0.25, 0.6), (0.35, 0.9)]
    assert [*prices(CPI, rates, step=0.1).values()] == pytest.approx([0.8, 0.4, 0.1])


def test_a_touch_ladder_has_its_own_extreme_and_a_certain_bound():
    high = [(100_000, 0), (120_000, 0.8), (130_000, 0.95)]
    low = [(80_000, 0.05), (90_000, 0.3), (100_000, 1)]
    is_up_first = WholeEvent.of(TOUCH).scales[0].spans[0].low is not None
    found = prices(TOUCH, *([high, low] if is_up_first else [low, high]))
    assert [found[each.name] for each in TOUCH.outcomes] == pytest.approx(
        [0.6, 0.2, 0.05, 0.65, 0.3, 0.05]
    )


def test_a_deadline_may_never_be_met():
    assert [*prices(DATES, [(20, 0.19), (30, 0.19)]).values()] == pytest.approx([0.19, 0.19, 0.1])


def test_buckets_that_are_not_priced_keep_their_share():
    many = buckets(*(f"{low}-{low + 9}" for low in range(0, 200, 10)))
    assert sum(prices(many, [(-0.5, 0), (119.5, 0.7), (199.5, 1)]).values()) == pytest.approx(
        0.7, abs=1e-4
    )


@pytest.mark.parametrize(
    ("points", "problem"),
    [([(300, 0.9), (340, 0.1)], "must not fall"), ([(0.3, 0.1), (0.34, 0.9)], "in full")],
)
def test_quantiles_that_cannot_be_meant_are_asked_for_again(points, problem):
    with pytest.raises(InvalidAnswer, match=problem):
        prices(POSTS, points)


@pytest.mark.parametrize(
    ("market", "low", "high"), [(POSTS, 250, 400), (CUTS, 0, 5), (GOALS, 0, 5), (DATES, -5, 60)]
)
def test_any_quantiles_give_coherent_prices_that_move_with_them(market, low, high):
    draw = random.Random(1)
    for _ in range(60):
        count, digits = draw.randint(2, 9), draw.choice([0, 1, 6])
        values = sorted(round(draw.uniform(low, high), digits) for _ in range(count))
        chances = sorted(round(draw.random(), digits or 1) for _ in range(count))
        points, step = [*zip(values, chances, strict=True)], draw.choice([0, 0.5, 1])
        found = [*prices(market, points, step=step).values()]
        assert all(0 < chance < 1 for chance in found)
        if market.exclusive:
            assert sum(found) == pytest.approx(1)
        else:
            assert found == sorted(found, reverse=True)
        if market is GOALS:
            higher = prices(market, [(value + 1, p) for value, p in points], step=step)
            assert all(a >= b - 1e-6 for a, b in zip(higher.values(), found, strict=True))


@pytest.mark.parametrize(
    ("question", "category", "has_a_third"),
    [
        ("Denver at Kansas City", "Sports", False),
        ("Sinner vs. Alcaraz", None, False),
        ("Which party wins at the polls?", "Politics", True),
    ],
)
def test_a_two_sided_game_has_no_third_outcome(question, category, has_a_third):
    market = buckets("A", "B", question=question, category=category, opened_at=NOW)
    for choice in (Choice(bull="A", bear="B"), Choice()):
        told = json.loads(dossier(Brief.of(market, frame(market, choice), NOW)))
        assert told["market"]["an_unlisted_outcome_could_win"] is has_a_third
    assert len(told["give_a_probability_for"]) == 2 + has_a_third
    assert told["market"]["opened"] == "2027-01-01 00:00 UTC"
