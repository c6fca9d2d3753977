"""Quotes for many duels at once. One request each would queue behind the venue's pace."""

import asyncio
import time
from collections import defaultdict

from mesh.errors import MeshError
from shared.config.venues import VENUES
from shared.markets.batch_reader import Quotes
from shared.markets.market import Market
from shared.markets.venues import Venues

_READ_IN_BATCHES = [name for name, each in VENUES.items() if each.reads_in_batches]
_GAP_S = 0.15


class QuoteBatcher:
    """Batches quotes by venue. The first goes at once, and those just after share a request."""

    def __init__(self, venues: Venues) -> None:
        self._venues = venues
        self._next_at: dict[str, float] = defaultdict(float)
        self._forming: dict[str, tuple[dict[str, Market], asyncio.Task[Quotes]]] = {}

    async def requote(self, market: Market) -> Market:
        if market.venue not in _READ_IN_BATCHES:
            return await self._venues.requote(market)
        if market.venue not in self._forming:
            self._forming[market.venue] = {}, asyncio.create_task(self._read(market.venue))
        wanted, reading = self._forming[market.venue]
        wanted[market.ref] = market
        quote = (await asyncio.shield(reading))[market.ref]
        if isinstance(quote, MeshError):
            raise quote
        return quote

    async def _read(self, venue: str) -> Quotes:
        await asyncio.sleep(self._next_at[venue] - time.monotonic())
        self._next_at[venue] = time.monotonic() + _GAP_S
        first, *others = self._forming.pop(venue)[0].values()
        if others:
            return await self._venues.requote_many([first, *others])
        try:
            return {first.ref: await self._venues.requote(first)}
        except MeshError as error:
            return {first.ref: error}
