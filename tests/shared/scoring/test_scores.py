import math
from datetime import timedelta
from decimal import Decimal
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shared.clock import now
from shared.config.settings import Settings
from shared.markets.depth import OrderBook, Pool
from shared.scoring.fitting import fit_trust
from shared.scoring.metrics import calibration, difference, edge_sentence, score
from shared.scoring.trust import Bar, Trust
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
        | {"judge": 0.01, "blend": 0.25, "mine": 0.09}
    )
    assert board.overall.scores["judge"].log == pytest.approx(-math.log(0.9))
    assert board.overall.judge_against_openings.mean == pytest.approx(-0.35)
    assert board.sentence.startswith("Too few to tell: 1 market has")
    assert (set(board.by_model), set(board.by_category)) == (
        {MODEL, "baseline, no model"},
        {"sport"},
    )
    assert (board.by_model[MODEL].trust.shortfall, board.self_reported.n) == (
        "1 of 100 markets resolved",
        1,
    )
    assert seen.forecasts == {"resolved": 3, "made after the close": 3} | dict.fromkeys(
        ("backtest", "void", "split", "unreadable", "self-reported", "awaiting a result"), 1
    )


async def test_a_good_judge_shows_an_edge_and_is_proven(tmp_path):
    with Scribe(tmp_path) as scribe:
        scribe.history(100)
    board = (await read(scribe)).duels
    trust = board.by_model[MODEL].trust
    assert board.sentence.startswith("An edge has been shown: over 100 markets")
    assert (trust.proven, trust.weight) == (True, pytest.approx(0.5, abs=0.01))
    assert [(each.n, each.happened) for each in board.calibration["judge"]] == [
        (50, 0.2),
        (50, 0.8),
    ]


def test_no_edge_is_claimed_for_a_worse_or_an_equal_judge():
    happened = [0, 1] * 20
    assert "scored worse" in edge_sentence(difference([0.9, 0.1] * 20, [0.5] * 40, happened))
    assert "cannot be told apart" in edge_sentence(difference([0.6] * 40, [0.4] * 40, happened))


def test_z_agrees_with_the_textbook_figure_for_a_two_by_two_table():
    """With one binary input, Firth's slope is the log odds ratio with a half added to each cell."""
    cells = {(0.8, 1): 40, (0.8, 0): 10, (0.2, 1): 15, (0.2, 0): 35}
    rows = [(0.5, judge, happened) for (judge, happened), n in cells.items() for _ in range(n)]
    log_odds = math.log(40.5 * 35.5 / (10.5 * 15.5))
    error = math.sqrt(sum(1 / (50 * p * (1 - p)) for p in (40.5 / 51, 15.5 / 51)))
    assert fit_trust(rows, Bar()).z == pytest.approx(log_odds / error)


def test_a_flawless_judge_is_proven_and_a_copy_of_the_price_is_not():
    rng = Random(1)
    markets = [(price := rng.uniform(0.1, 0.9), int(rng.random() < price)) for _ in range(200)]
    assert fit_trust([(price, happened, happened) for price, happened in markets], Bar()).is_proven
    assert fit_trust([(price, price, happened) for price, happened in markets], Bar()).z is None


@given(RESOLVED, CHANCES, CHANCES)
def test_the_fitted_weight_is_bounded_and_never_does_worse_than_the_price(rows, price, judge):
    trust = fit_trust(rows, Bar())
    assert 0 <= trust.weight <= len(rows) / (len(rows) + 100)
    assert trust.z is None or math.isfinite(trust.z)
    assert (
        min(price, judge, 0.99) - 1e-4
        <= trust.blend(price, judge)
        <= max(price, judge, 0.01) + 1e-4
    )

    def loss(weight):
        blends = [(Trust(weight=weight).blend(p, j), y) for p, j, y in rows]
        return -sum(math.log(chance if y else 1 - chance) for chance, y in blends)

    assert loss(trust.weight + 1e-12) <= loss(1e-12) + 1e-6


@given(RESOLVED)
def test_scores_are_bounded_and_bins_hold_every_forecast(rows):
    price, judge, happened = map(list, zip(*rows, strict=True))
    assert 0 <= score(judge, happened).brier <= 1
    assert difference(judge, price, happened).mean == pytest.approx(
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
