"""Reading a log from CSV or JSON Lines. Each distinct cell of a column is parsed once."""

import re
import unicodedata
from array import array
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np

from mesh.errors import BAD_REQUEST, MeshError
from mesh.text import one_line
from shared.markets.dates import day_comes_first, read_deadline
from shared.markets.price_scale import PriceScale
from shared.markets.row_files import Raw, find_sheet, is_blank, is_json, json_rows
from shared.record.log_audit.columns import COLUMNS, ColumnNames
from shared.record.log_audit.log import Log, Texts, folded_label
from shared.record.log_audit.results import read_results
from shared.scoring.wealth import Floats

MAX_ROWS = 2_000_000
_CHUNK = 2000
_LONGEST_TEXT = 1000
_IN_HUNDREDTHS = re.compile(r"(^|[_(])(pct|percent|cents|%|¢)($|[_)])")
_SINCE_1970 = re.compile(r"(?P<seconds>\d{10})(\d{3})?([.,]\d*)?")
"""Unix time, in seconds or milliseconds."""


@dataclass
class _Column:
    numbers: "array[int]" = field(default_factory=lambda: array("i"))
    """Each row's cell, as its place in `distinct`."""
    distinct: dict[str, int] = field(default_factory=dict)

    def extend(self, cells: list[Any]) -> None:
        distinct = self.distinct
        self.numbers.extend([distinct.setdefault(cell, len(distinct)) for cell in map(str, cells)])


class _Cells:
    """A file's cells by column, and what is wrong with any row."""

    def __init__(self, raws: Iterator[Raw], names: ColumnNames) -> None:
        self.where: list[str] = []
        self.samples: dict[str, list[Any]] = {}
        """Each of the file's own names, with some of its cells."""
        self.skipped: list[str] = []
        self.faults: dict[int, str] = {}
        self._names = names
        self._columns = {column: _Column() for column in COLUMNS}
        while chunk := list(islice(raws, _CHUNK)):
            rows = []
            for where, raw in chunk:
                if isinstance(raw, str):
                    self.skipped.append(f"{where}: {raw}")
                else:
                    self.where.append(where)
                    rows.append(raw)
            if len(self.where) + len(self.skipped) > MAX_ROWS:
                raise MeshError(f"The log is over the limit of {MAX_ROWS:,} rows.", BAD_REQUEST)
            sampled = rows[:: len(rows) // 200 + 1]
            for name in dict.fromkeys(chain.from_iterable(rows)):
                if name not in self.samples:
                    self.samples[name] = [row[name] for row in sampled if name in row]
            for column, cells in self._columns.items():
                name = names.of.get(column, "")
                cells.extend([row.get(name) for row in rows])

    def texts(self, column: str, tidy: Callable[[str], str] = str) -> Texts:
        cells = self._columns[column]
        texts = ["" if is_blank(c) else tidy(one_line(c, _LONGEST_TEXT)) for c in cells.distinct]
        return np.array(texts, object)[cells.numbers]

    def labels(self, column: str) -> Texts:
        """Return a column's texts, with each label in the first of its spellings."""
        spellings: dict[str, str] = {}
        return self.texts(column, lambda text: spellings.setdefault(folded_label(text), text))

    def shares(self, column: str) -> Floats:
        scale = PriceScale.of(self._columns[column].distinct)
        if scale.cents and _IN_HUNDREDTHS.search(self._names.of[column]):
            scale = replace(scale, shares=0)

        def read(cell: str) -> float:
            try:
                return float(scale.read(cell))
            except ValueError:
                said = 'is not plainly from 0 to 1; write 35% as 0.35 or "35%"'
                raise ValueError(f"its {column}, {one_line(cell, 40)}, {said}") from None

        return self._figures(column, read)

    def times(self, *columns: str) -> list[Floats]:
        day_first = day_comes_first(c for each in columns for c in self._columns[each].distinct)

        def read(cell: str) -> float:
            if unix := _SINCE_1970.fullmatch(cell):
                return float(unix["seconds"])
            return read_deadline(cell, day_first).timestamp()

        return [self._figures(column, read) for column in columns]

    def _figures(self, column: str, read: Callable[[str], float]) -> Floats:
        cells = self._columns[column]
        figures, faults = np.full(len(cells.distinct), np.nan), {}
        for cell, number in cells.distinct.items():
            try:
                if not is_blank(cell):
                    figures[number] = read(unicodedata.normalize("NFKC", cell).strip())
            except ValueError as error:
                faults[number] = one_line(str(error))
        for row in np.flatnonzero(np.isin(cells.numbers, [*faults])).tolist():
            self.faults.setdefault(row, faults[cells.numbers[row]])
        return figures[cells.numbers]


def read_log(path: Path, text: str, mapped: Mapping[str, str]) -> Log:
    """Parse a log's text. `path` only names it, and `mapped` gives its own names for columns."""
    names = ColumnNames(mapped)
    cells = _Cells(_raws(path, text, names), names)
    if not cells.where:
        raise no_usable_row(str(path), cells.skipped)
    names.require(str(path), cells.samples)
    time, starts, ends = cells.times("time", "starts", "ends")
    log = Log(
        where=np.array(cells.where, object),
        probability=cells.shares("probability"),
        price=cells.shares("price"),
        bid=cells.shares("bid"),
        ask=cells.shares("ask"),
        result=np.full(len(time), np.nan),
        time=time,
        starts=starts,
        ends=ends,
        forecaster=cells.labels("forecaster"),
        market=cells.texts("market"),
        outcome=cells.texts("outcome", folded_label),
        question=cells.texts("question"),
        event=cells.texts("event"),
        category=cells.texts("category", folded_label),
        venues_event=np.full(len(time), "", object),
        is_price_looked_up=np.zeros(len(time), bool),
        columns=frozenset(column for column, name in names.of.items() if name in cells.samples),
        skipped=cells.skipped,
    )
    read_results(log, cells.texts("result", folded_label))
    _price_at_midpoints(log)
    if pairs := names.suggestion(cells.samples):
        log.notes.append(
            f"The log may hold more that an audit can use. Name the columns so: {', '.join(pairs)}"
        )
    blank = np.flatnonzero(np.isnan(log.probability)).tolist()
    return log.without(dict.fromkeys(blank, "it has no probability") | cells.faults)


def no_usable_row(source: str, skipped: list[str], notes: Sequence[str] = ()) -> MeshError:
    cause = f"{source} has no usable row ({next(iter(skipped), 'it is empty')})."
    return MeshError(" ".join((cause, *notes)), BAD_REQUEST)


def _raws(path: Path, text: str, names: ColumnNames) -> Iterator[Raw]:
    if is_json(path, text):
        return json_rows(text)
    if sheet := find_sheet(path, text, names.is_header, {*names.of.values()}):
        return sheet.rows()
    raise MeshError(
        f"{path} has no header row with probability, price and result; name its own columns.",
        BAD_REQUEST,
        hint="Add --column probability=NAME, and the same for the others.",
    )


def _price_at_midpoints(log: Log) -> None:
    """Price each row that has only a quote. With no bid it sells at 0; with no ask it costs 1."""
    rows = np.isnan(log.price) & ~(np.isnan(log.bid) & np.isnan(log.ask))
    log.price[rows] = (np.nan_to_num(log.bid[rows]) + np.nan_to_num(log.ask[rows], nan=1)) / 2
