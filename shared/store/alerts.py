"""The outbox of alerts and digests. Only the scheduler writes these tables."""

import json
from dataclasses import dataclass
from datetime import datetime, timedelta

from shared.clock import now, stamp
from shared.notices.notice import Event, Notice
from shared.notices.old_wording import without_unproven_orders
from shared.store.database import Transaction


@dataclass(frozen=True)
class Due:
    notice: Notice
    webhook: str | None
    tries: int
    taken_by: list[str]


async def add(tx: Transaction, notice: Notice, webhook: str | None) -> bool:
    """Queue a notice. Return False if one with its id is there already."""
    rows = await tx.rows(
        "INSERT OR IGNORE INTO alerts (id, event, market_id, body, webhook, made_at, due_at)"
        " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?6) RETURNING 1",
        *(notice.id, notice.event, notice.market_id, notice.model_dump_json(), webhook),
        stamp(notice.at),
    )
    return bool(rows)


async def hold_back(tx: Transaction, id: str) -> None:
    """Keep a notice for the digest and the list, and do not send it."""
    await tx.rows("UPDATE alerts SET due_at = NULL, webhook = NULL WHERE id = ?", id)


async def due(tx: Transaction, longest_wait: timedelta) -> list[Due]:
    """Return the notices to send now, including any that were dated by a clock that ran ahead."""
    at = now()
    rows = await tx.rows(
        "SELECT * FROM alerts WHERE due_at NOTNULL AND (due_at <= ? OR due_at > ? OR tries = 0)"
        " ORDER BY due_at",
        *(stamp(at), stamp(at + longest_wait)),
    )
    return [
        Due(_notice(row["body"]), row["webhook"], row["tries"], json.loads(row["taken_by"]))
        for row in rows
    ]


async def note_try(
    tx: Transaction, id: str, taken_by: list[str], trouble: str | None, again: datetime | None
) -> None:
    await tx.rows(
        "UPDATE alerts SET tries = tries + 1, due_at = ?1, trouble = ?2, taken_by = ?3,"
        " webhook = IIF(?1 IS NULL, NULL, webhook) WHERE id = ?4",
        *(again and stamp(again), trouble, json.dumps(taken_by), id),
    )


async def newest(
    tx: Transaction, events: tuple[Event, ...], most: int, since: datetime | None = None
) -> list[tuple[Notice, str | None]]:
    """Return the newest notices of these kinds, each with its last delivery error."""
    rows = await tx.rows(
        "SELECT body, trouble FROM alerts WHERE event IN (SELECT value FROM json_each(?))"
        " AND made_at > ? ORDER BY made_at DESC, rowid DESC LIMIT ?",
        *(json.dumps(events), stamp(since) if since else "", most),
    )
    return [(_notice(row["body"]), row["trouble"]) for row in rows]


async def count_sent(tx: Transaction, events: tuple[Event, ...], since: datetime) -> int:
    """Count the notices of these kinds that have been queued for sending since a moment."""
    (row,) = await tx.rows(
        "SELECT COUNT(*) AS sent FROM alerts WHERE event IN (SELECT value FROM json_each(?))"
        " AND made_at BETWEEN ? AND ? AND (tries OR due_at NOTNULL)",
        *(json.dumps(events), stamp(since), stamp(now())),
    )
    return int(row["sent"])


async def last_trouble(tx: Transaction) -> str | None:
    """Return the delivery error of the newest notice that has been tried, if it had one."""
    row = await tx.row("SELECT trouble FROM alerts WHERE tries ORDER BY rowid DESC LIMIT 1")
    return f"The last message did not arrive. {row['trouble']}" if row and row["trouble"] else None


async def last_told(tx: Transaction) -> dict[str, str]:
    return dict(await tx.tuples("SELECT subject, state FROM last_told"))


async def save_state(tx: Transaction, subject: str, state: str) -> int:
    """Store a subject's state, and return how many times one has been stored."""
    (row,) = await tx.rows(
        "INSERT INTO last_told VALUES (?1, ?2, 1)"
        " ON CONFLICT DO UPDATE SET state = ?2, changes = changes + 1 RETURNING changes",
        *(subject, state),
    )
    return int(row["changes"])


def _notice(body: str) -> Notice:
    notice = Notice.model_validate_json(body)
    return notice.model_copy(update={"message": without_unproven_orders(notice.message)})
