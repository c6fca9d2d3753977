"""A debater: bull and bear differ only in their role and their prompt."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any

from mesh.agent import Handlers
from mesh.errors import MeshError
from mesh.node import Delivery, Node
from shared.clock import now
from shared.context import Context
from shared.duel import baseline_debater
from shared.duel.model_answers import Argument
from shared.duel.terms import Asked, Role, is_final, role_of
from shared.duel.user_message import dossier, start_of
from shared.llm.answer_schema import for_a_model
from shared.llm.models import Models
from shared.llm.prompt import Prompt
from shared.llm.providers import BASELINE
from shared.protocol.duel import Turn, TurnRequest
from shared.roles.meter import BudgetMeter
from shared.roles.role_models import open_models

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Debater:
    role: Role
    prompt: Prompt
    node: Node
    models: Models

    async def take_turn(self, delivery: Delivery[TurnRequest]) -> Turn:
        request = delivery.message
        if role_of(request.round) != self.role:
            raise MeshError(f"Round {request.round} is not the {self.role}'s.")
        if request.model == BASELINE:
            argument = baseline_debater.argue(
                self.role, request.round, request.brief, request.figures or {}
            )
        else:
            argument = await self.models.ask(
                request.model,
                self.prompt,
                self._dossier(request),
                Argument,
                BudgetMeter(self.node, request.step),
                delivery.envelope.seconds_left,
                lasting=self._repeated_later(request),
            )
        outcome = request.brief.framing.estimated_by(self.role)
        log.info("round %d: %s at %.1f%%", request.round, outcome, argument.probability * 100)
        asked = Asked.of(request.brief, is_rejudging=False).model_copy(update={"outcome": outcome})
        return Turn(
            duel_id=request.step.duel_id,
            market_id=request.market_id,
            round=request.round,
            role=self.role,
            asked=asked if request.round < 2 else None,
            argument=argument,
            model=request.model,
            prompt_sha256=None if request.model == BASELINE else self.prompt.sha256,
            produced_at=now(),
        )

    def _repeated_later(self, request: TurnRequest) -> str:
        if request.round >= 2 or is_final(request.round, request.turns):
            return ""
        return start_of(dossier(request.brief, **self._standing(request)))

    def _standing(self, request: TurnRequest) -> dict[str, Any]:
        """Return the fields that every turn repeats, with evidence learned of later at the end."""
        held = sorted(
            request.specialist_input.evidence, key=lambda e: e.side not in ("both", self.role)
        )
        return {
            "you_are": self.role,
            "your_probability_is_for": request.brief.framing.estimated_by(self.role),
            **({"evidence": [item.for_a_model() for item in held]} if held else {}),
        }

    def _dossier(self, request: TurnRequest) -> str:
        return dossier(
            request.brief,
            **self._standing(request),
            **request.specialist_input.model_copy(update={"evidence": []}).for_a_model(),
            round=request.round,
            this_is_your_last_turn=is_final(request.round, request.turns),
            debate_so_far=[
                for_a_model(remark.model_dump(exclude_none=True)) for remark in request.history
            ],
        )


@asynccontextmanager
async def open_debater(context: Context, role: Role, prompt: Prompt) -> AsyncIterator[Handlers]:
    async with open_models(context.settings, role) as models:
        yield {TurnRequest: Debater(role, prompt, context.node, models).take_turn}
