"""What a given stake would really buy, as it eats into a book or moves a pool."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from typing import Protocol

from shared.markets.costs import order_book_cost
from shared.markets.market import Outcome
from shared.money import MICRO

AT_QUOTE = "the quote alone, with depth unknown"


@dataclass(frozen=True)
class Fill:
    cost: Decimal
    payout: Decimal
    """What the shares pay if they win."""


class Depth(Protocol):
    @property
    def name(self) -> str: ...

    def buy(self, budget: Decimal, limit: Decimal) -> Fill:
        """Spend up to `budget`, paying at most `limit` for a dollar of payout, fees included."""


@dataclass(frozen=True)
class OrderBook:
    asks: Sequence[tuple[Decimal, Decimal]]
    """Each level's price and size in shares, in any order."""
    fee_rate: Decimal = Decimal(0)
    fee_exponent: Decimal = Decimal(1)
    name: str = "the order book"
    fee_step: Decimal | None = None
    """What the fee on a whole order is rounded up to."""

    def buy(self, budget: Decimal, limit: Decimal) -> Fill:
        step = self.fee_step if self.fee_rate else None
        spendable = budget - (step or 0)  # Held back, so that the rounded fee still fits.
        cost = payout = fee = Decimal(0)
        for ask, size in sorted(self.asks):
            each = order_book_cost(ask, self.fee_rate, self.fee_exponent)
            if each is not None and each <= limit and cost < spendable:
                shares = min(size, (spendable - cost) / each)
                cost, payout = cost + shares * each, payout + shares
                fee += shares * (each - ask)
        if step:
            cost += fee.quantize(step, ROUND_CEILING) - fee
        return _rounded(cost, payout, budget)


def at_quote(payable: Decimal | None) -> OrderBook:
    asks = [(payable, Decimal(10**9))] if payable else []
    return OrderBook(asks, name=AT_QUOTE)


def no_cheaper_than(book: Depth, outcome: Outcome, backs: bool) -> Outcome:
    """Return an outcome with a side's cost raised to the book's, and its price moved as far."""
    listed = outcome.cost_to_back if backs else outcome.cost_to_oppose
    if listed is None or outcome.price is None:
        return outcome
    fill = book.buy(Decimal(1), Decimal(1))
    if not fill.payout:
        return outcome.model_copy(update={"halt": "one_sided"})
    lag = round(fill.cost / fill.payout - listed, 4)
    if lag <= 0:
        return outcome
    side, shift = ("cost_to_back", lag) if backs else ("cost_to_oppose", -lag)
    return outcome.model_copy(update={side: listed + lag, "price": outcome.price + shift})


@dataclass(frozen=True)
class Pool:
    """A dynamic parimutuel pool, in which a probability is a share count squared over their sum.

    Buying grows the shares of the chosen outcomes by one factor, and the rest follows from that,
    so backing one outcome and opposing it by backing all the others are the same sum. The payout
    is as it would stand if nobody traded afterwards.
    """

    size: Decimal
    probability: Decimal
    fee_rate: Decimal
    name: str = "the pool's curve"

    def buy(self, budget: Decimal, limit: Decimal) -> Fill:
        chance, ceiling = self.probability, min(limit * (1 - self.fee_rate), 1 - MICRO)
        if not (0 < chance < ceiling and self.size > 0):
            return Fill(Decimal(0), Decimal(0))
        # The pool grows by `swell`, and stops where the probability would pass the limit.
        affordable = 1 + budget * (1 - self.fee_rate) / self.size
        swell = min(affordable, ((1 - chance) / (1 - ceiling)).sqrt())
        growth = ((swell**2 - 1 + chance) / chance).sqrt()
        cost = self.size * (swell - 1) / (1 - self.fee_rate)
        return _rounded(cost, self.size * swell * (1 - 1 / growth), budget)


@dataclass(frozen=True)
class MarketMaker:
    """A market maker that keeps bought ** weight * other ** (1 - weight) constant.

    A stake mints as many shares of each side. The maker keeps the other side's, and hands over
    what that frees of the bought side's.
    """

    bought: Decimal
    other: Decimal
    weight: Decimal
    name: str = "the market maker's curve, in play money"

    @property
    def probability(self) -> Decimal:
        return self._odds / (1 + self._odds)

    @property
    def _odds(self) -> Decimal:
        return self.weight * self.other / ((1 - self.weight) * self.bought)

    def buy(self, budget: Decimal, limit: Decimal) -> Fill:
        ceiling = min(limit, 1 - MICRO)
        if ceiling <= self.probability:
            return Fill(Decimal(0), Decimal(0))
        # The other side's holding grows by `swell`, and the odds by swell ** (1 / weight).
        at_limit = (ceiling / (1 - ceiling) / self._odds) ** self.weight
        swell = min(1 + budget / self.other, at_limit)
        cost = self.other * (swell - 1)
        freed = self.bought * (1 - swell ** (1 - 1 / self.weight))
        return _rounded(cost, cost + freed, budget)


def _rounded(cost: Decimal, payout: Decimal, budget: Decimal) -> Fill:
    """Return a fill rounded against the trader."""
    return Fill(
        min(cost.quantize(MICRO, ROUND_CEILING), budget), payout.quantize(MICRO, ROUND_FLOOR)
    )
