"""Each venue's open markets, kept for half a minute."""

import asyncio
import time

from mesh.errors import MeshError
from shared.clock import now
from shared.markets.market import Listing
from shared.markets.venues import Venues

_FRESH_S = 30.0
_MOST_PER_VENUE = 100


class Listings:
    def __init__(self, venues: Venues) -> None:
        self.by_venue: dict[str, Listing | MeshError] = {}
        self.fetched_at = now()
        self._venues = venues
        self._fresh_until = 0.0
        self._fetching = asyncio.Lock()

    async def refresh(self, *, forced: bool) -> bool:
        """True if what was kept was good enough."""
        async with self._fetching:
            if not forced and time.monotonic() < self._fresh_until:
                return True
            self.by_venue = await self._venues.open_markets(_MOST_PER_VENUE)
            self.fetched_at = now()
            any_answered = any(isinstance(found, Listing) for found in self.by_venue.values())
            self._fresh_until = time.monotonic() + _FRESH_S if any_answered else 0.0
            return False
