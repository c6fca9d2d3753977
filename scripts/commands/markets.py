"""`mesh markets`."""

from typing import Annotated

import typer
from rich.text import Text

from mesh import loop
from scripts.duel_view import closing, percent
from scripts.terminal import HomeOption, JsonOption, new_app, open_home, out, print_json, say, table
from shared.config.settings import Settings
from shared.markets.market import Market
from shared.markets.venues import Venues

app = new_app(help="Look up markets.", no_args_is_help=True)


@app.command(epilog="Example: mesh markets show polymarket:1557558 --json")
def show(
    typed: Annotated[str, typer.Argument(metavar="MARKET", help="Anything that run-duel takes.")],
    as_json: JsonOption = False,
    home_folder: HomeOption = None,
) -> None:
    """Show a market's rules, prices and status. It starts no mesh and calls no model."""
    _, settings = open_home(home_folder)
    market = loop.run(_find(settings, typed))
    if as_json:
        print_json(market)
        return
    say(market.question, "bold")
    status = f"resolved to {market.resolution}" if market.resolution else market.status
    about = [market.ref, status, closing(market), market.category, market.url]
    say(" · ".join(filter(None, about)), "dim")
    rows = [
        (each.name, *map(percent, (each.price, each.cost_to_back, each.cost_to_oppose)))
        for each in market.outcomes
    ]
    out.print(table(["Outcome", "Price", "Cost to back", "Cost to oppose"], rows))
    if market.rules:
        out.print(Text(f"\n{market.rules}"))


async def _find(settings: Settings, typed: str) -> Market:
    async with Venues.open(settings) as venues:
        return await venues.find(typed, may_read_files=True)
