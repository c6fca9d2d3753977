"""Pauses a venue or forecaster that fails, tells the operator once, and tries it again later."""

import logging
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from agents.scheduler.alert_delivery import announce
from mesh.envelope import derived_id
from mesh.errors import MeshError
from mesh.text import one_line
from shared.clock import now, stamp
from shared.config.settings import Settings
from shared.duel.forecaster import display_name
from shared.notices.notice import Notice
from shared.store import alerts, autopilot
from shared.store.autopilot import AutopilotPause
from shared.store.database import Database

log = logging.getLogger(__name__)

_FIRST_REST, _LONGEST_REST = timedelta(minutes=5), timedelta(hours=1)
_FAILURES_IN_A_ROW = 3


@dataclass
class CircuitBreaker:
    """The paused parts. A restart ends each timed pause, since it may have fixed a key."""

    settings: Settings
    database: Database
    forecasters: Collection[str] = ()
    """The parts that are paid forecasters."""
    _rests: dict[str, tuple[datetime, datetime]] = field(default_factory=dict)
    _failures: Counter[str] = field(default_factory=Counter)
    _stopped: set[str] = field(default_factory=set)
    """The parts that wait for the operator."""

    def is_resting(self, part: str) -> bool:
        """Return whether a part is paused. A pause dated in the future is ignored."""
        rest = self._rests.get(part)
        return part in self._stopped or (rest is not None and rest[0] <= now() < rest[1])

    async def restore(self) -> None:
        """Take up the stored pauses that wait for the operator."""
        async with self.database.reading() as tx:
            stored = await autopilot.pauses(tx)
        self._stopped = {part for part, each in stored.items() if each.retry_at is None}

    async def stop(self, forecaster: str, error: MeshError) -> None:
        """Pause a forecaster until the operator says otherwise, and report it once."""
        if forecaster in self._stopped:
            return
        at, reason = now(), str(error)
        pause = AutopilotPause(
            part=forecaster, code=error.code, reason=reason, since=at, tries=1, retry_at=None
        )
        message = f"The autopilot has paused {display_name(forecaster)}. {reason}"
        async with self.database.writing() as tx:
            await autopilot.save_pause(tx, pause)
            key = f"{forecaster} {stamp(at)}"
            facts = {"forecaster": forecaster, "code": error.code}
            await announce(tx, self.settings, key, "paused", message, webhook=None, **facts)
        self._stopped.add(forecaster)

    def wake(self, part: str) -> None:
        self._rests.pop(part, None)

    async def pause(
        self,
        part: str,
        error: MeshError,
        until: datetime | None = None,
        *,
        is_news: bool = True,
        alike: Collection[str] = (),
    ) -> None:
        """Pause a part, and report each cause once until the part next works.

        `alike` are the parts that the same cause would pause, and that share its one report.
        """
        if part in self._stopped:
            return
        at, reason = now(), one_line(self.settings.redactor()(str(error)), 1000)
        async with self.database.writing() as tx:
            paused, parts = await autopilot.pauses(tx), sorted({part, *alike})
            earlier = paused.get(part)
            since, tries = (earlier.since, earlier.tries) if earlier else (at, 0)
            # They share the cause's start, so its report keeps one id whichever of them goes first.
            fellows = (paused[name] for name in parts if name in paused)
            since = min([since, *(each.since for each in fellows if each.code == error.code)])
            until = until or at + min(_FIRST_REST * 2 ** min(tries, 10), _LONGEST_REST)
            pause = AutopilotPause(
                part=part,
                code=error.code,
                reason=reason,
                since=since,
                tries=tries + 1,
                retry_at=until,
            )
            await autopilot.save_pause(tx, pause)
            name = self._name(part)
            message = f"The autopilot has paused {name}, and will try again by itself. {reason}"
            if others := [self._name(each) for each in parts if each not in {part, *self._stopped}]:
                message += f" This may also pause {' and '.join(others)}, with no further message."
            id = derived_id("pause", *parts, stamp(since), error.code)
            notice = Notice(id=id, event="paused", message=message, at=at)
            if is_news and await alerts.add(tx, notice, None):
                log.warning("%s", message)
        self._rests[part] = at, until

    def _name(self, part: str) -> str:
        return display_name(part) if part in self.forecasters else part

    async def count_failure(self, part: str, error: MeshError) -> None:
        """Count a failure that may be the market's fault. A few in a row pause the part."""
        self._failures[part] += 1
        if self._failures[part] >= _FAILURES_IN_A_ROW:
            await self.pause(part, error)

    async def reset(self, part: str) -> None:
        if part in self._stopped:
            return
        self.wake(part)
        del self._failures[part]
        async with self.database.writing() as tx:
            await autopilot.end_pause(tx, part)
