import math
from datetime import timedelta
from decimal import Decimal
from random import Random
from statistics import stdev

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shared.clock import now
from shared.config.settings import Settings
from shared.markets.order_books import OrderBook, Pool
from shared.scoring.metrics import calibration, difference, score
from shared.services.overview import overview
from shared.store.database import Database
from tests.support.record import MODEL, Scribe

CHANCES = st.floats(0, 1)
RESOLVED = st.lists(st.tuples(CHANCES, CHANCES, st.integers(0, 1)), min_size=1, max_size=40)


async def read(scribe):
    async with Database.open(scribe.path) as database:
        return await overview(database, Settings())


async def test_only_a_markets_first_timely_live_forecast_counts(tmp_path):
    with Scribe(tmp_path) as scribe:
        scribe.forecast("counts", 0.9, mine=0.7, category="Sport")
        scribe.forecast("counts", 1.0)
        scribe.forecast("counts", 0.5, model="baseline")
        scribe.resolve("counts", "Yes")
        scribe.forecast("counts", 1.0, model="local:hindsight")
        for market, forecast, resolution in [
            ("closed", {"was_open": False}, {}),
            ("closed earlier", {}, {"closed_at": now() - timedelta(days=1)}),
            ("replay", {"mode": "backtest"}, {}),
            ("void", {}, {"result": "void"}),
            ("split", {}, {"result": "split"}),
            ("odd", {}, {"result": "unreadable"}),
            ("question:own", {}, {"author": "operator"}),
        ]:
            scribe.forecast(market, 1.0, **forecast)
            scribe.resolve(market, "Yes", **resolution)
        scribe.forecast("waiting", 0.3)
    seen = await read(scribe)
    board = seen.duels
    assert {name: each.brier for name, each in board.overall.scores.items()} == pytest.approx(
        {"price": 0.25, "bull_opening": 0.16, "bear_opening": 0.64, "mean_of_openings": 0.36}
        | {"judge": 0.01, "final": 0.01, "blend": 0.25, "mine": 0.09}
    )
    assert board.overall.scores["judge"].log == pytest.approx(-math.log(0.9))
    assert board.overall.judge_against_openings.mean == pytest.approx(-0.35)
    assert board.sentence.startswith("Too few to tell")
    assert (set(board.by_model), set(board.by_category)) == (
        {MODEL, "baseline, no model"},
        {"sport"},
    )
    trust = board.by_model[MODEL].trust
    assert (trust.counted, trust.overdue, board.self_reported.n) == (4, 1, 1)
    assert seen.forecasts == {"resolved": 3, "made after the close": 3} | dict.fromkeys(
        ("backtest", "void", "split", "unreadable", "self-reported", "awaiting a result"), 1
    )


async def test_the_worked_example_of_each_score_in_the_docs(tmp_path):
    with Scribe(tmp_path) as scribe:
        for market, judge, price, winner in [("a", 0.7, 0.5, "Yes"), ("b", 0.4, 0.2, "No")]:
            scribe.forecast(market, judge, price)
            scribe.resolve(market, winner)
    overall = (await read(scribe)).duels.overall
    judge, price = overall.scores["judge"], overall.scores["price"]
    figures = (judge.brier, price.brier, judge.log, price.log, overall.against_price["judge"].mean)
    assert [round(each, 3) for each in figures] == [0.125, 0.145, 0.434, 0.458, -0.02]


def test_an_interval_is_as_wide_for_ladders_as_for_one_rung_of_each():
    rng = Random(1)
    rungs = [(rng.random(), 0.5, rng.randint(0, 1), event) for event in range(30)]
    alone, ladders = (difference(*zip(*rungs * times, strict=True)) for times in (1, 10))
    assert (ladders.n, ladders.events) == (300, 30)
    assert ladders.interval_95 == pytest.approx(alone.interval_95)
    error = stdev((judge - y) ** 2 - 0.25 for judge, _, y, _ in rungs) / math.sqrt(30)
    assert alone.interval_95[1] - alone.mean == pytest.approx(1.96 * error)
    assert difference(*zip(*rungs[:29] * 10, strict=True)).interval_95 is None


@given(RESOLVED)
def test_scores_are_bounded_and_bins_hold_every_forecast(rows):
    price, judge, happened = map(list, zip(*rows, strict=True))
    assert 0 <= score(judge, happened).brier <= 1
    assert difference(judge, price, happened, happened).mean == pytest.approx(
        score(judge, happened).brier - score(price, happened).brier, abs=1e-9
    )
    assert sum(each.n for each in calibration(judge, happened)) == len(rows)


def test_a_fill_walks_the_book_from_the_best_ask_and_stops_at_the_limit():
    levels = [
        (Decimal(price), Decimal(size)) for price, size in (("0.9", 999), ("0.5", 10), ("0.4", 10))
    ]
    fill = OrderBook(levels, Decimal("0.04")).buy(Decimal(100), Decimal("0.6"))
    assert (fill.cost, fill.payout) == (Decimal("9.196"), 20)


def test_the_pools_curve_gives_the_venues_worked_example():
    fill = Pool(Decimal(100), Decimal("0.36"), Decimal("0.02")).buy(
        Decimal("6.4301"), Decimal("0.9")
    )
    assert (fill.cost, round(fill.payout, 3)) == (Decimal("6.4301"), Decimal("15.186"))


CENTS = st.decimals("0.01", "0.99", places=2)
SIZES = st.decimals(1, 5000, places=2)


@given(
    st.lists(st.tuples(CENTS, SIZES), max_size=5),
    SIZES,
    CENTS,
    SIZES,
    CENTS,
    st.decimals(0, "0.07", places=3),
)
def test_no_fill_passes_its_budget_or_its_limit(asks, pool, chance, budget, limit, fee):
    for depth in (OrderBook(asks, fee), Pool(pool, chance, fee)):
        fill = depth.buy(budget, limit)
        assert 0 <= fill.cost <= budget
        assert fill.cost <= fill.payout * limit + Decimal("0.00001")
