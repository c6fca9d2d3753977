"""What goes on the record, and the bookkeeper's other commands.

An entry is the envelope that carried it, exactly as its author signed it.
"""

import hashlib
import json
from decimal import Decimal
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from mesh.envelope import Token, derived_id
from mesh.message import Message
from shared.clock import Moment, now
from shared.config.venues import VENUES, venue_of
from shared.duel.forecaster import Forecaster, OutsideName
from shared.duel.terms import Asked, Brief
from shared.markets.games import Game
from shared.markets.market import Market
from shared.markets.payout import Payout
from shared.money import Amount
from shared.names import BOOKKEEPER, JUDGE, MANAGER, MODERATOR, OPERATOR, PLANNER, SCHEDULER

Chance = Annotated[float, Field(ge=0, le=1)]
Mode = Literal["live", "backtest", "rejudge"]
ForecastNote = Annotated[str, Field(max_length=500, pattern=r"\S")]

# The `code` of a `MeshError` about a forecast from outside.
FORECAST_EXISTS = "forecast_exists"
TOO_MANY_FORECASTS = "too_many_forecasts"

BULL_OPENING, BEAR_OPENING, MINE = "bull_opening", "bear_opening", "mine"
POOL, REVIEW = "pool", "review"
MEAN_OF_OPENINGS = "mean_of_openings"
_WORKED_OUT = {"price", "final", "blend", MEAN_OF_OPENINGS}
"""The names that the scoreboard reserves for its own figures."""


class Entry(Message):
    @property
    def subject(self) -> str:
        """What it is about. The record holds one entry of each type for a subject."""
        raise NotImplementedError


class Estimate(Message):
    """A probability from anyone but a debater or the judge. It is signed to be kept."""

    senders = "anyone"
    type: Literal["estimate"] = "estimate"
    duel_id: Token
    market_id: str
    asked: Asked
    chances: dict[str, Chance]
    """The probability of each outcome."""
    model: str | None = None
    prompt_sha256: str | None = None
    produced_at: Moment

    @classmethod
    def of_formula(
        cls, id: str, market_id: str, brief: Brief, formula: str, chances: dict[str, float]
    ) -> Self:
        return cls(
            duel_id=id,
            market_id=market_id,
            asked=Asked.of(brief, is_rejudging=False).model_copy(update={"outcome": None}),
            chances=chances,
            model=formula,
            produced_at=now(),
        )


class RecordEstimate(Message):
    """A formula's forecast that belongs to no duel."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    senders = frozenset({SCHEDULER})
    type: Literal["record_estimate"] = "record_estimate"
    market: Market
    estimate: bytes
    """The `Estimate`, as its sender sealed it."""


class SubmitForecast(Message):
    """A person's or a bot's forecast. The moderator gives it its time and its price."""

    senders = frozenset({OPERATOR, MANAGER})
    type: Literal["submit_forecast"] = "submit_forecast"
    client_id: Token
    name: OutsideName
    market_id: str
    chances: Chance | dict[str, Chance]
    """The probability of Yes, or of each outcome named."""
    note: ForecastNote | None = None

    @property
    def forecast_id(self) -> str:
        return derived_id(self.type, self.name, self.client_id)

    @property
    def sha256(self) -> str:
        return hashlib.sha256(json.dumps(self.model_dump(), sort_keys=True).encode()).hexdigest()


class Submission(BaseModel):
    """What a forecast from outside came with, so that a repeat gets the same answer."""

    model_config = ConfigDict(frozen=True)

    order_sha256: str
    note: ForecastNote | None
    fee_rate: Amount | None
    fee_exponent: Amount

    @classmethod
    def of(cls, order: SubmitForecast, market: Market) -> Self:
        return cls(
            order_sha256=order.sha256,
            note=order.note,
            fee_rate=market.fee_rate,
            fee_exponent=market.fee_exponent,
        )


class ReadResults(Message):
    """A request that is answered once the bookkeeper has read its due markets since it started."""

    senders = frozenset({OPERATOR})
    type: Literal["read_results"] = "read_results"


class FollowMarket(Message):
    """A request to follow the market of a forecast that has no duel."""

    senders = frozenset({MODERATOR})
    type: Literal["follow_market"] = "follow_market"
    market: Market
    outcomes: list[str]


class Probability(BaseModel):
    model_config = ConfigDict(frozen=True, ser_json_bytes="base64", val_json_bytes="base64")

    name: str = Field(pattern=r"^[a-z][a-z0-9_]{0,39}$")
    """The name that it is scored under: `judge`, `bull_opening`, `mine` and so on."""
    chances: dict[str, Chance]
    """The probability of each outcome."""
    signed: bytes | None
    """The verdict, turn or estimate that states it, as its author sealed it."""


class QuotedOutcome(BaseModel):
    """An outcome that was forecast, as its market stood at that moment."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    name: str
    contract: str | None = None
    """Its id as a market of its own, where the forecast's `market_id` names its event."""
    ends_at: Moment | None = None
    """Its scheduled end, if it has a credible one."""
    untradable: str | None = None
    """Why it could not be traded. Such a forecast earns no trust."""
    price: Chance | None = None
    cost_to_back: float | None = Field(None, ge=0)
    cost_to_oppose: float | None = Field(None, ge=0)
    blend: Chance | None = None
    """The fair probability."""


