"""Which forecaster to pay for, and which steps of a duel earn their cost."""

import asyncio

from shared.clock import now
from shared.record.league.comparing import compare
from shared.record.league.table import League
from shared.store import duel_costs, record
from shared.store.database import Transaction
from shared.store.figures import Figure, Kept


async def league(tx: Transaction, kept: Kept[League] | None = None) -> League:
    """Whoever asks often keeps the last answer, which is slow to work out."""
    return await (kept or Kept()).read(tx, await league_figure(tx))


async def league_figure(tx: Transaction) -> Figure[League]:
    at = now()

    async def work_out() -> League:
        rows, costs = await record.scored(tx), await duel_costs.by_forecast(tx)
        return await asyncio.to_thread(compare, rows, costs, at.timestamp())

    revision = await record.league_revision(tx, at), await duel_costs.revision(tx)
    return Figure("league", League, revision, work_out)
