"""`mesh holdings`."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from datetime import timedelta
from pathlib import Path
from typing import Annotated

import typer

from mesh import loop
from mesh.errors import MeshError
from mesh.identity import ROUTER
from mesh.message import Message
from mesh.text import counted
from scripts.commands.options import build_order
from scripts.runtime.session import database_in_use, mesh_session
from scripts.views.my_markets import show_my_markets
from scripts.views.terminal import HomeOption, JsonOption, err, new_app, open_home, print_json, say
from shared.clock import now
from shared.config.home import Home
from shared.config.json_toml import read_text
from shared.config.settings import Settings
from shared.config.venues import ANY_ACCOUNT, EXAMPLE_MARKET
from shared.markets.venues import Venues
from shared.names import BOOKKEEPER
from shared.notices.channels import channels
from shared.services.commands import Operator
from shared.services.holdings.files import MAX_FILE_BYTES
from shared.services.holdings.orders import (
    AccountOrder,
    HoldingOrder,
    HoldingsChange,
    ImportOrder,
    change_holdings,
    import_holdings,
    refresh_holdings,
    removal,
)
from shared.services.my_markets.report import HoldingsReport, my_markets_report
from shared.store.database import Database

app = new_app(
    help="Your markets: what moved, and what to do about it. It never trades.",
    invoke_without_command=True,
)

Change = Callable[[Operator], Awaitable[HoldingsChange]]


@app.callback()
def by_default(
    context: typer.Context, as_json: JsonOption = False, home_folder: HomeOption = None
) -> None:
    if context.invoked_subcommand is None:
        list_all(False, as_json, home_folder)
        return
    home_from = context.get_parameter_source("home_folder")
    if as_json or (home_from and home_from.name == "COMMANDLINE"):
        raise typer.BadParameter(f"Give --json and --home after `{context.invoked_subcommand}`.")


@app.command("list", epilog="Example: mesh holdings list --refresh")
def list_all(
    refresh: Annotated[
        bool, typer.Option("--refresh", help="Read accounts and prices now, however fresh.")
    ] = False,
    as_json: JsonOption = False,
    home_folder: HomeOption = None,
) -> None:
    """List them with their advice, risks and news. `mesh holdings` alone does this."""
    home, settings = open_home(home_folder)
    report = loop.run(_report(home, settings))
    if refresh or report.is_older_than(
        now() - timedelta(seconds=2 * settings.mesh_resolve_every_s)
    ):
        try:
            loop.run(_tell(home, settings, refresh_holdings))
        except MeshError as error:
            if refresh:
                raise
            say(f"These are the last prices that were read. {error}", "yellow", err)
        report = loop.run(_report(home, settings))
    (print_json if as_json else show_my_markets)(report)
    if not as_json and (report.holdings or report.watches):
        _say_if_no_alerts_come(home)


@app.command(epilog=f"Example: mesh holdings add {EXAMPLE_MARKET} Yes 200 --price 42c")
def add(
    market: Annotated[str, typer.Argument(help="Its link or id.")],
    outcome: Annotated[str, typer.Argument(help='Yes, No, a name, or "not NAME".')],
    shares: Annotated[str, typer.Argument(help="How many you hold in all.")],
    price: Annotated[str | None, typer.Option(help="The average paid: 0.42 or 42c.")] = None,
    cost: Annotated[str | None, typer.Option(help="Or else what you paid in all.")] = None,
    as_json: JsonOption = False,
    home_folder: HomeOption = None,
) -> None:
    """Enter a holding by hand. Entering the same side again replaces it."""
    order = build_order(
        HoldingOrder, market_id=market, outcome=outcome, shares=shares, price=price, cost=cost
    )
    _change(home_folder, _sending(order.message()), as_json)


@app.command("import", epilog="Example: mesh holdings import positions.csv")
def import_file(
    path: Annotated[Path, typer.Argument(metavar="FILE")],
    name: Annotated[str | None, typer.Option(help="To keep several files side by side.")] = None,
    as_json: JsonOption = False,
    home_folder: HomeOption = None,
) -> None:
    """Read a CSV: your own, or a venue's history of your trades. It replaces the last one."""
    order = build_order(ImportOrder, text=read_text(path, MAX_FILE_BYTES), name=name)
    home, settings = open_home(home_folder)

    async def change(operator: Operator) -> HoldingsChange:
        async with _lookups(home, settings) as (database, venues):
            return await import_holdings(operator, database, venues, order, str(path))

    _show(loop.run(_tell(home, settings, change)), as_json)


