"""Reads the venues' standard sentences. Any other wording is declined, never guessed at."""

import re
from collections.abc import Iterable
from datetime import date

from mesh.text import one_line
from shared.duel.terms import Brief
from shared.formulas.formula import Declined, Span
from shared.markets.dates import DAY_AND_MONTH, nearest_day

NUMBER = r"-?\$?\d{1,12}(?:,\d{3}){0,4}(?:\.\d{1,12})?[km]?"
DAY = rf"{DAY_AND_MONTH}(?:,? \d{{4}}| '\d\d)?"

_PLAIN = str.maketrans("\u2019\u2013\u2212", "'--", '"\u201c\u201d*')
_SENTENCE_END = re.compile(r"(?<=\.)(?<! [A-Z]\.)(?<! [SF]t\.)(?<! Intl\.) ")
"""The space between sentences, but not that in "St. Louis" or "John F. Kennedy"."""
_DECIDES = re.compile(
    r"resolves? (?:to |as )?(?:yes|no|up|down|50|n/a)\b"
    r"|\b(?:unless|except|only if|must|not count|void)\b",
    re.IGNORECASE,
)
_HARMLESS = re.compile(
    r"^otherwise, (?:this market|it) will resolve to (?:no|down)$|^this market will resolve to down"
    r"|exactly equal|before th(?:is|e) market's creation|can ?not resolve to yes until"
    r"|^a report whose line begins with SPECI is a special observation and does not count$",
    re.IGNORECASE,
)
_FIGURE = rf"({NUMBER})(?: ?°[fc]?)?"
_SPANS = {
    rf"(?:between )?{_FIGURE} ?(?:-|to|and) ?{_FIGURE}": "between",
    rf"{_FIGURE} or (?:above|higher|more)": "from",
    rf"{_FIGURE} or (?:below|lower|less)": "up to",
    rf"(?:>|above |greater than ){_FIGURE}": "over",
    rf"(?:<|below |less than ){_FIGURE}": "under",
    _FIGURE: "at",
}


def plain(text: str) -> str:
    return one_line(text.translate(_PLAIN))


def full_match(pattern: str, text: str) -> re.Match[str] | None:
    return re.fullmatch(pattern, text, re.IGNORECASE)


def sentences_of(rules: str) -> list[str]:
    return [
        sentence.removesuffix(".")
        for line in rules.splitlines()
        for sentence in _SENTENCE_END.split(plain(line))
    ]


def deciding_sentences(rules: str, forms: Iterable[str]) -> tuple[str, list[re.Match[str]]]:
    """Return the one form that the rules are written in, and each sentence in that form."""
    sentences = sentences_of(rules)
    for form in forms:
        if found := [match for each in sentences if (match := full_match(form, each))]:
            for other in set(sentences) - {match.string for match in found}:
                if _DECIDES.search(other) and not _HARMLESS.search(other):
                    raise Declined(f'The rules add a condition: "{one_line(other, 150)}".')
            return form, found
    if not rules:
        raise Declined("There are no rules to say what settles it, or when.")
    raise Declined("The rules are not in a standard wording that the formula knows.")


def common_rule(sentences: list[re.Match[str]], *, but: str | None = None) -> re.Match[str]:
    """Return the rule that an event repeats for each contract. Only the group `but` may differ."""
    if len({tuple((each.groupdict() | {but: None}).values()) for each in sentences}) > 1:
        raise Declined("The rules give more than one way to settle it.")
    return sentences[0]


def is_binary(brief: Brief, yes: str = "yes", no: str = "no") -> bool:
    return [name.casefold() for name in brief.outcomes] == [yes, no]


def number(written: str) -> float:
    scale = {"k": 1e3, "m": 1e6}.get(written[-1].lower(), 1)
    return float(re.sub(r"[^-\d.]", "", written)) * scale


def spans(brief: Brief, in_the_rule: str | None = None, step: float = 0) -> dict[str, Span]:
    """Return each outcome's range, from its name or else a binary market's rule or title."""
    if not is_binary(brief):
        return {name: _span(name, step) for name in brief.outcomes}
    written = in_the_rule or only_match(r" be (.+) on ", plain(brief.question), "range")[1]
    return {brief.outcomes[0]: _span(written, step)}


def _span(written: str, step: float) -> Span:
    """Return what a label such as `70-71°F` covers, for a figure rounded to `step`."""
    for pattern, kind in _SPANS.items():
        if found := full_match(pattern, plain(written)):
            first, last, half = number(found[1]), number(found.groups()[-1]), step / 2
            covered = {
                "from": Span(low=first - half),
                "up to": Span(high=first + half),
                "over": Span(low=first + half),
                "under": Span(high=first - half),
            }.get(kind, Span(first - half, last + half))
            # In `60-62k` the first figure may or may not share the second's thousands.
            is_mixed = found[1][-1].isdigit() != found.groups()[-1][-1].isdigit()
            is_off_step = step and (first % step or last % step)
            if covered.low < covered.high and not (is_mixed or is_off_step):
                return covered
    raise Declined(f'"{one_line(written, 80)}" is not a range that the formula can read.')


def day_of(written: str, brief: Brief) -> date:
    day = nearest_day(written, (brief.closes_at or brief.as_of).date())
    if day is None or not 2000 < day.year < 2200:
        raise Declined(f'"{written}" is not a date that the formula can use.')
    return day


def only_match(pattern: str, title: str, what: str) -> re.Match[str]:
    found = list(re.finditer(pattern, title, re.IGNORECASE))
    if len(found) != 1:
        raise Declined(f"The title does not give exactly one {what}.")
    return found[0]


def require_near_the_close(day: date, brief: Brief) -> None:
    if brief.closes_at and abs((day - brief.closes_at.date()).days) > 2:
        raise Declined(
            f"The rules end it on {day}, but the market closes on {brief.closes_at:%Y-%m-%d}."
        )
