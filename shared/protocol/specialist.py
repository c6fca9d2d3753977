"""Asking a specialist for its note, and the note."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from mesh.envelope import Token
from mesh.message import Message
from shared.duel.terms import Brief, Role
from shared.markets.market import Market
from shared.protocol.budget import Step
from shared.protocol.names import MODERATOR
from shared.specialists.evidence import Evidence
from shared.specialists.findings import Findings

NOTE_STEP = "note-"
"""A step's name is this, and then the specialist's."""


class SpokenTurn(BaseModel):
    round: int
    role: Role
    reasoning: str
    message_to_peer: str


class NoteRequest(Message):
    senders = frozenset({MODERATOR})
    type: Literal["note_request"] = "note_request"
    step: Step
    model: str
    """The judge's, or `baseline`."""
    brief: Brief
    is_replay: bool = False
    market: Market | None = None
    """With its prices, for a specialist that has declared `sees_prices`."""
    evidence: list[Evidence] = []
    turns: list[SpokenTurn] = []
    """These two are filled in once the debate is over."""


class Note(Message, Findings):
    """The moderator keeps it only if it had asked its signer for one."""

    model_config = ConfigDict(extra="forbid")

    senders = "anyone"
    type: Literal["note"] = "note"
    duel_id: Token


MESSAGES = (NoteRequest, Note)
