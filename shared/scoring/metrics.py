"""Proper scores, calibration and paired differences. For both scores, lower is better."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

ENOUGH_TO_TELL = 30
GAIN_MEANING = (
    "A gain is the price's Brier score (its mean squared error) less the forecast's, so above zero "
    f"beats the price. Its margin is a 95% interval by event, given from {ENOUGH_TO_TELL} events."
)
_LEAST_CHANCE = 1e-3
"""Caps the log score of a forecast that was certain and wrong."""
_BINS = 10

Chances = Sequence[float] | NDArray[np.float64]
Outcomes = Sequence[int] | NDArray[np.float64]


class Scores(BaseModel):
    n: int
    brier: float
    log: float


class Difference(BaseModel):
    """A mean difference in Brier score by market. Below zero, the first forecaster did better."""

    n: int
    events: int
    mean: float
    interval_95: tuple[float, float] | None
    """Clustered by event. None below 30 events, where the approximation would mislead."""

    def as_gain(self) -> str:
        """Format it for people, with the sign turned so that above zero is good."""
        gain = f"{-self.mean:+z.4f}"
        return f"{gain} ± {self.interval_95[1] - self.mean:.4f}" if self.interval_95 else gain


class Bin(BaseModel):
    low: float
    high: float
    n: int
    forecast: float
    happened: float


def score(chances: Chances, happened: Outcomes) -> Scores:
    errors = np.abs(np.subtract(chances, happened))
    log = -np.log(np.maximum(1 - errors, _LEAST_CHANCE))
    return Scores(n=len(errors), brier=float((errors**2).mean()), log=float(log.mean()))


def difference(
    chances: Chances, others: Chances, happened: Outcomes, events: Sequence[int] | NDArray[np.intp]
) -> Difference:
    """Return the mean difference in Brier score, with an interval clustered by event."""
    gaps = np.subtract(chances, happened) ** 2 - np.subtract(others, happened) ** 2
    mean, interval = float(gaps.mean()), None
    errors = np.bincount(np.unique(events, return_inverse=True)[1], gaps - mean)
    count = len(errors)
    if count >= ENOUGH_TO_TELL:
        margin = 1.96 * math.sqrt(float((errors**2).sum()) * count / (count - 1)) / len(gaps)
        interval = (mean - margin, mean + margin)
    return Difference(n=len(gaps), events=count, mean=mean, interval_95=interval)


def calibration(chances: Chances, happened: Outcomes) -> list[Bin]:
    bins = np.minimum((np.array(chances) * _BINS).astype(int), _BINS - 1)
    counts, said, came_true = (np.bincount(bins, each, _BINS) for each in (None, chances, happened))
    return [
        Bin(
            low=i / _BINS,
            high=(i + 1) / _BINS,
            n=n,
            forecast=said[i] / n,
            happened=came_true[i] / n,
        )
        for i, n in enumerate(counts.tolist())
        if n
    ]
