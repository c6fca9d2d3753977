"""Levels as people write them: $100k, 100,000, 1.5 million, -5°F, 25 bps, "three or more"."""

import re
from decimal import Decimal
from typing import NamedTuple

from mesh.text import one_line
from shared.markets.dates import MONTH

AT_LEAST, AT_MOST = "≥", "≤"
_SCALES = {
    3: "k|thousand",
    6: "m|mn|mil|million",
    9: "b|bn|billion",
    12: "t|tn|trn|trillion",
}
_UNITS = {
    r"\$|us\$|usd|dollars?": ("dollar", "1"),
    r"¢|cents?": ("dollar", "0.01"),
    r"€|eur|euros?": ("euro", "1"),
    r"£|gbp": ("pound", "1"),
    r"%|percent|per cent|pct": ("percent", "1"),
    r"bps?|basis points?": ("percent", "0.01"),
    r"(?:° ?|degrees? )?f(?:ahrenheit)?": ("fahrenheit", "1"),
    r"(?:° ?|degrees? )c|(?:degrees? )?celsius": ("celsius", "1"),
    r"°|degrees?": (None, "1"),
    r'"|inch(?:es)?|(?<! )in': ("inch", "1"),
    r"ft|foot|feet": ("inch", "12"),
}
"""Each way to write a unit, with what it measures and its size. A bare 50c could be cents or °C."""
_SMALL_NUMBERS = (
    "zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|thirteen|fourteen|fifteen"
    "|sixteen|seventeen|eighteen|nineteen|twenty"
)
_PLAIN = str.maketrans("\u2212\u2013\u00ba\u2b06\u25b2\u2b07\u25bc", "--°↑↑↓↓", "\ufe0f")

_SIGN = r"(?:-|minus |negative )"
_FIGURE = (
    rf"(?<![\w.,$€£-])(?P<minus>{_SIGN})?(?P<currency>us\$|[$€£])?(?P<late_minus>(?<=[$€£])-)?"
    r"(?P<digits>\d{1,15}(?:,\d{3}){0,4}(?:\.\d{1,12})?|\.\d{1,12})(?!\d|[.,]\d)"
    rf"(?: ?(?P<scale>{'|'.join(_SCALES.values())})\b)?"
    rf"(?: ?(?P<unit>{'|'.join(_UNITS)})(?![a-z]))?"
)
_LEVEL = re.compile(rf"(?P<way>[{AT_LEAST}{AT_MOST}]*){_FIGURE}")
_ANY_FIGURE = re.sub(r"\?P<\w+>", "?:", _FIGURE)
_BEFORE = {
    AT_LEAST: r"\b(?:above|over|at least|exceeds?|(?:more|greater|higher) than)|>=?|[≥↑]",
    AT_MOST: (
        r"\b(?:below|under|at most|(?:less|fewer|lower) than)|<=?|[≤↓]"
        r"|(?:(?<=\bdip )|(?<=\bdips )|(?<=\bdrop |\bfall )|(?<=\bdrops |\bfalls ))to"
    ),
}
_AFTER = {
    AT_LEAST: r"\+| plus\b| (?:or|and|&) (?:above|more|higher|greater|over|up)\b",
    AT_MOST: r" (?:or|and|&) (?:below|less|fewer|lower|under)\b",
}
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"\bover/under\b", "o/u"),
        (r"\bo/u (.{1,300}): (over|under)$", r"o/u \2 \1"),
        (r"\bno (?:less|fewer|lower) than\b", "at least"),
        (r"\bno (?:more|greater|higher) than\b", "at most"),
        (r"\b(?:(?<=than) or equal to|equal to or (?=\w+ than)|at or (?=above|below))", ""),
        *(
            (rf"({_ANY_FIGURE}(?: ?[a-z]{{1,12}}){{0,2}}?)(?:{words})", rf"{way}\1")
            for way, words in _AFTER.items()
        ),
        *((rf"(?:{words}) ?(?=[≥≤]?{_ANY_FIGURE}|[≥≤])", way) for way, words in _BEFORE.items()),
    ]
]
_NUMBER_WORD = re.compile(rf"(?<![\w-])(?:{_SMALL_NUMBERS})(?![\w-])")
_AFTER_A_MONTH = re.compile(rf"\b{MONTH} $", re.IGNORECASE)


class Level(NamedTuple):
    """A figure in a sentence."""

    written: Decimal
    measure: str | None
    size: Decimal
    """The size of its unit, in the measure's standard unit."""
    ways: frozenset[str]
    """`AT_LEAST` or `AT_MOST`, if it is compared with anything."""
    start: int
    end: int

    @property
    def value(self) -> Decimal:
        return self.written * self.size


def standard_form(text: str) -> str:
    """Return the text in lower case, with digits for small numbers and a sign for each comparison.

    "Three goals or more", "3+ goals" and "at least 3 goals" all become "≥3 goals".
    """
    text = one_line(text.translate(_PLAIN)).lower()
    text = _NUMBER_WORD.sub(lambda found: str(_SMALL_NUMBERS.split("|").index(found[0])), text)
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return text


def levels_in(text: str) -> list[Level]:
    """Return the figures of a text in standard form, other than the days of months."""
    return [
        _level(found)
        for found in _LEVEL.finditer(text)
        if not (found[0].isdigit() and _AFTER_A_MONTH.search(text[: found.start()][-12:]))
    ]


def mentions(way: str, text: str) -> bool:
    """Return whether the text has any word that compares in this direction."""
    return bool(re.search(_BEFORE[way], text))


def _level(found: re.Match[str]) -> Level:
    power = next((n for n, names in _SCALES.items() if found["scale"] in names.split("|")), 0)
    unit = found["unit"] or found["currency"]
    measure, size = next(
        (each for names, each in _UNITS.items() if unit and re.fullmatch(names, unit)),
        (None, "1"),
    )
    value = Decimal(found["digits"].replace(",", "")).scaleb(power)
    is_negative = found["minus"] or found["late_minus"]
    ways = frozenset(found["way"])
    return Level(-value if is_negative else value, measure, Decimal(size), ways, *found.span())
