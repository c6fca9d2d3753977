"""Reserves each model call's worst case against the budgets, and settles it afterwards."""

import logging
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import partial

from agents.bookkeeper.budget import fits, refusal, with_its_debate, with_room_for_duels
from agents.bookkeeper.circuit_breaker import CircuitBreaker
from mesh.errors import MeshError
from mesh.message import Done
from mesh.node import Delivery
from shared.clock import now
from shared.config.settings import Settings
from shared.llm.prices import ASSUMED_PRICE, cost_at, cost_micro_usd
from shared.llm.usage import Usage
from shared.money import dollars, from_micro_usd
from shared.names import COMANAGER, JUDGE
from shared.protocol.budget import (
    AUTOPILOT_BUDGET_SPENT,
    BUDGET_BUSY,
    NOT_NEEDED,
    SCAN_BUDGET_SPENT,
    Reserve,
    Settle,
)
from shared.protocol.specialist import NOTE_STEP
from shared.services.jobs.autopilot.budget_pace import midnight_before
from shared.specialists.research import RESEARCHER
from shared.store import autopilot, duels, model_calls, scans
from shared.store.database import Database, Transaction
from shared.store.model_calls import Charge
from shared.store.moves import SEARCH_PREFIX

log = logging.getLogger(__name__)

_LATE = timedelta(seconds=15)
_MAY_CALL_OUTSIDE_DUELS = (JUDGE, COMANAGER, RESEARCHER)
"""Those who may call a model outside a duel: to re-judge, to chat, or to look a thing up."""


@dataclass(frozen=True)
class Reservations:
    settings: Settings
    database: Database
    left_over: set[tuple[str, int]]
    """Attempts at duels that an earlier mesh began. The moderator renews or ends each."""
    breaker: CircuitBreaker = field(default_factory=CircuitBreaker)

    async def reserve(self, delivery: Delivery[Reserve]) -> Done:
        request, step, agent = delivery.message, delivery.message.step, delivery.envelope.signer
        worst_case = self._charge(request.model, request.worst_case, request.is_hosted)
        limits = (self.settings.mesh_daily_budget_usd, self.settings.mesh_daily_budget_tokens)
        async with self.database.writing() as tx:
            today = now()
            if await model_calls.get(tx, request.call_id):
                return Done()
            # A request can outlive its purpose in the mailbox. This is where it costs nothing.
            is_left_over = (step.duel_id, step.attempt) in self.left_over
            is_wanted = (
                await duels.wants(tx, step, agent)
                if step.is_duel
                else agent in _MAY_CALL_OUTSIDE_DUELS
            )
            if is_left_over or not is_wanted:
                raise MeshError("The duel no longer needs this call.", NOT_NEEDED)
            await model_calls.write_off(tx, today - _LATE, request)
            await self.breaker.check(tx, request)
            await _require_room_in_scan(tx, step.duel_id, worst_case)
            await _require_room_on_autopilot(tx, step.duel_id, worst_case, today)
            held = await model_calls.spent_on(tx, today)
            ahead = await model_calls.duels_ahead_of(tx, step.duel_id)
            needed = with_its_debate(worst_case) if request.worst_case.web_searches else worst_case
            room = with_room_for_duels(
                worst_case, ahead, is_research=step.name.startswith(NOTE_STEP)
            )
            # What fits beside the calls in flight fits without them, which spares a second sum.
            is_roomy = fits(needed, held, *limits) and fits(room, held, *limits)
            settled = held if is_roomy else await model_calls.spent_on(tx, today, in_flight=False)
            fits_now = fits(worst_case, held, *limits)
            if fits_now and fits(needed, settled, *limits) and fits(room, settled, *limits):
                await model_calls.reserve(tx, agent, request, worst_case, today)
                self.breaker.note_reserved(request)
                return Done()
        raise refusal(needed, settled, *limits)

    async def settle(self, delivery: Delivery[Settle]) -> Done:
        result, agent = delivery.message, delivery.envelope.signer
        async with self.database.writing() as tx:
            call = await model_calls.get(tx, result.call_id)
            if call is None or call["agent"] != agent:
                raise MeshError(f"The {agent} has no reservation {result.call_id}.")
            if call["status"] not in ("reserved", "lost"):
                return Done()
            charge = Charge(
                call["charged_tokens"], call["cost_micro_usd"], call["is_price_assumed"]
            )
            if result.usage:
                charge = self._charge(call["model"], result.usage, charge.micro_usd is not None)
            await model_calls.settle(tx, result, charge)
            self.breaker.note_settled(result)
        micro_usd = charge.micro_usd
        cost = "unpriced" if micro_usd is None else dollars(from_micro_usd(micro_usd))
        log.info("%s's call %s: %d tokens, %s", agent, result.status, charge.tokens, cost)
        return Done()

    def _charge(self, model: str, usage: Usage, is_hosted: bool) -> Charge:
        micro_usd = cost_micro_usd(model, usage, self.settings.mesh_prices)
        tokens = usage.input_tokens + usage.output_tokens
        if micro_usd is None and is_hosted:
            return Charge(tokens, cost_at(ASSUMED_PRICE, usage), is_price_assumed=True)
        return Charge(tokens, micro_usd)


async def _require_room_in_scan(tx: Transaction, duel_id: str, worst_case: Charge) -> None:
    if scan := await scans.of_duel(tx, duel_id):
        limits = (scan.budget_usd, scan.budget_tokens)
        settled = await model_calls.spent_by_scan(tx, scan.scan_id, in_flight=False)
        if not fits(worst_case, settled, *limits):
            raise MeshError("The scan's budget has no room for this call.", SCAN_BUDGET_SPENT)
        if not fits(worst_case, await model_calls.spent_by_scan(tx, scan.scan_id), *limits):
            raise MeshError("Work under way holds the rest of the scan's budget.", BUDGET_BUSY)


async def _require_room_on_autopilot(
    tx: Transaction, duel_id: str, worst_case: Charge, at: datetime
) -> None:
    """Raise if a call is over the autopilot's budget. A duel that it dropped is exempt."""
    pick = await autopilot.pick_of(tx, duel_id)
    is_its_own = pick.status == "pending" if pick else duel_id.startswith(SEARCH_PREFIX)
    if not (is_its_own and (spec := await autopilot.spec(tx))):
        return
    limits = spec.budget.usd, spec.budget.tokens
    spent = partial(model_calls.spent_by_autopilot, tx, midnight_before(at))
    if fits(worst_case, await spent(), *limits):
        return
    if fits(worst_case, await spent(in_flight=False), *limits):
        raise MeshError("Work under way holds the rest of the autopilot's budget.", BUDGET_BUSY)
    micro_usd = worst_case.micro_usd
    needed = dollars(from_micro_usd(micro_usd)) if micro_usd else f"{worst_case.tokens:,} tokens"
    raise MeshError(
        f"The autopilot's budget for today has no room for a call that may take {needed}.",
        AUTOPILOT_BUDGET_SPENT,
    )
