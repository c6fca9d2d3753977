"""`mesh duels`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from mesh import loop
from mesh.identity import ROUTER
from mesh.text import one_line
from scripts.runtime.session import database_in_use, mesh_session
from scripts.views.duel_questions import print_answer
from scripts.views.live_duel import show_duel
from scripts.views.terminal import (
    HomeOption,
    JsonOption,
    err,
    new_app,
    open_home,
    out,
    print_json,
    say,
    say_indented,
    table,
)
from shared.config.home import Home
from shared.config.settings import Settings
from shared.duel.options import DuelOptions
from shared.names import MODERATOR
from shared.services.commands import Operator
from shared.services.duels import control
from shared.services.duels.ask import (
    DuelQuestion,
    ask,
    depth_to_answer,
    duel_to_ask,
    lineup_to_answer,
)
from shared.services.duels.control import how_to_resume
from shared.services.duels.questions import AnsweredQuestion
from shared.services.duels.report import DuelReport, find_duel, newest_duels
from shared.store.database import Database

app = new_app(help="Read past duels (debates), and ask about a verdict.", no_args_is_help=True)

DuelId = Annotated[str, typer.Argument(help="A duel's id, or the start of it.")]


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
        for report in reports:
            _show_in_brief(report)


@app.command(epilog="Example: mesh duels depths --model openai")
def depths(
    model: Annotated[str | None, typer.Option(help="provider:model for every role.")] = None,
    turns: Annotated[int | None, typer.Option(help="Both sides together; 4 by default.")] = None,
    as_json: JsonOption = False,
    home_folder: HomeOption = None,
) -> None:
    """Compare the depths of a duel, with what each is likely to cost. It runs nothing."""
    # Imported here, so that `list` need not wait for the venues' clients.
    from scripts.commands.options import build_order
    from shared.services.duels.costs import DepthCosts, own_depth_costs

    home, settings = open_home(home_folder)
    options = build_order(DuelOptions, model=model, turns=turns)

    async def read() -> DepthCosts:
        async with Database.open(database_in_use(home, settings)) as database:
            return await own_depth_costs(database, options, settings, home.runtime.supervisor())

    costs = loop.run(read())
    if as_json:
        print_json(costs)
        return
    rows = [
        (each.depth, each.steps, each.model_calls, each.web_searches, each.with_worst_case())
        for each in costs.depths
    ]
    out.print(table(["Depth", "Steps", "Calls", "Searches", "Likely cost"], rows))
    for each in costs.depths:
        if each.caveat:
            say(each.caveat)
    say(f"With {costs.models}. The default is {costs.default}; MESH_DEPTH sets it.", "dim")


@app.command(epilog="Example: mesh duels show 3f2a91c0")
def show(
    duel_id: DuelId,
    as_json: JsonOption = False,
    home_folder: HomeOption = None,
) -> None:
    """Show a duel's verdict, or why it has none, and its debate. `example` is a bundled one."""
    home, settings = open_home(home_folder)
    if duel_id == "example":
        from shared.services.duels.example_duel import example_report

        report = example_report(settings)
    else:
        report = loop.run(_one(database_in_use(home, settings), duel_id))
    if as_json:
        print_json(report)
        return
    show_duel(report, out)
    for asked in report.questions:
        out.print()
        print_answer(asked)


@app.command("ask", epilog='Example: mesh duels ask 3f2a91c0 "What if he is out?"')
def ask_about(
    duel_id: DuelId,
    question: Annotated[str, typer.Argument(help="Your question, in quotes.")],
    as_json: JsonOption = False,
    home_folder: HomeOption = None,
) -> None:
    """Ask about a finished duel. The answer cites its evidence, and may take one search."""
    from scripts.commands.options import build_order

    order = build_order(DuelQuestion, duel_id=duel_id, question=question)
    asked = loop.run(_ask(*open_home(home_folder), order))
    if as_json:
        print_json(asked)
    else:
        print_answer(asked)


@app.command(epilog="Example: mesh duels cancel 3f2a91c0")
def cancel(duel_id: DuelId, as_json: JsonOption = False, home_folder: HomeOption = None) -> None:
    """Stop a running duel, wherever it was started. Its turns are kept."""
    from scripts.runtime.emergency_stop import stop_or_leave_order

    report = stop_or_leave_order(home_folder, "duel", duel_id, partial(_cancel, typed_id=duel_id))
    if as_json:
        print_json(report or {"duel_id": duel_id, "status": "cancelled"})
    elif report is None:
        say("The duel will not go on.")
    elif report.status == "cancelled":
        say(f"Cancelled. {how_to_resume(report)}")
    else:
        say(f"That duel had already {'failed' if report.status == 'failed' else 'finished'}.")


async def _newest(path: Path, limit: int) -> list[DuelReport]:
    async with Database.open(path) as database:
        return await newest_duels(database, limit)


async def _one(path: Path, typed_id: str) -> DuelReport:
    async with Database.open(path) as database:
        return await find_duel(database, typed_id)


async def _ask(home: Home, settings: Settings, order: DuelQuestion) -> AnsweredQuestion:
    from scripts.runtime.preflight import duel_session

    async with Database.open(database_in_use(home, settings)) as database:
        lineup = lineup_to_answer(await duel_to_ask(database, order.duel_id))
        session = duel_session(home, settings, lineup, depth=depth_to_answer(settings))
        with err.status("Asking"):
            async with session as node:
                return await ask(Operator(node), database, settings, order)


async def _cancel(home: Home, settings: Settings, typed_id: str) -> DuelReport:
    async with Database.open(database_in_use(home, settings)) as database:
        report = await find_duel(database, typed_id)
        if report.status != "running":
            return report
        async with mesh_session(home, settings, (ROUTER, MODERATOR)) as node:
            return await control.cancel(Operator(node), database, report.duel_id)


def _show_in_brief(report: DuelReport) -> None:
    say(one_line(report.market.question, max(out.width - 1, 40)), "bold")
    if report.advice:
        say_indented(report.advice.sentence)
    ending = report.result.in_words if report.result else report.status
    label = "  made-up example" * (report.market.venue == "example")
    say_indented(f"{report.duel_id[:8]}  {report.started_at:%Y-%m-%d}  {ending}{label}", "dim")
