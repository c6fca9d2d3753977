"""Which of an event's contracts are rungs of one ladder, and in what order.

A wrong order would bend a forecast, and a missed one only leaves it alone. So contracts are ordered
only if they differ in one level or deadline, and the venue or their words say which way it cuts.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from dateutil import parser
from dateutil.relativedelta import relativedelta

from mesh.text import one_line
from shared.markets.dates import DAY_AND_MONTH, MONTH, nearest_day
from shared.markets.market import Outcome

_SCALES = {"k": 3, "thousand": 3, "m": 6, "million": 6, "b": 9, "billion": 9, "t": 12}
_SCALES |= {"bn": 9, "trillion": 12}
_LEVEL = re.compile(
    r"(?<![\w.,-])(?P<minus>-)?[$€£]?(?P<digits>\d{1,15}(?:,\d{3}){0,4}(?:\.\d{1,12})?)"
    rf"(?: ?(?P<scale>{'|'.join(_SCALES)})\b)?(?![\d]|[.,]\d)"
)
_UNIT = r"(?:%|°[fc]?| ?[a-z]{1,12})?"
_UP = r"\b(?:above|over|at least|exceeds?|(?:more|greater|higher) than)|[>≥↑]"
_DOWN = r"\b(?:below|under|at most|(?:less|fewer|lower) than|(?:dip|drop|fall)s? to)|[<≤↓]"
_WAYS = {
    1: (_UP, rf"{_UNIT}(?:\+| or (?:above|more|higher|greater)\b)"),
    -1: (_DOWN, rf"{_UNIT} or (?:below|less|fewer|lower)\b"),
}
"""The words before and after a level that make a higher one harder to meet (1), or easier."""
_DEADLINE = re.compile(
    r"\b(?P<word>on or before|before|by) (?P<end>(?:the )?end of )?"
    rf"(?:(?P<day>{DAY_AND_MONTH})\b(?:,? (?P<year>20\d\d))?"
    rf"|(?:(?P<month>{MONTH}),? )?(?P<in_year>20\d\d))\b",
    re.IGNORECASE,
)
_TURNS_IT_ROUND = re.compile(
    r"\b(not|no|never|fails?|without|unless|exactly|between)\b|n['\u2019]t\b"
)
_HARDER_WITH_TIME = re.compile(
    r"\b(still|remains?|stays?|lasts?|continues?|survives?|keeps?|holds?|fewer|less|at most|under"
    r"|(?<!dip )(?<!drop )(?<!fall )below)\b|[<≤]"
)
_FIGURES = re.compile(rf"\b{MONTH}|\d[\d,.]*(?:st|nd|rd|th)?", re.IGNORECASE)
_NEAR_ITS_CLOSE = timedelta(days=3)


class Strike(NamedTuple):
    """A level that the venue gives as a figure, and the sentence in which it decides."""

    level: Decimal
    is_floor: bool
    rule: str


@dataclass(frozen=True)
class _Step:
    """One contract's place among those with the same `pattern`. Higher is harder to meet."""

    pattern: str
    least: Decimal | int
    most: Decimal | int
    """A deadline such as "by 2027" could be any day of a year."""


def ladders_in(contracts: Sequence[Outcome], strikes: Mapping[str, Strike] = {}) -> list[list[str]]:
    """Each ladder's names, likeliest first: a rung cannot pay unless those before it do."""
    groups: dict[tuple[str, str], list[tuple[_Step, str]]] = defaultdict(list)
    for contract in contracts:
        rules = _FIGURES.sub("#", one_line(contract.rules))
        for step in {*_steps(contract, strikes.get(contract.name))}:
            groups[step.pattern, rules].append((step, contract.name))
    ladders: list[list[str]] = []
    taken: set[str] = set()
    for _, group in sorted(groups.items(), key=lambda each: (-len(each[1]), each[0])):
        group.sort(key=lambda each: each[0].least)
        names = [name for _, name in group]
        is_strict = all(a.most < b.least for (a, _), (b, _) in pairwise(group))
        if is_strict and len(set(names) - taken) == len(names) > 1:
            ladders.append(names)
            taken.update(names)
    return ladders


def _steps(contract: Outcome, strike: Strike | None) -> Iterator[_Step]:
    if strike:
        way, rule = 1 if strike.is_floor else -1, strike.rule.lower()
        if any(_level(each) == strike.level for each in _LEVEL.finditer(rule)):
            pattern = f"{way} {_blanked(rule, strike.level)}"
            yield _Step(pattern, way * strike.level, way * strike.level)
    question, label = (contract.question or "").lower(), contract.name.lower()
    # A label may repeat the question in other words, or be all that tells the rungs apart.
    for text in (question, re.sub("_{2,}|$", lambda _: f" {label} ", question, count=1)):
        if not _TURNS_IT_ROUND.search(text):
            yield from _levels(one_line(text))
            yield from _deadlines(one_line(text), contract)


def _levels(text: str) -> Iterator[_Step]:
    compared = {
        (_level(found), way)
        for found in _LEVEL.finditer(text)
        for way, (before, after) in _WAYS.items()
        if re.search(rf"(?:{before}) ?$", text[max(found.start() - 16, 0) : found.start()])
        or re.match(after, text[found.end() :])
    }
    if len(compared) == 1:
        ((level, way),) = compared
        # In "fewer than three teams score above 50", one comparison turns the other round.
        if not re.search(_WAYS[-way][0], text):
            yield _Step(f"{way} {_blanked(text, level)}", way * level, way * level)


def _level(found: re.Match[str]) -> Decimal:
    size = Decimal(found["digits"].replace(",", "")).scaleb(_SCALES.get(found["scale"], 0))
    return -size if found["minus"] else size


def _blanked(text: str, level: Decimal) -> str:
    return _LEVEL.sub(lambda found: "#" if _level(found) == level else found[0], text)


def _deadlines(text: str, contract: Outcome) -> Iterator[_Step]:
    found = list(_DEADLINE.finditer(text))
    spans = {_days(each, contract) for each in found}
    if len(spans) == 1 and (span := spans.pop()) and not _HARDER_WITH_TIME.search(text):
        first, last = span
        yield _Step(_DEADLINE.sub("by #", text), -last.toordinal(), -first.toordinal())


def _days(found: re.Match[str], contract: Outcome) -> tuple[date, date] | None:
    """The first and last days that a deadline could mean."""
    with suppress(ValueError, OverflowError):
        if found["day"] and found["year"]:
            day = parser.parse(f"{found['day']} {found['year']}").date()
            return day, day
        if found["day"]:
            # With no year, "March 31" may be before or after "December 31". Its close says which.
            close = contract.closes_at.date() if contract.closes_at else None
            guess = nearest_day(found["day"], close) if close else None
            return (
                (guess, guess)
                if guess and close and abs(guess - close) <= _NEAR_ITS_CLOSE
                else None
            )
        first = parser.parse(f"1 {found['month'] or 'January'} {found['in_year']}").date()
        last = first + relativedelta(months=1 if found["month"] else 12, days=-1)
        if found["end"]:
            return last, last
        return (first, first) if found["word"] == "before" else (first, last)
    return None
