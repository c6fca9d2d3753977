"""Which forecaster to pay for, and which steps of a duel earn their cost."""

import asyncio

from shared.clock import now
from shared.record.league.comparisons import compare
from shared.record.league.table import League
from shared.store import duel_costs, later_prices, record
from shared.store.database import Transaction


async def league(tx: Transaction) -> League:
    at = now()

    async def compute() -> League:
        rows, costs = await record.scored(tx), await duel_costs.by_forecast(tx)
        return await asyncio.to_thread(compare, rows, costs, at.timestamp())

    revision = await record.league_revision(tx, at), await duel_costs.revision(tx)
    found = await tx.cached("league", revision, compute)
    return found.model_copy(update={"later_prices": await later_prices.of_forecasters(tx)})
