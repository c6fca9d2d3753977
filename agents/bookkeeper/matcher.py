"""Finds the trader's markets on other venues, and keeps both prices of each sure pair fresh."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import datetime, timedelta
from typing import TypeVar

from mesh.errors import MeshError, TryAgain
from mesh.message import Done
from mesh.node import Delivery
from shared.clock import now
from shared.config.settings import Settings
from shared.config.venues import VENUES
from shared.markets.market import Market
from shared.markets.matches import Match, as_contracts, proposal
from shared.markets.venues import Venues
from shared.protocol.matches import SaveMatches
from shared.services.my_markets.entries import my_sides
from shared.store import matches
from shared.store.database import Database

log = logging.getLogger(__name__)

_FIRST_PAUSE_S = 20.0
_KEEPS_A_COMMAND_S = 6.0
_GAMES_A_ROUND, _SEARCHES_A_ROUND = 30, 3
_GAME_AGAIN_AFTER, _SEARCH_AGAIN_AFTER = timedelta(hours=1), timedelta(days=3)

Asked = TypeVar("Asked")
Answer = TypeVar("Answer")


class Matcher:
    def __init__(self, settings: Settings, database: Database, venues: Venues) -> None:
        self._settings = settings
        self._database = database
        self._venues = venues
        self._looked_at: dict[str, datetime] = {}

    async def save(self, delivery: Delivery[SaveMatches]) -> Done:
        async with self._database.writing() as tx:
            for match in delivery.message.matches:
                await matches.save(tx, match)
        return Done()

    def after(
        self, handle: Callable[[Asked], Awaitable[Answer]]
    ) -> Callable[[Asked], Awaitable[Answer]]:
        """Return a handler of holdings that also prices them elsewhere, if that is quick."""

        async def handle_and_price(delivery: Asked) -> Answer:
            answer = await handle(delivery)
            with suppress(TimeoutError):
                await asyncio.wait_for(self.price_once(), _KEEPS_A_COMMAND_S)
            return answer

        return handle_and_price

    async def keep_fresh(self) -> None:
        round_s = self._settings.mesh_resolve_every_s
        await asyncio.sleep(min(round_s, _FIRST_PAUSE_S))
        while True:
            with suppress(TryAgain):
                await self.price_once()
                await self.propose_once()
            await asyncio.sleep(round_s)

    async def price_once(self) -> None:
        """Requote the sure pairs, and look for the games that have none."""
        mine, known = await self._mine()
        sure = [each for found in known.values() for each in found if each.is_sure]
        await self._requote(sure)
        by_game: dict[tuple[str, str], list[Market]] = {}
        for each in mine:
            if each.game and each.ref not in known and self._is_due(each, _GAME_AGAIN_AFTER):
                by_game.setdefault((each.venue, each.game.id), []).append(each)
        for contracts in [*by_game.values()][:_GAMES_A_ROUND]:
            await self._look_for(contracts, self._same_game(contracts))

    async def propose_once(self) -> None:
        """Search for a few of the other markets, the most at stake first."""
        mine, known = await self._mine()
        new = [each for each in mine if not (each.game or each.ref in known)]
        due = [each for each in new if self._is_due(each, _SEARCH_AGAIN_AFTER)]
        for each in due[:_SEARCHES_A_ROUND]:
            await self._look_for([each], self._proposals(each))

    async def _same_game(self, contracts: list[Market]) -> list[Match]:
        # A holding is stored without its rules, so it is read again.
        quotes = (await self._venues.requote_many(contracts)).values()
        fresh = [each for each in quotes if isinstance(each, Market)]
        return await self._venues.same_game(fresh) if fresh else []

    async def _proposals(self, market: Market) -> list[Match]:
        if alike := await self._venues.alike(market):
            market = await self._venues.requote(market)
        return [proposal(market, other) for other in alike]

    async def _mine(self) -> tuple[list[Market], dict[str, list[Match]]]:
        """Return the open contracts that are held or watched for money, and their matches."""
        async with self._database.reading() as tx:
            mine = {
                each.ref: each
                for side in await my_sides(tx)
                if side.market.venue in VENUES and not side.market.play_money
                for each in as_contracts(side.market)
                if each.ref == side.contract and each.status == "open"
            }
            return [*mine.values()], await matches.of_markets(tx, mine)

    def _is_due(self, market: Market, again_after: timedelta) -> bool:
        looked_at = self._looked_at.get(market.ref)
        return looked_at is None or abs(now() - looked_at) >= again_after

    async def _look_for(self, contracts: list[Market], search: Awaitable[list[Match]]) -> None:
        try:
            found = await search
        except MeshError as error:
            # The error's words can name the market, and so what is held.
            log.warning("could not look for a market on other venues: %s", error.code)
            return
        self._looked_at |= {each.ref: now() for each in contracts}
        async with self._database.writing() as tx:
            for match in found:
                if await matches.get(tx, match.market.ref, match.other.ref) is None:
                    await matches.save(tx, match)

    async def _requote(self, pairs: list[Match]) -> None:
        """Requote pairs. A market that cannot be read keeps its old time, which hides its price."""
        if not pairs:
            return
        both = [market for each in pairs for market in (each.market, each.other)]
        quotes = await self._venues.requote_many(both)

        def fresh(market: Market) -> Market:
            return quote if isinstance(quote := quotes[market.ref], Market) else market

        async with self._database.writing() as tx:
            for pair in pairs:
                # The user may have changed it meanwhile.
                if not (stored := await matches.get(tx, pair.market.ref, pair.other.ref)):
                    continue
                if match := stored.requoted(fresh(stored.market), fresh(stored.other)):
                    await matches.save(tx, match)
                else:
                    await matches.remove(tx, stored)
