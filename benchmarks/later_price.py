"""The later price against luck and skill: `uv run python -m benchmarks.later_price`.

It needs ../shared/data/forecastbench, for its prices.
"""

import sys

import numpy as np

from tests.support.later_worlds import KNOWING_NOTHING, bouncing_midpoint, skilled
from tests.support.real_forecasts import DATA, questions
from tests.support.worlds import SPREAD

RUNS, EVENTS, SEED = 1000, 2000, 914


def luck(rng: np.random.Generator, prices: list[float]) -> None:
    print("Ever good, knowing nothing. A side costs 1.5 cents, or 0, over its price: as forecasts,")
    print("then as real purchases.")
    for make in KNOWING_NOTHING:
        looked_good = np.zeros(4)
        # A midpoint cannot bounce where there is no spread.
        spreads = (SPREAD, SPREAD if make is bouncing_midpoint else 0)
        for _ in range(RUNS):
            world = make(rng, rng.choice(prices, EVENTS))
            looked_good += [
                world.seen_after(spread, are_purchases) < np.inf
                for are_purchases in (False, True)
                for spread in spreads
            ]
        print(f"{make.__name__:<18}", *(f"{each / RUNS:6.1%}" for each in looked_good), flush=True)


def skill(rng: np.random.Generator, prices: list[float]) -> None:
    print("Median events until skill is seen, when a side costs 1.5, 1 and 0.5 cents more")
    for level, learned in ((0.3, 0.5), (0.5, 0.5), (0.3, 0.25)):
        worlds = [skilled(rng, rng.choice(prices, EVENTS), level, learned) for _ in range(RUNS)]
        medians = (
            np.median([each.seen_after(spread) for each in worlds])
            for spread in (SPREAD, 0.01, 0.005)
        )
        print(f"Skill {level}, {learned:.0%} learned:", *(f"{e:6g}" for e in medians), flush=True)


def main() -> None:
    if not DATA.exists():
        sys.exit(__doc__)
    prices = [float(row["freeze_datetime_value"]) for row in questions()]
    prices = [price for price in prices if 0.1 <= price <= 0.9]
    skill(np.random.default_rng(SEED), prices)
    luck(np.random.default_rng(SEED + 1), prices)


if __name__ == "__main__":
    main()
