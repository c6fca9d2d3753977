"""All that the record says of both desks."""

from typing import Any

from pydantic import BaseModel

from shared.collider.performance import HonestPerformance
from shared.config.settings import Settings
from shared.duel.assessment import bar_of
from shared.record.scoreboard import Scoreboard, scoreboard
from shared.scoring.trust import Bar
from shared.store import collider_scores, paper, planner_state, record
from shared.store.database import Database, Transaction


class Overview(BaseModel):
    entries: int
    forecasts: dict[str, int]
    """By what has become of them. Only those `resolved` are in the main scores."""
    duels: Scoreboard
    bar: Bar
    """What it takes for a model to be proven."""
    price_moves: list[dict[str, Any]]
    unread_markets: dict[str, str]
    books: dict[str, paper.BookTotals]
    collider: dict[str, HonestPerformance]
    """By chain, so that practice never mixes with live play."""


class KeptScoreboard:
    """Only a resolution adds a forecast to those that count, so only one calls for new scores."""

    def __init__(self) -> None:
        self._kept: tuple[object, Scoreboard] | None = None

    async def read(self, tx: Transaction, bar: Bar) -> Scoreboard:
        key = (bar, await tx.row("SELECT COUNT(*), MAX(seq) FROM resolutions"))
        if self._kept is None or self._kept[0] != key:
            self._kept = key, scoreboard(await record.scored(tx), bar)
        return self._kept[1]


async def overview(
    database: Database, settings: Settings, kept: KeptScoreboard | None = None
) -> Overview:
    async with database.reading() as tx:
        (last,) = await tx.rows("SELECT COALESCE(MAX(seq), 0) AS seq FROM record")
        return Overview(
            entries=last["seq"],
            forecasts=await record.tally(tx),
            duels=await (kept or KeptScoreboard()).read(tx, bar_of(settings)),
            bar=bar_of(settings),
            price_moves=await record.moves(tx),
            unread_markets=await record.troubled(tx),
            books={
                "paper": await paper.totals(tx, "paper"),
                "shadow": await paper.totals(tx, "shadow"),
                "self-reported": await paper.totals(tx, "self-reported"),
            },
            collider={
                state.chain: await collider_scores.performance(tx, state.chain, state.control)
                for state in await planner_state.every(tx)
            },
        )
