"""One digest for each day that the mesh runs, at the trader's own hour or soon after."""

import asyncio
from dataclasses import dataclass
from datetime import datetime, timedelta

from agents.scheduler.alert_delivery import announce
from mesh.runtime_folder import SupervisorState
from shared.clock import now
from shared.config.settings import Settings
from shared.protocol.jobs import AUTOPILOT
from shared.services.digest.builder import gather, last_digest, local
from shared.services.digest.contents import Digest
from shared.store import digests, duels, holdings, jobs, watches
from shared.store.database import Database, Transaction

_WAIT_FOR_A_FIRST_FORECAST = timedelta(hours=1)
_LONGEST_WAIT_FOR_RESULTS_S = 600


@dataclass
class DailyDigest:
    settings: Settings
    database: Database
    mesh: SupervisorState | None

    async def make_if_due(self) -> None:
        """Store the day's digest, if due, with its alert, so a crash leaves both or neither."""
        async with self.database.reading() as tx:
            if not await self._is_due(tx):
                return
            wait_s = await self._wait_for_results_s(tx)
        await asyncio.sleep(wait_s)
        async with self.database.reading() as tx:
            if not await self._is_due(tx):
                return
            digest = await gather(tx, self.settings, self.mesh, await last_digest(tx))
        async with self.database.writing() as tx:
            if await digests.add(tx, digest.day, digest.model_dump_json()):
                day = str(digest.day)
                await announce(tx, self.settings, day, "digest", digest.text, digest=digest.facts)

    async def _is_due(self, tx: Transaction) -> bool:
        here, hour = local(now(), self.settings), self.settings.mesh_digest_at
        if hour is None or here.time() < hour or await digests.of_day(tx, here.date()):
            return False
        return await _has_a_subject(tx, await last_digest(tx), now())

    async def _wait_for_results_s(self, tx: Transaction) -> float:
        """Return how long to wait for results that went unread during a sleep or a stop."""
        round_s, read_at = self.settings.mesh_resolve_every_s, await digests.results_read_at(tx)
        is_behind = read_at and now() - read_at > timedelta(hours=1, seconds=round_s)
        has_time = local(now(), self.settings).hour < 23
        return min(round_s, _LONGEST_WAIT_FOR_RESULTS_S) if is_behind and has_time else 0


async def _has_a_subject(tx: Transaction, last: Digest | None, at: datetime) -> bool:
    """Return whether there is anything to report. The first digest waits for a forecast."""
    job = await jobs.get(tx, AUTOPILOT)
    is_piloted = job is not None and job.status == "running"
    if job and is_piloted and (last or at - job.asked_at >= _WAIT_FOR_A_FIRST_FORECAST):
        return True
    if not last and await duels.count_running(tx):
        return False
    seq = last.last_entry if last else await digests.last_entry(tx, at - timedelta(days=1))
    if any(await digests.counts_after(tx, seq)):
        return True
    return not is_piloted and bool(await watches.every(tx) or await holdings.sources(tx))
