"""Jobs: work of many duels, which the scheduler stores and sees through. Each kind has a spec."""

from datetime import date, timedelta
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from mesh.envelope import Token
from mesh.message import Message
from shared.duel.forecaster import Forecaster, display_name
from shared.duel.options import DuelOptions, DuelSetup
from shared.duel.terms import Choice
from shared.markets.market import Market
from shared.money import Amount, Share
from shared.names import CLIENTS, SCHEDULER
from shared.specialists.traders_note import MAX_NOTE_CHARS

DAY_S = 86_400
MAX_PROMPT_CHARS = 99_000
SCAN_BUDGET_USD, SCAN_BUDGET_TOKENS = Decimal(1), 200_000
"""A scan's default budgets, which only the operator can exceed."""

AUTOPILOT = "autopilot"
"""The id of the autopilot's job, of which a home has one."""
AUTOPILOT_CHANGED = "autopilot_changed"
"""A failure code: another order changed the autopilot while this one was under way."""

GivenOptions = dict[
    str, str | bool | int | float | list[str] | list[dict[str, str | int | None]] | None
]

JobKind = Literal["scan", "watch", "backtest", "rejudging", "autopilot"]


class ScanFilters(BaseModel):
    venues: list[str]
    category: str | None = None
    min_liquidity_usd: Amount = Decimal(0)
    closes_within: timedelta | None = None

    def describe(self) -> str:
        parts = [", ".join(self.venues)]
        if self.category:
            parts.append(self.category)
        if self.min_liquidity_usd:
            parts.append(f"liquidity from ${self.min_liquidity_usd.normalize():,f}")
        if self.closes_within:
            hours = self.closes_within / timedelta(hours=1)
            span = f"{hours:g} h" if hours < 48 else f"{hours / 24:g} days"
            parts.append(f"closing within {span}")
        return "; ".join(parts)


class ScanSpec(BaseModel):
    kind: Literal["scan"] = "scan"
    filters: ScanFilters
    setup: DuelSetup
    budget_usd: Amount
    budget_tokens: int
    limit: int
    afresh: bool
    """Whether to start anew, instead of continuing an unfinished scan like it."""


class DailyBudget(BaseModel):
    usd: Amount = Field(ge=0)
    tokens: int = Field(ge=0)
    """The limit for models with no known price."""


class Entrant(BaseModel):
    """A forecaster that the autopilot pays for."""

    setup: DuelSetup
    """Its duels' set-up, with the models and the depth fixed."""
    budget: DailyBudget
    """Its likely share of the autopilot's budget. Only the whole is a limit."""
    keep_paying: bool = False
    """Whether it goes on even if it is found worse than the price."""

    @property
    def forecaster(self) -> Forecaster:
        return Forecaster.of(self.setup.lineup, self.setup.depth or "quick")

    @property
    def id(self) -> str:
        return self.forecaster.id


class AutopilotSpec(BaseModel):
    kind: Literal["autopilot"] = "autopilot"
    filters: ScanFilters
    forecasters: list[Entrant]
    """The paid forecasters, cheapest first, which all get the same events."""
    budget: DailyBudget
    """The budget for all the forecasters together."""
    order: GivenOptions = {}
    """The options that were given, which hold until others are."""
    formulas: bool = False
    """Whether the formulas were asked for."""
    replaces: GivenOptions | None = None
    """The stored `order` that this was built on. It is refused if another has been stored since."""

    @property
    def runs_formulas(self) -> bool:
        return self.formulas or not self.forecasters

    def describe(self) -> str:
        names = [
            display_name(each.id) + " even if worse than the price" * each.keep_paying
            for each in self.forecasters
        ]
        if self.runs_formulas:
            names.append("the formulas" if names else "formulas only, no model")
        return f"{self.filters.describe()}; {', '.join(names)}"


class WatchTerms(BaseModel):
    market: Market
    choice: Choice = Choice()
    options: DuelOptions = DuelOptions()
    """The duels' options, resolved anew each time so that they follow the mesh's settings."""
    every_s: float = Field(DAY_S, gt=0, le=366 * DAY_S)
    move: Share = Decimal("0.05")
    """A change in price, since the last duel, that calls for another."""

    @property
    def outcome(self) -> str:
        """The watched outcome. Empty in a market of two outcomes."""
        return self.choice.champion or ""


class TradersView(BaseModel):
    """The trader's own forecast and note. They go into one duel only."""

    mine: float | None = Field(None, ge=0, le=1)
    """The trader's own chance of the bull's outcome."""
    note: str | None = Field(None, max_length=MAX_NOTE_CHARS, pattern=r"\S")
    """What the trader knows. It becomes numbered evidence."""


class WatchSpec(BaseModel):
    kind: Literal["watch"] = "watch"
    terms: WatchTerms
    view: TradersView | None = None
    boxed_webhook: str | None = None


class BacktestSpec(BaseModel):
    """A backtest's terms. Its items are the rows, by the id of each one's duel."""

    kind: Literal["backtest"] = "backtest"
    source: str
    setup: DuelSetup
    cutoff: date | None
    at_once: int


class RejudgingSpec(BaseModel):
    """A re-judging's terms. Its items are the cases, by the id of each one's duel."""

    kind: Literal["rejudging"] = "rejudging"
    model: str
    prompt: str | None
    of_examples: bool


JobSpec = Annotated[
    ScanSpec | WatchSpec | BacktestSpec | RejudgingSpec | AutopilotSpec, Field(discriminator="kind")
]


class AddJobItems(Message):
    """A batch of a job's items, sent before `StartJob`, since all may not fit one message."""

    senders = frozenset(CLIENTS)
    type: Literal["add_job_items"] = "add_job_items"
    job_id: Token
    items: dict[Token, str]
    """Each item's JSON, by its key."""


class StartJob(Message):
    """A request to start a job. One that exists already goes on under the new spec."""

    senders = frozenset(CLIENTS)
    type: Literal["start_job"] = "start_job"
    job_id: Token
    spec: JobSpec


class JobStarted(Message):
    senders = frozenset({SCHEDULER})
    type: Literal["job_started"] = "job_started"
    job_id: Token
    """The id that was asked for, or that of an earlier job that this one continues."""


class StopJob(Message):
    senders = frozenset(CLIENTS)
    type: Literal["stop_job"] = "stop_job"
    job_id: Token


MESSAGES = (AddJobItems, StartJob, JobStarted, StopJob)
