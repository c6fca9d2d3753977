"""Jobs as every front end shows them."""

from pydantic import BaseModel

from shared.config.settings import Settings
from shared.protocol.jobs import BacktestSpec
from shared.services.jobs.backtests.report import BacktestReport, score_backtest
from shared.services.jobs.backtests.rows import Row
from shared.services.jobs.control import find_job
from shared.services.jobs.rejudgings import RejudgingReport, rejudging_report
from shared.services.jobs.scans import ScanReport, scan_report
from shared.services.jobs.watches import WatchLine, watchlist
from shared.store import jobs
from shared.store.database import Database
from shared.store.jobs import Job


class JobList(BaseModel):
    jobs: list[Job]


class JobReport(Job):
    """A job, with what it has found so far in the field named for its kind."""

    scan: ScanReport | None = None
    watch: WatchLine | None = None
    backtest: BacktestReport | None = None
    """Scored only once the job is over, since a long one takes seconds to score."""
    rejudging: RejudgingReport | None = None


async def list_jobs(database: Database, most: int, offset: int = 0) -> JobList:
    async with database.reading() as tx:
        return JobList(jobs=await jobs.newest(tx, most, offset))


async def job_report(database: Database, settings: Settings, typed_id: str) -> JobReport:
    job = await find_job(database, typed_id)
    report = JobReport(**dict(job))
    async with database.reading() as tx:
        if job.kind == "scan":
            report.scan = await scan_report(tx, job.job_id)
        elif job.kind == "watch":
            watches = (await watchlist(tx)).watches
            report.watch = next((each for each in watches if each.job_id == job.job_id), None)
        elif job.kind == "rejudging":
            report.rejudging = await rejudging_report(tx, job.job_id)
    if job.kind == "backtest" and job.is_over:
        async with database.reading() as tx:
            spec = await jobs.spec_of(tx, job.job_id, BacktestSpec)
            rows = await jobs.items(tx, job.job_id, Row)
        report.backtest, _ = await score_backtest(database, settings, spec, rows)
    return report
