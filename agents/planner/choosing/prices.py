"""USD prices: RC1's oracle, or on the beta, which has none, the throws that it has valued."""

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
        self._seen: dict[str, tuple[int, Fraction, datetime]] = {}
        self.oracle: Mapping[str, int] | None = None
        """The oracle's price of each whole token, in USD e8. If set, no other source is used."""

    def learn(self, board: Board, at: datetime) -> None:
        for asset, (epoch, price) in _priced(board).items():
            known = self._seen.get(asset)
            if known is None or epoch >= known[0] or at - known[2] > _USABLE_FOR:
                self._seen[asset] = epoch, price, at

    def quotes(self, board: Board, decimals: Mapping[str, int], at: datetime) -> dict[str, Quote]:
        """Return each asset's price.

        Without an oracle, it is that of the newest epoch on this board or on any seen in the last
        ten minutes, or else the peg.
        """
        if self.oracle is not None:
            return {
                asset: Quote(Fraction(price_e8, 10 ** decimals[asset]), "oracle")
                for asset, price_e8 in self.oracle.items()
                if asset in decimals
            }
        quotes, own = {}, _priced(board)
        if USDC in decimals:
            quotes[USDC] = Quote(Fraction(E8, 10 ** decimals[USDC]), "peg")
        quotes |= {asset: Quote(price, "board") for asset, (_, price) in own.items()}
        for asset, (epoch, price, seen_at) in self._seen.items():
            if at - seen_at <= _USABLE_FOR and (asset not in own or epoch > own[asset][0]):
                quotes[asset] = Quote(price, "other games", (at - seen_at).total_seconds())
        return quotes


def _priced(board: Board) -> dict[str, tuple[int, Fraction]]:
    valued = [throw for throw in board.throws if throw.value_usd_e8 and throw.amount]
    return {
        asset: (max(throw.price_epoch for throw in valued if throw.asset == asset), price)
        for asset, price in implied_prices(valued).items()
    }
