"""USD prices. The chain has no feed, so they are read off the throws that it has valued."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from fractions import Fraction

from shared.collider.board import Board
from shared.collider.settlement import implied_prices
from shared.collider.units import E8, USDC

_USABLE_FOR = timedelta(minutes=10)


@dataclass(frozen=True)
class Quote:
    unit_price: Fraction
    """USD e8 for one base unit."""
    source: str
    age_s: float = 0.0


class PriceBook:
    def __init__(self) -> None:
        self._seen: dict[str, tuple[Fraction, datetime]] = {}

    def learn(self, board: Board, at: datetime) -> None:
        self._seen |= {asset: (price, at) for asset, price in _priced(board).items()}

    def quotes(self, board: Board, decimals: Mapping[str, int], at: datetime) -> dict[str, Quote]:
        """This board's own price, else another game's from the last ten minutes, else the peg."""
        quotes = {}
        if USDC in decimals:
            quotes[USDC] = Quote(Fraction(E8, 10 ** decimals[USDC]), "peg")
        for asset, (price, seen_at) in self._seen.items():
            if at - seen_at <= _USABLE_FOR:
                quotes[asset] = Quote(price, "other games", (at - seen_at).total_seconds())
        return quotes | {asset: Quote(price, "board") for asset, price in _priced(board).items()}


def _priced(board: Board) -> dict[str, Fraction]:
    return implied_prices(throw for throw in board.throws if throw.value_usd_e8 and throw.amount)
