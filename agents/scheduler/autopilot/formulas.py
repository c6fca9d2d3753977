"""Runs a formula on every listed market that it can read. No model is called."""

import logging
from dataclasses import dataclass, field

from agents.scheduler.autopilot.circuit_breaker import CircuitBreaker
from agents.scheduler.autopilot.listings import VenueListings, brief_of
from agents.scheduler.candidates import Candidate
from agents.scheduler.event_ranking import Covered, for_proof
from agents.scheduler.runner import Runner
from mesh.envelope import derived_id
from mesh.errors import MeshError
from mesh.message import Done
from shared.duel.forecaster import Forecaster
from shared.duel.terms import Brief
from shared.formulas.feeds import Feeds
from shared.formulas.formula import Declined, Formula, FormulaEvidence
from shared.markets.market import Market
from shared.names import MODERATOR
from shared.protocol.jobs import AutopilotSpec
from shared.protocol.record import Estimate, RecordEstimate

log = logging.getLogger(__name__)


@dataclass
class FormulaWork:
    runner: Runner[AutopilotSpec]
    formula: Formula
    listings: VenueListings
    breaker: CircuitBreaker
    _queue: list[Candidate] = field(default_factory=list)
    """The events to forecast, with the next one last."""
    _done: set[str] = field(default_factory=set)
    """The markets and events that it has forecast."""

    @property
    def id(self) -> str:
        return Forecaster.formula(self.formula.name).id

    async def refill_queue(self) -> None:
        """Queue the listed events, soonest to end first, since an event's first forecast bets."""
        async with self.runner.database.reading() as tx:
            self._done = (await Covered.by(tx, [self.id])).names
        listed = for_proof(self.listings.for_formula(self.formula.name), Covered())
        self._queue = [each for each in listed if not self._done.issuperset(each.markets)][::-1]

    async def step(self) -> bool:
        """Forecast the next event, and return whether there was one. A failure awaits a listing."""
        if not self._queue or self.breaker.is_resting(self.id):
            return False
        event = self._queue.pop()
        left = [ref for ref in event.markets if ref not in self._done]
        try:
            market, choice = await self.listings.read(event.event, left)
        except MeshError as error:
            log.debug("%s", error)
            return True
        # Outcomes that exclude each other are priced together, so there is no second helping.
        if not (market.exclusive and market.ref in self._done):
            await self._forecast(market, brief_of(market, choice))
        if 0 < len(set(left) - self._done) < len(left):
            self._queue.append(event)
        return True

    async def _forecast(self, market: Market, brief: Brief) -> None:
        runner, name = self.runner, self.formula.name
        try:
            self.formula.read(brief)
            async with Feeds.open(runner.settings, None) as feeds:
                answer = await self.formula.answer(brief, feeds, FormulaEvidence())
        except Declined as reason:
            log.debug("%s declines %s: %s", name, market.ref, reason)
            return
        except MeshError as error:
            await self.breaker.count_failure(self.id, error)
            return
        # Asked for again after a crash, it has the same id, and the record keeps the first.
        id = derived_id(name, market.ref, *sorted(brief.outcomes))
        estimate = Estimate.of_formula(id, market.ref, brief, name, answer.probabilities)
        request = RecordEstimate(market=market, estimate=runner.context.node.attest(estimate))
        await runner.operator.request(MODERATOR, request, Done)
        priced = filter(None, map(market.named, brief.outcomes))
        self._done |= {market.ref, *(each.contract or market.ref for each in priced)}
        await self.breaker.reset(self.id)
