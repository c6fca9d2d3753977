from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from agents.moderator.duelling import Moderator
from agents.moderator.progress import Progress
from agents.moderator.rejudging import Rejudging
from agents.moderator.timekeeping import Timekeeper
from agents.moderator.watching import Watching
from agents.moderator.webhooks import deliver_alerts
from mesh.agent import Handlers
from mesh.loop import alongside
from mesh.message import Done, Failure
from mesh.node import Delivery
from shared.context import Context
from shared.markets.venues import Venues
from shared.protocol.desk import AddWatch, OpenScan, RemoveWatch
from shared.protocol.duel import (
    CancelDuel,
    DuelVerdict,
    Rejudge,
    ResumeDuel,
    StartDuel,
    Turn,
    Waiting,
)
from shared.protocol.manager import CarryOut
from shared.protocol.specialist import Note
from shared.store import scans
from shared.store.database import Database


@asynccontextmanager
async def open_agent(context: Context) -> AsyncIterator[Handlers]:
    settings, mesh = context.settings, context.home.runtime.supervisor()
    async with (
        Database.open(settings.database(context.home)) as database,
        Venues.open(settings) as venues,
        AsyncExitStack() as stack,
    ):

        async def open_scan(delivery: Delivery[OpenScan]) -> Done:
            async with database.writing() as tx:
                await scans.open_scan(tx, delivery.message)
            return Done()

        progress = Progress(context, database)
        moderator = Moderator(context, database, venues, progress)
        timekeeper = Timekeeper(database, venues, progress)
        watching = Watching(context, database, venues, moderator.begin)
        await timekeeper.take_over(mesh)
        jobs = [timekeeper.keep_time(), moderator.recording.catch_up()]
        # A temporary mesh would not live to finish a watch's duel.
        if not (mesh and mesh.temporary):
            jobs += [watching.keep_watch(), deliver_alerts(settings, database)]
        for job in jobs:
            await stack.enter_async_context(alongside(job))
        yield {
            StartDuel: moderator.start,
            CarryOut: moderator.start_approved,
            ResumeDuel: moderator.resume,
            CancelDuel: moderator.cancel,
            Note: moderator.store_note,
            Turn: moderator.store_turn,
            DuelVerdict: moderator.store_verdict,
            Failure: moderator.note_failure,
            Waiting: moderator.note_waiting,
            Rejudge: Rejudging(context, database).rejudge,
            OpenScan: open_scan,
            AddWatch: watching.add,
            RemoveWatch: watching.remove,
        }
