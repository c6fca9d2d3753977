"""The later price in a few seeded worlds. `benchmarks/later_price.py` has the full figures."""

import numpy as np
import pytest

from tests.support.later_worlds import KNOWING_NOTHING, skilled

PRICES = np.linspace(0.1, 0.9, 81)


def seen_after(make, runs, events, *world, **how):
    rng = np.random.default_rng(7)
    worlds = (make(rng, rng.choice(PRICES, events), *world) for _ in range(runs))
    return np.array([each.seen_after(**how) for each in worlds])


@pytest.mark.parametrize("are_purchases", [False, True])
@pytest.mark.parametrize("make", KNOWING_NOTHING)
def test_knowing_nothing_seldom_looks_good(make, are_purchases):
    assert np.isfinite(seen_after(make, 60, 400, are_purchases=are_purchases)).sum() <= 3


@pytest.mark.parametrize(("spread", "events"), [(0.01, 200), (0.015, 300)])
def test_skill_that_the_market_half_learns_is_soon_seen(spread, events):
    assert np.median(seen_after(skilled, 200, events, spread=spread)) <= events


def test_small_gaps_that_the_market_closes_come_to_weigh_more():
    assert np.median(seen_after(skilled, 30, 400, 0.12, 1, 0.01, spread=0.005)) <= 300
