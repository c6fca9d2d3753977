"""What a model call uses, and the account that it is charged to."""

from typing import Annotated, Literal, Protocol

from pydantic import BaseModel, Field

from mesh.envelope import Token

MAX_RAW_REPLY_CHARS = 20_000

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


class CallResult(BaseModel):
    call_id: Token
    status: Literal["ok", "invalid", "refused", "lost"]
    """`invalid`: billed but unusable. `refused`: not served. `lost`: its fate is unknown."""
    usage: Usage | None
    """None if the provider did not say; then the whole reservation is charged."""
    error: str | None = None
    error_code: str | None = Field(None, max_length=100)
    """Set if the model's provider caused the error."""
    raw_reply: str | None = Field(None, max_length=MAX_RAW_REPLY_CHARS)


class Meter(Protocol):
    async def reserve(
        self, model: str, worst_case: Usage, call_s: float, within_s: float, is_hosted: bool
    ) -> str:
        """Set the worst case aside, and name the call."""

    async def settle(self, result: CallResult) -> None: ...

    async def waiting(self, note: str) -> None:
        """Say why the call is held up."""
