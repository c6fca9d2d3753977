"""The shared page's two charts, as SVG. They hold numbers only, and none of the record's text."""

import math
from collections.abc import Iterable, Sequence

from shared.record.forecaster_trust import Standing
from shared.scoring.metrics import Bin

_LEFT, _RIGHT, _TOP, _BOTTOM = 58, 368, 14, 222
_LEAST_WEALTH = 1e-300
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")

Tick = tuple[float, str]
"""A place along an axis, from 0 to 1, and its label."""


def wealth_chart(standing: Standing) -> str:
    """Draw the wealth on a log scale, from under $1 to the bar or beyond."""
    curve = {0: 1.0} | dict(standing.curve)
    logs = {events: math.log10(max(wealth, _LEAST_WEALTH)) for events, wealth in curve.items()}
    bar, last = math.log10(standing.bar.wealth), max(*logs, 1)
    low, high = math.floor(min(logs.values())), math.ceil(max(bar, *logs.values()))

    def height(log: float) -> float:
        return (log - low) / (high - low)

    label_x = _RIGHT - 64 if logs[max(logs)] > bar + 1 else _LEFT + 6  # Clear of the curve.
    powers = range(low, high + 1, math.ceil((high - low) / 6))
    points = " ".join(f"{_x(n / last)},{_y(height(log))}" for n, log in logs.items())
    return _frame(
        "What $1 has become, by events counted",
        "Events counted",
        [(n / last, str(n)) for n in sorted({0, last // 2, last})],
        [(height(power), _tenfold(power)) for power in powers],
        _line(0, height(bar), 1, height(bar), "mark")
        + f'<text x="{label_x}" y="{_y(height(bar)) - 5}">Goal: ${standing.bar.wealth:,}</text>'
        + f'<polyline points="{points}"/>',
    )


def _tenfold(power: int) -> str:
    """Label a power of ten in dollars, as a raised power where no name is short enough."""
    if -3 <= power < 3:
        return f"${10.0**power:g}"
    if 3 <= power < 15:
        return f"${10 ** (power % 3)}{'KMBT'[power // 3 - 1]}"
    return f"$10{str(power).translate(_RAISED)}"


def calibration_chart(bins: Sequence[Bin]) -> str:
    ticks = [(quarter / 4, f"{quarter / 4:.0%}") for quarter in range(5)]
    most = max(each.n for each in bins)
    dots = "".join(
        f'<circle cx="{_x(each.forecast)}" cy="{_y(each.happened)}" '
        f'r="{3 + 6 * math.sqrt(each.n / most):.1f}"><title>{each.n} forecasts of about '
        f"{each.forecast:.0%}: {each.happened:.0%} happened</title></circle>"
        for each in bins
    )
    about = "How often it happened, by the probability forecast"
    return _frame(about, "Probability forecast", ticks, ticks, _line(0, 0, 1, 1, "mark") + dots)


def _frame(about: str, axis: str, across: Iterable[Tick], up: Iterable[Tick], drawn: str) -> str:
    rows = "".join(
        f'{_line(0, at, 1, at)}<text x="{_LEFT - 10}" y="{_y(at) + 4}" text-anchor="end">'
        f"{label}</text>"
        for at, label in up
    )
    columns = "".join(
        f'<text x="{_x(at)}" y="{_BOTTOM + 20}">{label}</text>' for at, label in across
    )
    return (
        f'<svg viewBox="0 0 390 266" role="img" aria-label="{about}">{rows}'
        f'<g text-anchor="middle">{columns}<text x="{_x(0.5)}" y="{_BOTTOM + 38}">{axis}</text></g>'
        f"{drawn}</svg>"
    )


def _line(x1: float, y1: float, x2: float, y2: float, kind: str = "grid") -> str:
    return f'<line class="{kind}" x1="{_x(x1)}" y1="{_y(y1)}" x2="{_x(x2)}" y2="{_y(y2)}"/>'


def _x(share: float) -> float:
    return round(_LEFT + share * (_RIGHT - _LEFT), 1)


def _y(share: float) -> float:
    return round(_BOTTOM - share * (_BOTTOM - _TOP), 1)
