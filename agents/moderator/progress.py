"""Moving a duel on: what it still needs, asking for that, and ending it."""

import logging
from collections.abc import Mapping
from datetime import timedelta

from agents.moderator.steps import Request, due_requests
from mesh.errors import MeshError
from mesh.text import one_line
from shared.clock import now
from shared.context import Context
from shared.protocol.specialist import NOTE_STEP
from shared.services.duels.report import UNKNOWN_DUEL
from shared.store import duels, notes
from shared.store.database import Database, Transaction
from shared.store.duels import Duel

log = logging.getLogger(__name__)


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
            async with self._database.writing() as tx:
                if await is_unchanged(tx, duel):
                    await fail(tx, duel, f"The next step could not be sent. {error}", error.code)

    def seconds_left(self, duel: Duel) -> float:
        return (duel.asked_at + self.timeout - now()).total_seconds()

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
        """A note that is not awaited is dropped, so the evidence stays as the debaters saw it."""
        async with self._database.writing() as tx:
            duel = await existing(tx, duel_id)
            awaited = [request.message.step.name for request in await outstanding(tx, duel)]
            own = (r for r in (await notes.of(tx, duel)).records if r.specialist == specialist)
            record = next((each for each in own if NOTE_STEP + each.key in awaited), None)
            if record is None:
                return
            await notes.save(tx, duel_id, record.model_copy(update=outcome), sealed)
            if duel.status != "running" or len(awaited) > 1:
                return
            duel, requests = await advance(tx, duel)
        await self.send(duel, requests)


async def existing(tx: Transaction, duel_id: str) -> Duel:
    duel = await duels.get(tx, duel_id)
    if duel is None:
        raise MeshError(f"There is no duel {duel_id}.", UNKNOWN_DUEL)
    return duel


async def is_unchanged(tx: Transaction, seen: Duel) -> bool:
    duel = await existing(tx, seen.duel_id)
    return (duel.status, duel.attempt, duel.asked_at) == (seen.status, seen.attempt, seen.asked_at)


async def outstanding(tx: Transaction, duel: Duel) -> list[Request]:
    turns = await duels.turns_of(tx, duel.duel_id)
    sealed = await duels.sealed_turns(tx, duel.duel_id) if len(turns) == duel.turns else []
    return due_requests(duel, turns, sealed, await notes.of(tx, duel))


async def advance(tx: Transaction, duel: Duel) -> tuple[Duel, list[Request]]:
    """Once all that was asked for is in: start the next step's clock, and say what it needs."""
    duel = await duels.update(tx, duel, asked_at=now(), waiting=None)
    return duel, await outstanding(tx, duel)


async def renew(tx: Transaction, duel: Duel, **changes: object) -> Duel:
    cleared = dict.fromkeys(("error", "failure_code", "waiting", "ended_at"))
    return await duels.update(
        tx, duel, attempt=duel.attempt + 1, status="running", asked_at=now(), **cleared, **changes
    )


async def fail(tx: Transaction, duel: Duel, reason: str, code: str) -> None:
    await duels.end(tx, duel, "failed", reason, code)
    log.error("failed: %s", reason)
