"""The scheduler over a real store, with a moderator that can be slow, away or full."""

import asyncio
from datetime import date
from types import SimpleNamespace

import pytest

from agents.scheduler import batch, runner
from agents.scheduler.backtesting import Backtesting
from agents.scheduler.scheduling import Scheduler
from mesh.envelope import new_id
from mesh.errors import MeshError, NoAnswer
from mesh.message import Done
from shared.clock import now
from shared.config.home import Home
from shared.config.settings import Settings
from shared.context import Context
from shared.duel.terms import frame
from shared.names import OPERATOR
from shared.protocol.duel import TOO_MANY_DUELS, CancelDuel
from shared.protocol.jobs import AddJobItems, StartJob, StopJob
from shared.services.commands import Operator
from shared.services.jobs.backtests.order import BacktestOrder
from shared.services.jobs.control import stop_job
from shared.store import duels, jobs
from shared.store.database import Database

ROWS = "question,price,date,outcome,resolution_date\n" + "".join(
    f"Rain {n}?,0.4,2020-01-01,yes,2020-01-15\n" for n in range(4)
)


class Mesh:
    """Stands for the scheduler's node. Like a mailbox, it delivers what was sent regardless."""

    def __init__(self, home, database):
        self.database, self.settings, self.mail = database, Settings(), []
        context = Context(home, self.settings, self)
        runners = {"backtest": Backtesting(context, database, None)}
        self.scheduler = Scheduler(context, database, runners)
        self.before = lambda message: asyncio.sleep(0)

    async def request(self, agent, message, expect, **options):
        if isinstance(message, StopJob):
            return await self.scheduler.stop(delivered(message))
        self.mail.append(asyncio.create_task(self._moderate(message)))
        return await asyncio.shield(self.mail[-1])

    async def _moderate(self, message):
        await self.before(message)
        if isinstance(message, CancelDuel):
            return await self.end(message.duel_id, "cancelled")
        duel = duels.Duel(
            **message.model_dump(include={"duel_id", "market", "models", "turns"}),
            request_id=new_id(),
            market_id=message.market.ref,
            framing=frame(message.market, message.choice),
            asked_at=now(),
            started_at=now(),
        )
        async with self.database.writing() as tx:
            await duels.add(tx, duel)
        return Done()

    async def end(self, duel_id, status):
        async with self.database.writing() as tx:
            duel = await duels.update(tx, await duels.get(tx, duel_id), is_recorded=True)
            await duels.end(tx, duel, status)

    async def backtest(self, limit):
        order = BacktestOrder(text=ROWS, limit=limit, model="baseline", cutoff=date(2019, 1, 1))
        plan = (await order.backtest(self.settings)).plan
        items = {key: item.model_dump_json() for key, item in plan.items.items()}
        await self.scheduler.add_items(delivered(AddJobItems(job_id=plan.job_id, items=items)))
        await self.scheduler.start(delivered(StartJob(job_id=plan.job_id, spec=plan.spec)))
        return plan.job_id

    async def stop(self, job_id):
        await stop_job(Operator(self), self.database, job_id)

    async def job(self, job_id):
        async with self.database.reading() as tx:
            return await jobs.get(tx, job_id)

    async def ending(self, job_id):
        await until(lambda: self.job(job_id), lambda job: job.is_over)
        return (await self.job(job_id)).status

    async def running(self):
        async with self.database.reading() as tx:
            return [duel.duel_id for duel in await duels.running(tx)]


def delivered(message):
    return SimpleNamespace(message=message, envelope=SimpleNamespace(id=new_id(), signer=OPERATOR))


async def until(read, holds=bool):
    async with asyncio.timeout(30):
        while not holds(found := await read()):  # noqa: ASYNC110
            await asyncio.sleep(0.01)
    return found


@pytest.fixture
async def scheduled(tmp_path, monkeypatch):
    for module in (batch, runner):
        monkeypatch.setattr(module, "RETRY_S", 0.01)
    async with Database.open(tmp_path / "data.db") as database:
        yield Mesh(Home(tmp_path), database)


async def test_a_duel_that_begins_just_after_its_job_is_stopped_is_cancelled(scheduled):
    job_id = await scheduled.backtest(4)
    (first,) = await until(scheduled.running)
    gates = asyncio.Queue()

    async def hold(message):
        if not isinstance(message, CancelDuel):
            gates.put_nowait(gate := asyncio.Event())
            await gate.wait()

    scheduled.before = hold
    await scheduled.end(first, "done")
    held = [await gates.get() for _ in range(3)]
    await scheduled.stop(job_id)
    for gate in held:
        for _ in range(100):  # Turns enough at the store for a job that did not wait to move on.
            assert (await scheduled.job(job_id)).status == "stopping"
        gate.set()
    assert await scheduled.ending(job_id) == "stopped"
    assert await scheduled.running() == []


async def test_a_job_is_not_stopped_until_the_moderator_has_cancelled_its_duels(scheduled):
    job_id = await scheduled.backtest(1)
    await until(scheduled.running)
    silences = [NoAnswer("The moderator is silent.")] * 2

    async def away(message):
        if silences:
            raise silences.pop()

    scheduled.before = away
    await scheduled.stop(job_id)
    assert await scheduled.ending(job_id) == "stopped"
    assert await scheduled.running() == []


async def test_stopping_a_backtest_spares_the_duel_that_another_shares(scheduled):
    short = await scheduled.backtest(1)
    shared = await until(scheduled.running)
    long = await scheduled.backtest(4)
    await scheduled.stop(short)
    assert await scheduled.ending(short) == "stopped"
    assert await scheduled.running() == shared
    await scheduled.stop(long)
    assert await scheduled.ending(long) == "stopped"
    assert await scheduled.running() == []


async def test_a_job_waits_for_room_in_a_full_mesh(scheduled):
    refusals = [MeshError("200 duels are running.", TOO_MANY_DUELS)] * 5

    async def full(message):
        if refusals:
            raise refusals.pop()

    scheduled.before = full
    job_id = await scheduled.backtest(1)
    await scheduled.end(*await until(scheduled.running), "done")
    assert await scheduled.ending(job_id) == "done"


async def test_a_stop_that_a_dead_scheduler_left_half_done_can_be_asked_for_again(scheduled):
    order = BacktestOrder(text=ROWS, model="baseline")
    spec = (await order.backtest(scheduled.settings)).spec
    async with scheduled.database.writing() as tx:
        await jobs.start(tx, "left", "", StartJob(job_id="left", spec=spec), new_id())
        await jobs.mark_stopping(tx, "left")
    await scheduled.stop("left")
    assert await scheduled.ending("left") == "stopped"
