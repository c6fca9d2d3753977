"""Scans, watches, backtests and re-judgings: starting, following and stopping them."""

from pydantic import BaseModel, ConfigDict

from shared.services.jobs.backtests.order import BacktestOrder
from shared.services.jobs.control import start_job, stop_job
from shared.services.jobs.rejudgings import RejudgingOrder
from shared.services.jobs.report import JobList, JobReport, job_report, list_jobs
from shared.services.jobs.scans import ScanOrder, ScanReport, scan_report
from shared.services.jobs.watches import Watchlist, WatchOrder, unwatch, watches_on, watchlist
from shared.services.stop_orders import noting_a_failed_stop
from shared.store.jobs import Job
from web.api import Routes
from web.request_parsing import Page, Query
from web.services import Services

routes = Routes()


class OneJob(Query):
    job_id: str


class JobToStop(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    job_id: str


class OneWatch(Query):
    market_id: str
    champion_outcome: str | None = None
    """The watched outcome. Left out, it means every watch on the market."""


class NewestScan(BaseModel):
    scan: ScanReport | None


class StartedBacktest(Job):
    skipped: list[str]
    """Each row that could not be used, and why."""


class StartedWatch(Watchlist):
    job_id: str


@routes.get("/api/jobs", polled=True)
async def past_jobs(services: Services, query: Page) -> JobList:
    """Scans, watches and other jobs."""
    return await list_jobs(services.database, query.limit, query.offset)


@routes.get("/api/job", polled=True)
async def report(services: Services, query: OneJob) -> JobReport:
    """One job, with its findings."""
    return await job_report(services.database, services.settings, query.job_id)


@routes.post("/api/stop-job")
async def stop(services: Services, body: JobToStop) -> Job:
    """Stop a job.

    It is `stopping` until the model calls already paid for have landed.
    """
    with noting_a_failed_stop(services.home, "job", body.job_id):
        return await stop_job(services.operator, services.database, body.job_id)


@routes.post("/api/scan")
async def scan(services: Services, body: ScanOrder) -> Job:
    """Debate the best markets within a budget."""
    return await start_job(services.operator, services.database, body.plan(services.settings))


@routes.get("/api/scan", polled=True)
async def newest_scan(services: Services) -> NewestScan:
    """The newest scan.

    Its `results` are best first.
    """
    async with services.database.reading() as tx:
        return NewestScan(scan=await scan_report(tx, None))


@routes.post("/api/backtest")
async def backtest(services: Services, body: BacktestOrder) -> StartedBacktest:
    """Debate past markets."""
    wanted = await body.backtest(services.settings)
    job = await start_job(services.operator, services.database, wanted.plan)
    return StartedBacktest(**dict(job), skipped=wanted.skipped)


@routes.post("/api/rejudge")
async def rejudge(services: Services, body: RejudgingOrder) -> Job:
    """Judge stored debates again.

    No verdict or bet is changed.
    """
    plan = await body.plan(services.database, services.settings)
    return await start_job(services.operator, services.database, plan)


@routes.get("/api/watches", polled=True)
async def watches(services: Services) -> Watchlist:
    """Watched markets, and alerts.

    No webhook is shown.
    """
    async with services.database.reading() as tx:
        return await watchlist(tx)


@routes.post("/api/watches")
async def watch(services: Services, body: WatchOrder) -> StartedWatch:
    """Watch a market.

    By default it is debated daily, and on a move of 0.05.
    """
    plan = await body.plan(services.database, services.venues, services.settings)
    job = await start_job(services.operator, services.database, plan)
    return StartedWatch(**dict(await watches(services)), job_id=job.job_id)


@routes.delete("/api/watches")
async def remove_watch(services: Services, query: OneWatch) -> Watchlist:
    """Stop watching it.

    With `champion_outcome`, only that outcome's watch is stopped.
    """
    market_id, outcome = query.market_id, query.champion_outcome
    job_ids = await watches_on(services.database, services.venues, market_id, outcome)
    await unwatch(services.home, services.operator, services.database, job_ids)
    return await watches(services)
