"""What a set of holdings pays on each way that their event can end."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise
from typing import Self, TypeVar

from pydantic import BaseModel

from shared.clock import Moment
from shared.markets.market import Market

Name = TypeVar("Name", str, tuple[str, str])

ANY_OTHER = "Any other outcome"
_WHOLE = Decimal("0.97")
"""Outcomes whose prices add up to this leave no room worth showing for one that is not listed."""


class EventShape(BaseModel):
    """How an event's contracts bear on each other."""

    title: str
    read_at: Moment
    names: dict[str, str] = {}
    """Each contract's name as an outcome of the event, by its id."""
    exclusive: bool = False
    exhaustive: bool = False
    ladders: list[list[str]] = []

    @classmethod
    def of(cls, event: Market) -> Self:
        names = {each.contract: each.name for each in event.outcomes if each.contract}
        return cls(
            title=event.question,
            read_at=event.fetched_at,
            names=names,
            exclusive=event.exclusive,
            exhaustive=event.exhaustive or sum(e.price or 0 for e in event.outcomes) >= _WHOLE,
            ladders=event.ladders,
        )

    def question_of(self, contract: str) -> "Question | None":
        """Return the question that a contract is an outcome of, if it bears on any other."""
        name = self.names.get(contract)
        if name and self.exclusive:
            return Question(self.title, tuple(self.names.values()), exhaustive=self.exhaustive)
        ladder = next((each for each in self.ladders if name in each), None)
        return Question(self.title, tuple(ladder), is_ladder=True) if ladder else None


@dataclass(frozen=True)
class Question:
    title: str
    outcomes: tuple[str, ...]
    exhaustive: bool = False
    is_ladder: bool = False
    """Whether none can happen unless those before it do. If not, at most one happens."""
    market_id: str | None = None
    """Keeps apart two markets that have the same wording."""

    def endings(self, staked: set[str]) -> dict[str, set[str]]:
        """Return the outcomes that happen in each ending that the `staked` ones tell apart."""
        named = [each for each in self.outcomes if each in staked]
        if self.is_ladder:
            steps = [f"{low}, but not {high}" for low, high in pairwise(named)]
            names = [f"Not {named[0]}", *steps, named[-1]]
            return {name: set(named[:count]) for count, name in enumerate(names)}
        others = [each for each in self.outcomes if each not in staked]
        if self.exhaustive and len(others) <= 1:
            return {each: {each} for each in self.outcomes}
        return {each: {each} for each in named} | {ANY_OTHER: set()}


@dataclass(frozen=True)
class Stake:
    """Shares that pay $1 each if an outcome happens or, unless they back it, if it does not."""

    outcome: str
    backs: bool
    shares: Decimal


def payouts(question: Question, stakes: Sequence[Stake]) -> dict[str, Decimal]:
    """Return what the stakes pay in each ending of their question."""
    return {
        name: sum((e.shares for e in stakes if (e.outcome in happened) == e.backs), Decimal(0))
        for name, happened in question.endings({each.outcome for each in stakes}).items()
    }


def linked(pairs: Iterable[tuple[Name, Name]]) -> dict[Name, list[Name]]:
    """Return, for each name, all that a chain of pairs leads to from it, in order."""
    groups: dict[Name, list[Name]] = {}
    for one, other in pairs:
        if groups.setdefault(one, [one]) is not groups.setdefault(other, [other]):
            joined = sorted(groups[one] + groups[other])
            groups |= dict.fromkeys(joined, joined)
    return groups
