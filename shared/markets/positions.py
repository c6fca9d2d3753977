"""Shares that a trader holds: as they are written down, and what they would sell for."""

from decimal import ROUND_FLOOR, Decimal
from typing import Annotated

from pydantic import BaseModel, Field

from mesh.errors import MeshError
from shared.clock import Moment
from shared.markets.market import BAD_MARKET, Market, Outcome, Venue
from shared.markets.moves import Level
from shared.markets.order_books import Depth
from shared.markets.payout import Payout
from shared.money import MICRO, Amount, Share

MOST_HOLDINGS = 500
"""The most holdings from one source. Each takes a request or two in every round."""
DUST_SHARES = 1
"""The smallest holding kept. Trading leaves smaller remainders, which cannot pay a dollar."""
_CENT = Decimal("0.01")

Shares = Annotated[Amount, Field(ge=MICRO)]
Cost = Annotated[Amount, Field(ge=0)]


class Account(BaseModel):
    venue: Venue
    name: str
    id: str
    """The wallet that holds its shares, or its user id, which outlasts a change of name."""

    @property
    def ref(self) -> str:
        return f"{self.venue}:{self.name}"


class Lot(BaseModel):
    """A position as a trader, a file or a venue gave it, before its market has been looked up."""

    where: str = Field("", max_length=300)
    """How to name it if it cannot be used, such as `line 3`."""
    market: str = Field(min_length=1, max_length=2000)
    outcome: str = Field("", max_length=300)
    backs: bool = True
    book: str | None = None
    """The venue's id for the side. It is surer than a name."""
    shares: Shares
    cost: Cost | None = None


class Bid(BaseModel):
    price: Share
    """What a share sells for, after fees."""
    shares: Amount


class HeldQuote(BaseModel):
    """One side of a market, as its holder sees it."""

    price: Share | None
    cost_to_add: Amount | None
    """The cost of one more share, fees included."""
    bids: list[Bid] | None
    """The bids that the holding would fill, best first. None if it cannot be sold now."""
    priced_by: str | None
    untradable_reason: str | None
    paid: Payout | None
    read_at: Moment
    bids_read_at: Moment | None = None
    """When the depth behind `bids` was read, which can be up to an hour before the price."""
    first_level: Level | None = None
    """The first real price that the holding had, from which its first move is measured."""

    @property
    def sellable(self) -> Decimal:
        return sum((bid.shares for bid in self.bids or []), Decimal(0))

    @property
    def proceeds(self) -> Decimal | None:
        """What selling it all would bring. Shares that nobody bids for bring nothing."""
        if self.bids is None:
            return None
        total = sum((bid.price * bid.shares for bid in self.bids), Decimal(0))
        return total.quantize(MICRO, ROUND_FLOOR)


def side_name(outcome: str, backs: bool) -> str:
    return outcome if backs else f"Not {outcome}"


def contracts_of(market: Market) -> list[str]:
    """Return every id under which a side of this market can be held."""
    return [market.ref, *filter(None, (each.contract for each in market.outcomes))]


def side_with_book(market: Market, book: str | None) -> tuple[Outcome, bool] | None:
    """Return the outcome that a book trades, and whether the book backs it."""
    every = [*market.outcomes, *market.left_out]
    found = (
        (each, backs)
        for backs in (True, False)
        for each in every
        if each.books and each.books[not backs] == book
    )
    return next(found, None)


def side_in(market: Market, lot: Lot) -> tuple[Outcome, bool]:
    """Return the outcome that a lot holds, and whether it backs it.

    Opposing one of two outcomes is given as backing the other, so a side has one spelling.
    """
    if found := side_with_book(market, lot.book):
        return found
    name, backs = lot.outcome.strip(), lot.backs
    if not name:
        some = " or ".join(each.name for each in market.outcomes[:2])
        raise MeshError(f"Name the outcome that you hold, such as {some}.", BAD_MARKET)
    whole = market.model_copy(update={"outcomes": [*market.outcomes, *market.left_out]})
    if not whole.named(name) and name.casefold().startswith("not "):
        name, backs = name[4:], not backs
    index = whole.index_of(name)
    if market.is_binary and not backs:
        return market.outcomes[1 - index], True
    return whole.outcomes[index], backs


def bids_for(shares: Decimal, other_side: Depth, first_cost: Decimal) -> list[Bid]:
    """Return the bids for these shares, from the other side's offers a cent at a time.

    Selling one side is the same as buying the other.
    """
    bids: list[Bid] = []
    cost = sold = Decimal(0)
    limit = first_cost + MICRO
    while sold < shares and limit < 1 + _CENT:
        # The budget keeps a curve from being followed far past the last share.
        fill = other_side.buy(shares * limit + _CENT, min(limit, 1 - MICRO))
        if fill.payout > sold:
            each = min((fill.cost - cost) / (fill.payout - sold), limit)
            price = min(max(1 - each, Decimal(0)), Decimal(1))
            bids.append(Bid(price=price, shares=min(fill.payout, shares) - sold))
            cost, sold = fill.cost, fill.payout
        limit += _CENT
    return bids
