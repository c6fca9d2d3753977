"""A search's results, whoever sent them, as bounded pages with a date and short passages."""

import re
import textwrap
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import islice

from agents.researcher.excerpts import best_passages
from agents.researcher.links import host_of, is_blocked
from shared.clock import now
from shared.llm.truncate import sentences
from shared.llm.web_search import Page
from shared.markets.dates import read_deadline
from shared.specialists.searches import PageFound

_MOST_PAGES = 5
_MOST_READ_CHARS = 500_000
_SHORT_CHARS, _LONG_CHARS = 40, 400
_AGO = re.compile(r"(\d{1,3}) (second|minute|hour|day|week|month|year)s? ago", re.IGNORECASE)
_DAYS = {"second": 0, "minute": 1 / 1440, "hour": 1 / 24, "day": 1, "week": 7}
_DAYS |= {"month": 30.4, "year": 365.25}
_FOOTNOTE = re.compile(r"\[[\d,\s]{1,30}\]")
"""A page's footnote mark. A debater who copied one would seem to cite our evidence."""


def readable(pages: Iterable[Page], wanted: str) -> list[PageFound]:
    """Return the first pages as passages, less blocked sites, which some searches let through."""
    allowed = (page for page in pages if host_of(page.url) and not is_blocked(page.url))
    return [
        PageFound(
            title=page.title,
            source=host_of(page.url).removeprefix("www."),
            url=page.url,
            published_at=date_of(page.age),
            passages=best_passages(passages("\n\n".join(dict.fromkeys(page.quotes))), wanted),
        )
        for page in islice(allowed, _MOST_PAGES)
    ]


def date_of(written: str | None) -> datetime | None:
    """Parse a page's date or age, such as "2 weeks ago". None if it is unclear or to come."""
    today = now()
    if ago := _AGO.fullmatch(written or ""):
        return today - timedelta(days=int(ago[1]) * _DAYS[ago[2].lower()])
    with suppress(ValueError, OverflowError):
        # A bare date is read as its last second, in a time zone that may be ahead of ours.
        if written and today - timedelta(days=36_500) < (at := read_deadline(written)):
            return min(at, today) if at < today + timedelta(days=2) else None
    return None


def passages(text: str) -> list[str]:
    return list(_pieces(_FOOTNOTE.sub("", text[:_MOST_READ_CHARS])))


def _pieces(text: str) -> Iterator[str]:
    """Yield sentences, joining fragments so that a table's cells stay with their row."""
    held = ""
    for line in text.splitlines():
        for sentence in sentences(line):
            held = " ".join(f"{held} {sentence}".split())
            if len(held) >= _SHORT_CHARS or (held.endswith(".") and held.count(" ") > 2):
                yield from textwrap.wrap(held, _LONG_CHARS)
                held = ""
    if re.search(r"\w", held):
        yield held
