"""Starting, following and stopping a job of any kind. Every front end does these through here."""

import asyncio
import time
import uuid
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field

from pydantic import BaseModel

from mesh.envelope import MAX_ENVELOPE_BYTES
from mesh.errors import NOT_FOUND, MeshError
from mesh.message import Done
from mesh.text import one_line
from shared.config.home import Home
from shared.config.settings import DuelDepth
from shared.duel.lineup import Lineup
from shared.names import SCHEDULER
from shared.protocol.jobs import (
    AddJobItems,
    AutopilotSpec,
    BacktestSpec,
    JobSpec,
    JobStarted,
    ScanSpec,
    StartJob,
    StopJob,
)
from shared.services.commands import AGENT_DOWN, Operator
from shared.services.duels.control import POLL_S, require_keys
from shared.store import jobs
from shared.store.database import Database
from shared.store.jobs import Job

_UNSCHEDULED_S = 30.0
_CHARS_PER_MESSAGE = MAX_ENVELOPE_BYTES // 8
"""A character takes up to four bytes, and the last item may run over."""


@dataclass(frozen=True)
class JobPlan:
    """A job that has passed its checks, and has cost nothing yet."""

    spec: JobSpec
    models: Lineup | None
    items: Mapping[str, BaseModel] = field(default_factory=dict)
    job_id: str = field(default_factory=lambda: uuid.uuid4().hex)

    @property
    def lineups(self) -> list[Lineup | None]:
        """The line-ups that it will use. A league has several."""
        if isinstance(self.spec, AutopilotSpec):
            return [each.setup.models for each in self.spec.forecasters]
        return [self.models]

    @property
    def depth(self) -> DuelDepth | None:
        return self.spec.setup.depth if isinstance(self.spec, ScanSpec | BacktestSpec) else None


async def start_job(operator: Operator, database: Database, plan: JobPlan) -> Job:
    """Start a job, and return it once it is stored."""
    for lineup in plan.lineups:
        await require_keys(operator, lineup)
    for items in _in_parts(plan.items):
        await operator.request(SCHEDULER, AddJobItems(job_id=plan.job_id, items=items), Done)
    order = StartJob(job_id=plan.job_id, spec=plan.spec)
    return await find_job(database, (await operator.request(SCHEDULER, order, JobStarted)).job_id)


async def stop_job(operator: Operator, database: Database, typed_id: str) -> Job:
    """Stop a job unless it is over. It is `stopping` until its paid calls have finished."""
    job = await find_job(database, typed_id)
    if not job.is_over:
        await operator.request(SCHEDULER, StopJob(job_id=job.job_id), Done)
    return await find_job(database, job.job_id)


async def follow_job(
    home: Home, database: Database, job_id: str, tell: Callable[[Job], None] = lambda job: None
) -> Job:
    """Wait until the job is over. `tell` is shown it often meanwhile."""
    scheduled_at = time.monotonic()
    while True:
        mesh, is_scheduled = home.runtime.supervisor(), home.runtime.is_running(SCHEDULER)
        if is_scheduled:
            scheduled_at = time.monotonic()
        tell(job := await find_job(database, job_id))
        if job.is_over:
            return job
        may_restart = mesh is not None and time.monotonic() - scheduled_at < _UNSCHEDULED_S
        if job.waits_under(mesh) or not (is_scheduled or may_restart):
            raise MeshError(
                f"No scheduler is running this {job.kind}. It goes on when Oddsmesh next starts.",
                AGENT_DOWN,
                hint=f"`mesh start` goes on with it; `mesh jobs stop {job.job_id[:8]}` ends it.",
            )
        await asyncio.sleep(POLL_S)


async def find_job(database: Database, typed_id: str) -> Job:
    """Return the one job whose id is, or starts with, `typed_id`."""
    typed = one_line(typed_id, 100)
    async with database.reading() as tx:
        if job := await jobs.get(tx, typed):
            return job
        matches = await jobs.newest(tx, 2, starting_with=typed)
    if len(matches) != 1 or not typed:
        problem = "More than one job has an id that starts with" if matches else "There is no job"
        raise MeshError(f'{problem} "{typed}".', NOT_FOUND, hint="See `mesh jobs list`.")
    return matches[0]


def _in_parts(items: Mapping[str, BaseModel]) -> Iterator[dict[str, str]]:
    part: dict[str, str] = {}
    size = 0
    for key, item in items.items():
        part[key] = item.model_dump_json()
        size += len(part[key])
        if size > _CHARS_PER_MESSAGE:
            yield part
            part, size = {}, 0
    if part:
        yield part
