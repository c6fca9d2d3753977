import math
from datetime import timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shared.formulas.crypto.model import Candle, Touch, Walk, realised
from shared.formulas.formula import Span

PATHS, STEPS = 40_000, 50


@pytest.mark.parametrize(("deviation", "waiting"), [(0.02, 0), (0.15, 0), (0.6, 0), (0.15, 0.4)])
def test_the_formula_agrees_with_simulated_prices(deviation, waiting):
    """Each step's high and low are drawn from a Brownian bridge, so no touch falls between."""
    random = np.random.default_rng(7)
    sizes = np.exp(0.7 * random.choice([-1, 0, 0, 1], (PATHS, 1)))
    step = sizes * deviation / math.sqrt((1 + math.cosh(1.4)) / 2 * STEPS)
    moves = step * random.standard_normal((PATHS, STEPS)) - step**2 / 2
    logs = moves.cumsum(axis=1)
    reach = np.sqrt(moves**2 - 2 * step**2 * np.log(random.random((PATHS, STEPS))))
    middles, counted = logs - moves / 2, slice(round(waiting * STEPS), None)
    highs, lows = (middles + reach / 2)[:, counted].max(1), (middles - reach / 2)[:, counted].min(1)
    walk = Walk(100, deviation, waiting)
    for gap in deviation * np.array([0.1, 0.5, 1, 2]):
        up, down = 100 * math.exp(gap), 100 * math.exp(-gap)
        for contract, happened in [
            (Span(low=up), logs[:, -1] > gap),
            (Span(high=down), logs[:, -1] < -gap),
            (Span(down, up), abs(logs[:, -1]) < gap),
            (Touch(up, rises=True), highs >= gap),
            (Touch(down, rises=False), lows <= -gap),
        ]:
            share = happened.mean()
            error = math.sqrt(share * (1 - share) / PATHS)
            assert walk.chance_of(contract) == pytest.approx(share, abs=4 * error), contract


@given(
    st.lists(st.floats(1e-3, 1e7), min_size=2, max_size=8).map(sorted),
    st.floats(1e-5, 3),
    st.sampled_from([0, 0.5]),
)
def test_ranges_add_up_ladders_fall_and_a_touch_is_likelier_than_a_close(levels, size, waiting):
    walk, edges = Walk(100, size, waiting), [-math.inf, *levels, math.inf]
    assert sum(map(walk.chance_of, map(Span, edges, edges[1:]))) == pytest.approx(1)
    closes = [walk.chance_of(Span(low=level)) for level in levels]
    touches = [walk.chance_of(Touch(level, rises=True)) for level in levels]
    for ladder in (closes, touches):
        assert ladder == pytest.approx(sorted(ladder, reverse=True))
    assert all(close - 1e-3 <= touch <= 1 for close, touch in zip(closes, touches, strict=True))


def test_a_known_volatility_is_recovered_from_candles():
    steps = np.random.default_rng(1).standard_normal((365, 2000)) * 0.6 / math.sqrt(365 * 2000)
    days = np.exp(steps.cumsum()).reshape(steps.shape)
    candles = [Candle(None, day[0], day.max(), day.min(), day[-1]) for day in days]
    assert realised(candles, timedelta(days=1), None).usual == pytest.approx(0.6, rel=0.05)
