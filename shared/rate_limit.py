"""Keeping within an outside service's rate limit, across all the tasks that call it."""

import asyncio
import logging
import struct
import time
from pathlib import Path
from typing import ClassVar
from weakref import WeakKeyDictionary

from filelock import FileLock

log = logging.getLogger(__name__)

BURST = 5
"""Requests that may go at once after a rest, so that one look-up never waits."""
_SECONDS = struct.Struct("d")
_LONGEST_QUEUE_S = 60
"""A shared booking further ahead than this was made before the clock was set back."""


class RateLimiter:
    _shared: ClassVar[WeakKeyDictionary[object, dict[object, "RateLimiter"]]] = WeakKeyDictionary()

    def __init__(
        self, per_s: float | None = None, burst: int = BURST, file: Path | None = None
    ) -> None:
        """Limiters that are given the same `file` share one rate, in whatever process."""
        self._file = file
        self._gap_s = 1 / per_s if per_s else 0.0
        self._burst = burst
        self._turns = asyncio.Lock()
        self._booked_until = 0.0
        self._paused_until = 0.0
        self.paused_by = ""

    @classmethod
    def of(
        cls, url: str, per_s: float, burst: int = BURST, file: Path | None = None
    ) -> "RateLimiter":
        """Return the limiter that all clients of this address share."""
        # A lock belongs to one event loop.
        paces = cls._shared.setdefault(asyncio.get_running_loop(), {})
        return paces.setdefault((url, per_s, file), cls(per_s, burst, file))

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
                    if (queued_s := self._book_shared_turn()) > 0:
                        await asyncio.sleep(queued_s)
                    return True
                await asyncio.sleep(wait_s)
        return False

    def _book_shared_turn(self) -> float:
        """Book the next turn in the shared file, and return the seconds until it comes."""
        # A home that has never run a mesh has no such folder, and a look-up must not make one.
        if self._file is None or not self._file.parent.is_dir():
            return 0
        try:
            with FileLock(f"{self._file}.lock", timeout=0.2, poll_interval=0.002):
                moment = time.time()
                stored = self._file.read_bytes() if self._file.exists() else b""
                booked: float = _SECONDS.unpack(stored)[0] if len(stored) == _SECONDS.size else 0
                start = booked if moment < booked < moment + _LONGEST_QUEUE_S else moment
                self._file.write_bytes(_SECONDS.pack(start + self._gap_s))
        except OSError as error:
            log.warning("This request is paced apart from other processes': %s", error)
            return 0
        return start - (self._burst - 1) * self._gap_s - moment
