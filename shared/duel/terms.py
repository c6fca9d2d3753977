"""What a duel is about, and who speaks when."""

from datetime import datetime
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict

from mesh.errors import MeshError
from mesh.text import one_line
from shared.clock import Moment
from shared.duel.model_answers import EventRuling, HeadToHeadRuling, Ruling
from shared.duel.whole_event import MOST_PRICED, THE_FIELD, WholeEvent
from shared.markets.market import BAD_MARKET, Market
from shared.markets.rules import rules_for
from shared.money import Amount, Share

Role = Literal["bull", "bear"]
VERDICT_STEPS = ("verdict", "verdict-2", "verdict-3")
"""One for each judge's seat."""
REVIEW_STEP = "review"


class Framing(BaseModel):
    """Which outcome each side backs. In a verdict, YES is the bull's and NO is the bear's."""

    model_config = ConfigDict(frozen=True)

    mode: Literal["binary", "champion", "head-to-head", "event"]
    bull_index: int
    bull_outcome: str
    bear_outcome: str
    event: WholeEvent | None = None
    """Only in the `event` mode."""

    @property
    def is_head_to_head(self) -> bool:
        return self.mode == "head-to-head"

    @property
    def has_a_rival(self) -> bool:
        """Whether NO is an outcome of its own, and not the other side of the bull's contract."""
        return self.mode in ("binary", "head-to-head")

    @property
    def priced(self) -> list[str]:
        """The outcomes that the judge gives a probability for."""
        if self.event:
            return self.event.outcomes
        return [self.bull_outcome, *[self.bear_outcome] * self.is_head_to_head]

    def fits(self, ruling: Ruling) -> bool:
        given = [*ruling.probabilities] if isinstance(ruling, EventRuling) else None
        is_of_two = isinstance(ruling, HeadToHeadRuling)
        return is_of_two == self.is_head_to_head and given == (self.event and self.event.outcomes)

    def about(self, outcome: str, market: Market) -> Self:
        """Return a whole event's framing, with YES and NO as the two sides of this contract."""
        if self.event is None:
            return self
        sides = {"bull_outcome": outcome, "bear_outcome": against(outcome)}
        return self.model_copy(update=sides | {"bull_index": market.index_of(outcome)})

    def backed_by(self, role: Role) -> str:
        if self.event:
            return self.event.debated if role == "bull" else against(self.event.debated)
        return self.bull_outcome if role == "bull" else self.bear_outcome

    def estimated_by(self, role: Role) -> str:
        """Return the outcome that this side's `probability` is about."""
        return self.backed_by(role if self.is_head_to_head else "bull")

    def restated(self, outcome: str, chance: float, wanted: str) -> tuple[str, float]:
        """Return the chance of `outcome` as that of `wanted` if it is the other side, or as is."""
        is_other_side = wanted == against(outcome) or (self.mode == "binary" and wanted != outcome)
        return (wanted, 1 - chance) if is_other_side else (outcome, chance)

    def why_untradable(self, market: Market) -> str | None:
        """Return why an outcome that this duel could buy or sell is not tradable, if one is not."""
        rival = [self.bear_outcome] if self.has_a_rival else []
        return market.why_untradable(self.bull_outcome, *rival)

    def describe(self) -> str:
        if self.event:
            return f"mode: whole event — {self.event.describe()}"
        sides = f"{self.bull_outcome} vs {self.bear_outcome}"
        if self.mode == "binary":
            return "mode: binary YES/NO" + ("" if sides.lower() == "yes vs no" else f" — {sides}")
        return f"mode: {'outcome head-to-head' if self.is_head_to_head else 'champion'} — {sides}"


class Choice(BaseModel):
    """The outcomes that a trader named, as typed."""

    bull: str | None = None
    bear: str | None = None
    champion: str | None = None
    contracts: list[str] = []
    """The ids of the only contracts to price, as when a scan's filters let only some through."""

    def require_sensible(self) -> None:
        if bool(self.bull) != bool(self.bear):
            problem = (
                "A head-to-head needs both a bull and a bear outcome; "
                "to set one outcome against all the rest, name it as the champion."
            )
        elif self.bull and self.champion:
            problem = "Name either a champion, or a bull and a bear outcome, not both."
        elif self.bull and one_line(self.bull).casefold() == one_line(self.bear or "").casefold():
            problem = "The bull and the bear must back different outcomes."
        else:
            return
        raise MeshError(problem, BAD_MARKET)


