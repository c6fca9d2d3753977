"""Turning a suggestion into a proposal that shows exactly what it would do."""

import json
from dataclasses import dataclass
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from mesh.errors import BAD_REQUEST, MeshError, explain
from shared.context import Context
from shared.duel.lineup import describe_lineup
from shared.manager.proposal import DryRunResult, NoDryRun, Proposal
from shared.markets.venues import Venues
from shared.names import PLANNER
from shared.protocol.jobs import AUTOPILOT, AutopilotSpec
from shared.protocol.manager import Answer, Change, DryRun, Suggestion
from shared.services.duels.order import DuelOrder
from shared.services.jobs.autopilot.order import AutopilotOrder
from shared.services.manager_view import View
from shared.store import autopilot, jobs, manager
from shared.store.database import Database

_DRY_RUN_S = 20.0
_MOST_PAYLOAD_CHARS = 200_000

M = TypeVar("M", bound=BaseModel)


@dataclass(frozen=True)
class ProposalBuilder:
    context: Context
    database: Database
    view: View
    venues: Venues

    async def draft(self, id: str, suggestion: Suggestion, proposed_by: str) -> Proposal:
        if len(json.dumps(suggestion.payload)) > _MOST_PAYLOAD_CHARS:
            raise MeshError(f"The payload is over {_MOST_PAYLOAD_CHARS:,} characters.", BAD_REQUEST)
        async with self.database.reading() as tx:
            await manager.require_room(tx)
        proposal = Proposal(id=id, proposed_by=proposed_by, **dict(suggestion))
        if proposal.kind == "duel":
            await self._describe_duel(proposal)
        elif proposal.kind == "autopilot":
            await self._describe_autopilot(proposal)
        else:
            await self._describe_change(proposal)
        return proposal

    async def _describe_duel(self, proposal: Proposal) -> None:
        order = _order_in(proposal.payload, DuelOrder)
        duel = await order.checked(proposal.id, self.venues, self.context.settings)
        about = {"market": duel.market.ref, "question": duel.market.question, "turns": duel.turns}
        if order.named_models:
            about["models"] = describe_lineup(duel.lineup)
        proposal.before, proposal.after = {"duel": None}, {"duel": about}

    async def _describe_autopilot(self, proposal: Proposal) -> None:
        order, context = _order_in(proposal.payload or {}, AutopilotOrder), self.context
        async with self.database.reading() as tx:
            job, earlier = await jobs.get(tx, AUTOPILOT), await autopilot.spec(tx)
        spec = order.spec(context.settings, context.home.runtime.supervisor(), earlier)
        was = earlier if job and job.status == "running" else None
        proposal.before, proposal.after = _autopilot_terms(was), _autopilot_terms(spec)
        if not was or spec.budget.usd > was.budget.usd or spec.budget.tokens > was.budget.tokens:
            proposal.loosens = ["the autopilot's daily budget"]
        if order.keep_paying:
            proposal.loosens = [*proposal.loosens, "the pause of a forecaster worse than the price"]
        # With nothing left to earlier options or to the cap, what is applied is what was shown.
        budget = {"budget_usd": str(spec.budget.usd), "budget_tokens": spec.budget.tokens}
        proposal.payload = {**spec.order, **budget, "reset": True}

    async def _describe_change(self, proposal: Proposal) -> None:
        config, kind = await self.view.planner_config(), proposal.kind
        proposal.before, proposal.after = config.difference(proposal.change)
        if not proposal.after:
            raise MeshError("It would change nothing.", BAD_REQUEST)
        proposal.revision = config.revision(proposal.change)
        if kind == "settings_patch":
            proposal.loosens = config.loosened_by(proposal.after)
        elif kind in ("overlay", "candidate_set"):
            # With its defaults filled in now, what is applied is exactly what was shown.
            (proposal.payload,) = proposal.after.values()
        if kind in ("settings_patch", "overlay", "candidate_set"):
            proposal.dry_run = await self._dry_run(proposal.change)

    async def _dry_run(self, change: Change) -> DryRunResult | NoDryRun:
        if not self.context.home.runtime.is_running(PLANNER):
            return NoDryRun(unavailable="The planner is not running.")
        try:
            request = DryRun(change=change)
            answer = await self.context.node.request(PLANNER, request, Answer, timeout_s=_DRY_RUN_S)
        except MeshError as error:
            return NoDryRun(unavailable=str(error))
        return DryRunResult.model_validate(answer.content)


def _order_in(payload: object, shape: type[M]) -> M:
    try:
        return shape.model_validate(payload)
    except ValidationError as error:
        raise MeshError(f"The payload is invalid ({explain(error)}).", BAD_REQUEST) from None


def _autopilot_terms(spec: AutopilotSpec | None) -> dict[str, Any]:
    return {
        "autopilot": spec
        and {"runs": spec.describe(), "a_day": spec.budget.model_dump(mode="json")}
    }
