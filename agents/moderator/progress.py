"""Moves a duel on: asks for the tasks that are due, or ends it."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from datetime import timedelta

from agents.moderator.requests import DuelState, Request
from mesh.errors import MeshError
from mesh.text import one_line
from shared.clock import now
from shared.context import Context
from shared.duel.depths import NoteStep
from shared.protocol.duel import NO_RESEARCH
from shared.services.duels.report import UNKNOWN_DUEL
from shared.store import duels, notes
from shared.store.database import Database, Transaction
from shared.store.duels import Duel

log = logging.getLogger(__name__)

SUSPENDED_S = 10
"""Deadlines are checked each second, so one found this far past was slept through."""


class Progress:
    def __init__(self, context: Context, database: Database) -> None:
        self._node = context.node
        self._database = database
        self.timeout = timedelta(seconds=context.settings.mesh_turn_timeout_s)

    async def send(self, duel: Duel, requests: list[Request]) -> None:
        try:
            for request in requests:
                await self._node.send(
                    request.recipient,
                    request.message,
                    thread=duel.duel_id,
                    ttl_s=min(self.seconds_left(duel), request.within_s),
                    id=request.id,
                )
        except MeshError as error:
            if self.seconds_left(duel) <= 0:
                return  # `Deadlines` tells a suspend from a timeout.
            async with self._database.writing() as tx:
                if await is_unchanged(tx, duel):
                    await fail(tx, duel, f"The next step could not be sent. {error}", error.code)

    def seconds_left(self, duel: Duel) -> float:
        return (duel.asked_at + self.timeout - now()).total_seconds()

    def was_suspended(self, duel: Duel) -> bool:
        return self.seconds_left(duel) < -SUSPENDED_S

    async def skip_note(self, duel_id: str, specialist: str, reason: str) -> None:
        log.warning("going on without the %s's note: %s", specialist, reason)
        outcome = {"status": "skipped", "error": one_line(reason, 500)}
        await self.close_note(duel_id, specialist, outcome)

    async def close_note(
        self,
        duel_id: str,
        specialist: str,
        outcome: Mapping[str, object],
        sealed: bytes | None = None,
    ) -> None:
        """Store a note's outcome and go on. Drop one not awaited, so the evidence stays as read."""
        async with self._database.writing() as tx:
            state = await DuelState.read(tx, await existing(tx, duel_id))
            own = (task.step for task in state.plan.due if task.agent == specialist)
            step = next((each for each in own if isinstance(each, NoteStep)), None)
            if not (note := step and state.plan.note_of(step)):
                return
            await notes.save(tx, duel_id, note.model_copy(update=outcome), sealed)
            duel, requests = await advance(tx, state, specialist)
        await self.send(duel, requests)


async def existing(tx: Transaction, duel_id: str) -> Duel:
    duel = await duels.get(tx, duel_id)
    if duel is None:
        raise MeshError(f"There is no duel {duel_id}.", UNKNOWN_DUEL)
    return duel


async def is_unchanged(tx: Transaction, seen: Duel) -> bool:
    duel = await existing(tx, seen.duel_id)
    return (duel.status, duel.attempt, duel.asked_at) == (seen.status, seen.attempt, seen.asked_at)


async def due_requests(tx: Transaction, state: DuelState) -> list[Request]:
    """Return what a running duel must ask for, or stop a job's duel that has no research."""
    duel, lacking = state.duel, state.plan.lacking
    if lacking and not duel.no_research:
        if duel.is_unattended and not state.turns:
            await fail(tx, duel, without_research(lacking.shortfall), NO_RESEARCH)
            return []
        await duels.update(tx, duel, no_research=lacking.shortfall)
    return await state.requests(tx)


def without_research(cause: str | None) -> str:
    return f"The research could not be done, so no debate was paid for. {cause}"


async def advance(tx: Transaction, before: DuelState, agent: str) -> tuple[Duel, list[Request]]:
    """After an agent's answer is stored, start the clock on any task that it has made due."""
    state = await DuelState.read(tx, await existing(tx, before.duel.duel_id))
    duel = state.duel
    if duel.status != "running":
        return duel, []
    if {task.name for task in state.plan.due} <= {task.name for task in before.plan.due}:
        if (duel.waiting or "").startswith(f"{agent}:"):
            await duels.update(tx, duel, waiting=None)
        return duel, []
    duel = await duels.update(tx, duel, asked_at=now(), waiting=None)
    return duel, await due_requests(tx, replace(state, duel=duel))


async def renew(tx: Transaction, duel: Duel, **changes: object) -> Duel:
    cleared = dict.fromkeys(("error", "failure_code", "waiting", "ended_at"))
    return await duels.update(
        tx, duel, attempt=duel.attempt + 1, status="running", asked_at=now(), **cleared, **changes
    )


async def fail(tx: Transaction, duel: Duel, reason: str, code: str) -> None:
    await duels.end(tx, duel, "failed", reason, code)
    log.error("failed: %s", reason)
