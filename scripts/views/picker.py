"""Offering open markets to a trader who named none."""

import sys

import typer

from mesh import loop
from mesh.errors import MeshError
from mesh.text import one_line
from scripts.views.market_list import markets_in, odds
from scripts.views.terminal import err, say, table
from shared.config.settings import Settings
from shared.markets.market import Market
from shared.markets.offline import example_market
from shared.markets.venues import Venues

_MOST_PER_VENUE = 10


def pick_market(settings: Settings) -> str:
    markets = [*loop.run(_open_markets(settings)), example_market()]
    rows = [
        (number, one_line(market.question, 90), odds(market), market.ref)
        for number, market in enumerate(markets, 1)
    ]
    err.print(table(["#", "Question", "Price", "Market"], rows))
    err.print("Debate which? Give a number, or paste a link: ", end="")
    answer = sys.stdin.readline().strip()
    if not answer:
        say("\nNothing was chosen; name a market, as in `run-duel example`.", "red", err)
        raise typer.Exit(2)
    if not answer.isdecimal():
        return answer
    if len(answer) > 4 or not 1 <= int(answer) <= len(markets):
        raise MeshError(f"Choose a number from 1 to {len(markets)}.")
    return markets[int(answer) - 1].ref


async def _open_markets(settings: Settings) -> list[Market]:
    async with Venues.open(settings) as venues:
        with err.status("Looking for open markets"):
            listings = await venues.open_markets(_MOST_PER_VENUE)
    return markets_in(listings)
