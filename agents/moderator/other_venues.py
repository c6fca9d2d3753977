"""Reads what other venues charge for a duel's outcomes, once the blind judges have ruled."""

import asyncio
import logging

from mesh.errors import MeshError
from shared.config.venues import VENUES
from shared.markets.market import Market
from shared.markets.matches import Match, as_contracts
from shared.markets.other_prices import OtherPrice, other_prices
from shared.markets.positions import side_name
from shared.markets.venues import Venues
from shared.store import matches
from shared.store.database import Database
from shared.store.duels import Duel

log = logging.getLogger(__name__)

_LOOK_UP_S = 6.0


async def prices_elsewhere(
    venues: Venues, database: Database, duel: Duel, quote: Market | None
) -> list[OtherPrice]:
    """Return the other venues' costs of both sides of each outcome that was priced."""
    if not quote or duel.mode != "live" or quote.venue not in VENUES:
        return []
    sides = {quote.ref: [each.name for each in quote.outcomes]}
    if not quote.is_binary:
        priced = filter(None, map(quote.named, duel.framing.priced))
        sides = {
            each.contract: [each.name, side_name(each.name, backs=False)]
            for each in priced
            if each.contract
        }
    contracts = [each for each in as_contracts(quote) if each.ref in sides]
    try:
        found = await asyncio.wait_for(_matches(venues, database, contracts), _LOOK_UP_S)
    except (MeshError, TimeoutError) as error:
        log.warning("no price from another venue: %s", str(error) or "it was too slow")
        return []
    return [
        price
        for ref, names in sides.items()
        for index, name in enumerate(names)
        for price in other_prices((each for each in found if each.market.ref == ref), index, name)
    ]


async def _matches(venues: Venues, database: Database, contracts: list[Market]) -> list[Match]:
    async with database.reading() as tx:
        known = await matches.of_markets(tx, [each.ref for each in contracts])
    stored = [match for each in known.values() for match in each]
    confirmed = [each for each in stored if each.state == "confirmed"]
    rejected = {(each.market.ref, each.other.ref) for each in stored if each.state == "rejected"}
    found = await venues.same_game(contracts) if contracts else []
    quotes = await venues.requote_many([m for each in confirmed for m in (each.market, each.other)])
    for match in confirmed:
        here, there = quotes[match.market.ref], quotes[match.other.ref]
        if isinstance(here, Market) and isinstance(there, Market):
            found += filter(None, [match.requoted(here, there)])
    return [each for each in found if (each.market.ref, each.other.ref) not in rejected]
