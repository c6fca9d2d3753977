"""Runs each pick's duel: starts it, resumes it after a fault, or drops it."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import takewhile

from agents.scheduler.autopilot.circuit_breaker import CircuitBreaker
from agents.scheduler.autopilot.event_picker import EventPicker, duel_id_of, is_idle
from agents.scheduler.autopilot.listings import VenueDown, VenueListings
from agents.scheduler.new_events import EVENT_TAKEN, begin_if_new
from agents.scheduler.runner import Runner
from mesh.errors import UNDELIVERED, MeshError
from shared.clock import now
from shared.duel.lineup import models_in
from shared.duel.terms import Choice
from shared.llm import error_codes
from shared.markets.market import BAD_MARKET, Market
from shared.protocol.budget import AUTOPILOT_BUDGET_SPENT, BUDGET_BUSY, BUDGET_SPENT
from shared.protocol.duel import (
    CANCELLED,
    DUEL_EXISTS,
    INTERRUPTED,
    MARKET_CLOSED,
    NO_RESEARCH,
    TIMED_OUT,
    ResumeDuel,
    StartDuel,
)
from shared.protocol.jobs import AUTOPILOT, AutopilotSpec, Entrant
from shared.record.forecaster_trust import trust_for_advice
from shared.services.duels.control import POLL_S
from shared.services.duels.order import start_request
from shared.services.jobs.autopilot.budget_pace import DAY, midnight_before
from shared.services.jobs.autopilot.proof_estimate import WORSE_THAN_THE_PRICE, why_paused
from shared.specialists.research import RESEARCHER
from shared.store import autopilot, duels, notes, record
from shared.store.autopilot import EventPick, PickStatus
from shared.store.duels import Duel

_MOST_ATTEMPTS = 6
_PROVIDER_WIDE = {
    error_codes.NEEDS_KEY,
    error_codes.OUT_OF_CREDIT,
    error_codes.BUSY,
    error_codes.UNAVAILABLE,
}
_WHATEVER_THE_MARKET = {
    *_PROVIDER_WIDE,
    *(
        error_codes.FORBIDDEN,
        error_codes.NOT_FOUND,
        error_codes.WRONG_API,
        error_codes.SETTING_REJECTED,
        error_codes.TIMED_OUT,
    ),
    *(NO_RESEARCH, TIMED_OUT, BUDGET_BUSY, *UNDELIVERED),
}
"""Failures that the next duel would meet too."""


@dataclass(frozen=True)
class DuelRunner:
    runner: Runner[AutopilotSpec]
    entrants: dict[str, Entrant]
    switched_on_at: datetime
    picker: EventPicker
    listings: VenueListings
    breaker: CircuitBreaker

    async def step(self) -> bool:
        """Advance the picks, one event at a time. Return whether duels are under way."""
        await self._stop_those_worse_than_the_price()
        if any([await self._advance(pick) for pick in await self._pending()]):
            return True
        held = {pick.forecaster for pick in await self._pending()}
        free = [
            entrant
            for name, entrant in self.entrants.items()
            if name not in held and not self.breaker.is_resting(name)
        ]
        if not (chosen := await self.picker.next_round(free)):
            return False
        for pick in chosen.picks:
            await self._begin(pick, await self._request(pick, chosen.market, chosen.choice))
        return True

    async def _stop_those_worse_than_the_price(self) -> None:
        async with self.runner.database.reading() as tx:
            if await record.last_result(tx) is None:
                return
            trusts = {
                name: await trust_for_advice(tx, each.forecaster, self.runner.settings)
                for name, each in self.entrants.items()
                if not each.keep_paying
            }
        for name, trust in trusts.items():
            if trust.is_worse_than_the_price:
                error = MeshError(why_paused(trust), WORSE_THAN_THE_PRICE)
                await self.breaker.stop(name, error)

    async def _pending(self) -> list[EventPick]:
        async with self.runner.database.reading() as tx:
            return await autopilot.pending_picks(tx)

    async def _advance(self, pick: EventPick) -> bool:
        """Finish, drop or resume a pick. Return whether its duel is running."""
        async with self.runner.database.reading() as tx:
            status = (await duels.statuses(tx, [pick.duel_id])).get(pick.duel_id)
            duel = await duels.get(tx, pick.duel_id) if status != "running" else None
        if status == "running":
            return True
        if status == "done":
            await self.breaker.reset(pick.forecaster)
            await self._note(pick, "done", await self._why_uncounted(pick))
        elif pick.forecaster not in self.entrants:
            await self._note(pick, "dropped", "Its forecaster was taken off the autopilot.")
        elif duel and not (pick.trouble or self._was_cut_off(duel)):
            await self._handle_failure(pick, duel)
        elif now() - pick.picked_at > DAY or (duel and duel.attempt >= _MOST_ATTEMPTS):
            await self._note(pick, "dropped", pick.trouble or "It was not finished in time.")
        elif not self.breaker.is_resting(pick.forecaster):
            return await self._resume(pick, has_begun=duel is not None)
        return False

    async def _why_uncounted(self, pick: EventPick) -> str | None:
        """Return why a finished duel earns no trust, if its last quote is the reason."""
        async with self.runner.database.reading() as tx:
            quote = await duels.quote_of(tx, pick.duel_id)
            _, assessment = await duels.verdict_of(tx, pick.duel_id)
        if assessment is None:
            return None
        why = assessment.untradable_reason or (None if quote else "no fresh price could be read")
        return why and f"That duel does not count toward being proven: {why}."

    def _was_cut_off(self, duel: Duel) -> bool:
        """Return whether a duel was ended by a stop of the mesh or of the autopilot."""
        is_from_before = duel.ended_at is not None and duel.ended_at < self.switched_on_at
        return duel.failure_code == INTERRUPTED or (duel.status == "cancelled" and is_from_before)

    async def _handle_failure(self, pick: EventPick, duel: Duel) -> None:
        """Pause the forecaster and keep the pick to resume, or drop it if the fault is its own."""
        error = MeshError(duel.error or "It was cancelled.", duel.failure_code or CANCELLED)
        if error.code in (BUDGET_SPENT, AUTOPILOT_BUDGET_SPENT):
            async with self.runner.database.reading() as tx:
                is_news = error.code == BUDGET_SPENT or await is_idle(tx)
            midnight = midnight_before(duel.ended_at or now()) + DAY
            await self.breaker.pause(
                pick.forecaster, error, midnight, is_news=is_news, alike=self.entrants
            )
        elif error.code in _WHATEVER_THE_MARKET:
            alike = self._sharing_the_cause(pick.forecaster, error.code)
            await self.breaker.pause(pick.forecaster, error, alike=alike)
        else:
            if error.code not in (CANCELLED, MARKET_CLOSED):
                await self.breaker.count_failure(pick.forecaster, error)
            await self._note(pick, "dropped", str(error))
            return
        await self._note(pick, "pending", str(error))

    def _sharing_the_cause(self, forecaster: str, code: str) -> list[str]:
        """Return the forecasters that are likely to fail in the same way."""
        if code == NO_RESEARCH:
            return [name for name, each in self.entrants.items() if each.setup.depth != "quick"]
        if code not in _PROVIDER_WIDE:
            return []
        providers = {
            name: {model.provider.id for model in models_in(each.setup.lineup).values()}
            for name, each in self.entrants.items()
        }
        return [name for name in providers if providers[name] == providers[forecaster]]

    async def _resume(self, pick: EventPick, *, has_begun: bool) -> bool:
        try:
            found = await self.listings.read(pick.event, pick.markets)
        except VenueDown:
            return False
        except MeshError as error:
            await self._note(pick, "dropped", str(error))
            return False
        await self._note(pick, "pending")
        again = ResumeDuel(duel_id=pick.duel_id)
        return await self._begin(pick, again if has_begun else await self._request(pick, *found))

    async def _request(self, pick: EventPick, market: Market, choice: Choice) -> StartDuel:
        """Return a pick's request, once any cheaper forecaster's research is there to borrow."""
        cheaper = takewhile(lambda name: name != pick.forecaster, self.entrants)
        lenders = [duel_id_of(name, pick.event, _repeat_at(pick)) for name in cheaper]
        with suppress(TimeoutError):
            async with asyncio.timeout(self.runner.settings.mesh_turn_timeout_s):
                while lenders and await self._any_researching(lenders):  # noqa: ASYNC110
                    await asyncio.sleep(POLL_S)
        request = start_request(pick.duel_id, market, self.entrants[pick.forecaster].setup, choice)
        return request.model_copy(update={"research_from": lenders})

    async def _any_researching(self, duel_ids: list[str]) -> bool:
        async with self.runner.database.reading() as tx:
            statuses = await duels.statuses(tx, duel_ids)
            running = [id for id, status in statuses.items() if status == "running"]
            found = [await notes.get(tx, id, RESEARCHER) for id in running]
        return any(note and note.status == "due" for note in found)

    async def _begin(self, pick: EventPick, request: StartDuel | ResumeDuel) -> bool:
        try:
            await begin_if_new(
                self.runner, AUTOPILOT, request, pick.forecaster, pick, _repeat_at(pick)
            )
        except MeshError as error:
            if error.code in (BAD_MARKET, EVENT_TAKEN):
                await self._note(pick, "dropped", str(error))
                return False
            # A scheduler that was killed may have left the same request in the mailbox.
            if error.code != DUEL_EXISTS:
                raise
        return True

    async def _note(self, pick: EventPick, status: PickStatus, trouble: str | None = None) -> None:
        trouble = trouble and self.runner.settings.redactor()(trouble)
        async with self.runner.database.writing() as tx:
            await autopilot.note_pick(tx, pick.duel_id, status, trouble)


def _repeat_at(pick: EventPick) -> datetime | None:
    """Return when a pick was made, if earlier forecasts of its event are no obstacle to it."""
    return pick.picked_at if pick.is_mine else None
