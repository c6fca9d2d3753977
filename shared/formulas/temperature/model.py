"""A day's peak is the greater of what has been read so far and what is still to come.

It is written for a high. A low is the same with every sign turned.
`benchmarks/temperature.py` fits the same-day error. It showed no trend from 3 to 24 hours before
the peak, so one figure serves. The other constants are judgements. No station's own bias is known.
"""

import math
from dataclasses import dataclass
from datetime import timedelta

from shared.formulas.formula import Span, normal_below, spreads

BETWEEN_READINGS_C = 0.4
"""How far the true peak lies above the best hourly reading, on average."""
DOUBT = 0.01
_SAME_DAY_ERROR_C = 3.0 / 1.8
_FITTED_UP_TO_H = 24
_UNEVENNESS = 0.4
_HOUR = timedelta(hours=1)


def forecast_error_c(lead: timedelta) -> float:
    """Return the forecast's standard deviation: 3°F up to a day ahead, 4°F five days ahead."""
    return math.hypot(_SAME_DAY_ERROR_C, 0.16 * math.sqrt(max(lead / _HOUR - _FITTED_UP_TO_H, 0)))


def lasting_share(lead: timedelta) -> float:
    """Return how much of the forecast's present miss is expected to remain."""
    return math.exp(-max(lead / _HOUR, 0) / 6)


def unexplained_share(lead: timedelta) -> float:
    """Return the share of the error that is left once the present miss is carried forward."""
    return math.sqrt(1 - lasting_share(max(lead, _HOUR)) ** 2)


@dataclass(frozen=True)
class Peak:
    """The distribution of a day's peak, in the market's unit.

    A part that does not apply is minus infinity.
    """

    read: float = -math.inf
    """The highest reading so far, rounded as the market rounds it."""
    sampled: float = -math.inf
    """The best reading around which a higher peak may have gone unseen."""
    unseen: float = 1.0
    to_come: float = -math.inf
    error: float = 1.0

    def chance_of(self, span: Span) -> float:
        return self._below(span.high) - self._below(span.low)

    def _below(self, level: float) -> float:
        if level <= max(self.read, self.sampled):
            return 0.0
        so_far = 1 - math.exp((self.sampled - level) / self.unseen)
        spells = spreads(self.error, _UNEVENNESS)
        return so_far * sum(w * normal_below((level - self.to_come) / size) for w, size in spells)
