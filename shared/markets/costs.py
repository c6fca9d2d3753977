"""What it really costs to win a dollar: the ask or the pool's odds, plus the venue's fee."""

from decimal import Decimal


def order_book_cost(
    ask: Decimal | None, fee_rate: Decimal = Decimal(0), exponent: Decimal = Decimal(1)
) -> Decimal | None:
    """Return the ask plus the taker's fee, rate * (p * (1 - p)) ** exponent.

    An ask of 0 or 1 is no offer, and gives None.
    """
    if ask is None or not 0 < ask < 1:
        return None
    return ask + fee_rate * (ask * (1 - ask)) ** exponent


def parimutuel_cost(probability: Decimal | None, fee_rate: Decimal | None) -> Decimal | None:
    """Return p / (1 - f), at which a small bet breaks even when the fee comes off the stake."""
    if probability is None or fee_rate is None:
        return None
    return probability / (1 - fee_rate)


def break_even_price(
    belief: Decimal, fee_rate: Decimal, exponent: Decimal, *, is_pool: bool
) -> Decimal:
    """Return the highest price, before the fee, that costs no more than `belief` after it."""
    if is_pool:
        return belief * (1 - fee_rate)
    low, high = Decimal(0), belief
    while high - low > Decimal("1e-8"):
        middle = (low + high) / 2
        is_dear = (order_book_cost(middle, fee_rate, exponent) or 1) > belief
        low, high = (low, middle) if is_dear else (middle, high)
    return low


def complement(share: Decimal | None) -> Decimal | None:
    return None if share is None else 1 - share
