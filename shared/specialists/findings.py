"""What a specialist reports. All of it is outside text, so each part is bounded."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from mesh.identity import NAME_PATTERN
from mesh.text import one_line, printable
from shared.clock import Moment, now
from shared.markets.market import MAX_OUTCOMES

Stage = Literal["before_debate", "before_verdict"]
Side = Literal["both", "bull", "bear"]
Mark = Literal["supported", "contradicted", "unsourced"]
FactStatus = Literal["found", "partly_found", "unknown"]
MOST_DECIDING_FACTS = 6


def cut_to(most: int) -> AfterValidator:
    return AfterValidator(lambda text: one_line(text, most))


def web_link(url: str | None) -> str | None:
    is_web = url and url.lower().startswith(("http://", "https://")) and len(url) <= 2000
    return one_line(url) if url and is_web else None


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Item(_Part):
    """One piece of evidence."""

    title: Annotated[str, cut_to(250)]
    text: Annotated[str, cut_to(900)] = ""
    source: Annotated[str, cut_to(80)]
    url: Annotated[str | None, AfterValidator(web_link)] = None
    published_at: Moment | None = None
    retrieved_at: Moment = Field(default_factory=now)
    side: Side = "both"
    quotes_odds: bool = False
    """It tells a market's price or a bookmaker's line, so no blind model may read it."""


class Claim(_Part):
    round: int = Field(ge=0)
    text: Annotated[str, cut_to(300)]
    mark: Mark
    evidence: list[int] = Field([], max_length=10)
    why: Annotated[str, cut_to(300)] = ""


class FormulaForecast(_Part):
    """What a formula gives, with no model and no sight of the price; or why it gives nothing."""

    formula: str = Field(pattern=f"^{NAME_PATTERN}$")
    probabilities: dict[Annotated[str, cut_to(200)], Annotated[float, Field(ge=0, le=1)]] = Field(
        {}, max_length=MAX_OUTCOMES
    )
    """By outcome."""
    reading: Annotated[str, cut_to(500)] = ""
    """How it read the rules."""
    data_at: Moment | None = None
    caveat: Annotated[str, cut_to(500)] | None = None
    """How the formula did against real prices, if it did worse."""
    declined: Annotated[str, cut_to(500)] | None = None


class DecidingFact(_Part):
    """A fact that would decide the market, and how much of it research found."""

    question: Annotated[str, cut_to(250)]
    """Written before any page was read, or quoted from evidence, so it gives no price away."""
    status: FactStatus = "unknown"
    sources: list[int] = Field([], max_length=30)
    """The places, in its own note's `evidence`, of the items that answer it."""


class Lead(_Part):
    """Where to look next for a missing fact. Its author has seen odds, so no debater reads it."""

    fact: Annotated[str, cut_to(250)]
    query: Annotated[str, cut_to(400)] = ""
    is_news: bool = False
    link: Annotated[str | None, AfterValidator(web_link)] = None
    """A page to read whole, for the passages that fit `query`. Without it, `query` is searched."""


class Findings(_Part):
    for_models: Annotated[str, Field(max_length=2000), AfterValidator(printable)] = ""
    """The debaters and the judge read this, so it must never give the price away."""
    for_trader: Annotated[str, Field(max_length=2000), AfterValidator(printable)] = ""
    figures: dict[Annotated[str, cut_to(60)], Annotated[str, cut_to(120)]] = Field(
        {}, max_length=20
    )
    """For the trader's card alone."""
    evidence: list[Item] = Field([], max_length=30)
    claims: list[Claim] = Field([], max_length=30)
    forecast: FormulaForecast | None = None
    deciding_facts: list[DecidingFact] = Field([], max_length=MOST_DECIDING_FACTS)
    trap: Annotated[str, cut_to(400)] = ""
    """What a hasty reader of the rules would get wrong, if anything."""
    leads: list[Lead] = Field([], max_length=20)
    incomplete: Annotated[str, cut_to(500)] = ""
    """Why the main part of its work could not be done, if it could not."""
