"""A prediction market, the same whichever venue it came from."""

import re
from collections import Counter
from decimal import Decimal
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    computed_field,
    model_validator,
)

from mesh.errors import MeshError
from mesh.text import one_line, printable
from shared.clock import Moment, now
from shared.config.json_toml import nearest
from shared.config.venues import VENUES
from shared.markets.games import Game, PaysOn
from shared.markets.payout import Payout
from shared.markets.tradable import REASONS, WIDEST_SPREAD, Halt, first_of
from shared.money import Amount, Share

MAX_OUTCOMES = 500
MAX_RULES_CHARS = 20_000
MAX_OWN_RULES_CHARS = 3000
NONE_LISTED = "none of those listed"
"""The resolution of a market whose every outcome lost."""

Venue = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]{0,39}$")]
"""A venue's name; or, for a market with none, `file`, `question`, `example` or `backtest`."""
Status = Literal["open", "closed", "resolved", "split", "void"]
"""With no winner, a `split` market pays each share a part, and a `void` one returns stakes."""
Line = Annotated[str, BeforeValidator(lambda v: one_line(v) if isinstance(v, str) else v)]
Prose = Annotated[str, BeforeValidator(lambda v: printable(v).strip() if isinstance(v, str) else v)]
Total = Annotated[
    Decimal,
    Field(ge=0, lt=10**13),
    AfterValidator(lambda dollars: round(dollars, 2)),
    PlainSerializer(float, return_type=float, when_used="json"),
]
"""Dollars to the cent. An `Amount` stops at a billion, and an election's volume does not."""

_VERSUS = re.compile(r" (?:vs?\.?|@) ", re.IGNORECASE)
_UNPREFIXED = {"example", *(name for name, each in VENUES.items() if not each.has_prefix)}

# The `code` of a `MeshError` about a market.
BAD_MARKET = "bad_market"
UNKNOWN_MARKET = "unknown_market"


class Outcome(BaseModel):
    """One outcome of a market. A figure that the venue did not give is None, never guessed."""

    model_config = ConfigDict(frozen=True)

    name: Line = Field(min_length=1, max_length=200)
    price: Share | None = None
    """The market's probability."""
    cost_to_back: Amount | None = None
    """What a small bet pays now, fees included, for each dollar won if this outcome happens."""
    cost_to_oppose: Amount | None = None
    """The same, for each dollar won if it does not."""
    spread: Share | None = None
    week_change: Amount | None = None
    books: tuple[str, str] | None = None
    """The venue's names for the order books that back it and oppose it."""
    contract: str | None = None
    """Its `ref` as a market of its own, if it is one contract of an event."""
    question: Line | None = Field(None, max_length=1000)
    """Its own wording, if it is a contract of an event whose outcomes can happen together."""
    rules: Prose = Field("", max_length=MAX_OWN_RULES_CHARS)
    """The paragraphs of its rules that the event's other contracts do not all have."""
    opened_at: Moment | None = None
    """Its own opening, where an event's contracts can be listed apart."""
    closes_at: Moment | None = None
    """Its own end, where an event's contracts can end apart."""
    payout: Payout | None = None
    """What it paid, once that is final."""
    pays_on: PaysOn | None = None
    """The result of its market's game that it pays on, if the venue's ids say."""
    is_catch_all: bool = False
    """Whether outcomes that are added later are carved out of this one."""
    added_at: Moment | None = None
    halt: Halt | None = None
    """Why the venue or the clock ruled out trading it, when it was read."""

    @property
    def obstacle(self) -> Halt | None:
        is_wide = (self.spread or 0) > WIDEST_SPREAD
        return first_of(
            self.halt, "wide" if is_wide else None, "unpriced" if self.price is None else None
        )


