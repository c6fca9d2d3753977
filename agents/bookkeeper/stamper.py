"""Timestamps the chain's head after each live forecast. No duel ever waits for this."""

import asyncio
import logging
from contextlib import suppress

from mesh.errors import MeshError, TryAgain
from mesh.loop import first_of
from shared.config.settings import Settings
from shared.store import stamps
from shared.store.database import Database

log = logging.getLogger(__name__)

_PAUSE_S = 5.0
"""The least time between stamps. One stamp dates a whole burst of forecasts."""
_LONGEST_RETRY_S = 300.0
_LAST_CALL_S = 3.0
"""As long as it can be, within the time that a process is given to stop."""


class Stamper:
    def __init__(self, settings: Settings, database: Database) -> None:
        self._settings = settings
        self._database = database
        self._has_news, self._is_leaving, self._has_left = (asyncio.Event() for _ in range(3))

    def wake(self) -> None:
        self._has_news.set()

    async def keep_stamping(self) -> None:
        """Stamp each new head until told to finish, first any that an earlier run missed."""
        retry_s = _PAUSE_S
        while self._settings.mesh_timestamp_urls:
            self._has_news.clear()
            is_behind = True
            try:
                is_behind = not await self.catch_up()
            except TryAgain:
                pass
            except Exception:
                # Every model call needs the bookkeeper, so a stamp must not bring it down.
                log.exception("stamping hit a bug")
            await _wait(self._is_leaving, most_s=_PAUSE_S)
            if not self._is_leaving.is_set():
                await _wait(self._has_news, self._is_leaving, most_s=retry_s if is_behind else None)
                retry_s = min(2 * retry_s, _LONGEST_RETRY_S) if is_behind else _PAUSE_S
            if self._is_leaving.is_set() and not self._has_news.is_set():
                break
        self._has_left.set()

    async def finish(self) -> None:
        """Wait briefly for the last stamp, since a temporary mesh ends with its duel."""
        self._is_leaving.set()
        await _wait(self._has_left, most_s=_LAST_CALL_S)

    async def catch_up(self) -> bool:
        """Stamp the head if that is due. Return False if a forecast still has no stamp."""
        async with self._database.reading() as tx:
            due = await stamps.due(tx)
        if due is None:
            return True
        # Imported here because most runs of a temporary mesh have nothing to stamp.
        from shared.record.authorities import Attempt, Authorities

        seq, head = due
        try:
            attempt = await Authorities(self._settings).stamp(head)
        except (MeshError, OSError) as error:
            attempt = Attempt(troubles=[f"MESH_TIMESTAMP_ROOTS cannot be used: {error}"])
        async with self._database.writing() as tx:
            if got := attempt.stamp:
                await stamps.add(
                    tx, seq, got.reply, got.at, got.authority, is_trusted=got.is_trusted
                )
                log.info("entry %d is stamped by %s", seq, got.authority)
            elif (why := " ".join(sorted(attempt.troubles))) != await stamps.trouble(tx):
                await stamps.note_trouble(tx, why)
                log.warning("entry %d has no stamp yet: %s", seq, why)
        return got is not None


async def _wait(*events: asyncio.Event, most_s: float | None) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(most_s):
            await first_of(*(each.wait() for each in events))
