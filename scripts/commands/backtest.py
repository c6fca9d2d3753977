"""`mesh duels backtest`."""

import sys
from datetime import date, datetime
from pathlib import Path
from typing import Annotated

import typer

from mesh import loop
from mesh.errors import MeshError
from mesh.files import replace_file
from scripts.backtest.page import CAVEAT, GROUP_TITLES, page
from scripts.backtest.plan import Plan
from scripts.backtest.rows import Row, read_dataset
from scripts.backtest.scoring import Summary, by_cutoff, summarise, walk_forward
from scripts.batch import Batch
from scripts.runtime.preflight import duel_session
from scripts.runtime.session import database_in_use
from scripts.runtime.stopping import interruptible
from scripts.views.record import gap
from scripts.views.terminal import (
    HomeOption,
    JsonOption,
    err,
    new_app,
    open_home,
    out,
    print_json,
    progress,
    say,
    table,
)
from shared.config.home import Home
from shared.config.settings import Settings
from shared.duel.assessment import Margins, bar_of
from shared.duel.lineup import BASELINE_LINEUP, Lineup, choose_lineup, describe_lineup
from shared.money import dollars, from_micro_usd
from shared.services.commands import Operator
from shared.store import duels
from shared.store.database import Database

app = new_app()


@app.command(epilog="Example: mesh duels backtest resolved-markets.jsonl --limit 50")
def backtest(
    path: Annotated[Path, typer.Argument(metavar="FILE", help="ForecastBench's, or your CSV.")],
    limit: Annotated[int | None, typer.Option(min=1, help="Only the first so many rows.")] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask about the cost.")] = False,
    model: Annotated[str | None, typer.Option(help="provider:model, or `baseline`.")] = None,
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
    home, settings = open_home(home_folder)
    if report and report.suffix.lower() not in (".html", ".htm"):
        raise MeshError("The report's name must end in .html.")
    dataset = read_dataset(path, resolutions)
    for reason in dataset.skipped[:20]:
        say(f"Skipped {reason}.", "yellow", err)
    if len(dataset.skipped) > 20:
        say(f"Skipped {len(dataset.skipped) - 20} more, which --json lists.", "yellow", err)
    lineup = choose_lineup(settings, model) or BASELINE_LINEUP
    plan = Plan.of(dataset.rows[:limit], lineup, settings.delphi_duel_turns, settings.mesh_research)
    judged = loop.run(_judged(home, settings, plan))
    stopped = None
    if waiting := [duel_id for duel_id in plan.rows if duel_id not in judged]:
        _confirm(plan, waiting, settings, yes)
        stopped = loop.run(_run(home, settings, plan, waiting, at_once))
        judged = loop.run(_judged(home, settings, plan))
    if judged:
        report = report or home.root / "data" / "reports" / f"{path.stem}.html"
        ended = cutoff.date() if cutoff else _known_cutoff(lineup, settings)
        _report(
            list(judged.values()), settings, lineup, ended, path, report, dataset.skipped, as_json
        )
    if len(judged) < len(plan.rows):
        raise MeshError(
            f"{len(plan.rows) - len(judged)} of {len(plan.rows)} duels did not finish; run the "
            f"same command to go on. {stopped or 'The log says why each failed.'}"
        )


async def _judged(home: Home, settings: Settings, plan: Plan) -> dict[str, tuple[Row, float]]:
    async with Database.open(database_in_use(home, settings)) as database, database.reading() as tx:
        said = await duels.probabilities(tx, plan.rows)
    return {duel_id: (plan.rows[duel_id], probability) for duel_id, probability in said.items()}


def _confirm(plan: Plan, waiting: list[str], settings: Settings, yes: bool) -> None:
    work = f"{len(waiting)} of {len(plan.rows)} duels to run, with {describe_lineup(plan.lineup)}."
    if plan.lineup == BASELINE_LINEUP:
        say(f"{work} It costs nothing.", console=err)
        return
    tokens, micro_usd = plan.estimate(waiting, settings)
    cost = f"unpriced, against a daily budget of {settings.mesh_daily_budget_tokens:,} tokens"
    if micro_usd is not None:
        budget = dollars(settings.mesh_daily_budget_usd)
        cost = f"about {dollars(from_micro_usd(micro_usd))}, against a daily budget of {budget}"
    say(f"{work} Roughly {tokens:,} tokens: {cost}.", console=err)
    if not yes:
        err.print("Go ahead? [y/N] ", end="")
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise MeshError("Nothing was run; pass --yes to skip this question.")


async def _run(
    home: Home, settings: Settings, plan: Plan, waiting: list[str], at_once: int
) -> str | None:
    async with (
        interruptible(),
        Database.open(database_in_use(home, settings)) as database,
        duel_session(home, settings, plan.lineup, same_prompts=True) as node,
    ):
        with progress("Duelling", len(waiting)) as advance:
            batch = Batch(
                settings, database, Operator(node), plan.lineup, at_once, plan.request_for
            )
            return await batch.run(waiting, advance)


def _known_cutoff(lineup: Lineup, settings: Settings) -> date | None:
    """The latest among the roles, since any of them could give the answer away."""
    cutoffs = [settings.mesh_cutoffs.get(model) for _, model in lineup]
    return None if None in cutoffs else max(filter(None, cutoffs))


def _report(
    judged: list[tuple[Row, float]],
    settings: Settings,
    lineup: Lineup,
    cutoff: date | None,
    source: Path,
    report: Path,
    skipped: list[str],
    as_json: bool,
) -> None:
    margins = Margins.of(settings, settings.mesh_bankroll_usd)
    scored = walk_forward(judged, margins, bar_of(settings), cutoff)
    overall, models = summarise(scored), describe_lineup(lineup)
    groups = {} if lineup == BASELINE_LINEUP else by_cutoff(scored, cutoff)
    replace_file(report, page(source.name, models, overall, groups, scored).encode())
    if as_json:
        about = {"models": models, "cutoff": cutoff, "by_cutoff": groups, "report": report}
        print_json(overall.model_dump(mode="json") | about | {"skipped": skipped})
        return
    shown: dict[str, Summary] = {"All rows": overall} | {
        GROUP_TITLES[k]: v for k, v in groups.items()
    }
    rows = [
        (
            name,
            each.n,
            *(f"{brier:.4f}" for brier in each.brier.values()),
            gap(each.judge_against_market),
        )
        for name, each in shown.items()
    ]
    say(f"Backtest of {source.name}: {models}", "bold")
    out.print(
        table(["Brier score", "Rows", "Market", "Judge", "Blend", "Judge less market (95%)"], rows)
    )
    say(f"It would stake on {overall.stakes} rows, for at most {overall.profit_usd:+,.2f} USD.")
    say(f"{CAVEAT}\nThe report is {report}.", "dim")
