"""The price as a random walk with no trend, whose volatility is itself uncertain.

Volatility is measured on the latest candles, and averaged with what options imply where that is
known. Real prices jump more often than one bell curve allows, so each chance is averaged over a
calm, a usual and a wild volatility.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from statistics import NormalDist, fmean
from typing import NamedTuple

from shared.formulas.formula import Span, normal_below, spreads

YEAR = timedelta(days=365)
MOST_CANDLES, FEWEST_CANDLES = 365, 60
# These three were chosen on daily candles up to 2022. docs/research.md scores the years since.
_HALF_LIFE_CANDLES = 4
_LEAST_RECENT_WEIGHT = 0.15
_UNEVENNESS = 0.7
_QUANTILES = [NormalDist().inv_cdf((n + 0.5) / 400) for n in range(400)]


class Candle(NamedTuple):
    opens_at: datetime
    open: float
    high: float
    low: float
    close: float


class Touch(NamedTuple):
    level: float
    rises: bool

    def is_in(self, candle: Candle) -> bool:
        return candle.high >= self.level if self.rises else candle.low <= self.level


@dataclass(frozen=True)
class Volatility:
    """Estimates of a year's standard deviation of the log price."""

    recent: float
    usual: float
    candle: timedelta
    implied: float | None = None

    def over(self, horizon: timedelta) -> float:
        """Return the volatility to expect over a horizon.

        The shorter, the more recent candles count.
        """
        fading = 1 / (1 + horizon / self.candle / _HALF_LIFE_CANDLES)
        weight = _LEAST_RECENT_WEIGHT + (1 - _LEAST_RECENT_WEIGHT) * fading
        variance = weight * self.recent**2 + (1 - weight) * self.usual**2
        return math.sqrt(variance if self.implied is None else (variance + self.implied**2) / 2)


def realised(candles: Sequence[Candle], size: timedelta, implied: float | None) -> Volatility:
    """Measure volatility by Parkinson's estimate, from each candle's high and low."""
    yearly = YEAR / size / (4 * math.log(2))
    variances = [math.log(each.high / each.low) ** 2 * yearly for each in reversed(candles)]
    weights = [0.5 ** (age / _HALF_LIFE_CANDLES) for age in range(len(variances))]
    recent, usual = fmean(variances, weights), fmean(variances)
    return Volatility(math.sqrt(recent), math.sqrt(usual), size, implied)


@dataclass(frozen=True)
class Walk:
    spot: float
    deviation: float
    """The standard deviation of the log price, from now to the end."""
    waiting: float = 0.0
    """The share of that time which passes before a touch starts to count."""

    def chance_of(self, contract: Span | Touch) -> float:
        spells = spreads(self.deviation, _UNEVENNESS)
        if isinstance(contract, Touch):
            return sum(weight * self._touches(contract, size) for weight, size in spells)
        return sum(
            weight * (self._ends_below(contract.high, size) - self._ends_below(contract.low, size))
            for weight, size in spells
        )

    def _ends_below(self, level: float, size: float) -> float:
        return normal_below(math.log(level / self.spot) / size + size / 2) if level > 0 else 0.0

    def _touches(self, touch: Touch, size: float) -> float:
        gap = math.log(touch.level / self.spot)
        if not self.waiting:
            return _reaches(gap, touch.rises, size)
        before, after = size * math.sqrt(self.waiting), size * math.sqrt(1 - self.waiting)
        gaps = (gap + before**2 / 2 - before * z for z in _QUANTILES)
        return fmean(_reaches(each, touch.rises, after) for each in gaps)


def _reaches(gap: float, rises: bool, size: float) -> float:
    """Return the chance of touching a level `gap` away in log price.

    This is the reflection principle, for a log price that drifts by -size²/2.
    """
    side = 1 if rises else -1
    if side * gap <= 0:
        return 1.0
    ends_past = normal_below(-side * (gap / size + size / 2))
    comes_back = math.exp(-gap) * normal_below(-side * (gap / size - size / 2))
    return min(ends_past + comes_back, 1.0)
