"""The stamps on the record, and which forecasts they date. Only the bookkeeper writes these."""

from datetime import datetime
from typing import Any

from pydantic import BaseModel, computed_field

from shared.clock import stamp
from shared.protocol.chain import NO_PREVIOUS, link, sha256
from shared.store import record
from shared.store.database import Transaction

_NEEDS_A_STAMP = "mode = 'live' AND market_id != 'example'"

# The one definition of "predates". A market has ended at the earliest of its scheduled end, its
# closing and the reading of its result. '~' stands for no such time, and sorts after every date.
DATED = f"""
SELECT forecast.seq, forecaster, stamped_at, MIN(COALESCE(
    (forecast.result IS NULL OR stamps.seq < resolutions.seq) AND stamped_at < NULLIF(MIN(
        COALESCE(ends_at, '~'),
        IIF(forecast.result IS NULL, '~', MIN(
            COALESCE(payouts.closed_at, resolutions.closed_at, '~'),
            COALESCE(resolutions.read_at, '~')))), '~'), 0)) AS predates
FROM forecast_results AS forecast
    LEFT JOIN resolutions USING (market_id)
    LEFT JOIN payouts ON payouts.seq = resolutions.seq AND payouts.outcome = forecast.outcome
    LEFT JOIN stamps
        ON stamps.seq = (SELECT MIN(seq) FROM stamps WHERE is_trusted AND seq >= forecast.seq)
WHERE {_NEEDS_A_STAMP} GROUP BY forecast.seq
"""


class Stamping(BaseModel):
    """How far outside authorities have dated the record."""

    is_on: bool
    forecasts: int
    """The number of live forecasts. The example, backtests and re-judgings need no stamp."""
    stamped: int
    predating: int
    """Among the stamped, those whose stamp came before their market's end."""
    last_at: str | None
    last_by: str | None
    is_root_unknown: bool
    """The last stamp is kept, but not counted."""
    trouble: str | None
    """Why the last attempt failed."""
    warning: str | None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def remedy(self) -> str | None:
        """Which setting to change, where that would end the warning."""
        file = "the file .env.local, which is beside Oddsmesh's data folder"
        if not self.is_on:
            return (
                "The setting MESH_TIMESTAMP_URLS has turned off the outside service that dates "
                f"them. Delete its line from {file}, or unset it in the terminal that starts "
                "Oddsmesh. Then start Oddsmesh again."
            )
        if self.is_root_unknown and not self.trouble:
            return (
                f"Set MESH_TIMESTAMP_ROOTS to the path of its root certificate, in {file}. "
                "Then start Oddsmesh again."
            )
        return None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def sentence(self) -> str:
        if not self.forecasts:
            return "No live forecast has needed a time stamp yet."
        return (
            f"Time stamps: {self.stamped} of {self.forecasts} live forecasts have one, "
            f"{self.predating} from before their market's end."
        )


async def last_stamp(tx: Transaction) -> int | None:
    (row,) = await tx.rows("SELECT MAX(seq) AS seq FROM stamps")
    return row["seq"] or None


async def _counts(tx: Transaction, forecaster: str | None) -> dict[str, int]:
    query = f"""SELECT forecaster, COUNT(*) AS forecasts, COUNT(stamped_at) AS stamped,
        SUM(predates) AS predating FROM ({DATED}) GROUP BY forecaster"""
    revision = await record.last_forecast(tx), await record.last_result(tx), await last_stamp(tx)
    rows = await tx.cached("stamps", revision, lambda: tx.rows(query))
    return {
        name: sum(row[name] for row in rows if forecaster in (None, row["forecaster"]))
        for name in ("forecasts", "stamped", "predating")
    }


async def stamping(tx: Transaction, *, is_on: bool, forecaster: str | None = None) -> Stamping:
    counts = await _counts(tx, forecaster)
    last = await _last(tx)
    return Stamping(
        **counts,
        is_on=is_on,
        last_at=last.get("stamped_at"),
        last_by=last.get("authority"),
        is_root_unknown=not last.get("is_trusted", True),
        trouble=await trouble(tx),
        warning=await warning(tx, is_on=is_on),
    )


async def warning(tx: Transaction, *, is_on: bool) -> str | None:
    """Say why new forecasts are not being dated, if they are not."""
    if not is_on:
        return "Your forecasts still count, but a stranger cannot check when new ones were made."
    if why := await trouble(tx):
        return f"The last try to have forecasts dated failed, and Oddsmesh tries again. {why}"
    if not (last := await _last(tx)).get("is_trusted", True):
        return f"Dates from {last['authority']} do not count: its certificate is unknown."
    return None


async def _last(tx: Transaction) -> dict[str, Any]:
    return await tx.row("SELECT * FROM stamps ORDER BY seq DESC LIMIT 1") or {}


async def due(tx: Transaction) -> tuple[int, bytes] | None:
    """Return the head's number and the text that it hashes, if a forecast awaits a stamp."""
    head = await tx.row(
        "SELECT seq, type, sealed, COALESCE((SELECT hash FROM record WHERE seq = head.seq - 1), ?)"
        " AS previous FROM record AS head WHERE seq = (SELECT MAX(seq) FROM record)"
        f" AND EXISTS (SELECT 1 FROM forecasts WHERE {_NEEDS_A_STAMP}"
        " AND seq > (SELECT COALESCE(MAX(seq), 0) FROM stamps))",
        NO_PREVIOUS,
    )
    if head is None:
        return None
    return head["seq"], link(head["seq"], head["previous"], head["type"], sha256(head["sealed"]))


async def add(
    tx: Transaction, seq: int, reply: bytes, at: datetime, authority: str, *, is_trusted: bool
) -> None:
    await tx.insert(
        "stamps",
        seq=seq,
        stamped_at=stamp(at),
        authority=authority,
        is_trusted=is_trusted,
        reply=reply,
    )
    await tx.rows("DELETE FROM stamp_trouble")


async def trouble(tx: Transaction) -> str | None:
    row = await tx.row("SELECT why FROM stamp_trouble")
    return row["why"] if row else None


async def note_trouble(tx: Transaction, why: str) -> None:
    await tx.rows("REPLACE INTO stamp_trouble (rowid, why) VALUES (1, ?)", why)
