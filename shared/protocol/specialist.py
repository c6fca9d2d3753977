"""Asking a specialist for its note, and the note."""

from typing import Literal

from pydantic import ConfigDict, Field

from mesh.envelope import Token
from mesh.errors import UNDELIVERED
from mesh.message import Message
from shared.duel.terms import Brief
from shared.llm.usage import Step
from shared.names import JUDGE, MODERATOR, SCHEDULER
from shared.protocol.budget import (
    AUTOPILOT_BUDGET_SPENT,
    BUDGET_BUSY,
    BUDGET_SPENT,
    NOT_NEEDED,
    SCAN_BUDGET_SPENT,
)
from shared.specialists.assignment import Assignment
from shared.specialists.findings import Findings, Item
from shared.specialists.research import RESEARCHER
from shared.specialists.searches import MOST_SEARCHES, Draft, ResearchSearch

NOTE_STEP = "note-"
"""A step's name is this, and then the note's `step`."""
INTERRUPTIONS = frozenset(
    {AUTOPILOT_BUDGET_SPENT, BUDGET_BUSY, BUDGET_SPENT, SCAN_BUDGET_SPENT, NOT_NEEDED, *UNDELIVERED}
)
"""The codes of a call that was never made. Its note is finished when the duel is resumed."""


class NoteRequest(Assignment, Message):
    """A request for a specialist's note.

    The last base's fields come first, and a shell script may look for `type` there.
    """

    senders = frozenset({MODERATOR})
    type: Literal["note_request"] = "note_request"


class Note(Message, Findings):
    """A specialist's note. The moderator keeps it only if it had asked its signer for one."""

    model_config = ConfigDict(extra="forbid")

    senders = "anyone"
    type: Literal["note"] = "note"
    duel_id: Token


class KeepSearches(Message):
    """Searches that have begun or ended. They are kept only with a note of their signer's."""

    senders = "anyone"
    type: Literal["keep_searches"] = "keep_searches"
    step: Step
    searches: list[ResearchSearch] = Field(max_length=MOST_SEARCHES)
    draft: Draft | None = None


class RecallSearches(Message):
    senders = "anyone"
    type: Literal["recall_searches"] = "recall_searches"
    step: Step


class StoredSearches(Message):
    senders = frozenset({MODERATOR})
    type: Literal["stored_searches"] = "stored_searches"
    searches: list[ResearchSearch]
    draft: Draft | None = None


class LookUp(Message):
    """Asks the researcher for one search on a question, outside any duel. Nothing is stored."""

    senders = frozenset({JUDGE, MODERATOR, SCHEDULER})
    type: Literal["look_up"] = "look_up"
    step: Step
    """Its calls are booked under this, which has `is_duel` false."""
    model: str
    """The judge's. It chooses the search and the cheap model, as it does in a duel."""
    brief: Brief
    question: str = Field(min_length=1, max_length=2000)


class LookedUp(Message):
    senders = frozenset({RESEARCHER})
    type: Literal["looked_up"] = "looked_up"
    evidence: list[Item] = Field(max_length=30)
    """The passages that answer it, the best first. Those that tell a price have `quotes_odds`."""
    problem: str = ""
    """Why the search or the sifting failed, if either did."""


MESSAGES = (NoteRequest, Note, KeepSearches, RecallSearches, StoredSearches, LookUp, LookedUp)
