"""Debating watched markets again, and noticing when the advice changes or the market ends."""

import asyncio
import logging
import uuid
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta

from mesh.envelope import derived_id
from mesh.errors import BAD_REQUEST, NOT_FOUND, MeshError, TryAgain
from mesh.message import Done
from mesh.node import Delivery
from shared.clock import now, stamp
from shared.context import Context
from shared.duel.terms import frame
from shared.markets.market import Market
from shared.markets.venues import VENUES, Venues
from shared.protocol.desk import AddWatch, RemoveWatch
from shared.protocol.duel import StartDuel
from shared.store import duels, watches
from shared.store.database import Database, Transaction
from shared.store.watches import Watch

log = logging.getLogger(__name__)

MAX_WATCHES = 100
_CHECKS_BETWEEN_DUELS = 10
"""However a price swings, a market is debated no more often than this."""


@dataclass(frozen=True)
class Watching:
    context: Context
    database: Database
    venues: Venues
    begin: Callable[[StartDuel, str], Awaitable[Done]]

    async def add(self, delivery: Delivery[AddWatch]) -> Done:
        terms, boxed = delivery.message.terms, delivery.message.boxed_webhook
        if terms.market.venue not in VENUES:
            raise MeshError("Only a market at a venue can be watched.", BAD_REQUEST)
        terms.market.require_open()
        framing = frame(terms.market, terms.choice)
        if framing.mode == "champion":
            # Otherwise YES would come to mean whoever is the favourite at the time.
            terms.choice.champion = framing.bull_outcome
        async with self.database.writing() as tx:
            is_new = await watches.get(tx, terms.market.ref) is None
            if is_new and len(await watches.every(tx)) >= MAX_WATCHES:
                raise MeshError(
                    f"{MAX_WATCHES} markets are watched, which is the limit.", BAD_REQUEST
                )
            await watches.add(tx, terms, boxed and self.context.node.identity.unbox(boxed))
        return Done()

    async def remove(self, delivery: Delivery[RemoveWatch]) -> Done:
        async with self.database.writing() as tx:
            if not await watches.remove(tx, delivery.message.market_id):
                raise MeshError("That market is not being watched.", NOT_FOUND)
        return Done()

    async def keep_watch(self) -> None:
        while True:
            # The first wait lets the specialists join.
            await asyncio.sleep(self.context.settings.mesh_watch_every_s)
            with suppress(TryAgain):
                async with self.database.reading() as tx:
                    listed = await watches.every(tx)
                for watch in listed:
                    await self._check(watch.terms.market)

    async def _check(self, market: Market) -> None:
        try:
            quote = await self.venues.requote(market)
            async with self.database.writing() as tx:
                request = await self._review(tx, quote)
            if request:
                await self.begin(request, request.duel_id)
        except TryAgain:
            raise
        except MeshError as error:
            async with self.database.writing() as tx:
                if watch := await watches.get(tx, market.ref):
                    await watches.update(tx, watch.model_copy(update={"trouble": str(error)}))
        except Exception:
            log.exception("the watch on %s hit a bug", market.ref)

    async def _review(self, tx: Transaction, quote: Market) -> StartDuel | None:
        watch = await watches.get(tx, quote.ref)
        if watch is None:
            return None
        if quote.has_ended:
            no_winner = "was voided" if quote.status == "void" else "ended in a split"
            ending = f"resolved to {quote.resolution}" if quote.resolution else no_winner
            await _alert(tx, quote, "resolved", ending, resolution=quote.resolution)
            await watches.remove(tx, quote.ref)
            return None
        duel = await duels.get(tx, watch.duel_id) if watch.duel_id else None
        # A verdict with no fresh quote is neutral by default, which is no news.
        has_advice = bool(duel and await duels.quote_of(tx, duel.duel_id))
        watch.trouble = duel.error if duel else None
        if has_advice:
            watch.misses = 0
            await _compare_position(tx, watch, quote)
        request = None
        if quote.status == "open":
            watch.price = quote.outcomes[frame(quote, watch.terms.choice).bull_index].price
            # The id is stored first, so a crash before the duel begins is made good next time.
            if duel is None or (duel.status != "running" and self._is_due(watch, has_advice)):
                watch.misses += duel is not None and not has_advice
                watch.duel_id, watch.debated_at = str(uuid.uuid4()), now()
                watch.debated_price, turns = watch.price, self.context.settings.delphi_duel_turns
                request = StartDuel(
                    duel_id=watch.duel_id, market=quote, choice=watch.terms.choice, turns=turns
                )
        await watches.update(tx, watch)
        return request

    def _is_due(self, watch: Watch, has_advice: bool) -> bool:
        age = abs(now() - (watch.debated_at or now()))
        rest_s = _CHECKS_BETWEEN_DUELS * self.context.settings.mesh_watch_every_s
        price, was = watch.price, watch.debated_price
        has_moved = price is not None and was is not None and abs(price - was) >= watch.terms.move
        wait_s = rest_s if has_moved else max(rest_s, watch.terms.every_s)
        if not has_advice:
            wait_s = min(wait_s, rest_s * 2 ** min(watch.misses, 30))
        return age >= timedelta(seconds=wait_s)


async def _compare_position(tx: Transaction, watch: Watch, quote: Market) -> None:
    _, advice = await duels.verdict_of(tx, watch.duel_id or "")
    if advice and advice.recommended_position != watch.position:
        position, previous = advice.recommended_position, watch.position
        standing = "" if advice.proven or position == "neutral" else ", unproven"
        news = f"is now {position}{standing} (was {previous}): {advice.position_reason}"
        facts = {"duel_id": watch.duel_id, "position": position, "previous": previous}
        await _alert(tx, quote, "position", news, **facts, stake_usd=float(advice.stake_usd))
        watch.position = position


async def _alert(tx: Transaction, market: Market, event: str, news: str, **facts: object) -> None:
    message = f'"{market.question}" {news}.'
    about = {"event": event, "market_id": market.ref, "message": message, "at": stamp(now())}
    id = derived_id(market.ref, event, facts.get("duel_id"))
    await watches.alert(tx, {"id": id, **about, **facts})
    log.info("%s", message)
