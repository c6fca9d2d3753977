"""Runs many duels at once. Their ids are fixed, so running them again pays for none twice."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any

from agents.scheduler.new_events import EVENT_TAKEN
from agents.scheduler.runner import RETRY_S, Runner
from mesh.errors import MeshError
from shared.duel.options import DuelSetup
from shared.protocol.duel import (
    CANCELLED,
    DUEL_EXISTS,
    TIMED_OUT,
    TOO_MANY_DUELS,
    ResumeDuel,
    StartDuel,
)
from shared.services.duels.control import POLL_S
from shared.store import duels

_FAILURES_IN_A_ROW = 3

Endings = dict[str, MeshError | None]
"""By duel id: why it did not finish, or None if it did."""


async def _always(running: int) -> bool:
    return True


@dataclass
class Batch:
    runner: Runner[Any]
    job_id: str
    setup: DuelSetup
    at_once: int
    request_for: Callable[[str], Awaitable[StartDuel]]
    may_start: Callable[[int], Awaitable[bool]] = _always
    """Whether there is room for one more duel, beside so many that are running."""
    scan_id: str | None = None
    begin: Callable[[str, StartDuel | ResumeDuel], Awaitable[None]] | None = None
    """Replaces the runner's `begin_duel`. A duel that it refuses with `EVENT_TAKEN` is left out."""

    async def run(self, duel_ids: Sequence[str], finished: int) -> MeshError | None:
        """Run the duels, the first alone. Return the failure that stopped or failed them all.

        Those that are running already, from before a restart, are only waited for.
        """
        async with self.runner.database.reading() as tx:
            begun = await duels.statuses(tx, duel_ids)
        running = {id for id, status in begun.items() if status == "running"}
        waiting = [id for id in reversed(duel_ids) if id not in running]
        total, done, in_a_row = finished + len(duel_ids), 0, 0
        reason, last_error, heard_at = None, None, time.monotonic()
        patience_s = self.runner.settings.mesh_turn_timeout_s * (self.setup.turns // 2 + 6)
        await self.runner.advance(self.job_id, finished, total)
        while True:
            starting: list[str] = []
            room = 0 if reason else self.at_once if done else 1
            while waiting and len(running) < room and await self.may_start(len(running)):
                starting.append(waiting.pop())
                running.add(starting[-1])
            if not running:
                return reason or (None if done else last_error)
            refused = await asyncio.gather(*(self._start(id, id in begun) for id in starting))
            await asyncio.sleep(POLL_S)
            ended = await self._ended(running)
            ended |= {id: error for id, error in zip(starting, refused, strict=True) if error}
            for duel_id, error in ended.items():
                running.discard(duel_id)
                if error and error.code == EVENT_TAKEN:
                    await self.runner.notify(self.job_id, f"A market was left out. {error}")
                    total -= 1
                    continue
                if error:
                    await self.runner.notify(self.job_id, f"A duel did not finish: {error}")
                last_error = error or last_error
                done, in_a_row = (done, in_a_row + 1) if error else (done + 1, 0)
                if in_a_row >= _FAILURES_IN_A_ROW:
                    reason = reason or error
            if ended or starting:
                heard_at = time.monotonic()
                await self.runner.advance(self.job_id, finished + done, total)
            elif time.monotonic() - heard_at > patience_s:
                return MeshError(
                    "The duels have stopped making progress; check that Oddsmesh is well.",
                    TIMED_OUT,
                )

    async def _start(self, duel_id: str, has_begun: bool) -> MeshError | None:
        """Start or resume a duel. Return why it could not begin, such as a closed market."""
        try:
            if has_begun:
                models, scan_id = self.setup.models, self.scan_id
                await self._send(ResumeDuel(duel_id=duel_id, models=models, scan_id=scan_id))
            else:
                await self._send(await self.request_for(duel_id))
        except MeshError as error:
            # A scheduler that was killed may have left the same request in the mailbox.
            return None if error.code == DUEL_EXISTS else error
        return None

    async def _send(self, request: StartDuel | ResumeDuel) -> None:
        """Send a request, waiting for room while the mesh runs its most duels."""
        while True:
            try:
                return await (self.begin or self.runner.begin_duel)(self.job_id, request)
            except MeshError as error:
                if error.code != TOO_MANY_DUELS:
                    raise
            await asyncio.sleep(RETRY_S)

    async def _ended(self, running: set[str]) -> Endings:
        ended: Endings = {}
        async with self.runner.database.reading() as tx:
            for duel_id, status in (await duels.statuses(tx, running)).items():
                if status == "done":
                    # Two scans may resume one half-paid duel, and only the first gets it.
                    duel = await duels.get(tx, duel_id) if self.scan_id else None
                    is_anothers = duel and duel.scan_id != self.scan_id
                    taken = MeshError("Another scan finished its duel.", EVENT_TAKEN)
                    ended[duel_id] = taken if is_anothers else None
                elif status != "running" and (duel := await duels.get(tx, duel_id)):
                    reason = duel.error or "It was cancelled."
                    ended[duel_id] = MeshError(reason, duel.failure_code or CANCELLED)
        return ended
