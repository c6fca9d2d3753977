"""What a kind of job must supply. The scheduler does the rest: storing, restarting and stopping."""

import asyncio
import logging
from abc import ABC, abstractmethod
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from typing import Generic, TypeVar

from mesh.errors import MeshError
from mesh.message import Done
from mesh.text import one_line
from shared.context import Context
from shared.markets.venues import Venues
from shared.names import MODERATOR
from shared.protocol.duel import ResumeDuel, StartDuel
from shared.services.commands import Operator
from shared.services.duels.control import POLL_S
from shared.store import duels, jobs, model_calls
from shared.store.database import Database, Transaction

log = logging.getLogger(__name__)

S = TypeVar("S")

RETRY_S = 1.0
_TIME_TO_STORE_S = 0.5


@dataclass(frozen=True)
class Opened:
    job_id: str
    about: str


class Runner(ABC, Generic[S]):
    def __init__(self, context: Context, database: Database, venues: Venues) -> None:
        self.context = context
        self.settings = context.settings
        self.operator = Operator(context.node)
        self.database = database
        self.venues = venues
        self._unanswered: dict[asyncio.Task[Done], str] = {}
        """Requests to begin a duel, each with its job's id."""

    @abstractmethod
    async def open(self, tx: Transaction, job_id: str, spec: S, asker: str) -> Opened:
        """Store what is this kind's own, or refuse. It may name an earlier job to go on with."""

    @abstractmethod
    async def run(self, job_id: str) -> None:
        """Do what is left, going by the store alone. A `MeshError` fails the job.

        It may be cut off anywhere and called again, and must then pay for nothing twice.
        """

    async def clean_up(self, job_id: str) -> None:
        """Clean up when the job ends or is stopped, but not when only the scheduler stops."""
        return

    async def notify(self, job_id: str, notice: str) -> None:
        """Add a notice. It stays after the job has ended, so word it to be true then too."""
        async with self.database.writing() as tx:
            await jobs.add_notice(tx, job_id, one_line(self.settings.redactor()(notice), 1000))

    async def advance(self, job_id: str, done: int, total: int | None) -> None:
        async with self.database.writing() as tx:
            await jobs.advance(tx, job_id, done, total)

    async def begin_duel(self, job_id: str, request: StartDuel | ResumeDuel) -> None:
        """Ask the moderator to start or resume a duel. The request outlives a cancelled job."""
        asking = self.operator.request(MODERATOR, request, Done, thread=request.duel_id)
        task = asyncio.create_task(asking)
        self._unanswered[task] = job_id
        task.add_done_callback(self._unanswered.pop)
        await asyncio.shield(task)

    async def await_answers(self, job_id: str) -> None:
        """Wait for the job's requests to be answered, so that no duel begins after its clean-up."""
        if tasks := [task for task, asker in self._unanswered.items() if asker == job_id]:
            await asyncio.wait(tasks)

    async def cancel_duels(self, job_id: str, duel_ids: Collection[str]) -> None:
        """Cancel the running duels, and wait for their calls in flight, which are paid for."""
        async with self.database.reading() as tx:
            statuses = await duels.statuses(tx, duel_ids)
        running = [duel_id for duel_id, status in statuses.items() if status == "running"]
        await asyncio.gather(*(self._cancel(job_id, duel_id) for duel_id in running))
        if not await self._in_flight(running):
            return
        await self.notify(job_id, "A stop lets the model calls already paid for finish.")
        with suppress(TimeoutError):
            async with asyncio.timeout(self.settings.mesh_call_timeout_s):
                while await self._in_flight(running):  # noqa: ASYNC110
                    await asyncio.sleep(POLL_S)
        await asyncio.sleep(_TIME_TO_STORE_S)

    async def _cancel(self, job_id: str, duel_id: str) -> None:
        """Cancel a duel, trying until the moderator answers, or it would go on with it later."""
        while True:
            try:
                return await self.operator.cancel_duel(duel_id)
            except MeshError as error:
                log.warning("a duel is not yet cancelled: %s", error)
            await self.notify(job_id, "A duel has not yet answered the order to stop.")
            await asyncio.sleep(RETRY_S)

    async def _in_flight(self, duel_ids: Collection[str]) -> bool:
        async with self.database.reading() as tx:
            return await model_calls.any_in_flight(tx, duel_ids)
