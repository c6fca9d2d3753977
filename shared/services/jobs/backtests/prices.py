"""A file's prices, which may be shares of a dollar or cents. The column as a whole says which."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import Self

from shared.markets.file import read_share

_PRICE = re.compile(r"(\d+(?:[.,]\d*)?|[.,]\d+)\s*(¢|c|cents?)?", re.IGNORECASE)


@dataclass(frozen=True)
class PriceScale:
    """How many of the prices with no unit can only be cents, and how many look like shares."""

    cents: int
    shares: int

    @classmethod
    def of(cls, column: Iterable[object]) -> Self:
        bare = [found[0] for found in map(_number, column) if found and not found[1]]
        return cls(sum(1 < each <= 100 for each in bare), sum(0 < each < 1 for each in bare))

    def read(self, written: object) -> Decimal:
        """Raises `ValueError` rather than guess at a price that could be either."""
        found = _number(written)
        if found is None:
            return read_share(written)
        number, is_marked = found
        is_in_cents = self.cents > self.shares
        is_doubtful = bool(self.cents) == bool(self.shares)
        if not is_marked and is_doubtful and (number == 1 or (is_in_cents and 0 < number < 1)):
            raise ValueError(f"its price, {number}, could be dollars or cents; add $ or ¢")
        if not (is_marked or is_in_cents):
            return read_share(written)
        if number > 100:
            raise ValueError(f"its price, {str(number)[:40]} cents, is over a dollar")
        return number / 100


def _number(written: object) -> tuple[Decimal, bool] | None:
    """The number, and whether it is marked as cents. None if it is written some other way."""
    found = _PRICE.fullmatch(str(written).strip())
    return (Decimal(found[1].replace(",", ".")), bool(found[2])) if found else None