@app.command(epilog="Example: mesh holdings follow ana")
def follow(
    account: Annotated[str, typer.Argument(help=f"A profile's link, or {ANY_ACCOUNT}.")],
    as_json: JsonOption = False,
    home_folder: HomeOption = None,
) -> None:
    """Read a public account's holdings, and keep them up to date. It needs no key."""
    _change(home_folder, _sending(build_order(AccountOrder, account=account).message()), as_json)


@app.command(epilog="Example: mesh holdings remove --source ana")
def remove(
    market: Annotated[str | None, typer.Argument(help="Its link or id.")] = None,
    side: Annotated[str | None, typer.Argument(help="As listed; else every side.")] = None,
    source: Annotated[
        str | None, typer.Option(help="A file's name as listed, or an account to stop following.")
    ] = None,
    as_json: JsonOption = False,
    home_folder: HomeOption = None,
) -> None:
    """Forget a holding, an imported file or a followed account. Nothing is sold."""
    home, settings = open_home(home_folder)

    async def order() -> Message:
        async with _lookups(home, settings) as (database, venues):
            return await removal(database, venues, market, side, source)

    changed = loop.run(_tell(home, settings, _sending(loop.run(order()))))
    if as_json:
        print_json(changed)
    else:
        say(f"Removed {counted(changed.removed, 'holding')}.")


def _sending(message: Message) -> Change:
    return lambda operator: change_holdings(operator, message)


def _change(home_folder: Path | None, change: Change, as_json: bool) -> None:
    home, settings = open_home(home_folder)
    _show(loop.run(_tell(home, settings, change)), as_json)
    if not as_json:
        _say_how_alerts_come(settings)
        _say_if_no_alerts_come(home)


def _say_how_alerts_come(settings: Settings) -> None:
    say("When a price moves 5 cents, an alert appears on Today in the monitor, and in the list.")
    if count := len(channels(settings)):
        say(f"It is also sent to the {counted(count, 'place')} that you have set up.")
    else:
        say("For alerts on your phone, follow the steps in the monitor: Today, My markets.")


def _say_if_no_alerts_come(home: Home) -> None:
    mesh = home.runtime.supervisor()
    if mesh is None or mesh.temporary:
        say("Moves are noticed only while `mesh start` runs.", "yellow")


def _show(changed: HoldingsChange, as_json: bool) -> None:
    if as_json:
        print_json(changed)
        return
    for skipped in changed.skipped:
        say(f"Skipped {skipped}", "yellow")
    for note in changed.notes:
        say(note)
    if changed.source:
        replaced = f" This replaces the {changed.removed} stored earlier." * bool(changed.removed)
        stored = counted(changed.stored, "holding")
        say(f"Stored {stored} ({changed.source}).{replaced} See `mesh holdings`.")


@asynccontextmanager
async def _lookups(home: Home, settings: Settings) -> AsyncIterator[tuple[Database, Venues]]:
    async with (
        Database.open(database_in_use(home, settings)) as database,
        Venues.open(settings) as venues,
    ):
        yield database, venues


async def _tell(home: Home, settings: Settings, change: Change) -> HoldingsChange:
    async with mesh_session(home, settings, (ROUTER, BOOKKEEPER)) as node:
        return await change(Operator(node))


async def _report(home: Home, settings: Settings) -> HoldingsReport:
    async with Database.open(database_in_use(home, settings)) as database, database.reading() as tx:
        return await my_markets_report(tx)
