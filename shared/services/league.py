"""Which forecaster to pay for, and which steps of a duel earn their cost."""

import asyncio

from shared.clock import now
from shared.config.settings import Settings
from shared.record.forecaster_trust import bar_on_record, current_trusts
from shared.record.league.comparisons import compare
from shared.record.league.table import League
from shared.store import duel_costs, later_prices, record
from shared.store.database import Transaction


async def league(tx: Transaction, settings: Settings) -> League:
    at, trusts = now(), await current_trusts(tx, await bar_on_record(tx, settings))
    proven = {id for id, trust in trusts.items() if trust.is_proven}
    made = await record.forecasts_made(tx)

    async def compute() -> League:
        rows, costs = await record.scored(tx), await duel_costs.by_forecast(tx)
        return await asyncio.to_thread(compare, rows, made, costs, at.timestamp(), proven)

    # Until it has a result, a forecast from a bot or a formula changes only its author's count.
    revision = [*made], await record.league_revision(tx, at), await duel_costs.revision(tx), proven
    found = await tx.cached("league", revision, compute)
    members = [
        each.model_copy(update={"forecasts": made[each.forecaster]}) for each in found.members
    ]
    later = await later_prices.of_forecasters(tx)
    return found.model_copy(update={"members": members, "later_prices": later})
