"""Times, which are always UTC, and written so that they sort as text."""

from datetime import UTC, datetime
from typing import Annotated

from pydantic import AfterValidator, PlainSerializer, WithJsonSchema

from mesh.envelope import now_ms


def now() -> datetime:
    """Return the UTC time to the millisecond, so that it reads back unchanged from the store."""
    return datetime.fromtimestamp(now_ms() / 1000, UTC)


def stamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def _in_utc(moment: datetime) -> datetime:
    try:
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except OverflowError:
        raise ValueError("the date is out of range") from None


Moment = Annotated[
    datetime,
    AfterValidator(_in_utc),
    PlainSerializer(stamp, when_used="json"),
    WithJsonSchema({"type": "string", "format": "date-time"}),
]
