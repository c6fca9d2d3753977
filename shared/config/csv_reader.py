"""Reading a CSV file as people and spreadsheets save it."""

import csv
import io
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice, zip_longest
from typing import Self

from mesh.errors import BAD_REQUEST, MeshError
from mesh.text import one_line
from shared.config.json_toml import SAVE_AS_CSV, WORKBOOK_MARK, fold_keys

_MOST_TITLE_ROWS = 20


@dataclass(frozen=True)
class Sheet:
    columns: list[str]
    """The column names, folded so that `Close Date` is `close_date`."""
    delimiter: str
    _titles: dict[str, str]
    _lines: list[str]
    _header_lines: int

    @classmethod
    def find(cls, text: str, is_header: Callable[[list[str]], bool]) -> Self | None:
        """Return the sheet under the first header in a text. Anything above it is a title."""
        if text.startswith(WORKBOOK_MARK):
            raise MeshError(f"The file {SAVE_AS_CSV}", BAD_REQUEST)
        csv.field_size_limit(max(len(text), csv.field_size_limit()))
        lines = list(io.StringIO(text, newline=""))
        for delimiter in ",;\t|":
            reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
            for cells in islice(reader, _MOST_TITLE_ROWS):
                if is_header(columns := _folded(cells)):
                    titles = dict(zip(columns, cells, strict=True))
                    return cls(columns, delimiter, titles, lines, reader.line_num)
        return None

    def title(self, column: str) -> str:
        """Return a column's name as the file has it, or its number if it has none."""
        return one_line(self._titles[column], 60) or column

    def titles_besides(self, read: Collection[str]) -> list[str]:
        """Return the titles of the other columns, except those with neither a name nor a value."""
        named = {column for column, title in self._titles.items() if title.strip()}
        if len(named) < len(self._titles):
            rows = (row for _, row in self.rows() if isinstance(row, dict))
            named |= {column for row in rows for column, cell in row.items() if cell.strip()}
        return [self.title(each) for each in self._titles if each in named and each not in read]

    def repeated(self, among: Collection[str]) -> str | None:
        return next((n for n in self.columns if n in among and self.columns.count(n) > 1), None)

    def rows(self) -> Iterator[tuple[str, dict[str, str] | str]]:
        """Yield each non-empty row's line, with its cells or the reason that it has none."""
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
        """Yield each record's line and cells, or None for a line with a stray quote."""
        read = partial(csv.reader, delimiter=self.delimiter, skipinitialspace=True)
        lines, at, fails_until = self._lines, self._header_lines, 0
        while at < len(lines):
            alone, span = read([lines[at].rstrip("\r\n"), ""]), 1
            cells: list[str] | None = next(alone)
            if alone.line_num > 1:
                cells = None
                # A quote that is open within a failed record would fail at the same place.
                if at >= fails_until:
                    reader = read((lines[n] for n in range(at, len(lines))), strict=True)
                    try:
                        cells, span = next(reader), reader.line_num
                    except csv.Error:
                        fails_until = at + reader.line_num - 1
            yield at + 1, cells
            at += span


def _folded(cells: list[str]) -> list[str]:
    names = (next(iter(fold_keys({cell: None}))) for cell in cells)
    return [name or f"#{number}" for number, name in enumerate(names, 1)]
