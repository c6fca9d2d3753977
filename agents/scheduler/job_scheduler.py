"""Keeps one task for each unfinished job. Handlers change the store, and the tasks follow it."""

import asyncio
import logging
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from agents.scheduler.runner import RETRY_S, Runner
from mesh.errors import BAD_REQUEST, NOT_FOUND, MeshError, TryAgain
from mesh.log import topic
from mesh.message import Done
from mesh.node import Delivery
from shared.context import Context
from shared.manager.approval import approved
from shared.names import MODERATOR
from shared.protocol.jobs import AUTOPILOT, AddJobItems, JobKind, JobStarted, StartJob, StopJob
from shared.protocol.manager import Answer, CarryOut
from shared.services.commands import Operator, await_specialists
from shared.services.jobs.autopilot.order import AutopilotOrder
from shared.services.jobs.control import find_job
from shared.services.stop_orders import orders_for
from shared.specialists.declaration import discover
from shared.store import jobs
from shared.store.database import Database
from shared.store.jobs import Job, JobStatus

log = logging.getLogger(__name__)

_ABANDONED_AFTER_S = 600
"""Long after any `StartJob` that was still in the mailbox has expired."""


class Scheduler:
    def __init__(
        self, context: Context, database: Database, runners: Mapping[JobKind, Runner[Any]]
    ) -> None:
        self._context = context
        self._database = database
        self._runners = runners
        self._mesh = context.home.runtime.supervisor()
        self._tasks: dict[str, asyncio.Task[None]] = {}

    async def add_items(self, delivery: Delivery[AddJobItems]) -> Done:
        async with self._database.writing() as tx:
            await jobs.add_items(tx, delivery.message.job_id, delivery.message.items)
        return Done()

    async def start(self, delivery: Delivery[StartJob]) -> JobStarted:
        envelope = delivery.envelope
        try:
            return await self._start(delivery.message, envelope.id, envelope.signer)
        except TryAgain:
            raise
        except MeshError:
            await self._drop_items(delivery.message.job_id)
            raise

    async def start_approved(self, delivery: Delivery[CarryOut]) -> Answer:
        """Start the autopilot from a proposal that the operator approved."""
        context = self._context
        approval = approved(delivery.message, context.node.roster)
        async with self._database.reading() as tx:
            has_begun = await jobs.started_by(tx, approval.order.action_id)
        if not has_begun:
            approval.require_fresh()
            wanted = AutopilotOrder.model_validate(approval.order.change.payload)
            spec = wanted.spec(context.settings, context.home.runtime.supervisor())
            order = StartJob(job_id=AUTOPILOT, spec=spec)
            await self._start(order, approval.order.action_id, approval.envelope.signer)
        return Answer(content={"result": {"job_id": AUTOPILOT}})

    async def _drop_items(self, job_id: str) -> None:
        with suppress(TryAgain):
            async with self._database.writing() as tx:
                await jobs.drop_unused_items(tx, job_id)

    async def _start(self, order: StartJob, request_id: str, asker: str) -> JobStarted:
        # An earlier stop must not end what is started after it.
        await self._obey_waiting_orders()
        async with self._database.writing() as tx:
            if job_id := await jobs.started_by(tx, request_id):
                return JobStarted(job_id=job_id)
            if (taken := await jobs.get(tx, order.job_id)) and taken.kind != order.spec.kind:
                raise MeshError(f"The job {order.job_id} is a {taken.kind}.", BAD_REQUEST)
            runner = self._runners[order.spec.kind]
            opened = await runner.open(tx, order.job_id, order.spec, asker)
            if (earlier := await jobs.get(tx, opened.job_id)) and earlier.status == "stopping":
                raise TryAgain("That job is still stopping; start it again in a moment.")
            await jobs.start(tx, opened.job_id, opened.about, order, request_id)
        log.info("%s %s: %s", order.spec.kind, opened.job_id, opened.about)
        self._start_task(opened.job_id)
        return JobStarted(job_id=opened.job_id)

    async def stop(self, delivery: Delivery[StopJob]) -> Done:
        await self._stop(delivery.message.job_id)
        return Done()

    async def _stop(self, typed_id: str) -> None:
        job = await find_job(self._database, typed_id)
        async with self._database.writing() as tx:
            current = await jobs.get(tx, job.job_id)
            if current is None or current.is_over:
                return
            await jobs.mark_stopping(tx, job.job_id)
        self._start_task(job.job_id)

    async def obey_stop_orders(self) -> None:
        """Keep stopping the jobs whose stop was left as a file, as it is when the disk is full."""
        while True:
            with suppress(TryAgain):
                await self._obey_waiting_orders()
            await asyncio.sleep(RETRY_S)

    async def _obey_waiting_orders(self) -> None:
        for path, typed_id in orders_for(self._context.home, "job").items():
            try:
                await self._stop(typed_id)
            except MeshError as error:
                if error.code != NOT_FOUND:
                    raise
                log.warning("Nothing was stopped. %s", error)
            path.unlink(missing_ok=True)

    async def keep_jobs(self) -> None:
        """Take up what an earlier scheduler left. When this ends, the jobs stay as they are."""
        try:
            async with self._database.reading() as tx:
                left, unstarted = await jobs.unfinished(tx), await jobs.never_started(tx)
            if left:
                await self._await_mesh()
            for job in left:
                if job.job_id not in self._tasks:
                    self._start_task(job.job_id)
            await asyncio.sleep(_ABANDONED_AFTER_S)
            for job_id in unstarted:
                await self._drop_items(job_id)
            await asyncio.Event().wait()
        finally:
            for task in self._tasks.values():
                task.cancel()
            await asyncio.gather(*self._tasks.values(), return_exceptions=True)

    async def _await_mesh(self) -> None:
        """Wait for the moderator and the specialists, so that no duel goes without them."""
        node, home = self._context.node, self._context.home
        while not node.is_connected or MODERATOR not in await Operator(node).connected_agents():  # noqa: ASYNC110
            await asyncio.sleep(0.2)
        await await_specialists(node, home, discover(home))

    def _start_task(self, job_id: str) -> None:
        def forget(task: asyncio.Task[None]) -> None:
            if self._tasks.get(job_id) is task:
                del self._tasks[job_id]

        if previous := self._tasks.get(job_id):
            previous.cancel()
        self._tasks[job_id] = asyncio.create_task(self._run_to_end(job_id, previous))
        self._tasks[job_id].add_done_callback(forget)

    async def _run_to_end(self, job_id: str, previous: asyncio.Task[None] | None) -> None:
        topic.set(job_id)
        if previous:
            await asyncio.wait([previous])
        while True:
            try:
                return await self._finish(job_id)
            except TryAgain as error:
                log.warning("%s", error)
                await asyncio.sleep(RETRY_S)

    async def _finish(self, job_id: str) -> None:
        async with self._database.reading() as tx:
            job = await jobs.get(tx, job_id)
        if job is None or job.is_over or job.waits_under(self._mesh):
            return
        status: JobStatus = "stopped"
        error = code = None
        if job.status == "running":
            status = "done"
            if failure := await self._run(job):
                status, code = "failed", failure.code
                error = self._context.settings.redactor()(str(failure))
        runner = self._runners[job.kind]
        await runner.await_answers(job_id)
        await runner.clean_up(job_id)
        async with self._database.writing() as tx:
            await jobs.end(tx, job, status, error, code)
        log.info("%s %s%s", job.kind, status, f": {error}" if error else "")

    async def _run(self, job: Job) -> MeshError | None:
        """Run a job and return its error, if any, so that the other jobs go on."""
        try:
            await self._runners[job.kind].run(job.job_id)
        except TryAgain:
            raise
        except MeshError as error:
            return error
        except Exception as error:
            log.exception("the %s hit a bug", job.kind)
            return MeshError(f"The scheduler hit a bug ({type(error).__name__}); see the log.")
        return None
