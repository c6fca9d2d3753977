"""Keeping within an outside service's rate limit, across all the tasks that call it."""

import asyncio
import time
from typing import ClassVar
from weakref import WeakKeyDictionary

BURST = 5
"""Requests that may go at once after a rest, so that one look-up never waits."""


class RateLimiter:
    _shared: ClassVar[WeakKeyDictionary[object, dict[object, "RateLimiter"]]] = WeakKeyDictionary()

    def __init__(self, per_s: float | None = None, burst: int = BURST) -> None:
        self._gap_s = 1 / per_s if per_s else 0.0
        self._burst = burst
        self._turns = asyncio.Lock()
        self._booked_until = 0.0
        self._paused_until = 0.0
        self.paused_by = ""

    @classmethod
    def of(cls, url: str, per_s: float, burst: int = BURST) -> "RateLimiter":
        """Return the limiter that all clients of this address share."""
        # A lock belongs to one event loop.
        paces = cls._shared.setdefault(asyncio.get_running_loop(), {})
        return paces.setdefault((url, per_s), cls(per_s, burst))

    @property
    def paused_s(self) -> float:
        return max(0.0, self._paused_until - time.monotonic())

    def pause(self, wait_s: float, reason: str) -> None:
        if wait_s > self.paused_s:
            self._paused_until, self.paused_by = time.monotonic() + wait_s, reason

    async def take_turn(self, patience_s: float) -> bool:
        """Wait for a turn. Return False at once if a pause would outlast `patience_s`."""
        async with self._turns:
            while self.paused_s < patience_s:
                moment = time.monotonic()
                early_s = self._booked_until - (self._burst - 1) * self._gap_s - moment
                if (wait_s := max(early_s, self.paused_s)) <= 0:
                    self._booked_until = max(self._booked_until, moment) + self._gap_s
                    return True
                await asyncio.sleep(wait_s)
        return False
