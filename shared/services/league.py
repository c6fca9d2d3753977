"""Which forecaster to pay for, and which steps of a duel earn their cost."""

import asyncio

from shared.clock import now
from shared.record.league.comparing import compare
from shared.record.league.table import League
from shared.record.standings import Kept
from shared.store import duel_costs, record
from shared.store.database import Transaction


async def league(tx: Transaction, kept: Kept[League] | None = None) -> League:
    """Whoever asks often keeps the last answer, which is slow to work out."""
    at = now()

    async def work_out() -> League:
        rows, costs = await record.scored(tx), await duel_costs.by_forecast(tx)
        return await asyncio.to_thread(compare, rows, costs, at.timestamp())

    # Scheduled ends pass with no write to the store.
    revision = await record.last_forecast(tx), await record.last_result(tx), f"{at:%F %H}"
    return await (kept or Kept()).read(revision, work_out)
