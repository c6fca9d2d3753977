"""The autopilot's picks, listings and pauses. Only the scheduler writes these tables."""

import json
from collections.abc import Collection
from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel

from shared.clock import Moment, now, stamp
from shared.protocol.jobs import AUTOPILOT, AutopilotSpec
from shared.store import jobs
from shared.store.database import Transaction

PickStatus = Literal["pending", "done", "dropped"]


class EventPick(BaseModel):
    """An event that was chosen for one forecaster."""

    duel_id: str
    forecaster: str
    event: str
    markets: list[str]
    question: str
    reason: str
    """Why it was chosen."""
    ends_at: Moment | None
    picked_at: Moment
    status: PickStatus = "pending"
    trouble: str | None = None
    """Why it was dropped, what its duel is waiting to get over, or why that earns no trust."""
    is_mine: bool = False
    """Whether it was chosen because the trader holds or watches it."""


class AutopilotPause(BaseModel):
    part: str
    """A venue's name, or a forecaster's id."""
    code: str
    reason: str
    since: Moment
    tries: int
    retry_at: Moment | None
    """When to try again. Null if only the operator can end it."""


class VenueListing(BaseModel):
    venue: str
    listed_at: Moment
    listed: int
    events: int
    """How many passed the filters."""
    partial: str | None = None
    """Why some of its markets were not read."""


async def spec(tx: Transaction) -> AutopilotSpec | None:
    """Return the terms with which it was last switched on, if it ever was."""
    is_known = await jobs.get(tx, AUTOPILOT)
    return await jobs.spec_of(tx, AUTOPILOT, AutopilotSpec) if is_known else None


async def pays_for(tx: Transaction, forecaster: str) -> bool:
    """Return whether it is switched on, with this among its paid forecasters."""
    job, terms = await jobs.get(tx, AUTOPILOT), await spec(tx)
    names = [each.id for each in terms.forecasters] if terms else []
    return bool(job and job.status == "running") and forecaster in names


async def add_pick(tx: Transaction, pick: EventPick) -> None:
    row = pick.model_dump(mode="json") | {"markets": json.dumps(pick.markets)}
    await tx.insert("autopilot_picks", **row)


async def note_pick(
    tx: Transaction, duel_id: str, status: PickStatus, trouble: str | None = None
) -> None:
    await tx.rows(
        "UPDATE autopilot_picks SET status = ?, trouble = ? WHERE duel_id = ?",
        *(status, trouble, duel_id),
    )


async def last_picked_at(tx: Transaction, since: datetime, until: datetime) -> datetime | None:
    where = "WHERE picked_at BETWEEN ? AND ? ORDER BY picked_at DESC LIMIT 1"
    picks = await _picks(tx, where, stamp(since), stamp(until))
    return picks[0].picked_at if picks else None


async def pick_of(tx: Transaction, duel_id: str) -> EventPick | None:
    return next(iter(await _picks(tx, "WHERE duel_id = ?", duel_id)), None)


async def pending_picks(tx: Transaction) -> list[EventPick]:
    return await _picks(tx, "WHERE status = 'pending' ORDER BY picked_at")


async def newest_picks(tx: Transaction, most: int) -> list[EventPick]:
    return await _picks(tx, "ORDER BY picked_at DESC LIMIT ?", most)


async def picks_since(tx: Transaction, moment: datetime) -> list[EventPick]:
    return await _picks(tx, "WHERE picked_at >= ? ORDER BY picked_at", stamp(moment))


async def count_events_since(tx: Transaction, moment: datetime) -> int:
    """Count the events picked from `moment` to the end of today, in case the clock went back."""
    (row,) = await tx.rows(
        "SELECT COUNT(DISTINCT event) AS count FROM autopilot_picks"
        " INDEXED BY autopilot_picks_by_time WHERE picked_at >= ? AND picked_at < ?",
        *(stamp(moment), f"{now():%Y-%m-%d}U"),
    )
    return int(row["count"])


async def already_picked(tx: Transaction, forecaster: str, events: Collection[str]) -> set[str]:
    rows = await tx.rows(
        "SELECT event FROM autopilot_picks"
        " WHERE forecaster = ? AND event IN (SELECT value FROM json_each(?))",
        *(forecaster, json.dumps(list(events))),
    )
    return {row["event"] for row in rows}


async def pauses(tx: Transaction) -> dict[str, AutopilotPause]:
    rows = await tx.rows("SELECT * FROM autopilot_pauses ORDER BY since")
    return {row["part"]: AutopilotPause(**row) for row in rows}


async def save_pause(tx: Transaction, pause: AutopilotPause) -> None:
    await end_pause(tx, pause.part)
    await tx.insert("autopilot_pauses", **pause.model_dump(mode="json"))


async def end_pause(tx: Transaction, part: str) -> None:
    await tx.rows("DELETE FROM autopilot_pauses WHERE part = ?", part)


async def listings(tx: Transaction) -> list[VenueListing]:
    rows = await tx.rows("SELECT * FROM autopilot_listings ORDER BY venue")
    return [VenueListing(**row) for row in rows]


async def save_listing(tx: Transaction, listing: VenueListing) -> None:
    await tx.rows("DELETE FROM autopilot_listings WHERE venue = ?", listing.venue)
    await tx.insert("autopilot_listings", **listing.model_dump(mode="json"))


async def start_afresh(tx: Transaction, spec: AutopilotSpec) -> None:
    """Forget the listings and pauses, since new terms may have put right what was wrong.

    A pause that waits for the operator stays, unless its forecaster is removed or kept on.
    """
    await tx.rows(
        "DELETE FROM autopilot_pauses"
        " WHERE retry_at IS NOT NULL OR part NOT IN (SELECT value FROM json_each(?))",
        json.dumps([each.id for each in spec.forecasters if not each.keep_paying]),
    )
    await tx.rows("DELETE FROM autopilot_listings")


async def _picks(tx: Transaction, where: str, *values: object) -> list[EventPick]:
    return [_pick(row) for row in await tx.rows(f"SELECT * FROM autopilot_picks {where}", *values)]


def _pick(row: dict[str, Any]) -> EventPick:
    return EventPick.model_validate(row | {"markets": json.loads(row["markets"])})
