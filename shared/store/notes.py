"""Specialists' notes. Only the moderator writes these tables."""

from datetime import datetime

from shared.clock import stamp
from shared.specialists.notes import NoteRecord, Notes
from shared.store.database import Transaction
from shared.store.duels import Duel


async def save(
    tx: Transaction, duel_id: str, record: NoteRecord, sealed: bytes | None = None
) -> None:
    await tx.rows(
        "INSERT INTO notes VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET"
        " status = excluded.status, note = excluded.note,"
        " sealed = COALESCE(excluded.sealed, sealed)",
        *(duel_id, record.step, record.status, record.trimmed().model_dump_json(), sealed),
    )


async def get(tx: Transaction, duel_id: str, step: str) -> NoteRecord | None:
    row = await tx.row("SELECT note FROM notes WHERE duel_id = ? AND step = ?", duel_id, step)
    return NoteRecord.model_validate_json(row["note"]) if row else None


async def of(tx: Transaction, duel: Duel) -> Notes:
    rows = await tx.rows("SELECT note FROM notes WHERE duel_id = ? ORDER BY step", duel.duel_id)
    records = [NoteRecord.model_validate_json(row["note"]) for row in rows]
    return Notes(records, duel.as_of if duel.mode == "backtest" else None)


async def add_shared_research(tx: Transaction, duel_id: str, lender_id: str) -> None:
    await tx.insert("shared_research", duel_id=duel_id, lender_id=lender_id)


async def duels_maybe_late(tx: Transaction, at: datetime, longest_s: float) -> list[str]:
    """Return the duels whose step has outlasted the timeout of a note that is still due."""
    rows = await tx.rows(
        "SELECT DISTINCT duel_id FROM duels CROSS JOIN notes USING (duel_id)"
        " WHERE duels.status = 'running' AND notes.status = 'due'"
        " AND (julianday(?) - julianday(asked_at)) * 86400"
        " > MIN(json_extract(note, '$.timeout_s'), ?)",
        *(stamp(at), longest_s),
    )
    return [row["duel_id"] for row in rows]
