import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from agents.judge.answerer import Answerer
from agents.judge.baseline import baseline_ruling
from agents.judge.reviewer import Reviewer
from agents.judge.rule_comparer import COMPARE_PROMPT, RuleComparer
from agents.judge.transcript import verified_turns
from mesh.agent import Handlers
from mesh.node import Delivery, Node
from shared.clock import now
from shared.context import Context
from shared.duel.event_answers import EventAnswer, answer_for
from shared.duel.model_answers import HeadToHeadRuling, Ruling
from shared.duel.prompts import ANSWER_PROMPT, REVIEW_PROMPT, as_sent
from shared.duel.terms import Asked
from shared.duel.user_message import dossier, scales_of
from shared.llm.answer_schema import for_a_model
from shared.llm.models import Models
from shared.llm.prompt import Prompt
from shared.llm.providers import BASELINE
from shared.names import JUDGE
from shared.protocol.duel import DuelTranscript, DuelVerdict, ReviewRequest, Turn
from shared.protocol.matches import CompareRules
from shared.protocol.questions import AnswerRequest
from shared.roles.meter import BudgetMeter
from shared.roles.role_models import open_models

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Judge:
    prompt: Prompt
    node: Node
    models: Models

    async def rule(self, delivery: Delivery[DuelTranscript]) -> DuelVerdict:
        transcript = delivery.message
        turns = verified_turns(transcript, self.node.roster)
        is_trial = transcript.prompt and not transcript.step.is_duel
        prompt = Prompt(transcript.prompt or "") if is_trial else self.prompt
        if transcript.model == BASELINE:
            ruling = baseline_ruling(transcript.brief, transcript.figures or {})
        else:
            ruling = await self._ask(delivery, prompt, turns)
        log.info("checked %d signed turns; winner: %s", len(turns), ruling.winner)
        return DuelVerdict(
            duel_id=transcript.step.duel_id,
            market_id=transcript.market_id,
            asked=Asked.of(transcript.brief, is_rejudging=not transcript.step.is_duel),
            seat=transcript.seat,
            ruling=ruling.in_brief(),
            model=transcript.model,
            prompt_sha256=None if transcript.model == BASELINE else prompt.sha256,
            produced_at=now(),
        )

    async def _ask(
        self, delivery: Delivery[DuelTranscript], prompt: Prompt, turns: list[Turn]
    ) -> Ruling:
        transcript, framing = delivery.message, delivery.message.brief.framing
        sent = as_sent(prompt, is_event=bool(framing.event))
        asked = (transcript.model, sent, _dossier(transcript, turns))
        limits = (BudgetMeter(self.node, transcript.step), delivery.envelope.seconds_left)
        if event := framing.event:
            checked = answer_for(event, EventAnswer)
            return (await self.models.ask(*asked, checked, *limits, thinks_hard=True)).ruling()
        shape = HeadToHeadRuling if framing.is_head_to_head else Ruling
        return await self.models.ask(*asked, shape, *limits, thinks_hard=True)


def _dossier(transcript: DuelTranscript, turns: list[Turn]) -> str:
    brief = transcript.brief
    return dossier(
        brief,
        **scales_of(brief),
        **transcript.specialist_input.for_a_model(),
        turns=[
            {
                "round": turn.round,
                "role": turn.role,
                "probability_is_for": brief.framing.estimated_by(turn.role),
                **for_a_model(turn.argument.model_dump()),
            }
            for turn in turns
        ],
    )


@asynccontextmanager
async def open_agent(context: Context) -> AsyncIterator[Handlers]:
    async with open_models(context.settings, JUDGE) as models:
        judge = Judge(Prompt.of("agents.judge"), context.node, models)
        reviewer = Reviewer(Prompt.of("agents.judge", REVIEW_PROMPT), context.node, models)
        comparer = RuleComparer(Prompt.of("agents.judge", COMPARE_PROMPT), context.node, models)
        answerer = Answerer(Prompt.of("agents.judge", ANSWER_PROMPT), context.node, models)
        yield {
            DuelTranscript: judge.rule,
            ReviewRequest: reviewer.review,
            AnswerRequest: answerer.answer,
            CompareRules: comparer.compare,
        }