class Market(BaseModel):
    model_config = ConfigDict(frozen=True)

    venue: Venue
    id: Line = Field(min_length=1, max_length=200)
    question: Line = Field(min_length=1, max_length=1000)
    rules: Prose = Field("", max_length=MAX_RULES_CHARS)
    outcomes: list[Outcome] = Field(min_length=2, max_length=MAX_OUTCOMES)
    exclusive: bool = True
    """Whether at most one of them happens. If not, each is a Yes-or-No contract of its own."""
    ladders: list[list[str]] = []
    """Open outcomes in a certain order: none can happen unless those before it do."""
    left_out: list[Outcome] = []
    """The contracts of an open event that have stopped trading, such as teams that are out."""
    exhaustive: bool = True
    """False if something that is not listed could happen instead."""
    status: Status = "open"
    resolution: Line | None = None
    """The outcome that happened. Several are joined by semicolons."""
    opened_at: Moment | None = None
    """When it was created or opened, if the venue says."""
    starts_at: Moment | None = None
    """When its game begins, if it has one and the venue says."""
    game: Game | None = None
    """The game that decides it, if the venue's ids say."""
    closes_at: Moment | None = None
    """When trading ends or the answer is expected, whichever is first. None if unknown."""
    closed_at: Moment | None = None
    """When it did close, if the venue says."""
    event_id: Line | None = None
    category: Line | None = Field(None, max_length=100)
    tags: list[Line] = Field([], max_length=30)
    url: Line | None = None
    fee_rate: Share | None = None
    fee_exponent: Amount = Decimal(1)
    liquidity_usd: Total | None = None
    volume_usd: Total | None = None
    """All that has been traded. Like the liquidity, it is the venue's own figure or None."""
    play_money: bool = False
    fetched_at: Moment = Field(default_factory=now)

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        names = Counter(outcome.name.casefold() for outcome in self.outcomes)
        ((name, count),) = names.most_common(1)
        if count > 1:
            raise ValueError(f"the outcome {name} is listed twice")
        return self

    @property
    def ref(self) -> str:
        """The id that is unique across venues."""
        return self.id if self.venue in _UNPREFIXED else f"{self.venue}:{self.id}"

    @property
    def has_ended(self) -> bool:
        return self.status not in ("open", "closed")

    @property
    def is_binary(self) -> bool:
        return len(self.outcomes) == 2 and self.exhaustive

    @property
    def is_two_sided_game(self) -> bool:
        """Whether it is a game that one of its two listed sides must win, or both share."""
        is_sport = "sport" in (self.category or "").casefold()
        is_game = _VERSUS.search(self.question) or (is_sport and " at " in self.question)
        return bool(is_game) and self.exclusive and len(self.outcomes) == 2 and not self.left_out

    @property
    def lists_every_outcome(self) -> bool:
        return self.exhaustive or self.is_two_sided_game

    @property
    def open_by_interest(self) -> list[Outcome]:
        """The open outcomes, likeliest first; or, if several can happen, most in doubt first."""

        def rank(outcome: Outcome) -> tuple[bool, Decimal]:
            price = outcome.price or Decimal(0)
            if self.exclusive:
                return False, -price
            return outcome.obstacle is not None, abs(2 * price - 1)

        live = [each for each in self.outcomes if each.halt != "closed" and not each.payout]
        return sorted(live or self.outcomes, key=rank)

    @property
    def favourite(self) -> Outcome:
        return self.open_by_interest[0]

    def end_of(self, name: str) -> Moment | None:
        outcome = None if self.exclusive else self.named(name)
        return outcome.closes_at if outcome else self.closes_at

    @computed_field  # type: ignore[prop-decorator]
    @property
    def tradable(self) -> bool:
        return self.untradable_reason is None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def untradable_reason(self) -> str | None:
        """Why the favourite outcome could not be traded at `fetched_at`, or None."""
        return self.why_untradable(self.favourite.name)

    def why_untradable(self, *names: str) -> str | None:
        """Return why these outcomes cannot be traded, or None if they can."""
        # A venue's eliminated outcomes drop out of its market.
        halts = [each.obstacle if each else "closed" for each in map(self.named, names)]
        halt = first_of(*halts)
        if self.status != "open" and halt not in ("disputed", "paused"):
            halt = "closed"
        return halt and REASONS[halt]

    def named(self, name: str) -> Outcome | None:
        wanted = one_line(name).casefold()
        return next((each for each in self.outcomes if each.name.casefold() == wanted), None)

    def index_of(self, name: str) -> int:
        if outcome := self.named(name):
            return self.outcomes.index(outcome)
        names = [outcome.name for outcome in self.outcomes]
        typed = one_line(name, 200)
        holding = [each for each in names if typed and typed.casefold() in each.casefold()]
        guess = holding[0] if holding else nearest(typed, names, cutoff=0.5)
        listed = ", ".join(names[:20]) + (" and more" if len(names) > 20 else "")
        hint = f'did you mean "{guess}"?' if guess else f"it has {listed}."
        raise MeshError(f'This market has no outcome "{typed}"; {hint}', BAD_MARKET)

    def require_open(self) -> None:
        ended = {
            "closed": "has closed",
            "resolved": f"has already resolved to {self.resolution}",
            "split": "ended with no winner",
            "void": "ended with no winner",
        }.get(self.status)
        if ended:
            raise MeshError(
                f'"{self.question}" {ended}, so there is nothing to forecast.', BAD_MARKET
            )


class Listing(BaseModel):
    """A venue's open markets, and what became of its other records."""

    markets: list[Market] = []
    read: int = 0
    """How many records were read, whatever became of them."""
    skipped: list[str] = []
    """A reason for each record that could not be parsed."""
    partial: str | None = None
    """Why some of what was asked for was not read."""
    untradable: dict[str, int] = {}
    """How many a filtered listing left out as untradable, by reason."""
    unwanted: int = 0
    """How many tradable ones its filter turned down."""
