"""`mesh markets watch`."""

from datetime import timedelta
from typing import Annotated

import typer
from pydantic import TypeAdapter, ValidationError

from mesh import loop
from mesh.errors import MeshError, explain
from mesh.identity import ROUTER
from scripts.commands.options import (
    DepthOption,
    MineOption,
    NotesOption,
    build_order,
    parse_duration,
    read_notes,
)
from scripts.runtime.session import database_in_use, mesh_session
from scripts.views.jobs import show_watchlist
from scripts.views.terminal import HomeOption, JsonOption, new_app, open_home, print_json, say
from shared.config.home import Home
from shared.config.settings import Settings
from shared.config.values import Url
from shared.config.venues import EXAMPLE_MARKET
from shared.markets.venues import Venues
from shared.names import SCHEDULER
from shared.services.commands import Operator
from shared.services.jobs.control import start_job
from shared.services.jobs.watches import (
    Watchlist,
    WatchOrder,
    unwatch,
    watches_on,
    watchlist,
    with_webhook,
)
from shared.store.database import Database

app = new_app()


@app.command(epilog=f"Example: mesh markets watch {EXAMPLE_MARKET} --every 12h --move 5")
def watch(
    typed: Annotated[
        str | None, typer.Argument(metavar="MARKET", help="Leave it out to list the watches.")
    ] = None,
    every: Annotated[
        timedelta | None, typer.Option(parser=parse_duration, metavar="TIME", help="How often; 1d.")
    ] = None,
    move: Annotated[
        float | None, typer.Option(min=1, max=100, help="And after a move of so many points; 5.")
    ] = None,
    champion: Annotated[str | None, typer.Option(help="The outcome; else the favourite.")] = None,
    model: Annotated[str | None, typer.Option(help="provider:model; else the usual.")] = None,
    depth: DepthOption = None,
    mine: MineOption = None,
    notes: NotesOption = None,
    webhook: Annotated[
        str | None, typer.Option(metavar="URL", help="For its alerts; else MESH_WEBHOOK_URL.")
    ] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Stop watching it.")] = False,
    as_json: JsonOption = False,
    home_folder: HomeOption = None,
) -> None:
    """Be told when a market moves or ends. With a model, it is also debated again and again."""
    terms = (every, move, champion, model, depth, mine, notes or None, webhook)
    if typed is None and (remove or any(each is not None for each in terms)):
        raise typer.BadParameter("Name the market.")
    home, settings = open_home(home_folder)
    if typed and remove:
        loop.run(_remove(home, settings, typed, champion))
    elif typed:
        order = build_order(
            WatchOrder,
            market_id=typed,
            champion_outcome=champion,
            every_s=every and every.total_seconds(),
            move=move and move / 100,
            model=model,
            depth=depth,
            mine=mine,
            note=read_notes(notes),
        )
        loop.run(_add(home, settings, order, webhook and _address(webhook)))
    listing = loop.run(_listing(home, settings))
    (print_json if as_json else show_watchlist)(listing)
    mesh = home.runtime.supervisor()
    if listing.watches and not as_json and (mesh is None or mesh.temporary):
        say("Watches are checked only while `mesh start` runs.", "yellow")


def _address(webhook: str) -> str:
    try:
        return TypeAdapter(Url).validate_python(webhook)
    except ValidationError as error:
        raise MeshError(f"The webhook is invalid ({explain(error)}).") from None


async def _add(home: Home, settings: Settings, order: WatchOrder, webhook: str | None) -> None:
    async with Database.open(database_in_use(home, settings)) as database:
        async with Venues.open(settings) as venues:
            plan = await order.plan(database, venues, settings)
        async with mesh_session(home, settings, (ROUTER, SCHEDULER)) as node:
            if webhook:
                plan = with_webhook(plan, webhook, node.roster)
            await start_job(Operator(node), database, plan)


async def _remove(home: Home, settings: Settings, typed: str, outcome: str | None) -> None:
    async with Database.open(database_in_use(home, settings)) as database:
        async with Venues.open(settings) as venues:
            job_ids = await watches_on(database, venues, typed, outcome)
        async with mesh_session(home, settings, (ROUTER, SCHEDULER)) as node:
            await unwatch(home, Operator(node), database, job_ids)


async def _listing(home: Home, settings: Settings) -> Watchlist:
    async with Database.open(database_in_use(home, settings)) as database, database.reading() as tx:
        return await watchlist(tx)
