import numpy as np
import pytest

from benchmarks.league import WORLDS, first_shown
from shared.scoring.paired import Pairing, gain


def test_each_event_has_one_vote():
    ladder = [Pairing(0, 0.9, 0.5, 1)] * 9
    found = gain([*ladder, Pairing(1, 0.5, 0.9, 1)])
    assert (found.events, found.mean, found.interval) == (2, pytest.approx(0), None)


def test_events_on_which_the_two_agree_give_no_interval():
    agreed = [Pairing(n, 0.6, 0.6, n % 2) for n in range(500)]
    differed = [Pairing(500 + n, 0.9, 0.5, 1) for n in range(30)]
    assert gain(agreed + differed[1:]).interval is None
    assert gain(agreed + differed).reversed().is_under(0)


@pytest.mark.parametrize("world", ["equal", "long shots"])
def test_looking_again_and_again_seldom_parts_equals(world):
    rng = np.random.default_rng(1)
    shown = [first_shown(WORLDS[world](rng, 400), every=20) for _ in range(60)]
    assert sum(map(bool, shown)) <= 3


def test_a_much_better_forecaster_is_found():
    rng = np.random.default_rng(1)
    assert all(first_shown(WORLDS["skill against noise"](rng, 1000), every=50) for _ in range(10))
