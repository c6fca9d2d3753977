"""Asking about a finished duel. None of it is signed for the record, or read by a later duel."""

from typing import Any, Literal

from mesh.envelope import Token
from mesh.message import Message
from shared.duel.questions import QuestionAnswer, QuestionText
from shared.duel.terms import Brief
from shared.llm.usage import Step
from shared.names import JUDGE, MANAGER, MODERATOR, OPERATOR
from shared.specialists.notes import SpecialistInput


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
    backing: SpecialistInput
    duel: dict[str, Any]
    """What the duel concluded, as the model is to read it."""
    question: QuestionText
    may_search: bool


class QuestionAnswered(Message):
    senders = frozenset({JUDGE})
    type: Literal["question_answered"] = "question_answered"
    said: QuestionAnswer


MESSAGES = (AskAboutDuel, QuestionStored, AnswerRequest, QuestionAnswered)
