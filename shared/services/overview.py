"""All that the record says of both desks."""

import asyncio
from collections import defaultdict

from pydantic import BaseModel

from shared.collider.performance import HonestPerformance
from shared.config.settings import Settings
from shared.record.scoreboard import Panels, Scoreboard, panels, scoreboard
from shared.record.standings import Standings, bar_on_record
from shared.record.timeline import TimelinePoint
from shared.scoring.trust import Bar
from shared.services.bets import totals_by_book
from shared.store import collider_scores, paper, planner_state, record, stamps
from shared.store.database import Database, Transaction
from shared.store.figures import Figure, Kept

Scores = tuple[Panels, list[TimelinePoint]]


class Overview(BaseModel):
    entries: int
    forecasts: dict[str, int]
    """By what has become of them. Only those `resolved` are in the main scores."""
    duels: Scoreboard
    bar: Bar
    """What it takes for a forecaster to be proven."""
    stamps: stamps.Stamping
    price_moves: list[record.PriceMoves]
    unread_markets: dict[str, str]
    books: dict[str, paper.BookTotals]
    collider: dict[str, HonestPerformance]
    """By chain, so that practice never mixes with live play."""


async def scores_figure(tx: Transaction) -> Figure[Scores]:
    """Only a result adds a forecast to those that are scored, so only one calls for new scores."""

    async def work_out() -> Scores:
        return await asyncio.to_thread(panels, await record.scored(tx))

    return Figure("scores", Scores, await record.last_result(tx), work_out)


class KeptScoreboard:
    def __init__(self) -> None:
        self._scores: Kept[Scores] = Kept()
        self.standings = Standings()
        self.collider = defaultdict[str, Kept[HonestPerformance]](Kept)
        """By chain."""

    async def read(self, tx: Transaction, bar: Bar) -> Scoreboard:
        return scoreboard((await self._scored(tx))[0], await self.standings.of_all(tx, bar), bar)

    async def timeline(self, tx: Transaction) -> list[TimelinePoint]:
        return (await self._scored(tx))[1]

    async def _scored(self, tx: Transaction) -> Scores:
        return await self._scores.read(tx, await scores_figure(tx))


async def overview(
    database: Database, settings: Settings, kept: KeptScoreboard | None = None
) -> Overview:
    kept = kept or KeptScoreboard()
    async with database.reading() as tx:
        (last,) = await tx.rows("SELECT COALESCE(MAX(seq), 0) AS seq FROM record")
        bar = await bar_on_record(tx, settings)
        return Overview(
            entries=last["seq"],
            forecasts=await (await record.tally_figure(tx)).read(tx),
            duels=await kept.read(tx, bar),
            bar=bar,
            stamps=await stamps.stamping(tx, is_on=bool(settings.mesh_timestamp_urls)),
            price_moves=await (await record.moves_figure(tx)).read(tx),
            unread_markets=await record.troubled(tx),
            books=await totals_by_book(tx),
            collider={
                state.chain: await kept.collider[state.chain].read(
                    tx, await collider_scores.figure(tx, state.chain, state.control)
                )
                for state in await planner_state.every(tx)
            },
        )
