"""The wealth test against luck, skill and real models: `uv run python -m benchmarks.proof`.

It needs ../shared/data/forecastbench and ../shared/data/model-forecasts.
"""

import sys

import numpy as np

from shared.scoring.trust import Bar
from shared.scoring.trust_fit import fit_trust, passes_and_falls
from tests.support.real_forecasts import DATA, questions, set_ups
from tests.support.worlds import LAST_DAY, WORLDS, first, proven_after, runs, skilled

RUNS, JUDGES, SKILL_ENDS = 1000, 10, 1000
ANY_TIME = Bar(markets=1)


def luck(prices: list[float]) -> None:
    print("Ever proven, knowing nothing: alone, any of ten; then the same with no least of events")
    for world in WORLDS:
        proven = np.zeros(4)
        for rng, price in runs(RUNS, prices):
            curves = world(rng, price, JUDGES).curves()
            proven += [
                any(proven_after(logs, bar.among(judges)) < np.inf for logs in curves[:judges])
                for bar in (Bar(), ANY_TIME)
                for judges in (1, JUDGES)
            ]
        print(f"{world.__name__:<18}", *(f"{each / RUNS:6.1%}" for each in proven), flush=True)


def skill(prices: list[float]) -> None:
    for level in (0.8, 0.5):
        curves = [skilled(rng, price, level).curves()[0] for rng, price in runs(RUNS, prices)]
        default, any_time = (
            np.median([proven_after(logs, bar) for logs in curves]) for bar in (Bar(), ANY_TIME)
        )
        has_passed, has_fallen = np.stack([passes_and_falls(logs, Bar()) for logs in curves], 1)
        print(
            f"Skill {level}: proven after a median of {default:g} events ({any_time:g} with no "
            f"least), and then suspended {has_fallen[has_passed].mean():.1%} of the time"
        )
    waits = []
    for rng, price in runs(RUNS, prices):
        (logs,) = skilled(rng, price, 0.8, until=SKILL_ENDS).curves()
        has_passed, has_fallen = passes_and_falls(logs, Bar())
        if has_passed[SKILL_ENDS - 1] and not has_fallen[SKILL_ENDS - 1]:
            waits.append(first(has_fallen[SKILL_ENDS:]))
    print(f"Skill 0.8 ends: suspended after a median of {np.median(waits):g} ({len(waits)} runs)")


def real_models() -> None:
    print("model  search price  events   wealth     peak  with no least of events")
    for (model, search, price_shown), calls in set_ups().items():
        trust = fit_trust(calls, ANY_TIME, LAST_DAY)
        print(
            f"{model:<6} {search:>6} {price_shown:>5} {trust.counted:>7} {trust.wealth:8.2f} "
            f"{trust.peak:8.2f}  {trust.status}"
        )


def main() -> None:
    if not DATA.exists():
        sys.exit(__doc__)
    prices = [float(row["freeze_datetime_value"]) for row in questions()]
    prices = [price for price in prices if 0.1 <= price <= 0.9]
    real_models()
    skill(prices)
    luck(prices)


if __name__ == "__main__":
    main()
