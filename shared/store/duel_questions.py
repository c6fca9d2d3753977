"""Questions about finished duels. Only the moderator writes this table."""

from pydantic import BaseModel

from shared.clock import Moment, stamp
from shared.duel.model_answers import QuestionAnswer
from shared.specialists.evidence import Evidence
from shared.store.database import Transaction


class StoredQuestion(BaseModel):
    """A question, with each part of its answer as soon as that has been paid for."""

    id: str
    duel_id: str
    asked_at: Moment
    text: str
    first: QuestionAnswer | None = None
    """The answer from the duel's own evidence, which may ask for a search."""
    found: list[Evidence] | None = None
    """What that search found, numbered on from the duel's evidence."""
    search_problem: str = ""
    answer: str | None = None


async def save(tx: Transaction, question: StoredQuestion) -> None:
    await tx.rows(
        "INSERT OR REPLACE INTO duel_questions VALUES (?, ?, ?, ?)",
        *(question.id, question.duel_id, stamp(question.asked_at), question.model_dump_json()),
    )


async def about(tx: Transaction, duel_id: str) -> list[StoredQuestion]:
    """Return a duel's questions, oldest first."""
    rows = await tx.rows(
        "SELECT question FROM duel_questions WHERE duel_id = ? ORDER BY asked_at", duel_id
    )
    return [StoredQuestion.model_validate_json(row["question"]) for row in rows]
