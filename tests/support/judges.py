"""Made-up judges, to test the scoring with. The informed one is told the answer, with noise."""

import math
from pathlib import Path

import pytest

from shared.scoring.trust import price_logit

FORECASTBENCH = Path(__file__).parents[3] / "shared" / "data" / "forecastbench"


def forecastbench(name):
    if not (FORECASTBENCH / name).exists():
        pytest.skip(f"{name} is not in ../shared/data/forecastbench")
    return FORECASTBENCH / name


def _shifted(row, by):
    return 1 / (1 + math.exp(-price_logit(row.price) - by))


JUDGES = {
    "random": lambda rng, row: rng.random(),
    "noisy copy of the price": lambda rng, row: _shifted(row, rng.gauss(0, 1)),
    "constant": lambda rng, row: 0.3,
    "well informed": lambda rng, row: _shifted(row, rng.gauss(2 * row.happened - 1, math.sqrt(2))),
}
