import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Collection
from contextlib import asynccontextmanager, nullcontext
from functools import partial
from typing import Any

from agents.scheduler.alert_delivery import deliver_alerts, pause_s
from agents.scheduler.alert_triggers import AlertTriggers, alert_if_replaced
from agents.scheduler.autopilot.job import AutopilotRunner
from agents.scheduler.backtest_job import BacktestRunner
from agents.scheduler.daily_digest import DailyDigest
from agents.scheduler.job_scheduler import Scheduler
from agents.scheduler.my_markets.monitor import MarketMonitor
from agents.scheduler.my_markets.reasons import MoveReasons
from agents.scheduler.rejudge_job import RejudgingRunner
from agents.scheduler.runner import Runner
from agents.scheduler.scan_job import ScanRunner
from agents.scheduler.watch_job import WatchRunner
from mesh.agent import Handlers
from mesh.errors import MeshError
from mesh.loop import alongside, first_of
from mesh.runtime_folder import SupervisorState
from shared.context import Context
from shared.markets.venues import Venues
from shared.names import BOOKKEEPER
from shared.protocol.holdings import RepriceHoldings
from shared.protocol.jobs import AddJobItems, JobKind, StartJob, StopJob
from shared.protocol.manager import CarryOut
from shared.store.database import Database

log = logging.getLogger(__name__)

RUNNERS: dict[JobKind, type[Runner[Any]]] = {
    "scan": ScanRunner,
    "watch": WatchRunner,
    "backtest": BacktestRunner,
    "rejudging": RejudgingRunner,
    "autopilot": AutopilotRunner,
}


@asynccontextmanager
async def open_agent(context: Context) -> AsyncIterator[Handlers]:
    settings, mesh = context.settings, context.home.runtime.supervisor()
    async with (
        Database.open(settings.database(context.home)) as database,
        Venues.open(settings) as venues,
        nullcontext()
        if mesh and mesh.temporary
        else alongside(_send_news(context, database, venues, mesh)),
    ):
        runners = {kind: runner(context, database, venues) for kind, runner in RUNNERS.items()}
        scheduler = Scheduler(context, database, runners)
        async with alongside(scheduler.obey_stop_orders()), alongside(scheduler.keep_jobs()):
            yield {
                AddJobItems: scheduler.add_items,
                StartJob: scheduler.start,
                CarryOut: scheduler.start_approved,
                StopJob: scheduler.stop,
            }


async def _send_news(
    context: Context, database: Database, venues: Venues, mesh: SupervisorState | None
) -> None:
    async def reprice(market_ids: Collection[str]) -> None:
        await context.node.send(BOOKKEEPER, RepriceHoldings(market_ids=[*market_ids]))

    settings, every_s = context.settings, context.settings.mesh_watch_every_s
    monitor = MarketMonitor(settings, database, venues, reprice)
    await first_of(
        deliver_alerts(settings, database),
        _repeat(monitor.check, every_s, first_s=pause_s(settings)),
        _repeat(MoveReasons(settings, database, venues, context.node).check, pause_s(settings)),
        _repeat(AlertTriggers(settings, database).check, every_s),
        _repeat(DailyDigest(settings, database, mesh).make_if_due, min(every_s, 60)),
        _repeat(partial(alert_if_replaced, settings, database, mesh), min(every_s, 60)),
    )


async def _repeat(
    check: Callable[[], Awaitable[None]], every_s: float, first_s: float | None = None
) -> None:
    """Run a check for ever, logging its errors so that the scheduler's jobs go on."""
    await asyncio.sleep(first_s or every_s)
    while True:
        try:
            await check()
        except MeshError as error:
            log.warning("%s", error)
        except Exception:
            log.exception("a digest or an alert hit a bug")
        await asyncio.sleep(every_s)
