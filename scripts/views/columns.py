"""A table for a terminal of any width. It never breaks a line inside an id or a figure."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rich.cells import cell_len, set_cell_size
from rich.console import Console, ConsoleOptions
from rich.padding import Padding
from rich.text import Text

_GAP = 2


@dataclass(frozen=True)
class Columns:
    """A table.

    Where a row is too wide, its wordiest cells move to lines of their own, and wrap there.
    """

    headings: Sequence[str]
    rows: Sequence[Sequence[str]]

    def __rich_console__(self, _: Console, options: ConsoleOptions) -> Iterator[Text | Padding]:
        widths = self._widths_within(options.max_width)
        yield from self._lines(self.headings, widths, "dim")
        for row in self.rows:
            yield from self._lines(row, widths, "")

    def _widths_within(self, room: int) -> dict[int, int]:
        """Return the widths of the columns that fit side by side, by index."""
        columns = list(zip(self.headings, *self.rows, strict=True))
        widths = {at: max(map(cell_len, cells)) for at, cells in enumerate(columns)}

        def letters(at: int) -> int:
            return max(sum(map(str.isalpha, cell)) for cell in columns[at])

        while widths and sum(widths.values()) + _GAP * (len(widths) - (0 in widths)) > room:
            del widths[max(widths, key=letters)]
        return widths

    @staticmethod
    def _lines(row: Sequence[str], widths: dict[int, int], style: str) -> Iterator[Text | Padding]:
        aligned = (" " * _GAP).join(set_cell_size(row[at], width) for at, width in widths.items())
        moved = [cell for at, cell in enumerate(row) if at not in widths]
        # A row always begins with its first cell, and all that follows is indented under it.
        moved.insert(0 if 0 in widths else 1, aligned.rstrip())
        first, *rest = moved
        yield Text(first, style)
        for line in filter(None, rest):
            yield Padding(Text(line, style), (0, 0, 0, _GAP), expand=False)
