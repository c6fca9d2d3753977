"""Answers a trader's question about a finished duel."""

from dataclasses import dataclass

from pydantic import field_validator

from mesh.node import Delivery, Node
from shared.duel.model_answers import QuestionAnswer
from shared.duel.user_message import dossier
from shared.llm.models import Models
from shared.llm.prompt import Prompt
from shared.protocol.questions import AnswerRequest, QuestionAnswered
from shared.roles.meter import BudgetMeter
from shared.specialists.evidence import Evidence, cited_in


@dataclass(frozen=True)
class Answerer:
    prompt: Prompt
    node: Node
    models: Models

    async def answer(self, delivery: Delivery[AnswerRequest]) -> QuestionAnswered:
        request = delivery.message
        document = dossier(
            request.brief,
            you_are="answerer",
            **request.specialist_input.for_a_model(),
            duel=request.duel,
            you_may_search=request.may_search,
            traders_question=request.question,
        )
        said = await self.models.ask(
            request.model,
            self.prompt,
            document,
            _citing_only(request.specialist_input.evidence),
            BudgetMeter(self.node, request.step),
            delivery.envelope.seconds_left,
        )
        return QuestionAnswered(said=said)


def _citing_only(evidence: list[Evidence]) -> type[QuestionAnswer]:
    class CitedAnswer(QuestionAnswer):
        @field_validator("answer")
        @classmethod
        def _cites_real_items(cls, text: str) -> str:
            if invented := {*cited_in(text)} - {item.number for item in evidence}:
                raise ValueError(f"no item of `evidence` has the number {min(invented)}")
            return text

    return CitedAnswer
