"""Tools for scans, watches, backtests and re-judgings."""

from collections.abc import Callable
from contextlib import AsyncExitStack

from mesh.errors import MeshError
from mesh.identity import ROUTER
from scripts.mcp_server.tools import Json, Tools, clamp_limit, to_json_object
from scripts.runtime.preflight import STOPS_JOBS, job_session
from scripts.runtime.session import mesh_session
from shared.markets.venues import Venues
from shared.names import MANAGER, SCHEDULER
from shared.services.commands import Operator
from shared.services.jobs.backtests.order import BacktestOrder
from shared.services.jobs.control import JobPlan, find_job, follow_job, start_job, stop_job
from shared.services.jobs.rejudgings import RejudgingOrder
from shared.services.jobs.report import job_report, list_jobs
from shared.services.jobs.scans import ScanOrder, scan_report
from shared.services.jobs.watches import WatchOrder
from shared.services.stop_orders import noting_a_failed_stop


class JobTools(Tools):
    async def get_jobs(self, limit: int = 20) -> Json:
        """Scans, watches, backtests and re-judgings, newest first."""
        async with self._store() as database:
            return to_json_object(await list_jobs(database, clamp_limit(limit)))

    async def get_job(self, job_id: str) -> Json:
        """How far a job has got, and what it has found, such as a scan's ranking."""
        async with self._store() as database:
            return to_json_object(await job_report(database, self._settings, job_id))

    async def get_scan(self, job_id: str | None = None, limit: int = 20) -> Json:
        """A scan's best results, each with its advice, and its spend; with no id, the newest."""
        async with self._store() as database:
            scan_id = (await find_job(database, job_id)).job_id if job_id else None
            async with database.reading() as tx:
                scan = await scan_report(tx, scan_id)
            if scan is None:
                raise MeshError("That job is no scan." if job_id else "No scan has been run yet.")
            status = (await find_job(database, scan.scan_id)).status
        best = {
            "results": scan.results[: clamp_limit(limit)],
            "failed": scan.failed[: clamp_limit(limit)],
        }
        return to_json_object(dict(scan) | best | {"status": status, "debated": len(scan.results)})

    async def start_scan(self, order: ScanOrder) -> Json:
        """Debate the best open markets within a budget, and rank them. Follow it with get_scan.

        It spends the operator's daily model budget. Its own budget cannot exceed the default,
        or that of the earlier scan that it goes on with. It is refused while two scans are running.
        """
        async with self._tool_errors():
            return await self._job(order.plan(self._settings))

    async def start_backtest(self, order: BacktestOrder) -> Json:
        """Replay past markets, a duel for each row. It spends the operator's daily model budget.

        A CSV needs the columns question, price, date, outcome and resolution_date.
        """
        async with self._tool_errors():
            wanted = await order.backtest(self._settings)
            return await self._job(wanted.plan) | {"skipped": wanted.skipped}

    async def start_rejudging(self, order: RejudgingOrder) -> Json:
        """Judge stored debates again, with another prompt or model. No verdict is changed."""
        async with self._store() as database:
            return await self._job(await order.plan(database, self._settings))

    async def start_watch(self, order: WatchOrder) -> Json:
        """Debate a market again and again while `mesh start` runs, until stop_job ends it.

        `every_s` and `move` cannot be set below the defaults, or below an existing watch's own.
        Nothing else about an existing watch can be changed.
        """
        session = mesh_session(self._home, self._settings, (ROUTER, SCHEDULER), MANAGER)
        async with self._store() as database, Venues.open(self._settings) as venues:
            plan = await order.plan(database, venues, self._settings)
            async with session as node:
                return to_json_object(await start_job(Operator(node), database, plan))

    async def stop_job(self, job_id: str) -> Json:
        """Stop a job. What it has paid for is kept."""
        session = mesh_session(self._home, self._settings, STOPS_JOBS, MANAGER)
        async with self._store() as database, AsyncExitStack() as stack:
            with noting_a_failed_stop(self._home, "job", job_id):
                node = await stack.enter_async_context(session)
                job = await stop_job(Operator(node), database, job_id)
            return to_json_object(await follow_job(self._home, database, job.job_id))

    async def _job(self, plan: JobPlan) -> Json:
        async def run(begun: Callable[[Json], None]) -> Json:
            session = job_session(self._home, self._settings, plan, identity=MANAGER)
            async with self._store() as database, session as node:
                begun(to_json_object(job := await start_job(Operator(node), database, plan)))
                return to_json_object(await follow_job(self._home, database, job.job_id))

        return await self._run_work(run, wait=False)
