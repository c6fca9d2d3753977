"""What it really costs to win a dollar: the ask or the pool's odds, plus the venue's fee."""

from decimal import Decimal


def order_book_cost(
    ask: Decimal | None, fee_rate: Decimal = Decimal(0), exponent: Decimal = Decimal(1)
) -> Decimal | None:
    """A taker pays the ask, plus rate * (p * (1 - p)) ** exponent. 0 and 1 mean no offer."""
    if ask is None or not 0 < ask < 1:
        return None
    return ask + fee_rate * (ask * (1 - ask)) ** exponent


def parimutuel_cost(probability: Decimal | None, fee_rate: Decimal | None) -> Decimal | None:
    """The fee comes off the stake, so a small bet breaks even at p / (1 - f)."""
    if probability is None or fee_rate is None:
        return None
    return probability / (1 - fee_rate)


def complement(share: Decimal | None) -> Decimal | None:
    return None if share is None else 1 - share
