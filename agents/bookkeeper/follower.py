"""Following each debated market to its end."""

import asyncio
import logging
from contextlib import suppress
from datetime import datetime, timedelta
from decimal import Decimal

from agents.bookkeeper import book
from mesh.errors import MeshError, TryAgain
from shared.clock import now
from shared.context import Context
from shared.markets.delphi import KEY_SETTING
from shared.markets.market import Market
from shared.markets.venues import Venues
from shared.names import BOOKKEEPER
from shared.protocol.record import Resolution
from shared.store import record
from shared.store.database import Database, Transaction

log = logging.getLogger(__name__)

_AT_ONCE = 4
_LAST_CALL_S = 1.5
_GIVE_UP_AFTER = timedelta(days=60)
"""A market that has been closed this long with no winner is recorded as unreadable."""


class Follower:
    def __init__(self, context: Context, database: Database, venues: Venues) -> None:
        self._context = context
        self._database = database
        self._venues = venues
        self._has_been_round = asyncio.Event()

    async def follow(self) -> None:
        """It starts at once, since a temporary mesh may be the only one that ever runs."""
        while True:
            with suppress(TryAgain):
                await self._check_all(now())
            self._has_been_round.set()
            await asyncio.sleep(self._context.settings.mesh_resolve_every_s)

    async def finish_first_round(self) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._has_been_round.wait(), _LAST_CALL_S)

    async def _check_all(self, began: datetime) -> None:
        while True:
            async with self._database.reading() as tx:
                due = await record.due_for_a_check(tx, min(began, now()), _AT_ONCE)
            if not due:
                return
            await asyncio.gather(*map(self._check, due))

    async def _check(self, followed: record.Followed) -> None:
        quote, trouble = None, None
        try:
            quote = await self._venues.requote(followed.market)
        except MeshError as error:
            trouble = str(error)
        if quote and quote.status == "closed":
            trouble = "It has closed, with no result to read yet."
            if quote.venue == "delphi" and not self._venues.delphi.has_key:
                # The result is there to be read, so this is never a reason to give up.
                quote, trouble = None, f"It has closed; set {KEY_SETTING} to read its result."
        async with self._database.writing() as tx:
            await record.note_check(tx, followed.market_id, quote, trouble)
            if quote is None:
                return
            outcomes = await record.outcomes_forecast(tx, followed.market_id)
            if resolution := _ending(followed, quote, outcomes):
                await self._resolve(tx, resolution)
            elif quote.status == "open":
                await book.mark(tx, followed.market_id, quote)
                for name in outcomes:
                    if (outcome := quote.named(name)) and outcome.price is not None:
                        await record.note_moves(tx, followed.market_id, name, float(outcome.price))

    async def _resolve(self, tx: Transaction, resolution: Resolution) -> None:
        node = self._context.node
        if await record.append(tx, node.identity, resolution, node.attest(resolution), BOOKKEEPER):
            await book.settle(tx, resolution)
            log.info("%s: %s %s", resolution.market_id, resolution.result, resolution.winner or "")
        await record.unfollow(tx, resolution.market_id)


def _ending(followed: record.Followed, quote: Market, forecast: list[str]) -> Resolution | None:
    closed_at = quote.closed_at or followed.closed_seen_at
    about = {"market_id": followed.market_id, "closed_at": closed_at}
    if quote.status == "resolved":
        # Had an outcome been renamed, its forecast would be scored as a miss whatever happened.
        if not all(map(quote.named, forecast)):
            return Resolution.model_validate(about | {"result": "unreadable"})
        return Resolution.model_validate(about | {"result": "resolved", "winner": quote.resolution})
    if quote.status == "void":
        is_split = all(outcome.price == Decimal("0.5") for outcome in quote.outcomes)
        return Resolution.model_validate(about | {"result": "split" if is_split else "void"})
    seen_at = followed.closed_seen_at
    if quote.status == "closed" and seen_at and now() - seen_at > _GIVE_UP_AFTER:
        return Resolution.model_validate(about | {"result": "unreadable"})
    return None
