"""The one model call that sees the price. It shares the judge's process, and nothing else."""

import logging
from dataclasses import dataclass
from typing import Any

from mesh.node import Delivery, Node
from shared.clock import now
from shared.duel.deliberation import MarketView
from shared.duel.event_answers import EventReviewAnswer, answer_for
from shared.duel.model_answers import HeadToHeadReviewAnswer, ReviewAnswer
from shared.duel.prompts import as_sent
from shared.duel.terms import Asked, Framing
from shared.duel.user_message import dossier, in_utc, scales_of
from shared.llm.answer_schema import for_a_model
from shared.llm.models import Models
from shared.llm.prompt import Prompt
from shared.protocol.duel import DuelReview, ReviewRequest
from shared.roles.meter import BudgetMeter

log = logging.getLogger(__name__)

_OF_ANOTHER_VENUE = {"side", "venue", "price", "cost", "cost_here", "differences"}


_Answer = ReviewAnswer | EventReviewAnswer


@dataclass(frozen=True)
class Reviewer:
    prompt: Prompt
    node: Node
    models: Models

    async def review(self, delivery: Delivery[ReviewRequest]) -> DuelReview:
        request, framing = delivery.message, delivery.message.brief.framing
        answer = await self.models.ask(
            request.model,
            as_sent(self.prompt, is_event=bool(framing.event)),
            _dossier(request),
            _shape(framing),
            BudgetMeter(self.node, request.step),
            delivery.envelope.seconds_left,
            thinks_hard=True,
        )
        chances, debated = _chances(answer, framing), framing.estimated_by("bull")
        log.info("review: %s at %.1f%%", debated, chances[debated] * 100)
        return DuelReview(
            duel_id=request.step.duel_id,
            market_id=request.market_id,
            asked=Asked.of(request.brief, is_rejudging=False),
            reasoning=answer.reasoning,
            chances=chances,
            model=request.model,
            prompt_sha256=self.prompt.sha256,
            produced_at=now(),
        )


def _shape(framing: Framing) -> type[_Answer]:
    if event := framing.event:
        return answer_for(event, EventReviewAnswer)
    return HeadToHeadReviewAnswer if framing.is_head_to_head else ReviewAnswer


def _chances(answer: _Answer, framing: Framing) -> dict[str, float]:
    if isinstance(answer, EventReviewAnswer):
        return answer.chances()
    rival = [answer.bear_probability] if isinstance(answer, HeadToHeadReviewAnswer) else []
    return dict(zip(framing.priced, [answer.probability, *rival], strict=True))


def _dossier(request: ReviewRequest) -> str:
    unshown = {"seat", "model", "winner", "confidence"}
    if len(request.judges) == 1:
        unshown.add("probabilities")
    judges = [
        for_a_model(each.model_dump(exclude=unshown, exclude_defaults=True))
        for each in request.judges
    ]
    return dossier(
        request.brief,
        you_are="reviewer",
        **scales_of(request.brief),
        **request.specialist_input.for_a_model(),
        debate=[for_a_model(turn.model_dump()) for turn in request.turns],
        judges=judges,
        blind_probabilities=request.blind_probabilities,
        trading=_trading(request.shown),
        evidence_that_quotes_odds=[item.for_a_model() for item in request.odds],
    )


def _trading(shown: MarketView) -> dict[str, Any]:
    trading = shown.model_dump(mode="json", exclude_none=True, exclude={"other_venues"})
    if shown.other_venues:
        trading["other_venues"] = [
            each.model_dump(mode="json", include=_OF_ANOTHER_VENUE) for each in shown.other_venues
        ]
    trading["at"] = in_utc(shown.at)
    for name, each in shown.prices.items():
        history = {in_utc(past.at): float(past.price) for past in each.history}
        trading["prices"][name]["history"] = history or "not available"
    return trading
