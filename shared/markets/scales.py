"""Reads numeric buckets and a ladder's rungs as places on one number line.

A misread place would bend a forecast, so anything in doubt gives no scale.
"""

import re
from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from decimal import Decimal
from itertools import pairwise
from typing import Literal, NamedTuple

from pydantic import BaseModel, ConfigDict

from shared.markets.dates import MONTH
from shared.markets.ladders import deadline_of
from shared.markets.levels import AT_LEAST, AT_MOST, Level, levels_in, standard_form
from shared.markets.market import Market, Outcome

_FEWEST = 3
"""For fewer outcomes than this, a probability each is the shorter answer."""
_DASH = re.compile(r"(?<=[\w%°]) ?[-\u2013\u2014] ?(?=-?[$€£]?\.?\d)")
_A_DATE = re.compile(rf"\b{MONTH}\b", re.IGNORECASE)
_INCLUSIVE = re.compile(
    r"\b(at (least|most|or)|no (more|less|fewer|greater|higher|lower)|equal to|plus"
    r"|(or|and|&) (above|more|higher|greater|over|up|below|less|fewer|lower|under))\b"
    r"|\d\S{0,3}\+|[≥≤]|[<>]=",
    re.IGNORECASE,
)
_STRICT = re.compile(r"\b(above|over|exceeds?|below|under|than)\b|[<>]", re.IGNORECASE)


class Span(BaseModel):
    """The values for which one outcome happens. None is an open end."""

    model_config = ConfigDict(frozen=True)

    outcome: str
    low: float | None = None
    high: float | None = None
    is_strict: bool = False
    """Whether a rung loses when the figure is exactly at its level."""


class Scale(BaseModel):
    """Outcomes that one number decides."""

    model_config = ConfigDict(frozen=True)

    kind: Literal["buckets", "levels", "deadlines"]
    unit: str | None
    spans: list[Span]


class _Bucket(NamedTuple):
    low: Decimal
    high: Decimal
    name: str
    measure: str | None
    wording: str
    """Its name without its figures, such as "cuts"."""


_ENDLESS = Decimal("Infinity")


def bucket_scale(market: Market, priced: Collection[str]) -> Scale | None:
    """Return the scale of exclusive outcomes, if they are ranges that follow on from each other."""
    read = [_bucket(each.name) for each in market.open_by_interest]
    if len(read) < _FEWEST or None in read:
        return None
    buckets = sorted(filter(None, read))
    measures = {each.measure for each in buckets} - {None}
    closed = [each for each in buckets if (each.high - each.low).is_finite()]
    if not closed or len(measures) > 1 or len({each.wording for each in buckets} - {""}) > 1:
        return None
    # Whole counts leave a gap of 1, as in 200-219 and 220-239. "Under 200" leaves none.
    gaps = [b.low - a.high for a, b in pairwise(buckets)]
    step, is_one_value = max(gaps), any(each.low == each.high for each in closed)
    inner = {b.low - a.high for a, b in pairwise(closed)}
    is_even = inner <= {step} and {*gaps} <= {0, step} and step >= 0
    if not (is_even and step.is_finite()) or (is_one_value and not step):
        return None
    if any(0 < each.high - each.low < step for each in closed):
        return None
    half = step / 2
    inside = (a.high + half if a in closed else b.low - half for a, b in pairwise(buckets))
    edges = [buckets[0].low - half, *inside, buckets[-1].high + half]
    ends = [float(edge) if edge.is_finite() else None for edge in edges]
    # Nothing lies below a count of zero, or below the buckets that a running count has left open.
    if market.exhaustive or market.left_out or buckets[0].low == 0:
        ends[0] = None
    if market.exhaustive:
        ends[-1] = None
    spans = [
        Span(outcome=each.name, low=low, high=high)
        for each, (low, high) in zip(buckets, pairwise(ends), strict=True)
        if each.name in priced
    ]
    return Scale(kind="buckets", unit=next(iter(measures), None), spans=spans)


def ladder_scale(rungs: Sequence[Outcome], at: datetime) -> Scale | None:
    """Return the scale of a ladder's rungs, which are given likeliest first."""
    if len(rungs) < _FEWEST:
        return None
    deadlines = [deadline_of(each) for each in rungs]
    if len({*deadlines}) > 1:
        days = [round((end - at) / timedelta(days=1), 2) for end in deadlines if end]
        if len(days) < len(rungs) or days[-1] <= 0 or any(a <= b for a, b in pairwise(days)):
            return None
        spans = [Span(outcome=r.name, high=d) for r, d in zip(rungs, days, strict=True)]
        return Scale(kind="deadlines", unit=f"days after {at:%Y-%m-%d %H:%M} UTC", spans=spans)
    levels = [level for each in rungs if (level := _level_of(each))]
    rises = {a.value < b.value for a, b in pairwise(levels)}
    if len({each.value for each in levels}) < len(rungs) or len(rises) > 1:
        return None
    end = "low" if rises == {True} else "high"
    spans = [
        Span(outcome=rung.name, is_strict=_is_strict(rung), **{end: float(level.value)})
        for rung, level in zip(rungs, levels, strict=True)
    ]
    unit = next((each.measure for each in levels if each.measure), None)
    return Scale(kind="levels", unit=unit, spans=spans)


def _bucket(name: str) -> _Bucket | None:
    text = standard_form(_DASH.sub(" to ", name))
    levels = levels_in(text)
    if not 1 <= len(levels) <= 2 or _A_DATE.search(name):
        return None
    first, last = levels[0], levels[-1]
    low, high = first.value, last.value
    if len(levels) == 2:
        if first.ways or last.ways or text[first.end : last.start].strip() not in ("to", "and"):
            return None
        # In "100-110k" and "25-50 bps", the first figure takes the second's scale and unit.
        if text[first.end - 1].isdigit():
            figure = re.findall(r"[\d.,]*\d", text[last.start : last.end])[0]
            written = Decimal(figure.replace(",", ""))
            scaled = first.written * abs(high) / written if written else low
            low = scaled if scaled < high else low
        if low >= high:
            return None
    elif len(first.ways) > 1:
        return None
    rest = re.sub(r"\b(between|exactly)\b", "", f"{text[: first.start]} {text[last.end :]}")
    return _Bucket(
        low=-_ENDLESS if AT_MOST in first.ways else low,
        high=_ENDLESS if AT_LEAST in first.ways else high,
        name=name,
        measure=last.measure or first.measure,
        wording=" ".join(word.removesuffix("s") for word in rest.split()),
    )


def _level_of(rung: Outcome) -> Level | None:
    """Return the one figure that its label, or else its question, compares with."""
    in_label = levels_in(standard_form(rung.name))
    in_question = levels_in(standard_form(rung.question or ""))
    compared = ([each for each in found if each.ways] for found in (in_label, in_question))
    return next((found[0] for found in (*compared, in_label) if len(found) == 1), None)


def _is_strict(rung: Outcome) -> bool:
    for text in (rung.name, rung.question or ""):
        if _INCLUSIVE.search(text) or _STRICT.search(text):
            return not _INCLUSIVE.search(text)
    return False
