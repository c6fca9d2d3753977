"""Reading a CSV file as people and spreadsheets save it."""

import csv
import io
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice, zip_longest
from typing import Self

from shared.config.documents import fold_keys

_MOST_TITLE_ROWS = 20


@dataclass(frozen=True)
class Sheet:
    columns: list[str]
    """Folded, so that `Close Date` is `close_date`."""
    delimiter: str
    _lines: list[str]
    _header_lines: int

    @classmethod
    def find(cls, text: str, is_header: Callable[[list[str]], bool]) -> Self | None:
        """Anything above the header is a title."""
        csv.field_size_limit(max(len(text), csv.field_size_limit()))
        lines = list(io.StringIO(text, newline=""))
        for delimiter in ",;\t|":
            reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
            for columns in filter(is_header, map(_folded, islice(reader, _MOST_TITLE_ROWS))):
                return cls(columns, delimiter, lines, reader.line_num)
        return None

    def repeated(self, among: Collection[str]) -> str | None:
        return next((n for n in self.columns if n in among and self.columns.count(n) > 1), None)

    def rows(self) -> Iterator[tuple[str, dict[str, str] | str]]:
        """Where each row is, and its cells or why it has none. Empty rows are passed over."""
        width = len(self.columns)
        for line, cells in self._records():
            where = f"line {line}"
            if cells is None:
                yield where, "it opens a quote that is never closed"
            elif any(cell.strip() for cell in cells[width:]):
                yield where, "it has more cells than the header; quote any that hold a separator"
            elif any(cell.strip() for cell in cells):
                yield where, dict(zip_longest(self.columns, cells[:width], fillvalue=""))

    def _records(self) -> Iterator[tuple[int, list[str] | None]]:
        """A stray quote would swallow the rows below, so a record of many lines must be sound."""
        read = partial(csv.reader, delimiter=self.delimiter, skipinitialspace=True)
        lines, at = self._lines, self._header_lines
        while at < len(lines):
            reader = read(lines[number] for number in range(at, len(lines)))
            cells, span = next(reader), reader.line_num
            try:
                yield at + 1, cells if span == 1 else next(read(lines[at : at + span], strict=True))
            except csv.Error:
                span = 1
                yield at + 1, None
            at += span


def _folded(cells: list[str]) -> list[str]:
    return [next(iter(fold_keys({cell: None}))) for cell in cells]
