"""All that the record says of both desks."""

from dataclasses import dataclass

from pydantic import BaseModel

from shared.collider.performance import HonestPerformance
from shared.config.settings import Settings
from shared.record.forecaster_trust import bar_on_record, current_trusts
from shared.record.scoreboard import Scoreboard, scoreboard
from shared.record.summary import ForecasterSummary
from shared.record.timeline import TimelinePoint
from shared.scoring.later_price import LaterPrice
from shared.scoring.trust import Bar
from shared.services.bets import totals_by_book
from shared.services.forecaster_record import forecaster_summaries, named, record_scores
from shared.store import (
    collider_scores,
    digests,
    later_prices,
    paper_bets,
    planner_state,
    record,
    stamps,
)
from shared.store.database import Database, Transaction
from shared.store.forecast_rows import ForecastRow, latest_from_outside, latest_of


class Overview(BaseModel):
    entries: int
    forecasts: dict[str, int]
    """Counts of forecasts by their fate. Only those `resolved` are in the main scores."""
    summaries: list[ForecasterSummary]
    """Each forecaster in plain words, the nearest to proven first."""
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


@dataclass(frozen=True)
class ShortAnswer:
    """What a person is told first. It is quicker to read than an `Overview`."""

    chosen: ForecasterSummary | None
    """None while the record is empty."""
    latest: list[ForecastRow]
    others: list[ForecasterSummary]
    stamp_warning: str | None
    unread_markets: dict[str, str]
    collider: dict[str, HonestPerformance]


async def short_answer(tx: Transaction, settings: Settings, name: str | None) -> ShortAnswer:
    """Answer for the forecaster of this name, or else for the one nearest to proven."""
    every = await forecaster_summaries(tx, settings)
    chosen = next(iter(every), None) if name is None else named(every, name)
    return ShortAnswer(
        chosen=chosen,
        latest=await latest_of(tx, chosen.forecaster) if chosen else [],
        others=[each for each in every if each is not chosen],
        stamp_warning=await stamps.warning(tx, is_on=bool(settings.mesh_timestamp_urls)),
        unread_markets=await record.unreadable_markets(tx),
        collider=await _collider(tx),
    )


async def score_timeline(tx: Transaction, settings: Settings) -> list[TimelinePoint]:
    """Return the running score of the forecaster that the scoreboard is about."""
    scores = await record_scores(tx)
    trusts = await current_trusts(tx, await bar_on_record(tx, settings))
    return scores.of(scores.headline(trusts)).timeline


async def overview(database: Database, settings: Settings) -> Overview:
    async with database.reading() as tx:
        bar = await bar_on_record(tx, settings)
        return Overview(
            entries=await digests.last_entry(tx),
            forecasts=await record.tally(tx),
            summaries=await forecaster_summaries(tx, settings),
            duels=scoreboard(await record_scores(tx), await current_trusts(tx, bar), bar),
            bar=bar,
            stamps=await stamps.stamping(tx, is_on=bool(settings.mesh_timestamp_urls)),
            later_prices=await later_prices.of_forecasters(tx),
            latest_from_outside=await latest_from_outside(tx),
            unread_markets=await record.unreadable_markets(tx),
            books=await totals_by_book(tx),
            collider=await _collider(tx),
        )


async def _collider(tx: Transaction) -> dict[str, HonestPerformance]:
    return {
        state.chain: await collider_scores.cached_performance(tx, state.chain, state.control)
        for state in await planner_state.every(tx)
    }
