"""The histories that venues let people download, played through to what is still held."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from decimal import Decimal

from pydantic import ValidationError

from mesh.errors import explain
from mesh.text import one_line
from shared.config.sheets import Sheet
from shared.markets.accounts import Statement
from shared.markets.dates import day_comes_first, read_deadline
from shared.markets.positions import DUST_SHARES, Lot
from shared.money import MICRO
from shared.services.holdings.figures import Figures

Row = dict[str, str]
_MOVES_NO_SHARES = re.compile("order|deposit|withdraw|credit|reward|rebate|yield|interest")


@dataclass
class _Pile:
    """The shares of one side, at their average cost."""

    where: str = ""
    shares: Decimal = Decimal(0)
    cost: Decimal = Decimal(0)

    def add(self, where: str, shares: Decimal, cost: Decimal) -> None:
        self.where, self.shares, self.cost = where, self.shares + shares, self.cost + cost

    def take(self, shares: Decimal) -> Decimal:
        """Gives how many it lacked."""
        taken = min(shares, self.shares)
        if taken:
            self.cost -= self.cost * taken / self.shares
            self.shares -= taken
        return shares - taken


class _Ledger:
    def __init__(self, sheet: Sheet, numbers: Collection[str]) -> None:
        rows = dict(sheet.rows())
        self.rows = {
            where: {_squeezed(column): one_line(cell) for column, cell in row.items()}
            for where, row in rows.items()
            if isinstance(row, dict)
        }
        self.statement = Statement(
            skipped=[f"{where}: {why}" for where, why in rows.items() if isinstance(why, str)]
        )
        cells = (row[column] for row in self.rows.values() for column in numbers)
        self.figures = Figures.of(cells, sheet.delimiter)
        self.piles = defaultdict[str, defaultdict[str, _Pile]](lambda: defaultdict(_Pile))
        self.ended, self._spoilt = set[str](), dict[str, str]()

    def spoil(self, market: str, where: str, why: object) -> None:
        """Without one of its trades, the rest of a market's would add up to the wrong number."""
        self._spoilt.setdefault(market, f'{where}: "{one_line(market, 120)}" is left out: {why}')

    def pass_over(self, market: str, where: str, kind: str) -> None:
        if market and not _MOVES_NO_SHARES.search(kind):
            self.spoil(market, where, f'there is no telling what "{kind[:40]}" did to each side')

    def close(self, prefix: str) -> Statement:
        statement = self.statement
        statement.skipped += (why for at, why in self._spoilt.items() if at not in self.ended)
        for market, outcome, pile in self._left():
            if not market:
                statement.skipped.append(f"{pile.where}: it names no market")
                continue
            try:
                lot = Lot(
                    market=prefix + market, is_question=not prefix, outcome=outcome, **vars(pile)
                )
                statement.lots.append(lot)
            except ValidationError as error:
                statement.skipped.append(f"{pile.where}: {explain(error)}")
        statement.drop_dust()
        statement.keep_the_largest()
        return statement

    def _left(self) -> Iterator[tuple[str, str, _Pile]]:
        for market, sides in self.piles.items():
            if market not in self.ended and market not in self._spoilt:
                yield from ((market, name, e) for name, e in sides.items() if e.shares >= MICRO)


def _polymarket(sheet: Sheet) -> Statement:
    ledger, trades = _Ledger(sheet, ("usdcamount", "tokenamount")), []
    read = ledger.figures.read
    for where, row in _since_each_ended(ledger.rows):
        market, action = row["marketname"], row["action"].casefold()
        if action not in ("buy", "sell"):
            ledger.pass_over(market, where, action)
            continue
        try:
            if (at := _time_of(row)) is None:
                raise ValueError("its timestamp is not a number of seconds")
            shares, usd = read(row["tokenamount"], "shares"), read(row["usdcamount"], "amount")
            trades.append((at, action, where, row, shares, usd))
        except ValueError as error:
            ledger.spoil(market, where, error)
    for _, action, where, row, shares, usd in sorted(trades, key=lambda trade: trade[:2]):
        pile = ledger.piles[row["marketname"]][row["tokenname"]]
        if action == "buy":
            pile.add(where, shares, usd)
        elif pile.take(shares) >= DUST_SHARES:
            ledger.spoil(row["marketname"], where, "it sells more than the file shows was bought")
    statement = ledger.close("")
    statement.notes.append("Following your address is surer than this file, and stays up to date.")
    return statement


