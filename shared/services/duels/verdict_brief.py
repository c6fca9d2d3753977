"""The brief that follows a duel's answer, put together from what the duel already holds."""

from contextlib import suppress
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Self

from pydantic import BaseModel, computed_field

from shared.clock import Moment
from shared.duel.advice import VerdictAnswer
from shared.duel.deliberation import Deliberation, PastPrice
from shared.duel.model_answers import Takeaways
from shared.duel.terms import Framing
from shared.markets.market import Market
from shared.money import Share
from shared.specialists.evidence import Evidence, cited_in, day_in_words, without_citations
from shared.specialists.notes import Notes

_AGES = (timedelta(days=30), timedelta(days=7), timedelta(days=1))
_WEEK = timedelta(days=7)


class Citation(BaseModel):
    number: int
    """The item's number in the duel's `evidence`."""
    source: str
    url: str | None
    published_at: Moment | None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def in_words(self) -> str:
        return f"[{self.number}] {self.source}, {day_in_words(self.published_at)}"


class KeyFact(BaseModel):
    text: str
    citations: list[Citation]
    """Empty if the judge cited nothing that the duel holds."""


class PriceMove(BaseModel):
    outcome: str
    price: Share
    """At the verdict."""
    earlier: list[PastPrice]
    """About a month, a week and a day before, as far as the venue says. Oldest first."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def in_words(self) -> str:
        was = ", ".join(f"{past.price:.1%} on {past.at:%Y-%m-%d}" for past in self.earlier)
        return f"{self.outcome} {self.price:.1%}" + (was and f"; it was {was}")


class VerdictBrief(BaseModel):
    """What is worth knowing about the market, whatever the answer. A part it lacks is empty."""

    decided_by: str
    rules_trap: str
    facts: list[KeyFact]
    unknown: str
    price: PriceMove | None
    """Of the outcome that the answer is about."""
    would_change: str
    next_date: date | None
    next_event: str
    """What happens on `next_date`."""

    @classmethod
    def of(
        cls,
        answer: VerdictAnswer,
        reached: Deliberation,
        notes: Notes,
        market: Market,
        framing: Framing,
        judged_at: datetime,
    ) -> Self:
        said = reached.blind or Takeaways()
        unfound = [each.question for each in notes.deciding_facts if each.status != "found"]
        next_date, next_event = _next(said, market, framing, judged_at.date())
        return cls(
            decided_by=said.decided_by,
            # A judge that wrote a brief has read the researcher's trap, and may have dismissed it.
            rules_trap=said.rules_trap if said.decided_by else notes.trap,
            facts=[_cited(text, notes.evidence) for text in said.key_facts if text],
            unknown=said.missing_facts or " ".join(unfound),
            price=_price_move(answer, reached, market, framing),
            would_change=said.would_change,
            next_date=next_date,
            next_event=next_event,
        )


def citations_in(text: str, evidence: list[Evidence]) -> list[Citation]:
    """Return the items that a text cites, without any number that no item has."""
    by_number = {item.number: item for item in evidence}
    cited = (by_number.get(number) for number in dict.fromkeys(cited_in(text)))
    return [Citation.model_validate(item, from_attributes=True) for item in cited if item]


def _cited(text: str, evidence: list[Evidence]) -> KeyFact:
    return KeyFact(text=without_citations(text), citations=citations_in(text, evidence))


def _next(
    said: Takeaways, market: Market, framing: Framing, today: date
) -> tuple[date | None, str]:
    """Return the judge's next date if it is one and lies ahead, or else the market's own."""
    with suppress(ValueError):
        if (day := date.fromisoformat(said.next_date)) >= today - timedelta(days=1):
            return day, said.next_event
    own = {"It starts": market.starts_at, "It closes": market.end_of(framing.bull_outcome)}
    ahead = ((at.date(), event) for event, at in own.items() if at and at.date() >= today)
    return next(ahead, (None, ""))


def _price_move(
    answer: VerdictAnswer, reached: Deliberation, market: Market, framing: Framing
) -> PriceMove | None:
    side = answer.side
    if side.price is None:
        return None
    for name in (side.outcome, framing.bull_outcome):
        if earlier := _earlier_prices(name, reached, market):
            if name != side.outcome:
                earlier = [PastPrice(at=past.at, price=1 - past.price) for past in earlier]
            if name == side.outcome or not framing.is_head_to_head:
                return PriceMove(outcome=side.outcome, price=side.price, earlier=earlier)
    return PriceMove(outcome=side.outcome, price=side.price, earlier=[])


def _earlier_prices(name: str, reached: Deliberation, market: Market) -> list[PastPrice]:
    shown = reached.shown
    if shown and name in shown.prices and (history := shown.prices[name].history):
        before = ([past for past in history if past.at <= shown.at - age] for age in _AGES)
        picked = (each[-1] if each else history[0] for each in before)
        return list({past.at.date(): past for past in picked}.values())
    outcome = market.named(name)
    if outcome and outcome.price is not None and outcome.week_change is not None:
        price = min(max(outcome.price - outcome.week_change, Decimal(0)), Decimal(1))
        return [PastPrice(at=market.fetched_at - _WEEK, price=price)]
    return []
