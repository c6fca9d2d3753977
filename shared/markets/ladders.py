"""Which of an event's contracts are rungs of one ladder, and in what order.

A wrong order would bend a forecast, and a missed one only leaves it alone. So contracts are ordered
only if they differ in one level or deadline, and the venue or their words say which way it cuts.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from itertools import combinations, pairwise
from typing import NamedTuple

from dateutil import parser
from dateutil.relativedelta import relativedelta

from shared.markets.dates import DAY_AND_MONTH, MONTH, nearest_day
from shared.markets.levels import AT_LEAST, AT_MOST, Level, levels_in, mentions, standard_form
from shared.markets.market import Outcome

_DEADLINE = re.compile(
    r"\b(?P<word>on or before|before|by) (?P<end>(?:the )?end of )?"
    rf"(?:(?P<day>{DAY_AND_MONTH})\b(?:,? (?P<year>20\d\d))?"
    rf"|(?:(?P<month>{MONTH}),? )?(?P<in_year>20\d\d))\b",
    re.IGNORECASE,
)
_NEGATION = re.compile(r"\b(not|no|never|fails?|without|unless|exactly|between)\b|n['\u2019]t\b")
_HARDER_WITH_TIME = re.compile(
    r"\b(still|remains?|stays?|lasts?|continues?|survives?|keeps?|holds?|fewer|less|at most|under"
    r"|(?<!dip )(?<!drop )(?<!fall )below)\b|<|(?<!dip )(?<!drop )(?<!fall )≤"
)
_FIGURES = re.compile(rf"\b{MONTH}|\d[\d,.]*(?:st|nd|rd|th)?", re.IGNORECASE)
_COUNTED = re.compile(r"#(?: ?[a-z]+){1,3}")
_MOST_REPEATS = 4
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
    """Above `least` only for a vague deadline: "by 2027" could be any day of a year."""
    level: Level | None = None


def ladders_in(contracts: Sequence[Outcome], strikes: Mapping[str, Strike] = {}) -> list[list[str]]:
    """Return each ladder's names, likeliest first. A rung pays only if those before it do."""
    groups: dict[tuple[str, str], list[tuple[_Step, str]]] = defaultdict(list)
    for contract in contracts:
        rules = standard_form(contract.rules)
        rules = _FIGURES.sub("#", _blanked(rules, levels_in(rules)))
        for step in {*_steps(contract, strikes.get(contract.name))}:
            groups[step.pattern, rules].append((step, contract.name))
    ladders: list[list[str]] = []
    taken: set[str] = set()
    for _, group in sorted(groups.items(), key=lambda each: (-len(each[1]), each[0])):
        group.sort(key=lambda each: each[0].least)
        names = [name for _, name in group]
        is_strict = all(a.most < b.least for (a, _), (b, _) in pairwise(group))
        is_comparable = _share_a_unit(step.level for step, _ in group)
        if is_strict and is_comparable and len(set(names) - taken) == len(names) > 1:
            ladders.append(names)
            taken.update(names)
    return ladders


def deadline_of(contract: Outcome) -> datetime | None:
    """Return the one deadline that a contract's words give, at its close if that is near."""
    found = list(_DEADLINE.finditer(standard_form(contract.question or "")))
    spans = {_days(each, contract) for each in found}
    if len(spans) != 1 or not (span := spans.pop()) or span[0] != span[1]:
        return None
    is_day_counted = found[0]["word"] != "before" or found[0]["end"]
    end = datetime.combine(span[0], time.max if is_day_counted else time.min, UTC)
    close = contract.closes_at
    return max(close, end) if close and abs(close - end) <= timedelta(hours=12) else end


def _share_a_unit(levels: Iterable[Level | None]) -> bool:
    """Return whether they can be compared. Beside "25 bps", a bare 1 could be either size."""
    units = {(each.measure, each.size != 1) for each in levels if each}
    is_unclear = (None, False) in units and any(is_converted for _, is_converted in units)
    return len({measure for measure, _ in units} - {None}) <= 1 and not is_unclear


def _steps(contract: Outcome, strike: Strike | None) -> Iterator[_Step]:
    if strike:
        rule = standard_form(strike.rule)
        same = [each for each in levels_in(rule) if strike.level == each.written]
        for pattern in _patterns(rule, [], same):
            yield _step(pattern, AT_LEAST if strike.is_floor else AT_MOST, strike.level)
    question, label = standard_form(contract.question or ""), contract.name
    # A label may repeat the question in other words, or be all that tells the rungs apart.
    labelled = re.sub("_{2,}|$", lambda _: f" {label} ", contract.question or "", count=1)
    for text in (question, standard_form(labelled)):
        if not _NEGATION.search(text):
            yield from _levels(text)
            yield from _deadlines(text, contract)


def _levels(text: str) -> Iterator[_Step]:
    levels = levels_in(text)
    compared = [each for each in levels if each.ways]
    comparisons = {(each.value, way) for each in compared for way in each.ways}
    if len(comparisons) == 1:
        ((value, way),) = comparisons
        # In "fewer than half of the teams score above 50", one comparison turns the other round.
        if not mentions(AT_MOST if way == AT_LEAST else AT_LEAST, text):
            repeats = [each for each in levels if each.value == value and not each.ways]
            level = max(compared + repeats, key=lambda each: each.measure is not None)
            for pattern in _patterns(text, compared, repeats):
                yield _step(pattern, way, value, level)


def _step(pattern: str, way: str, value: Decimal, level: Level | None = None) -> _Step:
    height = value if way == AT_LEAST else -value
    return _Step(f"{way} {pattern}", height, height, level)


def _patterns(text: str, compared: list[Level], repeats: list[Level]) -> Iterator[str]:
    """Yield the text with its level blanked, both with and without each other equal figure.

    That figure may be the level again, or be equal by chance, as in "above 5 at 5 PM".
    """
    repeats = repeats[:_MOST_REPEATS]
    for count in range(0 if compared else 1, len(repeats) + 1):
        for chosen in combinations(repeats, count):
            yield _blanked(text, [*compared, *chosen])


def _blanked(text: str, levels: list[Level]) -> str:
    """Return the text with `#` for each level, and with "1 inch" and "2 inches" made alike."""
    edges = [0, *sorted(edge for each in levels for edge in (each.start, each.end)), len(text)]
    text = "#".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    return _COUNTED.sub(lambda found: re.sub(r"(?:ie|e|y)?s?\b| ", "", found[0]), text)


def _deadlines(text: str, contract: Outcome) -> Iterator[_Step]:
    found = list(_DEADLINE.finditer(text))
    spans = {_days(each, contract) for each in found}
    if len(spans) == 1 and (span := spans.pop()) and not _HARDER_WITH_TIME.search(text):
        first, last = span
        yield _Step(_DEADLINE.sub("by #", text), -last.toordinal(), -first.toordinal())


def _days(found: re.Match[str], contract: Outcome) -> tuple[date, date] | None:
    """Return the first and last days that a deadline could mean."""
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
