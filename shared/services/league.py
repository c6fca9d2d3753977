"""Which forecaster to pay for, and which steps of a duel earn their cost."""

import asyncio

from shared.clock import now
from shared.record.league.comparisons import compare
from shared.record.league.table import League
from shared.store import duel_costs, record
from shared.store.database import Transaction


async def league(tx: Transaction) -> League:
    at = now()

    async def compute() -> League:
        rows, costs = await record.scored(tx), await duel_costs.by_forecast(tx)
        return await asyncio.to_thread(compare, rows, costs, at.timestamp())

    revision = await record.league_revision(tx, at), await duel_costs.revision(tx)
    return await tx.cached("league", revision, compute)
