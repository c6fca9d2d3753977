"""`mesh autopilot`."""

from datetime import timedelta
from decimal import Decimal
from pathlib import Path
from typing import Annotated

import typer

from mesh import loop
from scripts.commands.job_control import stop_and_wait
from scripts.commands.options import (
    DepthOption,
    VenuesOption,
    build_order,
    parse_dollars,
    parse_duration,
)
from scripts.runtime.background import ensure_mesh_running
from scripts.runtime.emergency_stop import stop_or_leave_order
from scripts.runtime.preflight import job_session
from scripts.runtime.session import database_in_use
from scripts.views.autopilot import show_status, show_switched_on
from scripts.views.terminal import HomeOption, JsonOption, err, new_app, open_home, print_json, say
from shared.config.home import Home
from shared.config.settings import Settings
from shared.config.venues import EXAMPLE_VENUE
from shared.duel.lineup import models_in, require_usable
from shared.llm.probe import rule_out_certain_failure
from shared.protocol.jobs import AUTOPILOT
from shared.services.commands import Operator
from shared.services.jobs.autopilot.forecasters import forecaster_from
from shared.services.jobs.autopilot.order import AutopilotOrder
from shared.services.jobs.autopilot.status import AutopilotStatus, autopilot_status
from shared.store.database import Database

app = new_app(help="Have duels run by themselves, on a daily budget.", no_args_is_help=True)


@app.command(epilog=f"Example: mesh autopilot on --budget 3 --venue {EXAMPLE_VENUE}")
def on(
    budget: Annotated[
        Decimal | None,
        typer.Option(parser=parse_dollars, metavar="USD", help="A day; else half the daily cap."),
    ] = None,
    budget_tokens: Annotated[
        int | None,
        typer.Option(min=0, max=10**12, help="The same, for a model with no known price."),
    ] = None,
    venues: VenuesOption = None,
    category: Annotated[
        str | None, typer.Option(help='Part of a category or tag; "" for any.')
    ] = None,
    min_liquidity: Annotated[
        Decimal | None,
        typer.Option(parser=parse_dollars, metavar="USD", help="For a duel; $1,000."),
    ] = None,
    closes_within: Annotated[
        timedelta | None,
        typer.Option(parser=parse_duration, metavar="TIME", help="Such as 36h; 14d."),
    ] = None,
    model: Annotated[str | None, typer.Option(help="provider:model for every role.")] = None,
    depth: DepthOption = None,
    forecasters: Annotated[
        list[str] | None,
        typer.Option(
            "--forecaster",
            metavar="MODEL,DEPTH",
            help="Repeat it to compare them on the same markets: openai, quick or openai,deep.",
        ),
    ] = None,
    formulas: Annotated[
        bool | None,
        typer.Option("--formulas/--no-formulas", help="Run the free formulas beside a model."),
    ] = None,
    keep_paying: Annotated[
        list[str] | None,
        typer.Option(metavar="FORECASTER", help='Even if worse than the price; "" for none.'),
    ] = None,
    reset: Annotated[
        bool, typer.Option("--reset", help="Forget the options that were given before.")
    ] = False,
    as_json: JsonOption = False,
    home_folder: HomeOption = None,
) -> None:
    """Switch it on, or change it. If Oddsmesh is not running, it starts in the background."""
    home, settings = open_home(home_folder)
    order = build_order(
        AutopilotOrder,
        budget_usd=budget,
        budget_tokens=budget_tokens,
        venues=venues,
        category=category,
        min_liquidity_usd=min_liquidity,
        closes_within_s=closes_within and closes_within.total_seconds(),
        model=model,
        depth=depth,
        forecasters=forecasters and [*map(forecaster_from, forecasters)],
        formulas=formulas,
        keep_paying=keep_paying and [*filter(None, keep_paying)],
        reset=reset,
    )
    has_started_mesh = loop.run(_switch_on(home, settings, order, home_folder))
    report = loop.run(_status(home, settings))
    if as_json:
        print_json(report)
    else:
        show_switched_on(report, home, has_started_mesh=has_started_mesh)


@app.command(epilog="Example: mesh autopilot off")
def off(as_json: JsonOption = False, home_folder: HomeOption = None) -> None:
    """Switch it off. Oddsmesh runs on, and reads the results of what it has forecast."""
    report = stop_or_leave_order(home_folder, "job", AUTOPILOT, _switch_off)
    if as_json:
        print_json(report or {"state": "off"})
    else:
        say("The autopilot is off.")
        if Home.find(home_folder).runtime.supervisor():
            say("Oddsmesh runs on and reads results; `mesh stop` ends it.", "dim")


@app.command(epilog="Example: mesh autopilot status")
def status(as_json: JsonOption = False, home_folder: HomeOption = None) -> None:
    """Show its progress and spend, any pause, and what it chose and why."""
    (print_json if as_json else show_status)(loop.run(_status(*open_home(home_folder))))


async def _switch_on(
    home: Home, settings: Settings, order: AutopilotOrder, chosen: Path | None
) -> bool:
    """Switch it on, and return whether a mesh was started. That is done after every check."""
    mesh = home.runtime.supervisor()
    lasting = mesh if mesh and not mesh.temporary else None
    async with Database.open(database_in_use(home, settings)) as database:
        plan = await order.plan(database, settings, lasting)
        for lineup in plan.lineups if lasting is None else ():
            require_usable(lineup, settings)
        for model in dict.fromkeys(m for each in plan.lineups for m in models_in(each).values()):
            await rule_out_certain_failure(model, settings)
        with err.status("Starting the mesh"):
            has_started_mesh = await ensure_mesh_running(home, chosen)
            async with job_session(home, settings, plan) as node:
                await order.start(plan, Operator(node), database, settings, lasting)
    return has_started_mesh


async def _switch_off(home: Home, settings: Settings) -> AutopilotStatus:
    if (await _status(home, settings, with_progress=False)).state != "off":
        await stop_and_wait(home, settings, AUTOPILOT)
    return await _status(home, settings)


async def _status(home: Home, settings: Settings, *, with_progress: bool = True) -> AutopilotStatus:
    async with Database.open(database_in_use(home, settings)) as database, database.reading() as tx:
        mesh = home.runtime.supervisor()
        return await autopilot_status(tx, settings, mesh, with_progress=with_progress)
