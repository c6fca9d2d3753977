"""The autopilot as a job. All that it must remember is in the store, so it may end at any point."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

from agents.scheduler.autopilot.circuit_breaker import CircuitBreaker
from agents.scheduler.autopilot.duel_runner import DuelRunner
from agents.scheduler.autopilot.event_picker import CHOOSING, EventPicker
from agents.scheduler.autopilot.formulas import FormulaWork
from agents.scheduler.autopilot.listings import VenueListings
from agents.scheduler.runner import Opened, Runner
from mesh.errors import BAD_REQUEST, MeshError
from shared.clock import now
from shared.formulas.catalogue import allowed_formulas
from shared.names import OPERATOR
from shared.protocol.jobs import AUTOPILOT, AUTOPILOT_CHANGED, AutopilotSpec
from shared.store import autopilot, jobs
from shared.store.database import Transaction

log = logging.getLogger(__name__)

_WHILE_DUELLING_S = 0.5


class AutopilotRunner(Runner[AutopilotSpec]):
    async def open(self, tx: Transaction, job_id: str, spec: AutopilotSpec, asker: str) -> Opened:
        if asker != OPERATOR:
            raise MeshError(
                "Only the operator can switch the autopilot on; others may propose it.", BAD_REQUEST
            )
        stored = await autopilot.spec(tx)
        if spec.replaces not in (None, stored.order if stored else {}):
            raise MeshError("Another order has just changed the autopilot.", AUTOPILOT_CHANGED)
        await autopilot.start_afresh(tx, spec)
        return Opened(AUTOPILOT, spec.describe())

    async def run(self, job_id: str) -> None:
        settings, database = self.settings, self.database
        async with database.reading() as tx:
            job, spec = await jobs.get(tx, job_id), await jobs.spec_of(tx, job_id, AutopilotSpec)
        entrants = {each.id: each for each in spec.forecasters}
        since, breaker = (
            job.asked_at if job else now(),
            CircuitBreaker(settings, database, entrants),
        )
        await breaker.restore()
        listings = VenueListings(settings, database, self.venues, spec.filters, breaker)
        picker = EventPicker(settings, database, spec, since, listings, breaker)
        duel_runner = DuelRunner(self, entrants, since, picker, listings, breaker)
        allowed = allowed_formulas(settings)
        formulas = [
            FormulaWork(self, each, listings, breaker) for each in allowed if spec.runs_formulas
        ]

        async def refresh_listings() -> bool:
            if await listings.refresh():
                breaker.wake(CHOOSING)
                for formula in formulas:
                    await formula.refill_queue()
            return False

        while True:
            await _run_step(refresh_listings)
            is_duelling = await _run_step(duel_runner.step)
            if not any([await _run_step(each.step) for each in formulas]):
                rest_s = settings.mesh_watch_every_s
                await asyncio.sleep(min(rest_s, _WHILE_DUELLING_S) if is_duelling else rest_s)

    async def clean_up(self, job_id: str) -> None:
        async with self.database.reading() as tx:
            picks = await autopilot.pending_picks(tx)
        await self.cancel_duels(job_id, [pick.duel_id for pick in picks])


async def _run_step(step: Callable[[], Awaitable[bool]]) -> bool:
    """Run a step and log its errors, so that no absent agent or odd market ends the autopilot."""
    try:
        return await step()
    except MeshError as error:
        log.warning("%s", error)
    except Exception:
        log.exception("the autopilot hit a bug")
    return False
