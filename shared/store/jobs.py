"""Jobs and their items. Only the scheduler writes these tables."""

import asyncio
import json
from collections.abc import Mapping
from typing import Any, Literal, TypeVar

from pydantic import BaseModel

from mesh.runtime_folder import SupervisorState
from shared.clock import Moment, now, stamp
from shared.protocol.jobs import JobKind, StartJob
from shared.store.database import Transaction

JobStatus = Literal["running", "stopping", "done", "failed", "stopped"]
M = TypeVar("M", bound=BaseModel)

_STANDING: tuple[JobKind, ...] = ("watch", "autopilot")
"""The kinds that run until they are stopped."""
_MOST_NOTICES = 50


class Job(BaseModel):
    job_id: str
    kind: JobKind
    about: str
    status: JobStatus
    done: int
    total: int | None
    """How many duels or rulings it means to reach. Null until known, and if it has no end."""
    notices: list[str]
    """What it has had to say since it was last started, oldest first."""
    error: str | None
    failure_code: str | None
    started_at: Moment
    asked_at: Moment
    """When it was last started."""
    ended_at: Moment | None

    @property
    def is_over(self) -> bool:
        return self.status not in ("running", "stopping")

    def waits_under(self, mesh: SupervisorState | None) -> bool:
        """Return whether it waits for a lasting mesh. A temporary one runs only its users' jobs."""
        if self.status != "running" or not (mesh and mesh.temporary):
            return False
        return self.kind in _STANDING or self.asked_at < mesh.started_at


async def start(tx: Transaction, job_id: str, about: str, order: StartJob, request_id: str) -> None:
    await tx.rows(
        "INSERT INTO jobs (job_id, kind, about, spec, request_id, status, started_at, asked_at)"
        " VALUES (?1, ?2, ?3, ?4, ?5, 'running', ?6, ?6) ON CONFLICT DO UPDATE"
        " SET about = ?3, spec = ?4, request_id = ?5, status = 'running', asked_at = ?6,"
        " notices = '[]', error = NULL, failure_code = NULL, ended_at = NULL",
        *(job_id, order.spec.kind, about, order.spec.model_dump_json(), request_id, stamp(now())),
    )


async def started_by(tx: Transaction, request_id: str) -> str | None:
    row = await tx.row("SELECT job_id FROM jobs WHERE request_id = ?", request_id)
    return row["job_id"] if row else None


async def mark_stopping(tx: Transaction, job_id: str) -> None:
    await tx.rows("UPDATE jobs SET status = 'stopping' WHERE job_id = ?", job_id)


async def end(
    tx: Transaction, seen: Job, status: JobStatus, error: str | None, code: str | None
) -> None:
    """End a job, unless it has been started again or told to stop since it was seen."""
    await tx.rows(
        "UPDATE jobs SET status = ?, error = ?, failure_code = ?, ended_at = ?"
        " WHERE job_id = ? AND status = ? AND asked_at = ?",
        *(status, error, code, stamp(now()), seen.job_id, seen.status, stamp(seen.asked_at)),
    )


async def advance(tx: Transaction, job_id: str, done: int, total: int | None) -> None:
    await tx.rows("UPDATE jobs SET done = ?, total = ? WHERE job_id = ?", done, total, job_id)


async def add_notice(tx: Transaction, job_id: str, notice: str) -> None:
    job = await get(tx, job_id)
    if job and notice not in job.notices and len(job.notices) < _MOST_NOTICES:
        notices = json.dumps([*job.notices, notice])
        await tx.rows("UPDATE jobs SET notices = ? WHERE job_id = ?", notices, job_id)


async def get(tx: Transaction, job_id: str) -> Job | None:
    row = await tx.row("SELECT * FROM jobs WHERE job_id = ?", job_id)
    return _job(row) if row else None


async def spec_of(tx: Transaction, job_id: str, shape: type[M]) -> M:
    (row,) = await tx.rows("SELECT spec FROM jobs WHERE job_id = ?", job_id)
    return shape.model_validate_json(row["spec"])


async def unfinished(tx: Transaction) -> list[Job]:
    rows = await tx.rows("SELECT * FROM jobs WHERE status IN ('running', 'stopping')")
    return [_job(row) for row in rows]


async def newest(tx: Transaction, most: int, offset: int = 0, starting_with: str = "") -> list[Job]:
    rows = await tx.rows(
        "SELECT * FROM jobs WHERE substr(job_id, 1, length(?1)) = ?1"
        " ORDER BY asked_at DESC LIMIT ?2 OFFSET ?3",
        *(starting_with, most, offset),
    )
    return [_job(row) for row in rows]


async def add_items(tx: Transaction, job_id: str, items: Mapping[str, str]) -> None:
    """Add items to a job. One that is there already is kept, with its results."""
    await tx.rows(
        "INSERT OR IGNORE INTO job_items SELECT ?, key, value FROM json_each(?)",
        *(job_id, json.dumps(items)),
    )


async def drop_unused_items(tx: Transaction, job_id: str) -> None:
    """Delete a job's items, unless it is a backtest or a re-judging."""
    await tx.rows(
        "DELETE FROM job_items WHERE job_id = ?1 AND NOT EXISTS"
        " (SELECT 1 FROM jobs WHERE job_id = ?1 AND kind IN ('backtest', 'rejudging'))",
        job_id,
    )


async def never_started(tx: Transaction) -> list[str]:
    """Return the ids that have items and no job."""
    rows = await tx.rows("SELECT DISTINCT job_id FROM job_items EXCEPT SELECT job_id FROM jobs")
    return [row["job_id"] for row in rows]


async def save_item(tx: Transaction, job_id: str, key: str, item: BaseModel) -> None:
    await tx.rows(
        "UPDATE job_items SET item = ? WHERE job_id = ? AND key = ?",
        *(item.model_dump_json(), job_id, key),
    )


async def items(tx: Transaction, job_id: str, shape: type[M]) -> dict[str, M]:
    rows = await tx.rows("SELECT key, item FROM job_items WHERE job_id = ? ORDER BY rowid", job_id)
    # A long backtest's rows take seconds to read, and a process that stalls is replaced.
    return await asyncio.to_thread(
        lambda: {row["key"]: shape.model_validate_json(row["item"]) for row in rows}
    )


async def unshared_keys(tx: Transaction, job_id: str) -> list[str]:
    """Return the keys of a job's items that no other running job has."""
    rows = await tx.rows(
        "SELECT key FROM job_items WHERE job_id = ?1 EXCEPT SELECT key FROM job_items"
        " WHERE job_id IN (SELECT job_id FROM jobs WHERE status = 'running' AND job_id != ?1)",
        job_id,
    )
    return [row["key"] for row in rows]


def _job(row: dict[str, Any]) -> Job:
    return Job.model_validate(row | {"notices": json.loads(row["notices"])})
