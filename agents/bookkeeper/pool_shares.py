"""What shares in a parimutuel pool are worth. They have no fixed payout: later buyers dilute them.

Shares are counted so that the pool, in dollars, is the root of the sum of their squares. The venue
never saw a paper bet, so its shares are added to the pool that the venue reports.
"""

from collections.abc import Iterable, Mapping
from decimal import Decimal

from shared.markets.market import Market

Shares = Mapping[str, Decimal]
_NOTHING = Decimal(0)


def shares_in(quote: Market) -> Shares | None:
    """Return all the pool's shares by outcome, or None if the chain did not give the pool."""
    prices = {each.name: each.price for each in quote.outcomes if each.price is not None}
    if not quote.liquidity_usd or len(prices) < len(quote.outcomes):
        return None
    whole = sum(prices.values())
    return {name: quote.liquidity_usd * (price / whole).sqrt() for name, price in prices.items()}


def bought(pool: Shares, names: Iterable[str], net_usd: Decimal) -> Shares:
    """Return the shares that a net stake buys: it grows the chosen outcomes' by one factor."""
    chosen, size = {name: pool[name] for name in names}, _size(pool)
    growth = (1 + ((size + net_usd) ** 2 - size**2) / _size(chosen) ** 2).sqrt()
    return {name: count * (growth - 1) for name, count in chosen.items()}


def together(*holdings: Shares) -> Shares:
    names = {name for holding in holdings for name in holding}
    return {name: sum((each.get(name, _NOTHING) for each in holdings), _NOTHING) for name in names}


def sold(pool: Shares, held: Shares) -> Decimal:
    """Return what `held` sells for, before the fee. `pool` includes it, here and below."""
    return _size(pool) - _size({name: count - held.get(name, 0) for name, count in pool.items()})


def redeemed(pool: Shares, held: Shares, winner: str) -> Decimal:
    """Return what `held` is paid when the winner's shares divide the whole pool."""
    return _size(pool) * held[winner] / pool[winner] if held.get(winner) else _NOTHING


def liquidated(pool: Shares, held: Shares) -> Decimal:
    """Return what `held` is paid when there is no winner: each share's last price."""
    return sum((count * pool[name] for name, count in held.items()), _NOTHING) / _size(pool)


def _size(shares: Shares) -> Decimal:
    return sum((count**2 for count in shares.values()), _NOTHING).sqrt()
