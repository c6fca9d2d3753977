"""The answered questions about a duel, as every front end shows them."""

from pydantic import BaseModel

from shared.clock import Moment
from shared.money import Amount
from shared.services.duels.verdict_brief import Citation, citations_in
from shared.specialists.evidence import Evidence
from shared.store import duel_questions, model_calls
from shared.store.database import Transaction


class AnsweredQuestion(BaseModel):
    id: str
    question: str
    asked_at: Moment
    answer: str
    citations: list[Citation]
    searched_for: str | None
    """Null if the duel's own evidence was enough."""
    found: list[Evidence]
    """What the search found, numbered on from the duel's evidence. The duel does not gain it."""
    search_problem: str | None
    """Why the search that the answer needed failed, or could not be made."""
    cost_usd: Amount | None
    """Null if a model has no known price. It is not part of the duel's cost."""
    spend: model_calls.Spend


async def answered(
    tx: Transaction, duel_id: str, evidence: list[Evidence]
) -> list[AnsweredQuestion]:
    questions = []
    for each in await duel_questions.about(tx, duel_id):
        if each.first and each.answer:
            spend, found = await model_calls.spent_by_duel(tx, each.id), each.found or []
            questions.append(
                AnsweredQuestion(
                    id=each.id,
                    question=each.text,
                    asked_at=each.asked_at,
                    answer=each.answer,
                    citations=citations_in(each.answer, [*evidence, *found]),
                    searched_for=each.first.search_for or None,
                    found=found,
                    search_problem=each.search_problem or None,
                    cost_usd=spend.cost_usd,
                    spend=spend,
                )
            )
    return questions