def frame(market: Market, choice: Choice) -> Framing:
    """Return which outcome each side backs. With many and none named, price the whole event."""
    choice.require_sensible()
    bull, bear, champion = (
        market.index_of(name) if name else None
        for name in (choice.bull, choice.bear, choice.champion)
    )
    names = [outcome.name for outcome in market.outcomes]
    if market.is_binary:
        if bull or champion:
            raise MeshError(
                f"With two outcomes the bull backs {names[0]} and the bear {names[1]}; "
                "leave the outcomes unnamed.",
                BAD_MARKET,
            )
        return Framing(mode="binary", bull_index=0, bull_outcome=names[0], bear_outcome=names[1])
    if bull is not None and bear is not None:
        if not market.exclusive:
            raise MeshError(
                "These outcomes can both happen, so they cannot go head to head; "
                "name one as the champion, or none to price them all.",
                BAD_MARKET,
            )
        return Framing(
            mode="head-to-head", bull_index=bull, bull_outcome=names[bull], bear_outcome=names[bear]
        )
    event = None if champion is not None else WholeEvent.of(market, choice.contracts)
    index = market.index_of(event.debated) if event else champion or 0
    is_whole = event is not None and len(event.outcomes) > 1
    return Framing(
        mode="event" if is_whole else "champion",
        bull_index=index,
        bull_outcome=names[index],
        bear_outcome=THE_FIELD if market.exclusive and not is_whole else against(names[index]),
        event=event if is_whole else None,
    )


def against(outcome: str) -> str:
    return f"No on {outcome}"


def role_of(round: int) -> Role:
    return "bear" if round % 2 else "bull"


def is_final(round: int, turns: int) -> bool:
    return round + 2 >= turns


class ContractTerms(BaseModel):
    """What one contract asks, where an event's can happen together."""

    outcome: str
    question: str | None
    opened_at: Moment | None = None
    closes_at: Moment | None


class Brief(BaseModel):
    """All that a model may know of a market. It has no price, because models copy prices."""

    question: str
    rules: str
    category: str | None
    outcomes: list[str]
    """In a whole event, only those that are priced."""
    exhaustive: bool
    contracts: list[ContractTerms] = []
    """Empty if the outcomes exclude each other."""
    opened_at: Moment | None = None
    starts_at: Moment | None = None
    """When its game begins."""
    closes_at: Moment | None
    as_of: Moment
    framing: Framing

    @classmethod
    def of(cls, market: Market, framing: Framing, as_of: datetime) -> Self:
        def if_ahead(end: datetime | None) -> datetime | None:
            return end if end and end >= as_of else None

        event, names = framing.event, [outcome.name for outcome in market.outcomes]
        is_small = market.exclusive and len(names) <= MOST_PRICED
        contracts = [
            ContractTerms(
                outcome=each.name,
                question=each.question,
                opened_at=each.opened_at,
                closes_at=if_ahead(each.closes_at),
            )
            for each in map(market.named, framing.priced)
            if each and not market.exclusive
        ]
        return cls(
            question=market.question,
            rules=rules_for(market, names if is_small else framing.priced),
            category=market.category,
            outcomes=event.outcomes if event else names,
            exhaustive=not event.leaves_room
            if event and market.exclusive
            else market.lists_every_outcome,
            contracts=contracts,
            opened_at=market.opened_at,
            starts_at=market.starts_at,
            closes_at=if_ahead(market.end_of(framing.backed_by("bull"))),
            as_of=as_of,
            framing=framing,
        )

    @property
    def days_left(self) -> float | None:
        if self.closes_at is None:
            return None
        return (self.closes_at - self.as_of).total_seconds() / 86_400


class Asked(BaseModel):
    """What a probability is about. It is signed with it, so that it cannot be moved to another."""

    model_config = ConfigDict(frozen=True)

    question: str
    outcomes: list[str]
    outcome: str | None
    """The one whose chance is given, or None where each chance names its own."""
    is_rejudging: bool

    @classmethod
    def of(cls, brief: Brief, *, is_rejudging: bool) -> Self:
        return cls(
            question=brief.question,
            outcomes=brief.outcomes,
            outcome=brief.framing.bull_outcome,
            is_rejudging=is_rejudging,
        )


class Figures(BaseModel):
    """The market's numbers for one outcome. Only the baseline is given them."""

    price: Share | None
    spread: Share | None
    week_change: Amount | None
