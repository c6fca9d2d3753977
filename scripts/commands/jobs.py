"""`mesh jobs`."""

from functools import partial
from typing import Annotated

import typer

from mesh import loop
from scripts.commands.job_control import stop_and_wait
from scripts.runtime.emergency_stop import stop_or_leave_order
from scripts.runtime.session import database_in_use
from scripts.runtime.stop_signals import interruptible
from scripts.views.jobs import job_progress, show_job, show_jobs
from scripts.views.terminal import HomeOption, JsonOption, new_app, open_home, print_json, say
from shared.config.home import Home
from shared.config.settings import Settings
from shared.services.jobs.control import follow_job
from shared.services.jobs.report import JobList, JobReport, job_report, list_jobs
from shared.store.database import Database

app = new_app(
    help="Follow and stop scans, watches, backtests and re-judgings.", no_args_is_help=True
)

JobId = Annotated[str, typer.Argument(help="A job's id, or the start of it.")]


@app.command("list", epilog="Example: mesh jobs list --limit 5")
def list_all(
    limit: Annotated[int, typer.Option(min=1, max=10_000, help="How many to show.")] = 20,
    as_json: JsonOption = False,
    home_folder: HomeOption = None,
) -> None:
    """List jobs, newest first."""
    listing = loop.run(_list(*open_home(home_folder), limit))
    if as_json:
        print_json(listing)
    else:
        show_jobs(listing.jobs)


@app.command(epilog="Example: mesh jobs show 3f2a91c0 --follow")
def show(
    job_id: JobId,
    follow: Annotated[
        bool, typer.Option("--follow", help="Wait for its end. Ctrl-C leaves it running.")
    ] = False,
    as_json: JsonOption = False,
    home_folder: HomeOption = None,
) -> None:
    """Show how far a job has got, and what it has found."""
    report = loop.run(_show(*open_home(home_folder), job_id, follow))
    (print_json if as_json else show_job)(report)


@app.command(epilog="Example: mesh jobs stop 3f2a91c0")
def stop(job_id: JobId, as_json: JsonOption = False, home_folder: HomeOption = None) -> None:
    """Stop a job, wherever it was started. What it has paid for is kept."""
    job = stop_or_leave_order(home_folder, "job", job_id, partial(stop_and_wait, typed_id=job_id))
    if as_json:
        print_json(job or {"job_id": job_id, "status": "stopping"})
    else:
        say(f"The {job.kind} is {job.status}." if job else "It will not go on.")


async def _list(home: Home, settings: Settings, limit: int) -> JobList:
    async with Database.open(database_in_use(home, settings)) as database:
        return await list_jobs(database, limit)


async def _show(home: Home, settings: Settings, typed_id: str, follow: bool) -> JobReport:
    async with Database.open(database_in_use(home, settings)) as database:
        if follow:
            with job_progress("Working") as tell:
                async with interruptible():
                    await follow_job(home, database, typed_id, tell)
        return await job_report(database, settings, typed_id)
