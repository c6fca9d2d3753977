from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from shared.scoring.trust import Bar, Trust
from shared.scoring.trust_fit import fit_trust
from shared.scoring.wealth import chance
from shared.services.jobs.autopilot.proof_estimate import advice_on, provable_at
from tests.support.worlds import LAST_DAY, logit, noise, runs, skilled

AT, DAY = datetime(2030, 1, 1, tzinfo=UTC), timedelta(days=1)


def given_up_on(make_world):
    """In how many of 100 runs of 200 events."""
    count = 0
    for rng, price in runs(100, np.linspace(0.1, 0.9, 81), markets=200):
        world = make_world(rng, price)
        calls = world.calls(chance(logit(price) + world.judges[0]))
        count += fit_trust(calls, Bar(), LAST_DAY).is_worse_than_the_price
    return count


def test_noise_is_given_up_on_and_skill_is_not():
    assert given_up_on(lambda rng, price: noise(rng, price, 1)) >= 85
    assert given_up_on(lambda rng, price: skilled(rng, price, 0.8)) <= 2


@pytest.mark.parametrize(
    ("trust", "per_day", "days"),
    [
        (Trust(counted=48, wealth=15), 10, 5 + 3),
        (Trust(counted=99, wealth=25), 10, 1),
        (Trust(counted=98, wealth=25), 0, 2),
        (Trust(counted=48, wealth=15), 0, None),
        (Trust(), 10, None),
        (Trust(counted=99), 10, None),
        (Trust(counted=10, wealth=6), 10, None),
        (Trust(counted=200, wealth=2), 10, None),
        (Trust(counted=72, wealth=20**0.5 + 1e-9), 10, 7 + 3),
        (Trust(counted=100, wealth=20**0.5 + 1e-9), 7, 14 + 3),
        (Trust(counted=100, wealth=0.9), 10, None),
        (Trust(counted=100, wealth=30, status="proven"), 10, None),
        (Trust(counted=48, wealth=0.4, price_lead=4), 10, None),
    ],
)
def test_when_the_test_could_first_be_met(trust, per_day, days):
    ends = [AT + 2 * DAY, AT + DAY]
    assert provable_at(trust, ends, per_day, 3 * DAY, AT) == (days and AT + days * DAY)


@pytest.mark.parametrize(
    ("changes", "opening"),
    [
        ({}, "Stop paying for it"),
        ({"counted": 29}, "Unproven"),
        ({"wealth": 1.1}, "Unproven"),
        ({"price_lead": 2.9}, "Unproven"),
    ],
)
def test_only_a_clear_loser_is_not_worth_paying_for(changes, opening):
    trust = Trust(**{"counted": 30, "wealth": 0.5, "price_lead": 3} | changes)
    assert advice_on(trust, None, is_paid=True).startswith(opening)
