"""Which of two forecasts is better, by an interval that may be looked at after every result.

It is the asymptotic confidence sequence of Waudby-Smith, Arbour, Sinha, Kennedy and Ramdas
(arXiv:2103.06476), on each event's mean difference in Brier score.

An ordinary 95% interval, looked at daily, would sooner or later part two equal forecasters. This
one is approximate, and assumes independent events. A league's pairs share `DOUBT` between them;
each step, and each gain on the price, has it to itself.
"""

import math
from collections import defaultdict
from collections.abc import Iterable
from statistics import fmean
from typing import NamedTuple

from pydantic import BaseModel

FEWEST_EVENTS = 30
DOUBT = 0.05
_TIGHTEST_AT = 300
"""The number of events at which the interval is narrowest for its size."""


class Pairing(NamedTuple):
    event: int
    chance: float
    other: float
    happened: int


class Gain(BaseModel):
    """A mean gain in Brier score, with one vote an event. Above zero, the first did better."""

    events: int
    mean: float
    interval: tuple[float, float] | None
    """An interval that is valid however often it is read. None until they differ on 30 events."""

    @property
    def is_shown(self) -> bool:
        return self.interval is not None and self.interval[0] > 0

    def is_under(self, size: float) -> bool:
        return self.interval is not None and self.interval[1] < size

    def reversed(self) -> "Gain":
        interval = self.interval and (-self.interval[1], -self.interval[0])
        return Gain(events=self.events, mean=-self.mean, interval=interval)


def gain(pairings: Iterable[Pairing], doubt: float = DOUBT) -> Gain | None:
    by_event = defaultdict[int, list[float]](list)
    for event, chance, other, happened in pairings:
        by_event[event].append((other - happened) ** 2 - (chance - happened) ** 2)
    gains = [fmean(each) for each in by_event.values()]
    if not gains:
        return None
    count, mean, interval = len(gains), fmean(gains), None
    if sum(map(bool, gains)) >= FEWEST_EVENTS:
        # A forecaster that is rarely but badly wrong looks steady until it is. So the spread is
        # taken as if one more event had gone three times as far as any has.
        spread = math.sqrt((sum((each - mean) ** 2 for each in gains) + _worst(gains)) / count)
        margin = spread * _width(count, doubt)
        interval = mean - margin, mean + margin
    return Gain(events=count, mean=mean, interval=interval)


def _worst(gains: list[float]) -> float:
    return min(3 * max(map(abs, gains)), 1) ** 2


def _width(count: int, doubt: float) -> float:
    """Return the interval's half-width, in standard deviations of one event."""
    surprise = -2 * math.log(doubt)
    tuned = count * (surprise + math.log(surprise + 1)) / _TIGHTEST_AT
    return math.sqrt(2 * (tuned + 1) / (count * tuned) * math.log(math.sqrt(tuned + 1) / doubt))
