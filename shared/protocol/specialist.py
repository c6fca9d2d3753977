"""Asking a specialist for its note, and the note."""

from typing import Literal

from pydantic import ConfigDict

from mesh.envelope import Token
from mesh.message import Message
from shared.names import MODERATOR
from shared.specialists.assignment import Assignment
from shared.specialists.findings import Findings

NOTE_STEP = "note-"
"""A step's name is this, and then the specialist's."""


class NoteRequest(Message, Assignment):
    senders = frozenset({MODERATOR})
    type: Literal["note_request"] = "note_request"


class Note(Message, Findings):
    """The moderator keeps it only if it had asked its signer for one."""

    model_config = ConfigDict(extra="forbid")

    senders = "anyone"
    type: Literal["note"] = "note"
    duel_id: Token


MESSAGES = (NoteRequest, Note)
