"""How often the league's interval parts two forecasters, when it is looked at every ten events."""

import statistics

import numpy as np

from shared.scoring.paired import Pairing, gain

RUNS, EVENTS = 300, 1500


def _world(errors, centre=0.0, spread=1.2):
    """The truth is drawn in log-odds, and each forecaster sees it with an error of its own."""

    def draw(rng, count):
        truth = rng.normal(centre, spread, count)
        happened = rng.random(count) < 1 / (1 + np.exp(-truth))
        first, second = (1 / (1 + np.exp(-truth - rng.normal(0, e, count))) for e in errors)
        columns = range(count), first.tolist(), second.tolist(), happened.tolist()
        return list(map(Pairing, *columns))

    return draw


WORLDS = {
    "equal": _world((0.6, 0.6)),
    "long shots": _world((0.8, 0.8), centre=-3, spread=0.5),
    "a little better": _world((0.4, 0.7)),
    "skill against noise": _world((0.4, 1.2)),
}


def first_shown(pairings, every=10):
    """After how many events either is first called the better, if ever."""
    for count in range(every, len(pairings) + 1, every):
        found = gain(pairings[:count])
        if found.is_shown or found.is_under(0):
            return count
    return None


def main():
    for name, draw in WORLDS.items():
        rng = np.random.default_rng(0)
        shown = [first_shown(draw(rng, EVENTS)) for _ in range(RUNS)]
        median = statistics.median(each or float("inf") for each in shown)
        true_gain = gain(draw(rng, 200_000)).mean
        parted = sum(map(bool, shown)) / RUNS
        print(f"{name}: gain {true_gain:.3f}, parted in {parted:.1%}, at a median of {median}")


if __name__ == "__main__":
    main()
