"""A file's prices, which may be shares of a dollar or cents. The column as a whole says which."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import Self

from shared.markets.file import read_share

_PRICE = re.compile(
    r"(?P<dollars>\$)?(?P<number>(\d+([.,]\d*)?|[.,]\d+)(e[+-]?\d{1,2})?)"
    r"\s*(?P<cents>¢|c|cents?)?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class PriceScale:
    cents: int
    """How many prices with no unit can only be cents."""
    shares: int
    """How many look like shares of a dollar."""
    has_wrong_dollars: bool
    """Whether a price is over $1, as when a spreadsheet shows 35 cents as $35."""

    @classmethod
    def of(cls, column: Iterable[object]) -> Self:
        prices = list(filter(None, map(_parsed, column)))
        bare = [number for number, unit in prices if not unit]
        return cls(
            cents=sum(1 < each <= 100 for each in bare),
            shares=sum(0 < each < 1 for each in bare),
            has_wrong_dollars=any(number > 1 and unit == "$" for number, unit in prices),
        )

    def read(self, written: object) -> Decimal:
        """Return a price in dollars. Raises `ValueError` if it could be dollars or cents."""
        found = _parsed(written)
        if found is None:
            return read_share(written)
        number, unit = found
        if self._is_doubtful(number, unit):
            raise ValueError(f"its price, {number:.6g}, could be dollars or cents; give it with %")
        if (unit or self._unit) == "$":
            return read_share(written)
        if number > 100:
            raise ValueError(f"its price, {str(number)[:40]} cents, is over a dollar")
        return number / 100

    @property
    def _unit(self) -> str:
        return "¢" if self.cents > self.shares else "$"

    def _is_doubtful(self, number: Decimal, unit: str) -> bool:
        if unit:
            return unit == "$" and number == 1 and self.has_wrong_dollars
        is_column_clear = bool(self.cents) != bool(self.shares)
        return not is_column_clear and (number == 1 or (self._unit == "¢" and 0 < number < 1))


def _parsed(written: object) -> tuple[Decimal, str] | None:
    """Return the number and its unit, if it has one. None if it is written some other way."""
    found = _PRICE.fullmatch(str(written).strip())
    if found is None:
        return None
    unit = "$" if found["dollars"] else "¢" if found["cents"] else ""
    return Decimal(found["number"].replace(",", ".")), unit
