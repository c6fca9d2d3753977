"""What the autopilot is doing, and how far each of its forecasters has got."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from pydantic import BaseModel

from mesh.runtime_folder import SupervisorState
from shared.clock import Moment, now
from shared.config.settings import Settings
from shared.duel.forecaster import Forecaster, display_name
from shared.protocol.jobs import (
    AUTOPILOT,
    AutopilotSpec,
    DailyBudget,
    Entrant,
    GivenOptions,
    ScanFilters,
)
from shared.record.forecaster_trust import Standing, bar_on_record, trust_of
from shared.scoring.trust import Trust
from shared.services.duels.costs import likely_cost
from shared.services.jobs.autopilot.budget_pace import (
    DAY,
    MOST_EVENTS_A_DAY,
    midnight_before,
    next_turn,
    share_used,
)
from shared.services.jobs.autopilot.order import daily_cap
from shared.services.jobs.autopilot.proof_estimate import (
    Outlook,
    advice_on,
    outlook_of,
    provable_at,
)
from shared.store import autopilot, followed_markets, jobs, model_calls
from shared.store.autopilot import AutopilotPause, EventPick, VenueListing
from shared.store.database import Transaction
from shared.store.jobs import Job
from shared.store.model_calls import NOTHING_SPENT, Spend

_PICKS_SHOWN = 20
_PACE_OVER, _SPEND_OVER = 7 * DAY, 30 * DAY


class ForecasterProgress(BaseModel):
    """One forecaster's progress on all its recorded events, whoever chose them."""

    forecaster: str
    name: str
    """The forecaster's name, for display."""
    budget: DailyBudget | None
    """Its share of the budget. Null for a formula, which is free."""
    forecast: int
    """Independent events: those counted and those waiting."""
    waiting: int
    """Events whose scheduled end is still to come."""
    counted: int
    standing: Standing
    spent_today: Spend
    spent_in_30_days: Spend
    events_per_day: float
    provable_at: Moment | None
    """When it would meet the test at this pace. Null unless its wealth has clearly grown."""
    outlook: Outlook
    advice: str


STATE_IN_WORDS = {
    "on": "The autopilot is on.",
    "off": "The autopilot is off.",
    "waiting_for_a_mesh": "The autopilot is on, but Oddsmesh is not running.",
}


class AutopilotStatus(BaseModel):
    state: Literal["off", "on", "waiting_for_a_mesh"]
    daily_cap: DailyBudget
    """The whole mesh's cap. What the budget leaves of it is for your own duels."""
    about: str | None = None
    """Its terms in words. This and what follows are empty until it is first switched on."""
    since: Moment | None = None
    """When it was last switched on or off."""
    error: str | None = None
    """What stopped it, if it was not switched off."""
    order: GivenOptions = {}
    """The options that were given."""
    filters: ScanFilters | None = None
    budget: DailyBudget | None = None
    spent_today: Spend = NOTHING_SPENT
    next_at: Moment | None = None
    """When the pace next allows an event. Null while it is off, or pays for no model."""
    paid_for: dict[str, str] = {}
    """The display name of each forecaster that it pays for, by id."""
    forecasters: list[ForecasterProgress] = []
    pauses: list[AutopilotPause] = []
    listings: list[VenueListing] = []
    picks: list[EventPick] = []
    """The latest picks, newest first."""


async def autopilot_status(
    tx: Transaction,
    settings: Settings,
    mesh: SupervisorState | None,
    *,
    with_progress: bool = True,
) -> AutopilotStatus:
    """Return its status. The forecasters' progress is the only part that slows with the record."""
    job, spec, at = await jobs.get(tx, AUTOPILOT), await autopilot.spec(tx), now()
    cap = daily_cap(settings, mesh)
    if not (job and spec):
        return AutopilotStatus(state="off", daily_cap=cap)
    is_on = job.status == "running"
    pauses = [*(await autopilot.pauses(tx)).values()] if is_on else []
    stopped = {each.part for each in pauses if each.retry_at is None}
    progress = _Progress(tx, settings, job, spec, at, stopped)
    is_paced = is_on and any(each.id not in stopped for each in spec.forecasters)
    return AutopilotStatus(
        state="off" if not is_on else "on" if mesh and not mesh.temporary else "waiting_for_a_mesh",
        daily_cap=cap,
        about=job.about,
        since=job.ended_at or job.asked_at,
        error=job.error,
        order=spec.order,
        filters=spec.filters,
        budget=spec.budget,
        spent_today=await model_calls.spent_by_autopilot(tx, midnight_before(at), in_flight=False),
        next_at=await next_turn(tx, spec, job.asked_at, at) if is_paced else None,
        paid_for={each.id: display_name(each.id) for each in spec.forecasters},
        forecasters=await progress.of_all() if with_progress else [],
        pauses=pauses,
        listings=await autopilot.listings(tx),
        picks=await autopilot.newest_picks(tx, _PICKS_SHOWN),
    )


