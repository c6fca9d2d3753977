"""The scheduler over a real store, with a moderator that can be slow, away or full."""

import asyncio
from datetime import date, timedelta
from decimal import Decimal
from types import SimpleNamespace

import pytest

from agents.scheduler import duel_batch, job_scheduler, runner, scan_job
from agents.scheduler.backtest_job import BacktestRunner
from agents.scheduler.job_scheduler import Scheduler
from agents.scheduler.watch_job import WatchRunner
from mesh.envelope import new_id
from mesh.errors import MeshError, NoAnswer
from mesh.loop import alongside
from mesh.message import Done
from shared.clock import now, stamp
from shared.config.home import Home
from shared.config.settings import Settings
from shared.context import Context
from shared.duel.options import DuelOptions
from shared.duel.terms import frame
from shared.markets.market import Listing
from shared.names import MANAGER, OPERATOR
from shared.protocol.duel import TOO_MANY_DUELS, CancelDuel
from shared.protocol.jobs import AddJobItems, StartJob, StopJob, WatchSpec, WatchTerms
from shared.services.commands import Operator
from shared.services.jobs.backtests.order import BacktestOrder
from shared.services.jobs.control import stop_job
from shared.services.jobs.scans import ScanOrder
from shared.store import duels, jobs, watches
from shared.store.database import Database
from web.routes import jobs as job_routes

ROWS = "question,price,date,outcome,resolution_date\n" + "".join(
    f"Rain {n}?,0.4,2020-01-01,yes,2020-01-15\n" for n in range(4)
)


class Mesh:
    """Stands for the scheduler's node. Like a mailbox, it delivers what was sent regardless."""

    def __init__(self, home, database):
        self.database, self.settings, self.mail = database, Settings(), []
        self.context = context = Context(home, self.settings, self)
        runners = {"backtest": BacktestRunner(context, database, None)}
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
    for module in (duel_batch, runner, scan_job):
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


@pytest.mark.parametrize(("owner", "count"), [("mine", 1), ("another", 0)])
async def test_a_scan_counts_no_duel_that_another_scan_took_over(scheduled, owner, count):
    await scheduled.backtest(1)
    (duel_id,) = await until(scheduled.running)
    async with scheduled.database.writing() as tx:
        await duels.update(tx, await duels.get(tx, duel_id), scan_id=owner)
    await scheduled.end(duel_id, "done")
    progress = []

    async def note(job_id, *said):
        progress.append(said)

    scan = SimpleNamespace(
        database=scheduled.database, settings=scheduled.settings, advance=note, notify=note
    )
    setup = SimpleNamespace(turns=4, models=None)
    batch = duel_batch.Batch(scan, "mine", setup, 1, None, scan_id="mine")
    batch._start = lambda *_: asyncio.sleep(0)
    assert await batch.run([duel_id], 0) is None
    assert progress[-1] == (count, count)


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


def scan(**options):
    return ScanOrder(model="baseline", **options).plan(Settings()).spec


async def opened(mesh, kind, spec, asker):
    async with mesh.database.writing() as tx:
        job = await kind(mesh.context, mesh.database, None).open(tx, new_id(), spec, asker)
        await jobs.start(tx, job.job_id, "", StartJob(job_id=job.job_id, spec=spec), new_id())
    return job.job_id


@pytest.mark.parametrize("more", [{"budget_usd": "1.01"}, {"budget_tokens": 200_001}])
async def test_only_the_operator_gives_a_scan_more_than_the_default_budget(scheduled, more):
    with pytest.raises(MeshError, match=r"above \$1.00 and 200,000 tokens"):
        await opened(scheduled, scan_job.ScanRunner, scan(**more), MANAGER)
    await opened(scheduled, scan_job.ScanRunner, scan(category="other"), MANAGER)
    job_id = await opened(scheduled, scan_job.ScanRunner, scan(**more), OPERATOR)
    assert await opened(scheduled, scan_job.ScanRunner, scan(**more), MANAGER) == job_id
    with pytest.raises(MeshError, match="limit of 25"):
        await opened(scheduled, scan_job.ScanRunner, scan(**more, limit=26), MANAGER)


async def test_only_the_operator_runs_more_than_two_scans_at_once(scheduled):
    async def start(category, asker=MANAGER):
        return await opened(scheduled, scan_job.ScanRunner, scan(category=category), asker)

    first, second = await start("a"), await start("b")
    assert await start("a") == first
    with pytest.raises(MeshError, match="2 scans are running"):
        await start("c")
    third = await start("c", OPERATOR)
    async with scheduled.database.writing() as tx:
        for job_id in (second, third):
            await jobs.end(tx, await jobs.get(tx, job_id), "stopped", None, None)
    await start("d")


