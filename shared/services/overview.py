"""All that the record says of both desks."""

import asyncio

from pydantic import BaseModel

from shared.collider.performance import HonestPerformance
from shared.config.settings import Settings
from shared.record.forecaster_trust import bar_on_record, current_trusts
from shared.record.scoreboard import RecordScores, Scoreboard, score_record, scoreboard
from shared.record.timeline import TimelinePoint
from shared.scoring.later_price import LaterPrice
from shared.scoring.trust import Bar
from shared.services.bets import totals_by_book
from shared.store import collider_scores, later_prices, paper_bets, planner_state, record, stamps
from shared.store.database import Database, Transaction
from shared.store.forecast_rows import ForecastRow, latest_from_outside


class Overview(BaseModel):
    entries: int
    forecasts: dict[str, int]
    """Counts of forecasts by their fate. Only those `resolved` are in the main scores."""
    duels: Scoreboard
    bar: Bar
    """What it takes for a forecaster to be proven."""
    stamps: stamps.Stamping
    later_prices: list[LaterPrice]
    latest_from_outside: list[ForecastRow]
    unread_markets: dict[str, str]
    books: dict[str, paper_bets.BookTotals]
    collider: dict[str, HonestPerformance]
    """The performance on each chain, so that practice never mixes with live play."""


async def _scores(tx: Transaction) -> RecordScores:
    async def compute() -> RecordScores:
        return await asyncio.to_thread(score_record, await record.scored(tx))

    # Only a result adds a forecast to those that are scored.
    return await tx.cached("scores", await record.last_result(tx), compute)


async def score_timeline(tx: Transaction, settings: Settings) -> list[TimelinePoint]:
    """Return the running score of the forecaster that the scoreboard is about."""
    scores = await _scores(tx)
    trusts = await current_trusts(tx, await bar_on_record(tx, settings))
    return scores.of(scores.headline(trusts)).timeline


async def overview(database: Database, settings: Settings) -> Overview:
    async with database.reading() as tx:
        (last,) = await tx.rows("SELECT COALESCE(MAX(seq), 0) AS seq FROM record")
        bar = await bar_on_record(tx, settings)
        return Overview(
            entries=last["seq"],
            forecasts=await record.tally(tx),
            duels=scoreboard(await _scores(tx), await current_trusts(tx, bar), bar),
            bar=bar,
            stamps=await stamps.stamping(tx, is_on=bool(settings.mesh_timestamp_urls)),
            later_prices=await later_prices.of_forecasters(tx),
            latest_from_outside=await latest_from_outside(tx),
            unread_markets=await record.unreadable_markets(tx),
            books=await totals_by_book(tx),
            collider={
                state.chain: await collider_scores.cached_performance(
                    tx, state.chain, state.control
                )
                for state in await planner_state.every(tx)
            },
        )
