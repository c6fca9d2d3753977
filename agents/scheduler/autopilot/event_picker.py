"""Chooses the next event, when the pace and the budgets allow one."""

import logging
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from agents.scheduler.autopilot.circuit_breaker import CircuitBreaker
from agents.scheduler.autopilot.listings import VenueDown, VenueListings
from agents.scheduler.autopilot.own_markets import due_own_events
from agents.scheduler.candidates import Candidate, is_long_shot
from agents.scheduler.event_ranking import Covered, for_proof, why_chosen
from agents.scheduler.research_value import has_a_tight_spread
from mesh.envelope import derived_id
from mesh.errors import MeshError
from shared.clock import now, stamp
from shared.config.settings import Settings
from shared.duel.terms import Choice
from shared.markets.market import Market
from shared.protocol.budget import BUDGET_SPENT
from shared.protocol.jobs import AUTOPILOT, AutopilotSpec, Entrant
from shared.services.duels.costs import likely_cost
from shared.services.jobs.autopilot.budget_pace import DAY, midnight_before, next_turn
from shared.services.jobs.autopilot.order import daily_cap, likely_need
from shared.store import autopilot, model_calls
from shared.store.autopilot import EventPick
from shared.store.database import Database, Transaction
from shared.store.model_calls import Spend

log = logging.getLogger(__name__)

CHOOSING = "choosing"
"""The part that is paused when nothing is left to choose."""
_NOTHING_LEFT = MeshError(
    "Nothing is worth a duel, so nothing is being spent. None of your markets needs a forecast, "
    "and no new event that research can help with passes the filters.",
    "nothing_to_choose",
)
_READ_AGAIN_AFTER = timedelta(hours=1)
_CAP_SPENT = MeshError(
    "Today's spending cap, which your own duels share, has too little left for another duel. "
    "It is renewed at midnight UTC.",
    BUDGET_SPENT,
)


@dataclass(frozen=True)
class Round:
    """One event, and each forecaster's duel on it."""

    market: Market
    choice: Choice
    picks: list[EventPick]


@dataclass(frozen=True)
class EventPicker:
    settings: Settings
    database: Database
    spec: AutopilotSpec
    switched_on_at: datetime
    listings: VenueListings
    breaker: CircuitBreaker
    _passed_over: dict[str, datetime] = field(default_factory=dict)
    """When each of the trader's own events was last found not to be tradable."""

    async def next_round(self, free: list[Entrant]) -> Round | None:
        """Choose the next event, and store its picks so that it is never chosen twice."""
        if not (entrants := [each.id for each in await self._affordable(free)]):
            return None
        chosen = await self._own_round(entrants) or await self._new_round(entrants)
        if chosen:
            await self.breaker.reset(CHOOSING)
        return chosen

    async def _own_round(self, entrants: list[str]) -> Round | None:
        """Choose among what the trader holds or watches, which no filter applies to."""
        async with self.database.reading() as tx:
            due = await due_own_events(tx, entrants, self.spec.filters.venues)
        for own in due:
            candidate, tried_at = own.candidate, self._passed_over.get(own.candidate.event)
            if tried_at and abs(now() - tried_at) < _READ_AGAIN_AFTER:
                continue
            try:
                found = await self.listings.read(candidate.event, candidate.markets)
            except VenueDown:
                continue
            except MeshError:
                self._passed_over[candidate.event] = now()
                continue
            picks = await self._store(candidate, found[0], entrants, own.reason, is_mine=True)
            return Round(*found, picks)
        return None

    async def _new_round(self, entrants: list[str]) -> Round | None:
        if self.listings.are_all_down or self.breaker.is_resting(CHOOSING):
            return None
        candidates = {each.event: each for each in self.listings.for_duels()}
        async with self.database.reading() as tx:
            covered = await Covered.by(tx, entrants)
            for name in entrants:
                covered.names |= await autopilot.already_picked(tx, name, candidates)
            is_news = await is_idle(tx)
        new = (
            each
            for each in candidates.values()
            if not (covered.has(each) or covered.shares_a_fact_with(each))
        )
        for candidate in for_proof(new, covered):
            if self.breaker.is_resting(candidate.venue):
                continue
            if found := await self._read_if_eligible(candidate, covered):
                reason = why_chosen(candidate, covered)
                return Round(*found, await self._store(candidate, found[0], entrants, reason))
            self.listings.skip(candidate)
        if not self.listings.are_all_down:
            await self.breaker.pause(CHOOSING, _NOTHING_LEFT, is_news=is_news)
        return None

    async def _affordable(self, free: list[Entrant]) -> list[Entrant]:
        """Return the forecasters that may duel now: all or none, so that a league shares events."""
        at = now()
        midnight = midnight_before(at)
        async with self.database.reading() as tx:
            if not free or await next_turn(tx, self.spec, self.switched_on_at, at) > at:
                return []
            by_everyone = await model_calls.spent_on(tx, at, in_flight=False)
        # A duel that began on the last of the cap would go without its research.
        if self._cap_allows(free, by_everyone):
            return free
        everyone = [each.id for each in self.spec.forecasters]
        for each in free:
            await self.breaker.pause(each.id, _CAP_SPENT, midnight + DAY, alike=everyone)
        return []

    def _cap_allows(self, entrants: list[Entrant], spent: Spend) -> bool:
        usd, tokens = likely_need([likely_cost(each.setup, self.settings) for each in entrants])
        cap = daily_cap(self.settings, None)
        is_over_in_usd = usd and spent.priced_usd + usd > cap.usd
        return not (is_over_in_usd or (tokens and spent.unpriced_tokens + tokens > cap.tokens))

    async def _read_if_eligible(
        self, candidate: Candidate, covered: Covered
    ) -> tuple[Market, Choice] | None:
        try:
            market, choice = await self.listings.read(candidate.event, candidate.markets)
        except MeshError:
            return None
        # A whole event has a title of its own, and the record takes its topics from that.
        is_joined = covered.shares_a_fact_with(Candidate.of(market))
        is_unfit = is_long_shot(market, self.settings) or not has_a_tight_spread(market)
        return None if is_joined or is_unfit else (market, choice)

    async def _store(
        self,
        candidate: Candidate,
        market: Market,
        entrants: list[str],
        reason: str,
        *,
        is_mine: bool = False,
    ) -> list[EventPick]:
        at = now()
        picks = [
            EventPick(
                duel_id=duel_id_of(name, candidate.event, at if is_mine else None),
                forecaster=name,
                event=candidate.event,
                markets=candidate.markets,
                question=market.question,
                reason=reason,
                ends_at=candidate.ends_at,
                picked_at=at,
                is_mine=is_mine,
            )
            for name in entrants
        ]
        async with self.database.writing() as tx:
            for pick in picks:
                await autopilot.add_pick(tx, pick)
        # The reason for one of the trader's own says what they hold.
        if not is_mine:
            log.info("chose %s. %s", market.question, reason)
        return picks


def duel_id_of(forecaster: str, event: str, repeat_at: datetime | None) -> str:
    """Return a duel's id. One of the trader's own events has a new one each time it is picked."""
    return derived_id(AUTOPILOT, forecaster, event, *([stamp(repeat_at)] if repeat_at else []))


async def is_idle(tx: Transaction) -> bool:
    """Return whether a whole day has brought no forecast, which makes a pause worth an alert."""
    return all(each.status != "done" for each in await autopilot.picks_since(tx, now() - DAY))