class Forecast(Entry):
    """All that one forecaster said of one market, and the prices that it could have had."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    senders = frozenset({MODERATOR})
    type: Literal["forecast"] = "forecast"
    id: Token
    """The duel's or re-judging's id. A formula has its own, and its thread names the duel."""
    mode: Mode
    forecaster: Forecaster
    prompt_sha256: str | None
    """The judge's prompt hash, so that reviewed and unreviewed forecasts score together."""
    market_id: str
    event: str | None = None
    """The venue's event."""
    game: Game | None = None
    same_as: list[str] = []
    """Other venues' markets that may be this one. With `game`, they join events across venues."""
    question: str
    category: str | None
    starts_at: Moment | None = None
    """When its game was to begin."""
    made_at: Moment
    was_open: bool
    play_money: bool | None = None
    """Whether the market was for play money. None in entries signed without it."""
    outcomes: list[QuotedOutcome] = Field(min_length=1)
    probabilities: list[Probability]
    final: str = JUDGE
    """The name of the probability that the forecaster stands by. It alone earns trust."""
    lacked_research: bool = False
    """Its duel went without the research of its depth, so it is not scored and makes no bet."""
    submission: Submission | None = None

    @property
    def subject(self) -> str:
        return self.id

    @property
    def is_for_real_money(self) -> bool:
        """Whether it was for real money. If unstated, only where the venue has no other kind."""
        if self.play_money is not None:
            return not self.play_money
        venue = venue_of(self.market_id)
        return venue is None or VENUES[venue].play_money is False

    def chances_of(self, outcome: str) -> dict[str, float]:
        """Return each probability of an outcome, by the probability's name."""
        return {p.name: p.chances[outcome] for p in self.probabilities if outcome in p.chances}

    @model_validator(mode="after")
    def _has_a_final_word(self) -> Self:
        names = [probability.name for probability in self.probabilities]
        if len(set(names) - _WORKED_OUT) < len(names):
            raise ValueError("each probability needs a name of its own")
        if not all(self.final in self.chances_of(each.name) for each in self.outcomes):
            raise ValueError("the final probability leaves out an outcome")
        return self

    @model_validator(mode="before")
    @classmethod
    def _from_the_first_form(cls, old: Any) -> Any:
        """Convert an entry in the first format, which had one judge and one outcome."""
        if not isinstance(old, dict) or JUDGE not in old or not isinstance(old.get("signed"), list):
            return old
        names = [name for name in (JUDGE, BULL_OPENING, BEAR_OPENING) if old.get(name) is not None]
        signed = dict(zip(names, old["signed"], strict=False))
        outcome = str(old.get("outcome"))
        return old | {
            "forecaster": {"models": [old.get("model")]},
            "outcomes": [old | {"name": outcome}],
            "probabilities": [
                {"name": name, "chances": {outcome: old[name]}, "signed": signed.get(name)}
                for name in (*names, MINE)
                if old.get(name) is not None
            ],
        }


class Resolution(Entry):
    """A market's result: the venue's if the bookkeeper sent it, or else self-reported."""

    senders = frozenset({BOOKKEEPER, OPERATOR})
    type: Literal["resolution"] = "resolution"
    market_id: str
    result: Literal["resolved", "void", "split", "unreadable", "pending"]
    """`pending`: only some of its contracts have ended, or the venue took its result back."""
    winner: str | None = None
    closed_at: Moment | None = None
    read_at: Moment | None = None
    """When the venue was seen to say so."""
    payouts: dict[str, Payout] = {}
    """The payout of each outcome forecast or bet on, by its case-folded name at that time."""
    revision: int = Field(0, ge=0, lt=2**31)
    """How many results this market had before. The latest replaces them."""

    @property
    def subject(self) -> str:
        return f"{self.revision} {self.market_id}" if self.revision else self.market_id

    @property
    def can_be_self_reported(self) -> bool:
        return self.market_id.startswith(("question:", "file:"))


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
    """A throw's reveal, sent only once its game has closed."""

    type: Literal["reveal"] = "reveal"
    artifact: str | None
    """None if the throw never reached the board, or the chain lost its game."""


_Dollars = Annotated[Amount, Field(ge=0)]


class BookSettings(BaseModel):
    """The paper and shadow books' settings. One that is None is left to the mesh's."""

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
MESSAGES = (
    *ENTRIES,
    *(Estimate, RecordEstimate, SubmitForecast, FollowMarket, ReadResults, ChangeBookSettings),
)