def _since_each_ended(rows: dict[str, Row]) -> Iterator[tuple[str, Row]]:
    """Two teams' games all have one wording, so a trade after a payout is in a new market."""
    ended = dict[str, float]()
    for row in rows.values():
        if row["action"].casefold() in ("redeem", "lost"):
            market, at = row["marketname"], _time_of(row)
            ended[market] = max(ended.get(market, 0), math.inf if at is None else at)
    for where, row in rows.items():
        end = ended.get(row["marketname"])
        if end is None or (_time_of(row) or 0) > end:
            yield where, row


def _time_of(row: Row) -> float | None:
    return float(row["timestamp"]) if re.fullmatch(r"\d+(\.\d*)?", row["timestamp"]) else None


def _kalshi(sheet: Sheet) -> Statement:
    """In spite of their names, a trade's amount is its contracts, and its price is that of Yes."""
    numbers = {"amountindollars": "amount", "priceincents": "price", "feeindollars": "fee"}
    ledger, trades = _Ledger(sheet, numbers), []
    day_first = day_comes_first(row["originaldate"] for row in ledger.rows.values())
    for where, row in ledger.rows.items():
        market, kind, side = row["marketticker"].upper(), row["type"].casefold(), row["direction"]
        if kind == "settlement":
            ledger.ended.add(market)
        elif kind != "trade":
            ledger.pass_over(market, where, kind)
        else:
            try:
                row["feeindollars"] = row["feeindollars"] or "0"
                count, cents, fee = (ledger.figures.read(row[at], numbers[at]) for at in numbers)
                if side.title() not in ("Yes", "No") or cents > 100:
                    raise ValueError("it is not a trade of Yes or No at up to 100 cents")
                at = read_deadline(row["originaldate"], day_first)
                trades.append((at, where, market, side.title(), count, cents / 100, fee))
            except ValueError as error:
                ledger.spoil(market, where, error)
    for _, where, market, side, count, yes_price, fee in sorted(trades, key=lambda trade: trade[0]):
        price, other = (yes_price, "No") if side == "Yes" else (1 - yes_price, "Yes")
        if opened := ledger.piles[market][other].take(count):
            ledger.piles[market][side].add(where, opened, opened * (price + fee / count))
    statement = ledger.close("kalshi:")
    statement.notes.append(
        "Kalshi's file marks no sales, so a trade on one side is taken to close the other. "
        "Check the numbers of shares against your portfolio."
    )
    return statement


_Reader = Callable[[Sheet], Statement]
_HISTORIES: dict[str, tuple[tuple[str, ...], _Reader]] = {
    "Polymarket file": (
        ("marketname", "action", "usdcamount", "tokenamount", "tokenname", "timestamp"),
        _polymarket,
    ),
    "Kalshi file": (
        (
            *("type", "marketticker", "originaldate", "direction"),
            *("priceincents", "amountindollars", "feeindollars"),
        ),
        _kalshi,
    ),
}
"""The columns by which each is known, and its reader, by the source that it is stored as."""


def history_with(columns: list[str]) -> tuple[str, _Reader] | None:
    has = set(map(_squeezed, columns))
    found = ((name, read) for name, (needed, read) in _HISTORIES.items() if has.issuperset(needed))
    return next(found, None)


def _squeezed(column: str) -> str:
    """`marketName` and `Market name` are one column."""
    return column.replace("_", "")
