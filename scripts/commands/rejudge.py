"""`mesh duels rejudge`."""

from pathlib import Path
from typing import Annotated

import typer

from mesh import loop
from mesh.errors import MeshError
from scripts.commands.job_control import require_done, run_job
from scripts.commands.options import build_order
from scripts.runtime.session import database_in_use
from scripts.views.jobs import show_rejudging
from scripts.views.terminal import HomeOption, JsonOption, new_app, open_home, print_json
from shared.config.home import Home
from shared.config.json_toml import read_text
from shared.config.settings import Settings
from shared.protocol.jobs import MAX_PROMPT_CHARS
from shared.services.jobs.rejudgings import RejudgingOrder
from shared.services.jobs.report import JobReport, job_report
from shared.store.database import Database

app = new_app()


@app.command(epilog="Example: mesh duels rejudge --examples --prompt new-judge.md")
def rejudge(
    duel_ids: Annotated[list[str] | None, typer.Argument(help="Else the newest duels.")] = None,
    prompt: Annotated[Path | None, typer.Option(metavar="FILE", help="A prompt to try.")] = None,
    model: Annotated[str | None, typer.Option(help="provider:model; else the judge's.")] = None,
    use_examples: Annotated[
        bool, typer.Option("--examples", help="The seven bundled, model-labelled debates.")
    ] = False,
    limit: Annotated[int, typer.Option(min=1, max=10_000, help="How many of the newest.")] = 50,
    as_json: JsonOption = False,
    home_folder: HomeOption = None,
) -> None:
    """Judge stored debates again and show what flips. No verdict or bet is changed."""
    home, settings = open_home(home_folder, may_start_mesh=True)
    text = read_text(prompt).replace("\r\n", "\n") if prompt else None
    if text is not None and (not text.strip() or len(text) > MAX_PROMPT_CHARS):
        raise MeshError(f"{prompt} is empty, or too long to be a prompt.")
    order = build_order(
        RejudgingOrder,
        duel_ids=duel_ids,
        limit=limit,
        examples=use_examples,
        prompt=text,
        model=model,
    )
    report = loop.run(_rejudge(home, settings, order))
    if report.rejudging:
        (print_json if as_json else show_rejudging)(report.rejudging)
    require_done(report)


async def _rejudge(home: Home, settings: Settings, order: RejudgingOrder) -> JobReport:
    async with Database.open(database_in_use(home, settings)) as database:
        plan = await order.plan(database, settings)
        job = await run_job(home, settings, database, plan, "Re-judging")
        return await job_report(database, settings, job.job_id)
