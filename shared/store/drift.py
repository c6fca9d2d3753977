"""Each day's count of listed markets that could not be read. Only the scheduler writes it."""

from collections.abc import Iterable
from datetime import date, timedelta

from pydantic import BaseModel

from shared.store.database import Transaction

_KEPT_FOR = timedelta(days=60)


class DriftCount(BaseModel):
    """A venue's records and those not parsed, or a formula's markets there and those declined."""

    day: date
    venue: str
    formula: str = ""
    read: int
    failed: int
    reason: str | None
    """The commonest reason for failing."""

    @property
    def share(self) -> float:
        return self.failed / self.read if self.read else 0.0


async def add(tx: Transaction, counts: Iterable[DriftCount]) -> None:
    """Add one listing's counts to those of their day."""
    for each in counts:
        await tx.rows(
            "INSERT INTO drift VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET"
            " read = read + excluded.read, failed = failed + excluded.failed,"
            " reason = COALESCE(excluded.reason, reason)",
            *each.model_dump(mode="json").values(),
        )
        await tx.rows("DELETE FROM drift WHERE day < ?", str(each.day - _KEPT_FOR))


async def history(tx: Transaction) -> list[DriftCount]:
    """Return the days on which anything was read, oldest first within each venue and formula."""
    rows = await tx.rows("SELECT * FROM drift WHERE read ORDER BY venue, formula, day")
    return [DriftCount(**row) for row in rows]
