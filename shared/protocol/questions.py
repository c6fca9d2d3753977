"""Asking about a finished duel. None of it is signed for the record, or read by a later duel."""

from typing import Annotated, Any, Literal

from pydantic import StringConstraints

from mesh.envelope import Token
from mesh.message import Message
from shared.duel.model_answers import QuestionAnswer
from shared.duel.terms import Brief
from shared.llm.usage import Step
from shared.names import JUDGE, MANAGER, MODERATOR, OPERATOR
from shared.specialists.notes import SpecialistInput

QuestionText = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=1000)
]


class AskAboutDuel(Message):
    senders = frozenset({OPERATOR, MANAGER})
    type: Literal["ask_about_duel"] = "ask_about_duel"
    duel_id: Token
    question: QuestionText


class QuestionStored(Message):
    senders = frozenset({MODERATOR})
    type: Literal["question_stored"] = "question_stored"
    id: Token


class AnswerRequest(Message):
    senders = frozenset({MODERATOR})
    type: Literal["answer_request"] = "answer_request"
    step: Step
    model: str
    brief: Brief
    specialist_input: SpecialistInput
    duel: dict[str, Any]
    """What the duel concluded, as the model is to read it."""
    question: QuestionText
    may_search: bool


class QuestionAnswered(Message):
    senders = frozenset({JUDGE})
    type: Literal["question_answered"] = "question_answered"
    said: QuestionAnswer


MESSAGES = (AskAboutDuel, QuestionStored, AnswerRequest, QuestionAnswered)
