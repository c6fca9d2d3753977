"""Counts and sums in a file, where 1,200 and 1.200 may each mean either of two numbers."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import Self

from mesh.text import one_line

_SYMBOLS = re.compile(
    r"[\s'\N{RIGHT SINGLE QUOTATION MARK}]|^\+|M?\$|Ṁ|US(?=\$)|USDC?", re.IGNORECASE
)
_WITH_A_POINT = r"(([1-9]\d{0,2}(,\d{2,3})*,\d{3}|\d+)(\.\d*)?|\.\d+)(e[+-]?\d{1,2})?"
_SWAPPED = str.maketrans(".,", ",.")
_MOST = 10**9


@dataclass(frozen=True)
class NumberFormat:
    mark: str | None = "."
    """The decimal mark, if the file shows which it uses."""

    @classmethod
    def of(cls, cells: Iterable[str], delimiter: str) -> Self:
        marks = {next(iter(found)) for found in map(_readings, cells) if len(found) == 1}
        if not marks and delimiter == ",":
            return cls()
        return cls(marks.pop() if len(marks) == 1 else None)

    def read_count(self, written: str, name: str) -> Decimal:
        """Read a number of things. Raises `ValueError` for a sum of money."""
        if re.search(r"\$|M\u0307|USD", unicodedata.normalize("NFKD", written), re.IGNORECASE):
            raise ValueError(f'its {name}, "{one_line(written, 40)}", is a sum of money')
        return self.read(written, name)

    def read(self, written: str, name: str) -> Decimal:
        """Read a count or a sum. Raises `ValueError` rather than guess."""
        found, shown = _readings(written), one_line(written, 40)
        if not found:
            raise ValueError(f'its {name}, "{shown}", is not a number of 0 or more')
        if len(values := set(found.values())) > 1:
            if self.mark is None:
                small, large = (f"{each.normalize():f}" for each in sorted(values))
                raise ValueError(f"its {name}, {shown}, could be {small} or {large}; write one")
            values = {found[self.mark]}
        if (value := values.pop()) >= _MOST:
            raise ValueError(f"its {name}, {shown}, is over the limit of a billion")
        return value


def _readings(written: str) -> dict[str, Decimal]:
    """Return the value that the text has under each decimal mark that fits it."""
    text = _SYMBOLS.sub("", unicodedata.normalize("NFKC", written[:100]))
    spellings = {".": text, ",": text.translate(_SWAPPED)}
    return {
        mark: Decimal(each.replace(",", ""))
        for mark, each in spellings.items()
        if re.fullmatch(_WITH_A_POINT, each, re.IGNORECASE)
    }
