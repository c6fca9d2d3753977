"""Prices every outcome of a scale from a few quantiles of the number that decides them."""

import math
from bisect import bisect_right
from collections.abc import Callable, Sequence
from itertools import pairwise
from statistics import NormalDist
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from shared.duel.model_answers import Probability
from shared.markets.scales import Scale, Span

_SUREST = 0.001
"""No curve through a few points shows that an outcome is impossible."""
_OTHER_UNITS = 100
"""Values this many times off every level were given in another unit."""
_NORMAL = NormalDist()

_Point = tuple[float, float]
_Value = Annotated[float, Field(strict=True, ge=-1e18, le=1e18)]


class Quantile(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    value: _Value
    chance_at_or_below: Probability


class Distribution(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    scale: int
    step: Annotated[_Value, Field(ge=0)]
    quantiles: list[Quantile] = Field(min_length=2, max_length=50)


def priced(scale: Scale, given: Distribution) -> dict[str, float]:
    """Return each outcome's probability, or raise a `ValueError` worded for the model."""
    points = sorted((each.value, each.chance_at_or_below) for each in given.quantiles)
    if any(earlier[1] > later[1] for earlier, later in pairwise(points)):
        raise ValueError("`chance_at_or_below` must not fall as `value` rises")
    if scale.kind == "deadlines":
        below = _waiting_curve(points)
    else:
        _require_same_units(scale, points)
        below = _curve(points)
    chances = {}
    for span in scale.spans:
        low, high = _rounded(span, given.step) if scale.kind == "levels" else (span.low, span.high)
        chance = (1 if high is None else below(high)) - (0 if low is None else below(low))
        chances[span.outcome] = min(max(chance, _SUREST), 1 - _SUREST)
    return chances


def _require_same_units(scale: Scale, points: Sequence[_Point]) -> None:
    levels = [abs(end) for span in scale.spans for end in (span.low, span.high) if end is not None]
    values = [abs(value) for value, _ in points]
    if 0 < max(values) * _OTHER_UNITS < min(levels) or min(values) > max(levels) * _OTHER_UNITS:
        raise ValueError("each `value` must be written in full, in the unit of its scale's levels")


def _rounded(span: Span, step: float) -> tuple[float | None, float | None]:
    """Return a rung's ends before rounding. In whole numbers, "3 or more" begins at 2.5."""
    level, sign = (span.low, 1) if span.low is not None else (span.high or 0, -1)
    if step > abs(level) * 1e-9 + 1e-12:
        steps = round(sign * level / step, 6)
        first_to_win = math.floor(steps) + 1 if span.is_strict else math.ceil(steps)
        level = sign * (first_to_win - 0.5) * step
    return (level, None) if sign > 0 else (None, level)


def _curve(points: Sequence[_Point]) -> Callable[[float], float]:
    """Return a distribution function: normal between the points, with longer, logistic tails."""
    mirrored = [(-value, 1 - chance) for value, chance in reversed(points)]

    def below(value: float) -> float:
        index = bisect_right(points, (value, 1))
        if index == 0:
            return _lower_tail(points, value)
        if index == len(points):
            return 1 - _lower_tail(mirrored, -value)
        (start, least), (end, most) = points[index - 1 : index + 1]
        share = (value - start) / (end - start)
        if least == 0 or most == 1:
            # A floor or a ceiling, such as the price now in a market on the highest price.
            return least + share * (most - least)
        low, high = _NORMAL.inv_cdf(least), _NORMAL.inv_cdf(most)
        return _NORMAL.cdf(low + share * (high - low))

    return below


def _lower_tail(points: Sequence[_Point], value: float) -> float:
    start, least = points[0]
    inner = next(((at, chance) for at, chance in points if at > start and chance > least), None)
    if least == 0 or inner is None:
        return least if value >= start else 0
    slope = (_log_odds(inner[1]) - _log_odds(least)) / (inner[0] - start)
    odds = math.exp(_log_odds(least) - slope * (start - value)) if value < start else math.inf
    return least if math.isinf(odds) else min(odds / (1 + odds), least)


def _log_odds(chance: float) -> float:
    chance = min(max(chance, 1e-9), 1 - 1e-9)
    return math.log(chance / (1 - chance))


def _waiting_curve(given: Sequence[_Point]) -> Callable[[float], float]:
    """Return the chance of happening within so many days, at a steady rate between the points.

    It need never reach 1, since the thing may never happen.
    """
    points = [(0.0, 0.0), *((max(days, 0), min(chance, 1 - 1e-9)) for days, chance in given)]

    def below(days: float) -> float:
        index = min(bisect_right(points, (days, 1)), len(points) - 1)
        (start, least), (end, most) = points[index - 1 : index + 1]
        if end - start < 1e-6:
            return most
        return 1 - (1 - least) * math.pow((1 - most) / (1 - least), (days - start) / (end - start))

    return below
