"""The result of a market that has no venue to report it."""

from mesh.errors import MeshError
from mesh.text import one_line
from shared.protocol.record import Resolution
from shared.store import duels, record
from shared.store.database import Database


async def self_reported(database: Database, market_id: str, outcome: str) -> Resolution:
    """Return the resolution for a result entered by hand. `outcome` may be `void`."""
    async with database.reading() as tx:
        duel = await duels.latest_on(tx, one_line(market_id))
        forecast = await record.outcomes_forecast(tx, one_line(market_id))
    if duel is None:
        raise MeshError(
            "No duel was run on that market.", hint="`mesh duels list --json` has their ids."
        )
    market = duel.market
    if market.venue not in ("question", "file"):
        raise MeshError("Only a question or a market file can be resolved by hand.")
    if outcome.lower() == "void" and not market.named(outcome):
        return Resolution(market_id=market_id, result="void")
    if gone := next((name for name in forecast if not market.named(name)), None):
        raise MeshError(f'An earlier duel forecast "{gone}", which the market no longer lists.')
    winner = market.outcomes[market.index_of(outcome)].name
    return Resolution(market_id=market_id, result="resolved", winner=winner)
