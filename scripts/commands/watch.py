"""`mesh markets watch`."""

from datetime import timedelta
from decimal import Decimal
from typing import Annotated, Any

import typer
from pydantic import TypeAdapter, ValidationError

from mesh import loop
from mesh.errors import MeshError, explain
from mesh.identity import ROUTER
from mesh.message import Done
from mesh.text import one_line
from scripts.commands.options import duration
from scripts.runtime.session import database_in_use, mesh_session
from scripts.views.duel import percent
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
from shared.config.home import Home
from shared.config.settings import Settings
from shared.config.values import Url
from shared.duel.terms import Choice
from shared.markets.venues import Venues
from shared.names import MODERATOR
from shared.protocol.desk import AddWatch, RemoveWatch, WatchTerms
from shared.store import watches
from shared.store.database import Database

app = new_app()


@app.command(epilog="Example: mesh markets watch polymarket:1557558 --every 12h --move 5")
def watch(
    typed: Annotated[
        str | None, typer.Argument(metavar="MARKET", help="Leave it out to list the watches.")
    ] = None,
    every: Annotated[
        timedelta | None, typer.Option(parser=duration, metavar="TIME", help="How often; 1d.")
    ] = None,
    move: Annotated[
        float | None, typer.Option(min=1, max=100, help="And after a move of so many points; 5.")
    ] = None,
    champion: Annotated[str | None, typer.Option(help="The outcome; else the favourite.")] = None,
    webhook: Annotated[
        str | None, typer.Option(metavar="URL", help="For its alerts; else MESH_WEBHOOK_URL.")
    ] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Stop watching it.")] = False,
    as_json: JsonOption = False,
    home_folder: HomeOption = None,
) -> None:
    """Debate a market again and again, with an alert when the position changes or it resolves."""
    home, settings = open_home(home_folder)
    if typed is None and (remove or webhook):
        raise typer.BadParameter("Name the market.")
    if typed and remove:
        loop.run(_remove(home, settings, typed))
    elif typed:
        terms = {
            "every_s": every and every.total_seconds(),
            "move": move and Decimal(str(move)) / 100,
            "choice": champion and Choice(champion=champion),
        }
        loop.run(_add(home, settings, typed, {k: v for k, v in terms.items() if v}, webhook))
    listing = loop.run(_listing(home, settings))
    (print_json if as_json else _show)(listing)
    mesh = home.runtime.supervisor()
    if listing["watches"] and not as_json and (mesh is None or mesh.temporary):
        say("Watches are kept only while `mesh start` runs.", "yellow")


async def _add(
    home: Home, settings: Settings, typed: str, terms: dict[str, Any], webhook: str | None
) -> None:
    async with Venues.open(settings) as venues:
        market = await venues.find(typed)
    async with Database.open(database_in_use(home, settings)) as database, database.reading() as tx:
        known = await watches.get(tx, market.ref)
    try:
        checked = WatchTerms(**{**dict(known.terms if known else {}), **terms, "market": market})
        url = webhook and TypeAdapter(Url).validate_python(webhook)
    except ValidationError as error:
        raise MeshError(f"The watch or its webhook is invalid ({explain(error)}).") from None
    async with mesh_session(home, settings, (ROUTER, MODERATOR)) as node:
        order = AddWatch(terms=checked, boxed_webhook=url and node.roster.box(MODERATOR, url))
        await node.request(MODERATOR, order, Done, timeout_s=30)


async def _remove(home: Home, settings: Settings, typed: str) -> None:
    """By its id if that is what was typed, so that a market that has gone can be removed."""
    if typed not in (each["market_id"] for each in (await _listing(home, settings))["watches"]):
        async with Venues.open(settings) as venues:
            typed = (await venues.find(typed)).ref
    async with mesh_session(home, settings, (ROUTER, MODERATOR)) as node:
        await node.request(MODERATOR, RemoveWatch(market_id=typed), Done, timeout_s=30)


async def _listing(home: Home, settings: Settings) -> dict[str, Any]:
    async with Database.open(database_in_use(home, settings)) as database, database.reading() as tx:
        return await watches.listing(tx)


def _show(listing: dict[str, Any]) -> None:
    rows = [
        (
            each["market_id"],
            one_line(each["question"], 60),
            f"{each['every_s'] / 3600:g} h, or {100 * each['move']:g} points",
            percent(each["price"]),
            each["trouble"] or (each["position"] if each["duel_id"] else "not debated yet"),
        )
        for each in listing["watches"]
    ]
    if rows:
        out.print(table(["Market", "Question", "Debated every", "Price", "Position"], rows))
    else:
        say("No market is watched.")
    for alert in listing["alerts"][:5]:
        say(f"{alert['at'][:16]} {alert['message']} {alert['trouble'] or ''}".strip(), "dim")
