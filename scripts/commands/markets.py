"""`mesh markets`."""

from collections.abc import Iterable
from typing import Annotated

import typer
from rich.text import Text

from mesh import loop
from mesh.errors import MeshError
from mesh.identity import ROUTER
from mesh.message import Done
from mesh.text import one_line
from scripts.commands.options import VenuesOption, build_order
from scripts.runtime.preflight import duel_session
from scripts.runtime.session import database_in_use, mesh_session
from scripts.views.duel import closing
from scripts.views.market_list import markets_in, odds
from scripts.views.matches import show_matches
from scripts.views.numbers import percent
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
from shared.config.venues import EXAMPLE_MARKET, EXAMPLE_VENUE, VENUES
from shared.markets.market import Listing, Market
from shared.markets.venues import Venues
from shared.names import BOOKKEEPER, JUDGE
from shared.protocol.record import Resolution
from shared.services.commands import Operator
from shared.services.listings import partial_in
from shared.services.matches import MatchList, MatchOrder, MatchService, comparing_models
from shared.services.results import self_reported
from shared.store.database import Database

app = new_app(help="Find, scan and watch markets.", no_args_is_help=True)


@app.command(epilog=f"Example: mesh markets show {EXAMPLE_MARKET} --json")
def show(
    typed: Annotated[str, typer.Argument(metavar="MARKET", help="Anything that run-duel takes.")],
    as_json: JsonOption = False,
    home_folder: HomeOption = None,
) -> None:
    """Show a market's rules, prices and status. It calls no model."""
    _, settings = open_home(home_folder)
    if as_json:
        print_json(loop.run(_find(settings, typed)))
        return
    market, event = loop.run(_find_with_event(settings, typed))
    say(market.question, "bold")
    status = f"resolved to {market.resolution}" if market.resolution else market.status
    money = "play money" if market.play_money else None
    about = [market.ref, status, money, closing(market), market.category, market.url]
    say(" · ".join(filter(None, about)), "dim")
    if market.status == "open" and not market.tradable:
        say(f"It cannot be traded: {market.untradable_reason}.", "yellow")
    rows = [
        (each.name, *map(percent, (each.price, each.cost_to_back, each.cost_to_oppose)))
        for each in market.outcomes
    ]
    headings = ["Outcome", "Price", "Cost to back", "Cost to oppose"]
    if any(each.contract for each in market.outcomes):
        headings.append("Market")
        rows = [
            (*row, each.contract or "") for row, each in zip(rows, market.outcomes, strict=True)
        ]
    out.print(table(headings, rows))
    if isinstance(event, MeshError):
        say(str(event), "yellow")
    elif event:
        say(f'It is one of {len(event.outcomes)} in "{event.question}", which is {event.ref}')
    if market.rules:
        out.print(Text(f"\n{market.rules}"))


@app.command(epilog=f'Example: mesh markets search "fed cut" --venue {EXAMPLE_VENUE} --limit 5')
def search(
    words: Annotated[list[str], typer.Argument(metavar="TEXT", help="What to look for.")],
    only: VenuesOption = None,
    limit: Annotated[int, typer.Option(min=1, max=1000, help="The most from each venue.")] = 10,
    as_json: JsonOption = False,
    home_folder: HomeOption = None,
) -> None:
    """Find open markets on every venue. One that fails is named, and the rest still answer."""
    _, settings = open_home(home_folder)
    listings = loop.run(_search(settings, " ".join(words), limit, only or VENUES))
    answered = [each for each in listings.values() if isinstance(each, Listing)]
    errors = {name: str(each) for name, each in listings.items() if isinstance(each, MeshError)}
    if not answered:
        raise MeshError(" ".join(errors.values()))
    markets = markets_in(listings)
    if as_json:
        found = [{"ref": market.ref, **market.model_dump(mode="json")} for market in markets]
        skipped = [reason for listing in answered for reason in listing.skipped]
        partial = partial_in(listings)
        print_json({"markets": found, "errors": errors, "partial": partial, "skipped": skipped})
    elif markets:
        rows = [(m.ref, _question(m), odds(m), _volume(m)) for m in markets]
        out.print(table(["Market", "Question", "Price", "Volume"], rows))
    else:
        say("No open market matches; try fewer words.")


