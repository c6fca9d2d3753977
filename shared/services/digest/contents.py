"""What a digest holds. Each is stored as JSON, so a new field needs a default."""

from datetime import date
from decimal import Decimal

from pydantic import BaseModel

from shared.clock import Moment
from shared.money import Amount


class DigestScore(BaseModel):
    """Of one forecaster, on the period's results that had a price. Lower is better."""

    forecaster: str
    markets: int
    brier: float
    price_brier: float


class DigestForecast(BaseModel):
    market_id: str
    question: str
    forecaster: str
    duel_id: str | None
    """Null for a formula's."""
    side: str
    """The outcome that the figures, and any advice, are about."""
    probability: float
    price: float
    """When it was made. For a disagreement, with the spread and fees."""
    is_reviewed: bool
    advice: str | None
    """For a disagreement, its duel's answer."""
    happened: bool | None
    """Null until there is a result."""


class DigestProgress(BaseModel):
    forecaster: str
    counted: int
    waiting: int
    wealth: float
    advice: str


class DigestContents(BaseModel):
    day: date
    """The trader's own."""
    since: Moment
    made_at: Moment
    last_entry: int
    """Of the record. The next digest begins after it."""
    autopilot: str
    attention: list[str]
    """The holdings to sell, add to or look at, and what is paused or failing."""
    forecasts: int
    markets_ended: int
    scores: list[DigestScore]
    results: list[DigestForecast]
    """Of the forecasts in `scores`, those that were furthest from the price."""
    changes: list[str]
    """Of advice on what is held or watched, newest first."""
    disagreements: list[DigestForecast]
    progress: list[DigestProgress]
    league: str | None
    spent_usd: Amount
    unreported_usd: Amount = Decimal(0)
    """The part of it that is assumed, for calls that reported no cost."""
    assumed_usd: Amount = Decimal(0)
    """The part of it that is at an assumed price."""
    unpriced_tokens: int
    book_profits_usd: dict[str, Amount]
    """Realised, since the start, for each paper book that has closed a bet."""


class Digest(DigestContents):
    text: str
    """As it is sent."""

    @property
    def facts(self) -> dict[str, object]:
        return self.model_dump(mode="json", exclude={"text"})
