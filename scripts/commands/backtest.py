"""`mesh duels backtest`."""

import sys
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from mesh import loop
from mesh.errors import MeshError
from mesh.files import replace_file
from scripts.commands.job_control import require_done, run_job
from scripts.commands.options import DepthOption, build_order
from scripts.runtime.session import database_in_use
from scripts.views.backtest import show_backtest
from scripts.views.backtest_page import page
from scripts.views.terminal import HomeOption, JsonOption, err, new_app, open_home, print_json, say
from shared.config.home import Home
from shared.config.settings import Settings
from shared.duel.lineup import BASELINE_LINEUP, describe_lineup, models_in
from shared.llm.prices import price_note
from shared.money import dollars
from shared.services.jobs.backtests.order import Backtest, BacktestOptions, estimate
from shared.services.jobs.backtests.report import BacktestReport, score_backtest
from shared.services.jobs.backtests.rows import Row, read_dataset
from shared.services.jobs.backtests.scoring import ScoredBacktestRow
from shared.store.database import Database
from shared.store.jobs import Job

app = new_app()


@app.command(epilog="Example: mesh duels backtest resolved-markets.jsonl --limit 50")
def backtest(
    path: Annotated[Path, typer.Argument(metavar="FILE", help="ForecastBench's, or your CSV.")],
    limit: Annotated[
        int | None, typer.Option(min=1, help="The most rows; those after the cut-off first.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask about the cost.")] = False,
    model: Annotated[str | None, typer.Option(help="provider:model, or `baseline`.")] = None,
    depth: DepthOption = None,
    cutoff: Annotated[
        datetime | None, typer.Option(formats=["%Y-%m-%d"], help="When the model's training ended.")
    ] = None,
    resolutions: Annotated[
        Path | None, typer.Option(help="If not beside the question set.")
    ] = None,
    report: Annotated[Path | None, typer.Option(help="Where to write the HTML report.")] = None,
    at_once: Annotated[int, typer.Option(min=1, max=150, help="Duels to run side by side.")] = 32,
    as_json: JsonOption = False,
    home_folder: HomeOption = None,
) -> None:
    """Replay past markets through the real duel. Run it again to go on from where it stopped."""
    home, settings = open_home(home_folder, may_start_mesh=True)
    if report and report.suffix.lower() not in (".html", ".htm"):
        raise MeshError("The report's name must end in .html.")
    dataset = read_dataset(path, resolutions)
    for reason in dataset.skipped[:20]:
        say(f"Skipped {reason}.", "yellow", err)
    if len(dataset.skipped) > 20:
        say(f"Skipped {len(dataset.skipped) - 20} more, which --json lists.", "yellow", err)
    options = build_order(
        BacktestOptions,
        limit=limit,
        model=model,
        depth=depth,
        cutoff=cutoff and cutoff.date(),
        at_once=at_once,
    )
    wanted, job = options.of(path.name, dataset, settings), None
    if waiting := loop.run(_unjudged(home, settings, wanted)):
        _confirm(wanted, waiting, settings, yes)
        job = loop.run(_run(home, settings, wanted))
    found, scored = loop.run(_score(home, settings, wanted))
    if found:
        report = report or home.root / "data" / "reports" / f"{path.stem}.html"
        replace_file(report, page(found, scored).encode())
        if as_json:
            print_json(dict(found.model_dump(mode="json"), report=report, skipped=dataset.skipped))
        else:
            show_backtest(found)
            say(f"The report is {report}.", "dim")
    if job:
        require_done(job)


def _confirm(wanted: Backtest, waiting: list[Row], settings: Settings, yes: bool) -> None:
    setup, cutoff = wanted.spec.setup, wanted.spec.cutoff
    work = (
        f"{len(waiting)} of {len(wanted.rows)} duels to run, with {describe_lineup(setup.lineup)}."
    )
    if setup.lineup == BASELINE_LINEUP:
        say(f"{work} It costs nothing.", console=err)
        return
    likely = estimate(waiting, setup, settings)
    cost = f"unpriced, against a daily budget of {settings.mesh_daily_budget_tokens:,} tokens"
    if likely.cost_usd is not None:
        budget = dollars(settings.mesh_daily_budget_usd)
        cost = f"{likely.in_words()}, against a daily budget of {budget}"
    say(f"{work} Roughly {likely.tokens:,} tokens: {cost}.", console=err)
    for model in dict.fromkeys(models_in(setup.models).values()):
        if likely.cost_usd is not None and (note := price_note(model, settings)):
            say(note, "dim", err)
    if cutoff and (count := sum(row.may_be_remembered(cutoff) for row in waiting)):
        say(f"{count} of them resolved by the cut-off, so can show no skill.", "yellow", err)
    if not yes:
        err.print("Go ahead? [y/N] ", end="")
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise MeshError("Nothing was run; pass --yes to skip this question.")


async def _unjudged(home: Home, settings: Settings, wanted: Backtest) -> list[Row]:
    async with Database.open(database_in_use(home, settings)) as database:
        return await wanted.unjudged(database)


async def _run(home: Home, settings: Settings, wanted: Backtest) -> Job:
    async with Database.open(database_in_use(home, settings)) as database:
        return await run_job(home, settings, database, wanted.plan, "Duelling")


async def _score(
    home: Home, settings: Settings, wanted: Backtest
) -> tuple[BacktestReport | None, list[ScoredBacktestRow]]:
    async with Database.open(database_in_use(home, settings)) as database:
        return await score_backtest(database, settings, wanted.spec, wanted.rows)