def _question(market: Market) -> str:
    question = one_line(market.question, 90)
    return (
        question
        if market.tradable
        else f"{question}\nIt cannot be traded: {market.untradable_reason}."
    )


def _volume(market: Market) -> str | None:
    return None if market.volume_usd is None else f"${market.volume_usd:,.0f}"


async def _search(
    settings: Settings, text: str, most_each: int, names: Iterable[str]
) -> dict[str, Listing | MeshError]:
    async with Venues.open(settings) as venues:
        return await venues.search(text, most_each, names, by_event=True)


@app.command(epilog=f"Example: mesh markets match {EXAMPLE_MARKET}")
def match(
    typed: Annotated[str, typer.Argument(metavar="MARKET", help="A market's link or id.")],
    other: Annotated[str | None, typer.Argument(help="One elsewhere, to compare it with.")] = None,
    is_same: Annotated[
        bool | None, typer.Option("--confirm/--reject", help="Whether they are one contract.")
    ] = None,
    opposite: Annotated[
        bool | None, typer.Option("--opposite/--same-sides", help="Whether Yes here is No there.")
    ] = None,
    as_json: JsonOption = False,
    home_folder: HomeOption = None,
) -> None:
    """Find a market on other venues. Given two, have any model name how their rules differ."""
    home, settings = open_home(home_folder, may_start_mesh=True)
    decision = {True: "confirm", False: "reject", None: None}[is_same]
    order = build_order(
        MatchOrder, market_id=typed, other_id=other, decision=decision, opposite=opposite
    )
    found = loop.run(_match(home, settings, order))
    if as_json:
        print_json(found)
    else:
        show_matches(found.matches)


async def _match(home: Home, settings: Settings, order: MatchOrder) -> MatchList:
    compares = order.other_id and order.decision != "reject"
    models = comparing_models(settings, home.runtime.supervisor()) if compares else None
    session = (
        duel_session(home, settings, models, depth="quick", needs=(ROUTER, BOOKKEEPER, JUDGE))
        if models
        else mesh_session(home, settings, (ROUTER, BOOKKEEPER))
    )
    async with (
        session as node,
        Database.open(database_in_use(home, settings)) as database,
        Venues.open(settings) as venues,
    ):
        return await MatchService(venues, database, Operator(node), models).carry_out(order)


@app.command(epilog='Example: mesh markets resolve "Will it rain on Friday?" no')
def resolve(
    typed: Annotated[str, typer.Argument(metavar="MARKET", help="A question, a file, or its id.")],
    outcome: Annotated[str, typer.Argument(help="What happened, or `void`.")],
    home_folder: HomeOption = None,
) -> None:
    """Record the result of a market with no venue. It is final, and marked as self-reported."""
    home, settings = open_home(home_folder)
    resolution = loop.run(_resolve(home, settings, typed, outcome))
    say(f"Recorded as self-reported: {resolution.winner or resolution.result}.")


async def _resolve(home: Home, settings: Settings, typed: str, outcome: str) -> Resolution:
    is_id = typed.startswith(("question:", "file:"))
    market_id = typed if is_id else (await _find(settings, typed)).ref
    async with Database.open(database_in_use(home, settings)) as database:
        resolution = await self_reported(database, market_id, outcome)
    async with mesh_session(home, settings, (ROUTER, BOOKKEEPER)) as node:
        await node.request(BOOKKEEPER, resolution, Done, timeout_s=30)
    return resolution


async def _find_with_event(
    settings: Settings, typed: str
) -> tuple[Market, Market | MeshError | None]:
    async with Venues.open(settings) as venues:
        market = await venues.find(typed, may_read_files=True)
        return market, await venues.event_around(market)


async def _find(settings: Settings, typed: str) -> Market:
    async with Venues.open(settings) as venues:
        return await venues.find(typed, may_read_files=True)
