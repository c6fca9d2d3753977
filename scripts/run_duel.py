"""The `run-duel` command."""

import asyncio
import sys
from contextlib import suppress
from typing import Annotated

import typer

from mesh import loop
from mesh.errors import MeshError
from scripts.commands.options import DepthOption, MineOption, NotesOption, build_order, read_notes
from scripts.runtime.preflight import duel_session
from scripts.runtime.session import database_in_use
from scripts.runtime.stop_signals import interruptible
from scripts.runtime.warm_ups import load_http_transport
from scripts.views.live_duel import show_live_duel
from scripts.views.picker import pick_market
from scripts.views.terminal import (
    HomeOption,
    JsonOption,
    VersionOption,
    err,
    new_app,
    open_home,
    out,
    print_json,
    run_command,
    say,
)
from scripts.views.verdict import spend_in_words
from shared.config.home import Home
from shared.config.settings import MAX_TURNS, Settings
from shared.config.venues import ANY_VENUE, EXAMPLE_MARKET
from shared.markets.venues import Venues
from shared.protocol.duel import StartDuel
from shared.services.commands import Operator
from shared.services.duels.control import depth_ahead, final_report, how_to_resume, launch
from shared.services.duels.costs import effective_setup, likely_cost, with_own_median
from shared.services.duels.order import NewDuel, ResumeOrder
from shared.services.duels.report import DuelReport, report_on
from shared.store.database import Database

app = new_app()


def _text(flag: str, help: str, metavar: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(flag, help=help, metavar=metavar)
    return option


@app.command(epilog=f"Example: run-duel {EXAMPLE_MARKET} --turns 6")
def run_duel(
    market: Annotated[
        str | None,
        typer.Argument(
            help=f"A {ANY_VENUE} link, VENUE:ID, a market's address, "
            "a JSON or TOML file, a question in quotes, or `example`. Leave it out to choose "
            "from open markets."
        ),
    ] = None,
    depth: DepthOption = None,
    turns: Annotated[
        int | None, typer.Option(min=2, max=MAX_TURNS, help="Both sides together; 4 by default.")
    ] = None,
    bull: Annotated[str | None, _text("--bull", "Head-to-head: the bull's.", "OUTCOME")] = None,
    bear: Annotated[str | None, _text("--bear", "Head-to-head: the bear's.", "OUTCOME")] = None,
    champion: Annotated[
        str | None, _text("--champion", "One outcome only; else the whole event.", "OUTCOME")
    ] = None,
    model: Annotated[
        str | None, _text("--model", "provider:model for every role, or `baseline`.", "MODEL")
    ] = None,
    bull_model: Annotated[str | None, _text("--bull-model", "The bull's own.", "MODEL")] = None,
    bear_model: Annotated[str | None, _text("--bear-model", "The bear's own.", "MODEL")] = None,
    judge_model: Annotated[str | None, _text("--judge-model", "The judge's own.", "MODEL")] = None,
    second_judge: Annotated[
        str | None, _text("--second-judge", "A deep duel's; else the judge's.", "MODEL")
    ] = None,
    third_judge: Annotated[str | None, _text("--third-judge", "The same.", "MODEL")] = None,
    mine: MineOption = None,
    notes: NotesOption = None,
    resume: Annotated[
        str | None, _text("--resume", "Go on with a duel that stopped.", "DUEL_ID")
    ] = None,
    as_json: JsonOption = False,
    home_folder: HomeOption = None,
    _version: VersionOption = False,
) -> None:
    """Have a bull and a bear debate a market, and a judge give a verdict."""
    if resume is not None and any(
        (market, depth, notes, turns, bull, bear, champion, mine is not None)
    ):
        raise typer.BadParameter(
            "A resumed duel keeps its market, outcomes, depth, note and number of turns."
        )
    load_http_transport()  # Before the standby is forked, or a new mesh would load it again.
    home, settings = open_home(home_folder, may_start_mesh=True)
    models = {
        "model": model or None,
        "bull_model": bull_model or None,
        "bear_model": bear_model or None,
        "judge_model": judge_model or None,
        "second_judge_model": second_judge or None,
        "third_judge_model": third_judge or None,
    }
    order: NewDuel | ResumeOrder
    if resume is not None:
        order = build_order(ResumeOrder, duel_id=resume, **models)
    else:
        if not (bull or bear or champion):
            bull, bear = settings.delphi_bull_outcome, settings.delphi_bear_outcome
        order = build_order(
            NewDuel,
            market_id=pick_market(settings) if market is None else market,
            bull_outcome=bull,
            bear_outcome=bear,
            champion_outcome=champion,
            depth=depth,
            turns=turns,
            mine=mine,
            note=read_notes(notes),
            duel_id=settings.delphi_duel_id,
            **models,
        )
    report = loop.run(_run(home, settings, order, as_json=as_json))
    if report.status != "done":
        say(report.error or "The duel was cancelled.", "red", err)
        if report.spend.tokens:
            say(f"Cost so far: {spend_in_words(report.spend)}.", "dim", err)
        say(how_to_resume(report), "dim", err)
        raise typer.Exit(1)


async def _run(
    home: Home, settings: Settings, order: NewDuel | ResumeOrder, *, as_json: bool
) -> DuelReport:
    path = database_in_use(home, settings)
    # All that can be checked is checked before a process starts or a cent is spent.
    if isinstance(order, NewDuel):
        async with Venues.open(settings) as venues:
            with err.status("Looking up the market"):
                start = await order.request(venues, settings, may_read_files=True)
    async with Database.open(path) as database:
        request = start if isinstance(order, NewDuel) else await order.request(database)
        is_example = isinstance(request, StartDuel) and request.market.venue == "example"
        depth = await depth_ahead(database, request)
        spinner = err.status("Starting the mesh")
        session = duel_session(
            home, settings, request.models, depth=depth, is_example=is_example, meanwhile=spinner
        )
        async with interruptible(), session as node:
            if isinstance(request, StartDuel):
                await _tell_likely_cost(request, home, settings, database)
            try:
                await launch(Operator(node), database, request)
                await show_live_duel(home, database, request.duel_id, err if as_json else out)
            except (asyncio.CancelledError, OSError, SystemExit):
                # Interrupted, or its output has closed. Left running, the duel would spend on.
                with suppress(MeshError):
                    await Operator(node, timeout_s=3).cancel_duel(request.duel_id)
                    report = await report_on(database, request.duel_id)
                    say(f"\nInterrupted. {how_to_resume(report)}", "yellow", err)
                raise
            # A temporary mesh may stay a moment for its time stamp, and the verdict does not wait.
            if (report := await report_on(database, request.duel_id)).status == "done":
                return _printed(report) if as_json else report
        report = await final_report(database, request.duel_id)
        return _printed(report) if as_json else report


def _printed(report: DuelReport) -> DuelReport:
    print_json(report)
    sys.stdout.flush()
    return report


async def _tell_likely_cost(
    start: StartDuel, home: Home, settings: Settings, database: Database
) -> None:
    setup = effective_setup(start, settings, home.runtime.supervisor())
    likely = likely_cost(setup, settings, start.market)
    if start.market.venue != "example":
        likely = await with_own_median(database, likely, setup)
    if likely.model_calls:
        say(f"A {likely.depth} duel is likely to cost {likely.with_worst_case()}.", "dim", err)


def main() -> None:
    run_command(app)
