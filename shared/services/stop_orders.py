"""Orders to stop spending or staking that could not be delivered, kept until they can be stored.

Each is an empty file, which a full disk still takes. No mesh starts before they are carried out.
"""

import asyncio
import logging
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Literal
from urllib.parse import quote, unquote

from filelock import Timeout

from mesh.errors import NOT_FOUND, MeshError, TryAgain
from shared.config.home import Home
from shared.names import MODERATOR, PLANNER, SCHEDULER
from shared.protocol.duel import CANCELLED
from shared.protocol.jobs import AUTOPILOT
from shared.services.commands import AGENT_DOWN
from shared.services.duels.report import UNKNOWN_DUEL, complete_id
from shared.services.jobs.control import find_job
from shared.store import autopilot, duels, jobs, planner_state
from shared.store.database import Database, Transaction

log = logging.getLogger(__name__)

Kind = Literal["job", "duel", "planner"]
OWNERS = {"job": SCHEDULER, "duel": MODERATOR, "planner": PLANNER}
"""The agent that writes each kind's table. Others store an order only while it is down."""
UNKNOWN_ID = (NOT_FOUND, UNKNOWN_DUEL)
_LOOK_EVERY_S = 0.5


def leave_order(home: Home, kind: Kind, typed_id: str) -> Path:
    home.data.mkdir(mode=0o700, parents=True, exist_ok=True)
    path = home.data / f"stop-{kind}-{quote(typed_id, safe='')}"
    path.touch()
    return path


@contextmanager
def noting_a_failed_stop(home: Home, kind: Kind, typed_id: str) -> Iterator[None]:
    """Leave an order for the running agent to obey if the block fails, and say so."""
    try:
        yield
    except (MeshError, OSError) as error:
        code = error.code if isinstance(error, MeshError) else AGENT_DOWN
        if code in UNKNOWN_ID:
            raise
        hint = None
        try:
            leave_order(home, kind, typed_id)
            outcome = f"The stop is noted, and the {OWNERS[kind]} obeys it once it can store it."
        except OSError:
            outcome = "The stop could not be noted either; stop Oddsmesh to end all spending."
            hint = "Run `mesh stop`."
        raise MeshError(f"{error} {outcome}", code, hint=hint) from None


def orders_for(home: Home, kind: Kind) -> dict[Path, str]:
    """Return each waiting order of one kind, with the id that was typed."""
    prefix = f"stop-{kind}-"
    paths = (path for path in home.stop_orders() if path.name.startswith(prefix))
    return {path: unquote(path.name.removeprefix(prefix)) for path in paths}


async def obey_orders(home: Home, database: Database, kind: Literal["duel", "planner"]) -> None:
    """Keep storing each order of one kind. The running agent that owns the kind does this."""
    while True:
        with suppress(TryAgain):
            for path, typed_id in orders_for(home, kind).items():
                await _carry_out_if_known(home, database, kind, typed_id)
                path.unlink(missing_ok=True)
        await asyncio.sleep(_LOOK_EVERY_S)


async def carry_out_orders(home: Home, store: Path) -> None:
    """Store each order whose agent is down, and remove its file."""
    for path in home.stop_orders():
        _, kind, quoted = path.name.split("-", 2)
        with _kept_down(home, OWNERS.get(kind)) as is_down:
            if not is_down:
                continue
            async with Database.open(store) as database:
                await _carry_out_if_known(home, database, kind, unquote(quoted))
            path.unlink(missing_ok=True)


async def _carry_out_if_known(home: Home, database: Database, kind: str, typed_id: str) -> None:
    try:
        await _carry_out(home, database, kind, typed_id)
    except MeshError as error:
        if error.code not in UNKNOWN_ID:
            raise
        if typed_id != AUTOPILOT:
            log.warning("Nothing was stopped. %s", error)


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
