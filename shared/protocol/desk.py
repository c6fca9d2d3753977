"""Scans and watches. Each is answered with `Done`."""

from decimal import Decimal
from typing import Literal

from pydantic import BaseModel, Field

from mesh.envelope import Token
from mesh.message import Message
from shared.duel.terms import Choice
from shared.markets.market import Market
from shared.money import Amount, Share
from shared.names import OPERATOR

DAY_S = 86_400


class OpenScan(Message):
    senders = frozenset({OPERATOR})
    type: Literal["open_scan"] = "open_scan"
    scan_id: Token
    recipe: Token
    about: str
    budget_usd: Amount
    budget_tokens: int


class WatchTerms(BaseModel):
    market: Market
    choice: Choice = Choice()
    every_s: float = Field(DAY_S, gt=0, le=366 * DAY_S)
    move: Share = Decimal("0.05")
    """A change in price, since the last duel, that calls for another."""


class AddWatch(Message):
    senders = frozenset({OPERATOR})
    type: Literal["add_watch"] = "add_watch"
    terms: WatchTerms
    boxed_webhook: str | None = None


class RemoveWatch(Message):
    senders = frozenset({OPERATOR})
    type: Literal["remove_watch"] = "remove_watch"
    market_id: str


MESSAGES = (OpenScan, AddWatch, RemoveWatch)
