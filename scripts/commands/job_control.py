"""How a command starts or stops a job, and waits for it."""

import asyncio
from contextlib import suppress

from mesh.errors import MeshError
from scripts.runtime.preflight import STOPS_JOBS, job_session
from scripts.runtime.session import database_in_use, mesh_session
from scripts.runtime.stop_signals import interruptible
from scripts.views.jobs import job_progress
from scripts.views.terminal import err
from shared.config.home import Home
from shared.config.settings import Settings
from shared.services.commands import Operator
from shared.services.jobs.control import JobPlan, find_job, follow_job, start_job, stop_job
from shared.store.database import Database
from shared.store.jobs import Job


async def run_job(
    home: Home, settings: Settings, database: Database, plan: JobPlan, doing: str
) -> Job:
    """Start a job and follow it to its end. Ctrl-C stops it."""
    session = job_session(home, settings, plan, meanwhile=err.status("Starting the mesh"))
    async with interruptible(), session as node:
        operator = Operator(node)
        starting = asyncio.ensure_future(start_job(operator, database, plan))
        with job_progress(doing) as tell:
            try:
                job = await asyncio.shield(starting)
                job = await follow_job(home, database, job.job_id, tell)
            except (asyncio.CancelledError, OSError, SystemExit):
                # Interrupted, or its output has closed. Left running, the job would spend on.
                with suppress(MeshError):
                    job = await stop_job(operator, database, (await starting).job_id)
                    await follow_job(home, database, job.job_id, tell)
                raise
    return job


def require_done(job: Job) -> None:
    if job.status != "done":
        raise MeshError(job.error or f"The {job.kind} was stopped from elsewhere.")


async def stop_and_wait(home: Home, settings: Settings, typed_id: str) -> Job:
    async with Database.open(database_in_use(home, settings)) as database:
        job = await find_job(database, typed_id)
        if job.is_over:
            return job
        async with interruptible(), mesh_session(home, settings, STOPS_JOBS) as node:
            await stop_job(Operator(node), database, job.job_id)
            with job_progress("Stopping") as tell:
                return await follow_job(home, database, job.job_id, tell)
