"""Orders to stop spending or staking that could not be delivered, kept until they can be stored.

Each is an empty file, which a full disk still takes. No mesh starts before they are carried out.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Literal
from urllib.parse import quote, unquote

from filelock import Timeout

from mesh.errors import NOT_FOUND, MeshError
from shared.config.home import Home
from shared.names import MODERATOR, PLANNER, SCHEDULER
from shared.protocol.duel import CANCELLED
from shared.protocol.jobs import AUTOPILOT
from shared.services.duels.report import UNKNOWN_DUEL, complete_id
from shared.services.jobs.control import find_job
from shared.store import autopilot, duels, jobs, planner_state
from shared.store.database import Database, Transaction

log = logging.getLogger(__name__)

Kind = Literal["job", "duel", "planner"]
OWNERS = {"job": SCHEDULER, "duel": MODERATOR, "planner": PLANNER}
"""The agent that writes each kind's table. An order is stored only while that agent is down."""
UNKNOWN_ID = (NOT_FOUND, UNKNOWN_DUEL)


def leave_order(home: Home, kind: Kind, typed_id: str) -> Path:
    home.data.mkdir(mode=0o700, parents=True, exist_ok=True)
    path = home.data / f"stop-{kind}-{quote(typed_id, safe='')}"
    path.touch()
    return path


async def carry_out_orders(home: Home, store: Path) -> None:
    """Store each order whose agent is down, and remove its file."""
    for path in home.stop_orders():
        _, kind, quoted = path.name.split("-", 2)
        with _kept_down(home, OWNERS.get(kind)) as is_down:
            if not is_down:
                continue
            async with Database.open(store) as database:
                try:
                    await _carry_out(home, database, kind, unquote(quoted))
                except MeshError as error:
                    if error.code not in UNKNOWN_ID:
                        raise
                    if quoted != AUTOPILOT:
                        log.warning("Nothing was stopped. %s", error)
            path.unlink(missing_ok=True)


async def _carry_out(home: Home, database: Database, kind: str, typed_id: str) -> None:
    if kind == "job":
        await _stop_job(home, database, typed_id)
    elif kind == "duel":
        duel_id = await complete_id(database, typed_id)
        async with database.writing() as tx:
            await _cancel(tx, duel_id)
    else:
        async with database.writing() as tx:
            for state in await planner_state.every(tx):
                paused = state.control.after("stop", "Paused by the operator.")
                await planner_state.save(tx, state.chain, control=paused)


async def _stop_job(home: Home, database: Database, typed_id: str) -> None:
    """Mark a job as stopping, and cancel its duels, which would otherwise resume first."""
    job = await find_job(database, typed_id)
    if job.is_over:
        return
    with _kept_down(home, MODERATOR) as may_cancel:
        async with database.writing() as tx:
            await jobs.mark_stopping(tx, job.job_id)
            own = set(await jobs.unshared_keys(tx, job.job_id))
            if job.job_id == AUTOPILOT:
                own.update(pick.duel_id for pick in await autopilot.pending_picks(tx))
            for duel in await duels.running(tx) if may_cancel else ():
                if duel.duel_id in own or duel.scan_id == job.job_id:
                    await _cancel(tx, duel.duel_id)


async def _cancel(tx: Transaction, duel_id: str) -> None:
    if (duel := await duels.get(tx, duel_id)) and duel.status == "running":
        await duels.end(tx, duel, "cancelled", code=CANCELLED)


@contextmanager
def _kept_down(home: Home, agent: str | None) -> Iterator[bool]:
    """Yield whether the agent is down. If it is, it cannot start during the block."""
    try:
        held = home.runtime.lock(agent).acquire(timeout=0.2) if agent else None
    except Timeout:
        held = None
    with held or nullcontext():
        yield held is not None