async def test_only_the_operator_makes_a_watch_spend_more(scheduled):
    rows = (await BacktestOrder(text=ROWS, model="baseline").backtest(Settings())).plan.items
    market = next(iter(rows.values())).market

    async def watch(asker, **terms):
        spec = WatchSpec(terms=WatchTerms(market=market, **terms))
        return await opened(scheduled, WatchRunner, spec, asker)

    with pytest.raises(MeshError, match="more often than every 86400 seconds"):
        await watch(MANAGER, every_s=3600)
    await watch(OPERATOR, every_s=3600)
    for more in (
        {"every_s": 3599},
        {"move": Decimal("0.04")},
        {"options": DuelOptions(depth="deep")},
    ):
        with pytest.raises(MeshError, match="Only the operator"):
            await watch(MANAGER, **more)
    await watch(MANAGER, every_s=7200)
    async with scheduled.database.reading() as tx:
        assert (await watches.get(tx, market.ref)).terms.every_s == 7200


async def test_a_scan_waits_for_a_venue_only_after_a_restart_and_not_for_ever(
    scheduled, monkeypatch
):
    down, answers = MeshError("Kalshi is down."), []

    async def read():
        if isinstance(answer := answers.pop() if answers else down, MeshError):
            raise answer
        return answer

    venues = SimpleNamespace(listing=lambda *_: SimpleNamespace(read=read, has_more=False))
    scanner = scan_job.ScanRunner(scheduled.context, scheduled.database, venues)
    job_id = await opened(scheduled, scan_job.ScanRunner, scan(venues=["kalshi"]), OPERATOR)

    async def run_as_asked(seconds_on):
        async with scheduled.database.writing() as tx:
            at = stamp(now() + timedelta(seconds=seconds_on))
            await tx.rows("UPDATE jobs SET asked_at = ?", at)
        await scanner.run(job_id)

    with pytest.raises(MeshError, match="Kalshi is down"):
        await run_as_asked(1)
    answers += [Listing(markets=[], skipped=[]), down, down]
    await run_as_asked(-3600)
    waiting, listed = (await scheduled.job(job_id)).notices
    assert waiting.startswith("No venue answered")
    assert listed.startswith("0 of 0 listed")
    monkeypatch.setattr(scan_job, "_WAITS_FOR_A_VENUE_S", 0)
    with pytest.raises(MeshError, match="Kalshi is down"):
        await run_as_asked(-3600)


async def test_items_of_a_refused_or_abandoned_job_are_dropped(scheduled, monkeypatch):
    async def holders():
        async with scheduled.database.reading() as tx:
            return {row["job_id"] for row in await tx.rows("SELECT job_id FROM job_items")}

    kept = await scheduled.backtest(1)
    await until(scheduled.running)
    await scheduled.stop(kept)
    await scheduled.ending(kept)
    taken = await opened(scheduled, scan_job.ScanRunner, scan(), OPERATOR)
    async with scheduled.database.writing() as tx:
        await jobs.end(tx, await jobs.get(tx, taken), "done", None, None)
    for job_id in (taken, "abandoned"):
        await scheduled.scheduler.add_items(delivered(AddJobItems(job_id=job_id, items={"a": "1"})))
    backtest = (await BacktestOrder(text=ROWS, model="baseline").backtest(Settings())).spec
    for job_id, spec in ((taken, backtest), (kept, scan())):
        with pytest.raises(MeshError, match="is a"):
            await scheduled.scheduler.start(delivered(StartJob(job_id=job_id, spec=spec)))
    assert await holders() == {kept, "abandoned"}
    monkeypatch.setattr(job_scheduler, "_ABANDONED_AFTER_S", 0)
    async with alongside(scheduled.scheduler.keep_jobs()):
        await until(holders, lambda found: found == {kept})


async def test_a_stop_that_a_full_disk_kept_from_the_scheduler_is_not_lost(scheduled, monkeypatch):
    monkeypatch.setattr(job_scheduler, "RETRY_S", 0.01)
    job_id, home = await scheduled.backtest(4), scheduled.context.home
    await until(scheduled.running)

    async def unanswered(*request):
        raise NoAnswer("The scheduler did not answer.")

    operator = SimpleNamespace(request=unanswered)
    services = SimpleNamespace(home=home, database=scheduled.database, operator=operator)
    with pytest.raises(MeshError, match="no job"):
        await job_routes.stop(services, SimpleNamespace(job_id="no-such"))
    assert not home.stop_orders()
    with pytest.raises(MeshError, match="The stop is noted") as refusal:
        await job_routes.stop(services, SimpleNamespace(job_id=job_id[:8]))
    assert refusal.value.code == "no_answer"
    async with alongside(scheduled.scheduler.obey_stop_orders()):
        assert await scheduled.ending(job_id) == "stopped"
    assert (await scheduled.running(), home.stop_orders()) == ([], [])
