"""The planner's control state, steering and cycle log. Only the planner writes these tables."""

import json
from datetime import datetime, timedelta
from typing import Any

from pydantic import BaseModel, Json

from shared.clock import now, stamp
from shared.collider.camel_models import Camel
from shared.collider.control import Control, PlannerReport
from shared.collider.overlays import CandidateSet, Overlay
from shared.collider.settings import PlannerSettings
from shared.manager.planner_config import PlannerConfig
from shared.store.database import Transaction

RUNS_KEPT = timedelta(days=7)
IS_PRUNED = "EXISTS (SELECT 1 FROM collider_state WHERE chain = ?1 AND is_pruned)"
"""Whether a new row of the chain `?1` may be pruned when it is old."""


class PlannerState(BaseModel):
    chain: str
    control: Json[Control]
    sighting: Json[PlannerReport]
    overlay: Json[Overlay] | None
    candidate_set: Json[CandidateSet] | None
    faucet_user: str | None

    def planner_config(self, stored: PlannerSettings) -> PlannerConfig:
        return PlannerConfig(
            self.chain,
            stored,
            self.control,
            self.overlay,
            self.candidate_set,
            self.sighting.hole_names,
        )


async def note_playing(tx: Transaction, chain: str, *, is_pruned: bool = False) -> None:
    await tx.rows(
        "INSERT INTO collider_state (chain, control, sighting, seen_at, is_pruned)"
        " VALUES (?1, ?2, '{}', ?3, ?4) ON CONFLICT DO UPDATE SET seen_at = ?3, is_pruned = ?4",
        *(chain, Control().model_dump_json(), stamp(now()), is_pruned),
    )


async def get(tx: Transaction, chain: str) -> PlannerState:
    (row,) = await tx.rows("SELECT * FROM collider_state WHERE chain = ?", chain)
    return PlannerState.model_validate(row)


async def latest(tx: Transaction) -> PlannerState | None:
    """Return the state on the chain that the planner is on, or was on last."""
    row = await tx.row("SELECT * FROM collider_state ORDER BY seen_at DESC LIMIT 1")
    return PlannerState.model_validate(row) if row else None


async def every(tx: Transaction) -> list[PlannerState]:
    return [
        PlannerState.model_validate(row) for row in await tx.rows("SELECT * FROM collider_state")
    ]


async def save(tx: Transaction, chain: str, **columns: Camel | str | None) -> None:
    for name, value in columns.items():
        text = value.model_dump_json() if isinstance(value, Camel) else value
        await tx.rows(f"UPDATE collider_state SET {name} = ? WHERE chain = ?", text, chain)


async def log_run(tx: Transaction, chain: str, entry: dict[str, Any], *, ends_cycle: bool) -> None:
    await tx.rows(
        "DELETE FROM collider_runs WHERE ts < ?"
        " AND seq IN (SELECT seq FROM collider_runs ORDER BY seq LIMIT 10)",
        stamp(now() - RUNS_KEPT),
    )
    await tx.rows(
        "INSERT INTO collider_runs (chain, ts, ends_cycle, entry, is_prunable)"
        f" VALUES (?1, ?2, ?3, ?4, {IS_PRUNED})",
        *(chain, entry["ts"], ends_cycle, json.dumps(entry)),
    )


async def cycles_since(tx: Transaction, chain: str, moment: datetime) -> int:
    (row,) = await tx.rows(
        "SELECT COUNT(*) AS count FROM collider_runs WHERE chain = ? AND ends_cycle AND ts >= ?",
        *(chain, stamp(moment)),
    )
    return int(row["count"])


async def newest_runs(
    tx: Transaction, chain: str, most: int, offset: int = 0
) -> list[dict[str, Any]]:
    rows = await tx.rows(
        "SELECT entry FROM collider_runs WHERE chain = ? ORDER BY seq DESC LIMIT ? OFFSET ?",
        *(chain, most, offset),
    )
    return [json.loads(row["entry"]) for row in rows]
