"""Asking the bookkeeper for leave to call a model, and telling it what came of the call."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from mesh.envelope import Token
from mesh.message import Message
from shared.clock import Moment

MAX_RAW_REPLY_CHARS = 20_000
BUDGET_SPENT = "budget_spent"
BUDGET_BUSY = "budget_busy"
"""A failure code: calls in flight hold the rest of the budget, and may hand some back."""
SCAN_BUDGET_SPENT = "The scan's budget has no room for this call."

Tokens = Annotated[int, Field(ge=0, le=10**9)]


class Step(BaseModel):
    """The piece of a duel that a request or a call belongs to."""

    duel_id: Token
    attempt: int
    """Rises each time the duel is resumed, which cancels any earlier request."""
    name: Token
    """A round's number, `verdict`, or `note-` and a specialist's name."""
    is_duel: bool = True
    """False for a re-judging or a chat turn, which has an id of its own and no stored duel."""


class Usage(BaseModel):
    input_tokens: Tokens
    """Cached tokens included."""
    output_tokens: Tokens
    cache_read_tokens: Tokens = 0
    cache_write_tokens: Tokens = 0
    web_searches: Tokens = 0


class Reserve(Message):
    """Answered with `Done` once the worst case is set aside, if the step is its sender's."""

    senders = "anyone"
    type: Literal["reserve"] = "reserve"
    call_id: Token
    model: str
    step: Step
    worst_case: Usage
    ends_by: Moment


class Settle(Message):
    senders = "anyone"
    type: Literal["settle"] = "settle"
    call_id: Token
    status: Literal["ok", "invalid", "refused", "lost"]
    """`invalid`: billed but unusable. `refused`: not served. `lost`: its fate is unknown."""
    usage: Usage | None
    """None if the provider did not say; then the whole reservation is charged."""
    error: str | None = None
    raw_reply: str | None = Field(None, max_length=MAX_RAW_REPLY_CHARS)


MESSAGES = (Reserve, Settle)
