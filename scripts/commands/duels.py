"""`mesh duels`."""

from pathlib import Path
from typing import Annotated

import typer

from mesh import loop
from mesh.text import one_line
from scripts.runtime.session import database_in_use
from scripts.views.duel import percent
from scripts.views.follow import Narrator, how_to_resume
from scripts.views.terminal import (
    HomeOption,
    JsonOption,
    new_app,
    open_home,
    out,
    print_json,
    say,
    table,
)
from shared.llm.providers import BASELINE_LABEL
from shared.services.duels.report import DuelReport, complete_id, report_on
from shared.store import duels
from shared.store.database import Database

app = new_app(help="Look back at duels.", no_args_is_help=True)


@app.command("list", epilog="Example: mesh duels list --limit 5")
def list_duels(
    limit: Annotated[int, typer.Option(min=1, max=10_000, help="How many to show.")] = 20,
    as_json: JsonOption = False,
    home_folder: HomeOption = None,
) -> None:
    """List duels, newest first."""
    reports = loop.run(_newest(database_in_use(*open_home(home_folder)), limit))
    if as_json:
        print_json({"duels": reports})
    elif not reports:
        say("There are no duels yet; try `run-duel example`.")
    else:
        out.print(
            table(["Duel", "Day", "Question", "Judge", "Price", "Result"], map(_row, reports))
        )


@app.command(epilog="Example: mesh duels show 3f2a91c0")
def show(
    duel_id: Annotated[str, typer.Argument(help="A duel's id, or the start of it.")],
    as_json: JsonOption = False,
    home_folder: HomeOption = None,
) -> None:
    """Show a duel's turns, and its verdict or why it has none."""
    report = loop.run(_one(database_in_use(*open_home(home_folder)), duel_id))
    if as_json:
        print_json(report)
        return
    Narrator(out).tell(report)
    if report.status != "done":
        say(f"\n{report.error or report.status.capitalize() + '.'} {how_to_resume(report)}", "red")


async def _newest(path: Path, limit: int) -> list[DuelReport]:
    async with Database.open(path) as database:
        async with database.reading() as tx:
            ids = await duels.newest_ids(tx, limit)
        return [await report_on(database, duel_id) for duel_id in ids]


async def _one(path: Path, typed_id: str) -> DuelReport:
    async with Database.open(path) as database:
        return await report_on(database, await complete_id(database, typed_id))


def _row(report: DuelReport) -> tuple[object, ...]:
    verdict = report.verdict
    result: str = verdict.recommended_position if verdict else report.status
    if verdict and report.baseline:
        result = BASELINE_LABEL
    elif verdict and result != "neutral" and report.assessment and not report.assessment.proven:
        result += ", unproven"
    return (
        report.duel_id[:8],
        f"{report.started_at:%Y-%m-%d}",
        one_line(report.market.question, 80),
        verdict and f"{report.framing.bull_outcome} {percent(verdict.probability)}",
        verdict and percent(report.market_price),
        result,
    )
