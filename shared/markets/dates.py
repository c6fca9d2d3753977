"""Dates as people write them. One that could mean two days is refused, never guessed."""

import re
import warnings
from datetime import UTC, date, datetime, time

from dateutil import parser

_END_OF_DAY = time(23, 59, 59)
_YEAR_FIRST = re.compile(r"\s*\d{4}")
# Parsing against two different defaults shows whether any part was left out.
_DEFAULTS = [datetime(2001, 1, 1, tzinfo=UTC), datetime(2002, 3, 3, tzinfo=UTC)]


def read_deadline(written: object) -> datetime:
    """A date with no time means the end of that day, and a time with no zone means UTC."""
    if isinstance(written, datetime):
        return written
    if isinstance(written, date):
        return datetime.combine(written, _END_OF_DAY, UTC)
    text = str(written)[:100]
    day_orders = [False] if _YEAR_FIRST.match(text) else [False, True]
    readings = {_parse(text, default, first) for default in _DEFAULTS for first in day_orders}
    if len(readings) > 1:
        raise ValueError(f"{text} could mean more than one day; write it as YYYY-MM-DD")
    (moment,) = readings
    has_time = _parse(text, _DEFAULTS[0].replace(hour=1), False).hour == moment.hour
    return moment if has_time else datetime.combine(moment.date(), _END_OF_DAY, moment.tzinfo)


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
