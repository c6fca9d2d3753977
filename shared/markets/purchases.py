"""A trader's real purchases, which the later price scores."""

from collections.abc import Iterable
from contextlib import suppress
from decimal import Decimal

from pydantic import BaseModel, Field, ValidationError

from shared.clock import Moment, now
from shared.markets.market import Venue
from shared.markets.positions import MOST_HOLDINGS


class Purchase(BaseModel):
    venue: Venue
    market: str | None = Field(None, max_length=300)
    """Its market's id. None if only the question is known."""
    question: str = Field("", max_length=1000)
    event: str | None = Field(None, max_length=300)
    outcome: str = Field("", max_length=300)
    book: str | None = Field(None, max_length=300)
    at: Moment
    shares: Decimal = Field(gt=0)
    cost: Decimal = Field(gt=0)
    """What all the shares cost."""

    @property
    def contract(self) -> str:
        return self.market or self.question


def purchases_in(rows: Iterable[dict[str, object]]) -> list[Purchase]:
    """Return the first purchase in each of the markets entered last, oldest first.

    Fills of one side at one moment are one purchase. A row that bought nothing, or is dated
    in the future, is left out.
    """
    every = []
    for row in rows:
        with suppress(ValidationError):
            every.append(Purchase.model_validate(row))
    firsts = dict[str, Purchase]()
    for each in sorted((each for each in every if each.at <= now()), key=lambda each: each.at):
        first = firsts.setdefault(each.contract, each)
        is_same = (first.at, first.outcome, first.book) == (each.at, each.outcome, each.book)
        if is_same and first is not each:
            first.shares, first.cost = first.shares + each.shares, first.cost + each.cost
    return [*firsts.values()][-MOST_HOLDINGS:]
