"""Running many duels at once. Their ids are fixed, so running them again pays for none twice."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass

from mesh.errors import MeshError
from scripts.views.terminal import err, say
from shared.config.settings import Settings
from shared.duel.lineup import Lineup
from shared.protocol.duel import StartDuel
from shared.services.commands import Operator
from shared.store import duels, model_calls
from shared.store.database import Database

_POLL_S = 0.05
_FAILURES_IN_A_ROW = 3
_TIME_TO_STORE_S = 0.5


async def _always(running: int) -> bool:
    return True


@dataclass
class Batch:
    settings: Settings
    database: Database
    operator: Operator
    lineup: Lineup
    at_once: int
    request_for: Callable[[str], Awaitable[StartDuel]]
    may_start: Callable[[int], Awaitable[bool]] = _always
    """Whether there is room for one more duel, beside so many that are running."""

    async def run(self, waiting: list[str], advance: Callable[[int], None]) -> str | None:
        """Returns the failure that stopped it or left it nothing. The first duel runs alone."""
        waiting, running = waiting[::-1], set[str]()
        done = in_a_row = 0
        reason, last_error, heard_at = None, None, time.monotonic()
        patience_s = self.settings.mesh_turn_timeout_s * (self.settings.delphi_duel_turns // 2 + 4)
        try:
            while True:
                starting: list[str] = []
                room = 0 if reason else self.at_once if done else 1
                while waiting and len(running) < room and await self.may_start(len(running)):
                    starting.append(waiting.pop())
                    running.add(starting[-1])
                if not running:
                    return reason or (None if done else last_error)
                ended = await self._start(starting)
                await asyncio.sleep(_POLL_S)
                for duel_id, error in (await self._ended(running) | ended).items():
                    running.discard(duel_id)
                    if error and error != last_error:
                        say(f"A duel did not finish: {error}", "yellow", err)
                    last_error = error or last_error
                    done, in_a_row = (done, in_a_row + 1) if error else (done + 1, 0)
                    heard_at = time.monotonic()
                    if in_a_row >= _FAILURES_IN_A_ROW:
                        reason = reason or error
                advance(done)
                if time.monotonic() - heard_at > patience_s:
                    return "The mesh has stopped making progress; see `mesh status`."
        finally:
            await self._call_off(running)

    async def _start(self, duel_ids: list[str]) -> dict[str, str | None]:
        """Returns why any could not begin, such as a market that has just closed."""
        async with self.database.reading() as tx:
            begun = await duels.statuses(tx, duel_ids)
        refused: dict[str, str | None] = {}

        async def start(id: str) -> None:
            try:
                if id in begun:
                    await self.operator.resume_duel(id, self.lineup)
                else:
                    await self.operator.start_duel(await self.request_for(id))
            except MeshError as error:
                refused[id] = str(error)

        await asyncio.gather(*map(start, duel_ids))
        return refused

    async def _ended(self, running: set[str]) -> dict[str, str | None]:
        async with self.database.reading() as tx:
            ended: dict[str, str | None] = {}
            for duel_id, status in (await duels.statuses(tx, running)).items():
                if status == "done":
                    ended[duel_id] = None
                elif status != "running" and (duel := await duels.get(tx, duel_id)):
                    ended[duel_id] = duel.error or "A duel was cancelled."
            return ended

    async def _call_off(self, running: set[str]) -> None:
        """Left running, they would spend on. Calls in flight are paid for, so they may land."""
        hasty = Operator(self.operator.node, timeout_s=3)
        await asyncio.gather(*map(hasty.cancel_duel, running), return_exceptions=True)
        if not await self._in_flight(running):
            return
        say("Waiting for the model calls already paid for.", "yellow", err)
        with suppress(TimeoutError):
            async with asyncio.timeout(self.settings.mesh_call_timeout_s):
                while await self._in_flight(running):  # noqa: ASYNC110
                    await asyncio.sleep(_POLL_S)
        await asyncio.sleep(_TIME_TO_STORE_S)

    async def _in_flight(self, duel_ids: set[str]) -> bool:
        async with self.database.reading() as tx:
            return await model_calls.any_in_flight(tx, duel_ids)