@dataclass(frozen=True)
class _Progress:
    tx: Transaction
    settings: Settings
    job: Job
    spec: AutopilotSpec
    at: datetime
    stopped: set[str]
    """The forecasters that are paused until the operator says otherwise."""

    async def of_all(self) -> list[ForecasterProgress]:
        entrants: dict[str, Entrant | None] = {each.id: each for each in self.spec.forecasters}
        if self.spec.runs_formulas:
            entrants |= {Forecaster.formula(name).id: None for name in self.settings.mesh_formulas}
        bar, found = await bar_on_record(self.tx, self.settings), []
        recent = await autopilot.picks_since(self.tx, self.at - _PACE_OVER)
        for name, entrant in entrants.items():
            trust = await trust_of(self.tx, name, bar) or Trust(bar=bar)
            picks = [each for each in recent if each.forecaster == name and each.status == "done"]
            found.append(await self._of(name, entrant, trust, picks))
        return found

    async def _of(
        self, name: str, entrant: Entrant | None, trust: Trust, picks: list[EventPick]
    ) -> ForecasterProgress:
        tx, at, waiting = self.tx, self.at, trust.waiting + trust.open
        ends = (await followed_markets.ends_ahead(tx, name, at))[:waiting]
        per_day = await self._per_day(entrant, picks, trust.counted + waiting)
        is_stopped = name in self.stopped
        provable = None if is_stopped else provable_at(trust, ends, per_day, self._wait(picks), at)
        return ForecasterProgress(
            forecaster=name,
            name=display_name(name),
            budget=entrant.budget if entrant else None,
            forecast=trust.counted + waiting,
            waiting=waiting,
            counted=trust.counted,
            standing=Standing.of(trust, name),
            spent_today=await self._spent(entrant, midnight_before(at)),
            spent_in_30_days=await self._spent(entrant, at - _SPEND_OVER),
            events_per_day=round(per_day, 1),
            provable_at=provable,
            outlook=outlook_of(trust, is_stopped=is_stopped),
            advice=advice_on(
                trust, provable, is_paid=bool(entrant) and not is_stopped, is_stopped=is_stopped
            ),
        )

    async def _spent(self, entrant: Entrant | None, since: datetime) -> Spend:
        if entrant is None:
            return NOTHING_SPENT
        return await model_calls.spent_by_autopilot(self.tx, since, entrant.id, in_flight=False)

    async def _per_day(self, entrant: Entrant | None, picks: list[EventPick], events: int) -> float:
        """Return events a day over the last week, or at first what a model's budget buys."""
        if self.job.status != "running" or (entrant and entrant.id in self.stopped):
            return 0
        if entrant is None:
            days = (self.at - self.job.started_at) / DAY
            return events / days if days >= 1 else 0
        if picks and (days := (self.at - picks[0].picked_at) / DAY) >= 1:
            return len(picks) / days
        if picks:
            # A league goes at one pace, which all of its forecasters' costs set.
            spent = await model_calls.spent_by_autopilot(self.tx, picks[0].picked_at)
            used = share_used(spent, self.spec.budget)
            return len(picks) / max(used, len(picks) / MOST_EVENTS_A_DAY)
        if self.at - self.job.asked_at >= DAY:
            return 0
        cost, budget = likely_cost(entrant.setup, self.settings), entrant.budget
        affordable = budget.usd / cost.cost_usd if cost.cost_usd else budget.tokens / cost.tokens
        return min(float(affordable), MOST_EVENTS_A_DAY)

    def _wait(self, picks: list[EventPick]) -> timedelta:
        """Return the mean time from a forecast to its event's end."""
        waits = [each.ends_at - each.picked_at for each in picks if each.ends_at]
        if not waits:
            return (self.spec.filters.closes_within or _PACE_OVER) / 2
        return sum(waits, timedelta()) / len(waits)
