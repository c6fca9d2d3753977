"""Polls each debated market to its end, and past it in case its result is corrected."""

import asyncio
import logging
from contextlib import suppress
from datetime import timedelta

from pydantic import ValidationError

from agents.bookkeeper import position_values, results
from agents.bookkeeper.later_price_reader import LaterPriceReader
from mesh.errors import MeshError, TryAgain
from mesh.message import Done
from mesh.node import Delivery
from shared.clock import now
from shared.config.venues import VENUES
from shared.context import Context
from shared.markets.batch_reader import BATCH
from shared.markets.contracts import rejoined
from shared.markets.market import BAD_MARKET, UNKNOWN_MARKET, Market
from shared.markets.matches import as_contracts
from shared.markets.venues import Venues
from shared.names import BOOKKEEPER
from shared.protocol.record import FollowMarket, ReadResults
from shared.store import followed_markets, paper_bets, record
from shared.store.database import Database, Transaction
from shared.store.followed_markets import Followed

log = logging.getLogger(__name__)

_FEW = 4
"""Markets read at a time where each takes a request, so that a brief mesh makes headway."""
_LAST_CALL_S, _FIRST_POLL_S = 1.5, 20.0


def _is_transient(quote: Market | MeshError) -> bool:
    return isinstance(quote, MeshError) and quote.code not in (BAD_MARKET, UNKNOWN_MARKET)


class MarketPoller:
    def __init__(self, context: Context, database: Database, venues: Venues) -> None:
        self._context = context
        self._database = database
        self._venues = venues
        self._later_prices = LaterPriceReader(database, venues)
        self._has_polled = {venue: asyncio.Event() for venue in VENUES}

    async def follow(self) -> None:
        """Poll each venue in its own task, so that one's pause holds up no other."""
        async with asyncio.TaskGroup() as tasks:
            for venue in VENUES:
                tasks.create_task(self._follow(venue))

    async def add_market(self, delivery: Delivery[FollowMarket]) -> None:
        market, names = delivery.message.market, delivery.message.outcomes
        async with self._database.writing() as tx:
            await followed_markets.follow(tx, market, results.ids_of(market, names))

    async def report_first_poll(self, _: Delivery[ReadResults]) -> Done:
        await self.finish_first_poll(_FIRST_POLL_S)
        return Done()

    async def finish_first_poll(self, most_s: float = _LAST_CALL_S) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(most_s):
                for done in self._has_polled.values():
                    await done.wait()

    async def poll_once(self, venue: str, *, is_first: bool = False) -> None:
        """Read a venue's due markets. A first poll reads a few early, as it may be the only one."""
        began, round_s = now(), self._context.settings.mesh_resolve_every_s
        most = BATCH if VENUES[venue].reads_in_batches else _FEW
        while True:
            async with self._database.reading() as tx:
                due = await followed_markets.due(tx, venue, began, round_s, most)
                if is_first and not due:
                    due, is_first = await followed_markets.due(tx, venue, began, 0, most), False
            if not due:
                return
            quotes = await self._venues.requote_many([each.market for each in due])
            parts = [await self._in_parts(each.market, quotes[each.market.ref]) for each in due]
            async with self._database.writing() as tx:
                for followed, in_parts in zip(due, parts, strict=True):
                    await self._store_quote(tx, followed, quotes[followed.market.ref], in_parts)
            if all(map(_is_transient, quotes.values())):
                return  # The venue is down or has asked for a pause, so the rest stay due.

    async def _follow(self, venue: str) -> None:
        done = self._has_polled[venue]
        while True:
            with suppress(TryAgain):
                await self.poll_once(venue, is_first=not done.is_set())
                await self._later_prices.read_due(venue)
            done.set()
            await asyncio.sleep(self._context.settings.mesh_resolve_every_s)

    async def _in_parts(self, event: Market, quote: Market | MeshError) -> Market | None:
        """Read an event that was refused whole through the contracts that it is known to have."""
        if isinstance(quote, Market) or _is_transient(quote) or not event.outcomes[0].contract:
            return None
        every = event.model_copy(update={"outcomes": [*event.outcomes, *event.left_out]})
        quotes = await self._venues.requote_many(as_contracts(every))
        read = {ref: each for ref, each in quotes.items() if isinstance(each, Market)}
        with suppress(ValidationError):
            joined = rejoined(event, read)
            # What cannot be read takes no result back.
            if read and (joined.has_ended or not event.has_ended):
                return joined
        return None

    async def _store_quote(
        self, tx: Transaction, followed: Followed, quote: Market | MeshError, parts: Market | None
    ) -> None:
        if _is_transient(quote):
            await followed_markets.note_check(
                tx, followed.model_copy(update={"spacing": 1}), str(quote)
            )
            return
        trouble = None
        if isinstance(quote, MeshError):
            trouble = str(quote)
            if parts:
                followed = await self._read(tx, followed, parts)
                trouble = None if parts.has_ended else f"Only what can be read settles. {quote}"
        elif quote.status != "open" and VENUES[quote.venue].lacks_key(self._context.settings):
            # The result is there to be read, so this is never a reason to give up.
            trouble = f"It has closed; set {VENUES[quote.venue].key_setting} to read its result."
        else:
            followed = await self._read(tx, followed, quote)
            if quote.status == "closed":
                trouble = "It has closed, with no final result to read yet."
        positions = await paper_bets.positions_in(tx, followed.market_id)
        is_waiting = any(position.status == "open" for position in positions)
        if followed.market.has_ended and is_waiting:
            trouble = trouble or "It has ended, but what it paid cannot be read."
        ended_seen_at = followed.ended_seen_at
        watched_for = timedelta(days=self._context.settings.mesh_correction_days)
        if ended_seen_at and now() - ended_seen_at >= watched_for and not is_waiting:
            await followed_markets.unfollow(tx, followed.market_id)
            return
        spacing = results.spacing(followed, now())
        await followed_markets.note_check(
            tx, followed.model_copy(update={"spacing": spacing}), trouble
        )

    async def _read(self, tx: Transaction, followed: Followed, quote: Market) -> Followed:
        market_id, node = followed.market_id, self._context.node
        latest = await record.latest_resolution(tx, market_id)
        ended_seen_at = followed.ended_seen_at
        if results.is_stale(quote, latest):
            return followed.model_copy(update={"ended_seen_at": ended_seen_at or now()})
        closed_seen_at = None if quote.status == "open" else followed.closed_seen_at or now()
        followed = followed.model_copy(update={"market": quote, "closed_seen_at": closed_seen_at})
        named, ids = await record.first_named(tx, market_id), followed.outcome_ids
        if new := results.new_result(followed, named, latest, now()):
            await record.append(tx, node.identity, new, node.attest(new), BOOKKEEPER)
            log.info("%s: %s %s", market_id, new.result, new.winner or "")
            latest, ended_seen_at = new, None
        await position_values.revalue(tx, quote, ids)
        for name, since in named.items():
            outcome = results.outcome_now(quote, ids, name, since)
            if outcome is None or position_values.has_stopped(quote, outcome):
                continue
            prices = (
                position_values.selling_price(quote, outcome, backs) for backs in (True, False)
            )
            await record.mark(tx, market_id, name, *prices)
        has_result = latest and latest.result != "pending"
        ended_seen_at = (ended_seen_at or now()) if has_result else None
        return followed.model_copy(update={"ended_seen_at": ended_seen_at})
