"""Enforces duels' deadlines, and picks duels up after a restart or a suspend."""

import asyncio
import logging
from datetime import timedelta

from agents.moderator.final_quote import fresh_quote
from agents.moderator.progress import (
    SUSPENDED_S,
    Progress,
    due_requests,
    existing,
    fail,
    is_unchanged,
    renew,
    without_research,
)
from agents.moderator.requests import DuelState
from mesh.errors import TryAgain
from mesh.log import topic
from mesh.runtime_folder import SupervisorState
from shared.clock import now
from shared.duel.depths import NoteStep
from shared.markets.venues import Venues
from shared.protocol.duel import INTERRUPTED, MARKET_CLOSED, TIMED_OUT
from shared.store import duels, notes
from shared.store.database import Database
from shared.store.duels import Duel

log = logging.getLogger(__name__)

_GRACE = timedelta(seconds=2)
"""Lets an agent that ran out of time say why, before the moderator says only that it did."""


class Deadlines:
    def __init__(self, database: Database, venues: Venues, progress: Progress) -> None:
        self._database = database
        self._venues = venues
        self._progress = progress
        self._timeout = progress.timeout
        self._interrupted: list[str] = []

    async def take_over(self, mesh: SupervisorState | None) -> None:
        """Give an earlier mesh's duels a fresh attempt, since their requests are old.

        A temporary mesh sets them aside instead: its user asked for something else, and it would
        not live to see them finish.
        """
        async with self._database.writing() as tx:
            for duel in await duels.left_over(tx, mesh):
                if mesh and mesh.temporary:
                    reason = "The mesh stopped in mid-duel."
                    await duels.end(tx, duel, "cancelled", reason, INTERRUPTED)
                else:
                    await renew(tx, duel)
            self._interrupted = [duel.duel_id for duel in await duels.running(tx)]

    async def enforce(self) -> None:
        while True:
            # The first wait lets answers that are already in the mailbox land.
            await asyncio.sleep(1)
            try:
                await asyncio.gather(*map(self._resume, self._interrupted))
                self._interrupted = []
                await self._reset_future_requests()
                await self._handle_late_notes()
                await self._fail_overdue()
            except TryAgain as error:
                log.warning("%s", error)

    async def _resume(self, duel_id: str) -> None:
        topic.set(duel_id)
        async with self._database.reading() as tx:
            market = (await existing(tx, duel_id)).market
        quote = await fresh_quote(self._venues, market)
        async with self._database.writing() as tx:
            duel = await existing(tx, duel_id)
            if duel.status != "running" or self._progress.seconds_left(duel) < 1:
                return
            if quote and quote.status != "open":
                reason = "The market closed while the duel was interrupted."
                await fail(tx, duel, reason, MARKET_CLOSED)
                return
            requests = await due_requests(tx, await DuelState.read(tx, duel))
        log.info("resuming after a restart or a suspend")
        await self._progress.send(duel, requests)

    async def _reset_future_requests(self) -> None:
        """Reset requests dated in the future, so that a clock put back delays no deadline."""
        async with self._database.reading() as tx:
            early = await duels.asked_after(tx, now() + _GRACE)
        for duel in early:
            async with self._database.writing() as tx:
                if await is_unchanged(tx, duel):
                    await duels.update(tx, duel, asked_at=now())

    async def _handle_late_notes(self) -> None:
        """Skip a note that took too long, but ask again for one whose time went by in a suspend."""
        longest_s = self._timeout.total_seconds()
        async with self._database.reading() as tx:
            ids = await notes.duels_maybe_late(tx, now(), longest_s)
            states = [await DuelState.read(tx, await existing(tx, each)) for each in ids]
        for state in states:
            duel, waited_s = state.duel, (now() - state.duel.asked_at).total_seconds()
            for task in (each for each in state.plan.due if isinstance(each.step, NoteStep)):
                limit_s = min(state.limit_s(task), longest_s)
                if waited_s <= limit_s:
                    continue
                reason = f"It took over {limit_s:g} s."
                if waited_s > limit_s + SUSPENDED_S:
                    await self._retry_after_suspend(duel)
                    break
                if state.must_finish(task):
                    async with self._database.writing() as tx:
                        if await is_unchanged(tx, duel):
                            await fail(tx, duel, without_research(reason), TIMED_OUT)
                    break
                await self._progress.skip_note(duel.duel_id, task.agent, reason)

    async def _retry_after_suspend(self, duel: Duel) -> None:
        async with self._database.writing() as tx:
            if await is_unchanged(tx, duel):
                await renew(tx, duel)
                self._interrupted.append(duel.duel_id)

    async def _fail_overdue(self) -> None:
        async with self._database.reading() as tx:
            overdue = await duels.running(tx, now() - self._timeout - _GRACE)
        for duel in overdue:
            topic.set(duel.duel_id)
            if self._progress.was_suspended(duel):
                await self._retry_after_suspend(duel)
                continue
            async with self._database.writing() as tx:
                if await is_unchanged(tx, duel):
                    late = " and the ".join(
                        t.role for t in (await DuelState.read(tx, duel)).plan.due
                    )
                    limit = f"{self._timeout.total_seconds():g} s (MESH_TURN_TIMEOUT_S)"
                    await fail(tx, duel, f"The {late} did not answer within {limit}.", TIMED_OUT)
