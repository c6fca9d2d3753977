"""What the readers of venues' history files share: their declaration, rows and running totals."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Collection, Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from typing import TypeVar

from pydantic import ValidationError

from mesh.errors import BAD_REQUEST, MeshError, explain
from mesh.text import one_line
from shared.config.csv_reader import Sheet
from shared.markets.accounts import Statement, titled
from shared.markets.number_format import NumberFormat
from shared.markets.positions import DUST_SHARES, Lot
from shared.money import MICRO

Row = dict[str, str]
"""Cells by their column's `column_key`."""

MOVES_NO_SHARES = re.compile("order|deposit|withdraw|credit|reward|rebate|yield|interest")
_LOOKUPS_AT_ONCE = 4
Found = TypeVar("Found")


@dataclass
class Balance:
    """The shares of one side, at their average cost."""

    where: str = ""
    shares: Decimal = Decimal(0)
    cost: Decimal = Decimal(0)

    def add(self, where: str, shares: Decimal, cost: Decimal) -> None:
        self.where, self.shares, self.cost = where, self.shares + shares, self.cost + cost

    def take(self, shares: Decimal) -> Decimal:
        """Take shares away, and return how many were lacking."""
        taken = min(shares, self.shares)
        if taken:
            self.cost -= self.cost * taken / self.shares
            self.shares -= taken
        return shares - taken


@dataclass
class History(Statement):
    """What a history file shows is still held."""

    accounted_for: set[str] = field(default_factory=set)
    """Markets, by id or wording, in which nothing is held but what `lots` has."""

    def hold(self, market: str, name: str, sides: dict[str, Balance]) -> None:
        """Add a lot for each side of a market that has shares left."""
        for outcome, balance in sides.items():
            try:
                if balance.shares >= DUST_SHARES:
                    self.lots.append(Lot(market=market, outcome=outcome, **vars(balance)))
                elif balance.shares >= MICRO:
                    self.notes.append(f"Left out less than one share of {titled(name)}.")
            except ValidationError as error:
                self.leave_out(balance.where, name, explain(error))
                return
        self.accounted_for.add(market)

    def leave_out(self, where: str, name: str, why: object) -> None:
        self.skipped.append(f"{where}: {titled(name)} is left out: {why}")


@dataclass(frozen=True)
class HistoryFormat:
    """A kind of file that a venue lets its users download."""

    source: str
    """The name that its holdings are stored under."""
    columns: Collection[str]
    """The columns that identify the format, each as its `column_key`."""
    read: Callable[[dict[str, Row], NumberFormat], Awaitable[History]]
    """Plays through the rows, given by line. It may ask the venue's API about a market."""
    numbers: Collection[str] = ()
    """The columns that hold numbers."""
    optional: Collection[str] = ()

    async def history_in(self, sheet: Sheet) -> History:
        """Read a whole sheet. A row that cannot be split may be any market's sale, so it fails."""
        rows = dict[str, Row]()
        for where, row in sheet.rows():
            if isinstance(row, str):
                said = f"No position is certain while {where} cannot be read: {row}."
                raise MeshError(said, BAD_REQUEST)
            rows[where] = {column_key(column): one_line(cell) for column, cell in row.items()}
        cells = (row.get(column, "") for row in rows.values() for column in self.numbers)
        history = await self.read(rows, NumberFormat.of(cells, sheet.delimiter))
        history.keep_the_largest()
        return history


def column_key(column: str) -> str:
    """Return one spelling for `avgPrice`, `Avg. Price` and `avg_price`."""
    return re.sub(r"[_.()/]", "", column)


def unknown_action(action: str) -> str:
    return f'there is no telling what "{action[:40]}" did to each side'


async def look_up(
    names: Iterable[str], find: Callable[[str], Awaitable[Found]]
) -> dict[str, Found]:
    """Ask a venue about each market, a few at a time."""
    found, waiting = dict[str, Found](), iter(names)

    async def work() -> None:
        for name in waiting:
            found[name] = await find(name)

    workers = [asyncio.create_task(work()) for _ in range(_LOOKUPS_AT_ONCE)]
    try:
        await asyncio.gather(*workers)
    finally:
        for worker in workers:
            worker.cancel()
    return found
