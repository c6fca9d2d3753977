"""What a digest holds. Each is stored as JSON, so a new field needs a default."""

from datetime import date
from decimal import Decimal

from pydantic import BaseModel

from shared.clock import Moment
from shared.money import Amount
from shared.scoring.later_price import LaterPrice


class DigestScore(BaseModel):
    """One forecaster's Brier score on the period's priced results. Lower is better."""

    forecaster: str
    markets: int
    brier: float
    price_brier: float


class DigestForecast(BaseModel):
    market_id: str
    question: str
    forecaster: str
    duel_id: str | None
    """The duel behind it. Null for a formula's forecast, or one from outside."""
    side: str
    """The outcome that the figures, and any advice, are about."""
    probability: float
    price: float
    """The price when it was made. For a disagreement, with the spread and fees."""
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


class DigestMoney(BaseModel):
    """The holdings in real money."""

    holdings: int
    worth_usd: Amount
    day_change_usd: Amount | None
    """Null unless a mesh has been reading their prices."""


class DigestContents(BaseModel):
    day: date
    """The date in the trader's time zone."""
    since: Moment
    made_at: Moment
    last_entry: int
    """The last record entry that it covers. The next digest begins after it."""
    money: DigestMoney | None = None
    moves: list[str] = []
    """Each event that moved, with its reason if one was sought. The costliest comes first."""
    ending: list[str] = []
    """What is held or watched and closes within two days, the soonest first."""
    autopilot: str
    attention: list[str]
    """The holdings to sell, add to, look at or redeem, and what is paused or failing."""
    forecasts: int
    markets_ended: int
    scores: list[DigestScore]
    results: list[DigestForecast]
    """Of the forecasts in `scores`, those that were furthest from the price."""
    changes: list[str]
    """Changes of advice, rules and results on what is held or watched, newest first."""
    disagreements: list[DigestForecast]
    progress: list[DigestProgress]
    league: str | None
    later_prices: list[LaterPrice] = []
    """Of each source of real trades, then each forecaster, that has had one read or is overdue."""
    spent_usd: Amount
    unreported_usd: Amount = Decimal(0)
    """The part of it that is assumed, for calls that reported no cost."""
    assumed_usd: Amount = Decimal(0)
    """The part of it that is at an assumed price."""
    unpriced_tokens: int
    book_profits_usd: dict[str, Amount]
    """The realised profit since the start, for each paper book that has closed a bet."""


class Digest(DigestContents):
    text: str
    """The plain text that is sent."""

    @property
    def facts(self) -> dict[str, object]:
        return self.model_dump(mode="json", exclude={"text"})
