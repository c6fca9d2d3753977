"""The kinds of line in an export. See docs/record.md.

A line counts only if it is, byte for byte, what its model writes, so no change can hide in
spacing, key order or the case of a hex digit.
"""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from mesh.identity import NAME_PATTERN

Hash = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]
Name = Annotated[str, Field(pattern=f"^{NAME_PATTERN}$")]
Signature = Annotated[str, Field(pattern=r"^[0-9a-f]{128}$")]


class Line(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)

    def encoded(self) -> bytes:
        return self.model_dump_json().encode() + b"\n"


class Header(Line):
    format: Literal["oddsmesh-record"] = "oddsmesh-record"
    version: Literal[1, 2, 3, 4] = 4
    """3 added practice lines. In 4, a forecast signs `play_money` and `lacked_research`."""
    scoring_rule: int = Field(1, ge=1, exclude_if=lambda rule: rule == 1)
    roster: dict[Name, Hash]
    retired: dict[Hash, Name] = {}


class Content(Line):
    key: Hash
    signature: Signature
    envelope: str

    @property
    def sealed(self) -> bytes:
        return bytes.fromhex(self.key + self.signature) + self.envelope.encode()


class EntryLine(Line):
    seq: int
    type: str
    previous: Hash
    content_sha256: Hash
    signature: Signature
    content: Content | None
    """None for a commit whose game is still open, and for what `is_practice`."""
    is_practice: bool = Field(False, exclude_if=lambda is_practice: not is_practice)


class PracticeLine(Line):
    """A practice commit or reveal that is not on the chain. Only the last line vouches for it."""

    practice: Literal["commit", "reveal"]
    game_id: str
    data_commit: Hash
    artifact: str


class StampLine(Line):
    """A time stamp, which follows its entry. Only its authority's signature vouches for it."""

    stamp: str = Field(pattern=r"^([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$")
    """The RFC 3161 reply, in base64."""
    entry: int
    hash: Hash


class Briers(Line):
    markets: int = Field(ge=0, lt=2**53)
    price: float | None
    judge: float | None
    blend: float | None


class Mark(Line):
    """The last selling prices of an outcome that is past its end and has no result."""

    market_id: str
    outcome: str
    backed: float | None = Field(ge=0, le=1)
    opposed: float | None = Field(ge=0, le=1)


class Trailer(Line):
    entries: int
    head: Hash
    lines_sha256: Hash
    """The hash of every line above but the stamps."""
    brier: Briers
    marks: list[Mark] = Field([], exclude_if=lambda marks: not marks)
    exported_at: str = Field(pattern=r"^[0-9]{4}-[0-9-]{5}T[0-9:.]{12}Z$")
    signature: Signature = "0" * 128

    @property
    def signed(self) -> bytes:
        return b"oddsmesh record export\n" + self.model_dump_json(exclude={"signature"}).encode()
