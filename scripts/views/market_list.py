"""Showing what the venues listed, and which of them could not."""

from collections.abc import Mapping

from mesh.errors import MeshError
from scripts.views.numbers import percent
from scripts.views.terminal import err, say
from shared.json_service import NEEDS_KEY
from shared.markets.market import Listing, Market


def markets_in(listings: Mapping[str, Listing | MeshError]) -> list[Market]:
    """Return the markets listed, and name each failure, partial listing and skip on stderr."""
    markets = []
    for listing in listings.values():
        if isinstance(listing, MeshError):
            say(str(listing), "" if listing.code == NEEDS_KEY else "yellow", err)
            continue
        markets += listing.markets
        for reason in listing.skipped:
            say(f"Skipped: {reason}", "yellow", err)
        if listing.partial:
            say(listing.partial, "yellow", err)
    return markets


def odds(market: Market) -> str:
    first = market.outcomes[0]
    shown = f"{len(market.outcomes)} outcomes"
    if market.is_binary:
        shown = f"{first.name} {percent(first.price)}"
    return f"{shown}, play money" if market.play_money else shown
