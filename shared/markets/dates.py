"""Dates as people write them. One that could mean two days is refused, never guessed."""

import re
import warnings
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, time

from dateutil import parser

MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
DAY_AND_MONTH = rf"(?:{MONTH} {_DAY}|{_DAY} {MONTH})"

_END_OF_DAY = time(23, 59, 59)
_YEAR_FIRST = re.compile(r"\s*\d{4}")
_ISO = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.]*(Z|[+-]\d\d:?\d\d)?", re.ASCII)
_TWO_NUMBERS = re.compile(r"\s*(\d\d?)[-./](\d\d?)[-./]")
# Parsing against two different defaults shows whether any part was left out.
_DEFAULTS = [datetime(2001, 1, 1, tzinfo=UTC), datetime(2002, 3, 3, tzinfo=UTC)]


def day_comes_first(dates: Iterable[str]) -> bool | None:
    """Return whether a file writes the day first, as 25/03/2026 shows. None if it is unclear."""
    pairs = [map(int, found.groups()) for date in dates if (found := _TWO_NUMBERS.match(date))]
    orders = {first > 12 for first, second in pairs if max(first, second) > 12}
    return orders.pop() if len(orders) == 1 else None


def read_deadline(written: object, day_first: bool | None = None) -> datetime:
    """Parse a deadline. With no time it is the end of that day, and with no zone it is UTC."""
    if isinstance(written, datetime):
        return written
    if isinstance(written, date):
        return datetime.combine(written, _END_OF_DAY, UTC)
    text = str(written)[:100]
    if _ISO.fullmatch(text):
        # A long log has a time on every row, and dateutil takes a hundred times as long over one.
        with suppress(ValueError):
            exact = datetime.fromisoformat(text)
            return exact if exact.tzinfo else exact.replace(tzinfo=UTC)
    either = [False, True] if day_first is None else [day_first]
    day_orders = [False] if _YEAR_FIRST.match(text) else either
    readings = {_parse(text, default, first) for default in _DEFAULTS for first in day_orders}
    if len(readings) > 1:
        raise ValueError(f"{text} could mean more than one day; write it as YYYY-MM-DD")
    (moment,) = readings
    has_time = _parse(text, _DEFAULTS[0].replace(hour=1), False).hour == moment.hour
    return moment if has_time else datetime.combine(moment.date(), _END_OF_DAY, moment.tzinfo)


def nearest_day(written: str, near: date) -> date | None:
    """Parse a day, taking the nearest year if it gives none. None if there is no such day."""
    readings = []
    for year in (near.year - 1, near.year, near.year + 1):
        with suppress(ValueError, OverflowError):
            readings.append(parser.parse(written, default=datetime(year, 1, 1, tzinfo=UTC)).date())
    return min(readings, key=lambda day: abs(day - near), default=None)


def _parse(text: str, default: datetime, day_first: bool) -> datetime:
    # dateutil follows POSIX, where "UTC+2" lies west of Greenwich. People mean east.
    plain = re.sub(r"(?:UTC|GMT)(?=[+-]\d)", "", text)
    try:
        with warnings.catch_warnings(action="error", category=parser.UnknownTimezoneWarning):
            return parser.parse(plain, default=default, dayfirst=day_first)
    except parser.UnknownTimezoneWarning:
        raise ValueError(f"give the time zone of {text} as an offset, such as -05:00") from None
    except (ValueError, OverflowError):
        raise ValueError(f"{text} is not a date; write it as YYYY-MM-DD") from None
