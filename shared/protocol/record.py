"""What goes on the record, and the bookkeeper's other commands.

An entry is the envelope that carried it, exactly as its author signed it.
"""

from decimal import Decimal
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from mesh.envelope import Token
from mesh.message import Message
from shared.clock import Moment
from shared.markets.payout import Payout
from shared.money import Amount
from shared.names import BOOKKEEPER, MODERATOR, OPERATOR, PLANNER

Chance = Annotated[float, Field(ge=0, le=1)]
Mode = Literal["live", "backtest", "rejudge"]


class Entry(Message):
    @property
    def subject(self) -> str:
        """The record holds one entry of each type for a subject."""
        raise NotImplementedError


class Forecast(Entry):
    """Every figure is the chance of `outcome`."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    senders = frozenset({MODERATOR})
    type: Literal["forecast"] = "forecast"
    id: Token
    """The duel's, or the re-judging's."""
    mode: Mode
    market_id: str
    question: str
    category: str | None
    outcome: str
    made_at: Moment
    was_open: bool
    untradable: str | None = None
    """Why the outcome could not be traded at the verdict. Such a forecast earns no trust."""
    contract: str | None = None
    """The outcome's id as a market of its own, where `market_id` names its event."""
    model: str
    prompt_sha256: str | None
    judge: Chance
    price: Chance | None = None
    blend: Chance | None = None
    bull_opening: Chance | None = None
    bear_opening: Chance | None = None
    """None in a head-to-head, where the bear's number is about another outcome."""
    mine: Chance | None = None
    signed: list[bytes]
    """The judge's verdict, then any openings, as their own authors sealed them."""

    @property
    def subject(self) -> str:
        return self.id


class Resolution(Entry):
    """From the bookkeeper, it was read from the venue. From the operator, it is self-reported."""

    senders = frozenset({BOOKKEEPER, OPERATOR})
    type: Literal["resolution"] = "resolution"
    market_id: str
    result: Literal["resolved", "void", "split", "unreadable", "pending"]
    """`pending`: only some of its contracts have ended, or the venue took its result back."""
    winner: str | None = None
    closed_at: Moment | None = None
    payouts: dict[str, Payout] = {}
    """Of the outcomes that were forecast or bet on, by their case-folded names at that time."""
    revision: int = Field(0, ge=0, lt=2**31)
    """How many results this market had before. The latest replaces them."""

    @property
    def subject(self) -> str:
        return f"{self.revision} {self.market_id}" if self.revision else self.market_id


class _AboutAThrow(Entry):
    senders = frozenset({PLANNER})
    chain: str
    game_id: str
    data_commit: str

    @property
    def subject(self) -> str:
        return self.data_commit


class Commit(_AboutAThrow):
    type: Literal["commit"] = "commit"
    artifact: str


class Reveal(_AboutAThrow):
    """Sent only once the game has closed."""

    type: Literal["reveal"] = "reveal"
    artifact: str | None
    """None if the throw never reached the board, or the chain lost its game."""


_Dollars = Annotated[Amount, Field(ge=0)]


class BookSettings(BaseModel):
    """Of the paper and shadow books. One that is None is left to the mesh's own settings."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    auto_bet: bool | None = Field(None, strict=True)
    bet_size_usdc: Amount | None = Field(None, ge=Decimal("0.5"), le=10)
    min_confidence: float | None = Field(None, ge=0.6, le=0.9, strict=True)
    bankroll_usd: _Dollars | None = None
    max_market_usd: _Dollars | None = None
    max_event_usd: _Dollars | None = None
    max_day_usd: _Dollars | None = None


class ChangeBookSettings(Message):
    senders = frozenset({OPERATOR})
    type: Literal["change_book_settings"] = "change_book_settings"
    values: BookSettings
    names: list[str]
    """Which of the values to take, so that a None can clear a setting."""


ENTRIES = (Forecast, Resolution, Commit, Reveal)
MESSAGES = (*ENTRIES, ChangeBookSettings)
