"""The `run-duel` command."""

import asyncio
import math
import uuid
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from typing import Annotated

import typer

from mesh import loop
from mesh.errors import MeshError
from scripts.preflight import duel_session
from scripts.runtime.session import database_in_use
from scripts.runtime.stopping import interruptible
from scripts.views.duel import cost
from scripts.views.follow import final_report, follow, how_to_resume
from scripts.views.picker import pick_market
from scripts.views.terminal import (
    HomeOption,
    JsonOption,
    err,
    new_app,
    open_home,
    out,
    print_json,
    run_command,
    say,
)
from shared.config.home import Home
from shared.config.settings import MAX_TURNS, Settings
from shared.duel.lineup import Lineup, checked, choose_lineup
from shared.duel.terms import Choice, frame
from shared.markets.venues import Venues
from shared.protocol.duel import StartDuel
from shared.services.commands import Operator
from shared.services.duels.report import DuelReport, complete_id, report_on
from shared.store.database import Database

app = new_app()

Launch = Callable[[Operator], Awaitable[None]]


def _text(flag: str, help: str, metavar: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(flag, help=help, metavar=metavar)
    return option


@app.command(epilog="Example: run-duel https://polymarket.com/event/SLUG --turns 6")
def run_duel(
    market: Annotated[
        str | None,
        typer.Argument(
            help="A Polymarket, Kalshi, Manifold or Delphi link, a Delphi address, VENUE:ID, "
            "a JSON or TOML file, a question in quotes, or `example`. Leave it out to choose "
            "from open markets."
        ),
    ] = None,
    turns: Annotated[
        int | None, typer.Option(min=2, max=MAX_TURNS, help="Both sides together; 4 by default.")
    ] = None,
    bull: Annotated[str | None, _text("--bull", "Head-to-head: the bull's.", "OUTCOME")] = None,
    bear: Annotated[str | None, _text("--bear", "Head-to-head: the bear's.", "OUTCOME")] = None,
    champion: Annotated[
        str | None, _text("--champion", "One against the rest; else the favourite.", "OUTCOME")
    ] = None,
    model: Annotated[
        str | None, _text("--model", "provider:model for every role, or `baseline`.", "MODEL")
    ] = None,
    bull_model: Annotated[str | None, _text("--bull-model", "The bull's own.", "MODEL")] = None,
    bear_model: Annotated[str | None, _text("--bear-model", "The bear's own.", "MODEL")] = None,
    judge_model: Annotated[str | None, _text("--judge-model", "The judge's own.", "MODEL")] = None,
    mine: Annotated[
        float | None,
        typer.Option(min=0, max=1, help="Your own chance of the bull's outcome, to be scored too."),
    ] = None,
    resume: Annotated[
        str | None, _text("--resume", "Go on with a duel that stopped.", "DUEL_ID")
    ] = None,
    as_json: JsonOption = False,
    home_folder: HomeOption = None,
) -> None:
    """Have a bull and a bear debate a market, and a judge give a verdict."""
    if resume is not None and any((market, turns, bull, bear, champion, mine is not None)):
        raise typer.BadParameter("A resumed duel keeps its market, outcomes and number of turns.")
    if mine is not None and math.isnan(mine):
        raise typer.BadParameter("--mine is a number from 0 to 1.")
    home, settings = open_home(home_folder)
    command = _Command(home, settings, as_json)
    by_role = {"bull": bull_model, "bear": bear_model, "judge": judge_model}
    if resume is not None:
        changes = {role: name or model for role, name in by_role.items() if name or model}
        report = loop.run(command.resume(resume, changes))
    else:
        if not (bull or bear or champion):
            bull, bear = settings.delphi_bull_outcome, settings.delphi_bear_outcome
        choice = Choice(bull=bull, bear=bear, champion=champion)
        choice.require_sensible()
        lineup = choose_lineup(settings, model, by_role)
        typed = pick_market(settings) if market is None else market
        report = loop.run(
            command.start(typed, choice, turns or settings.delphi_duel_turns, lineup, mine)
        )
    if as_json:
        print_json(report)
    if report.status != "done":
        say(report.error or "The duel was cancelled.", "red", err)
        spent = f"Cost so far: {cost(report)}. " if report.spend.tokens else ""
        say(spent + how_to_resume(report), "dim", err)
        raise typer.Exit(1)


class _Command:
    def __init__(self, home: Home, settings: Settings, as_json: bool) -> None:
        self._home = home
        self._settings = settings
        self._console = err if as_json else out
        self._database_path = database_in_use(home, settings)

    async def start(
        self, typed: str, choice: Choice, turns: int, lineup: Lineup | None, mine: float | None
    ) -> DuelReport:
        # All that can be checked is checked before a process starts or a cent is spent.
        async with Venues.open(self._settings) as venues:
            with err.status("Looking up the market"):
                market = await venues.find(typed, may_read_files=True)
        market.require_open()
        frame(market, choice)
        duel_id = self._settings.delphi_duel_id or str(uuid.uuid4())
        request = StartDuel(
            duel_id=duel_id,
            market=market,
            choice=choice,
            turns=turns,
            models=lineup,
            mine=mine,
            research=self._settings.mesh_research
            if "mesh_research" in self._settings.model_fields_set
            else None,
        )
        async with Database.open(self._database_path) as database:
            return await self._watch(
                database,
                duel_id,
                lineup,
                lambda operator: operator.start_duel(request),
                is_example=market.venue == "example",
            )

    async def resume(self, typed_id: str, new_models: Mapping[str, str | None]) -> DuelReport:
        async with Database.open(self._database_path) as database:
            duel_id = await complete_id(database, typed_id)
            stored = (await report_on(database, duel_id)).models
            lineup = checked(stored.model_copy(update=new_models))
            return await self._watch(
                database, duel_id, lineup, lambda operator: operator.resume_duel(duel_id, lineup)
            )

    async def _watch(
        self,
        database: Database,
        duel_id: str,
        lineup: Lineup | None,
        launch: Launch,
        *,
        is_example: bool = False,
    ) -> DuelReport:
        home, settings = self._home, self._settings
        session = duel_session(home, settings, lineup, is_example=is_example)
        async with interruptible(), session as node:
            try:
                await launch(Operator(node))
                await follow(home, database, duel_id, self._console)
            except (asyncio.CancelledError, OSError, SystemExit):
                # Interrupted, or its output has closed. Left running, the duel would spend on.
                with suppress(MeshError):
                    await Operator(node, timeout_s=3).cancel_duel(duel_id)
                    report = await report_on(database, duel_id)
                    say(f"\nInterrupted. {how_to_resume(report)}", "yellow", err)
                raise
        return await final_report(database, duel_id)


def main() -> None:
    run_command(app)
