"""A trader's own list of holdings. A row that might mean something else is named, never guessed."""

import re
from dataclasses import dataclass, field
from decimal import Decimal

from pydantic import ValidationError

from mesh.errors import BAD_REQUEST, MeshError, explain
from mesh.text import one_line
from shared.config.csv_reader import Sheet
from shared.markets.accounts import Statement
from shared.markets.number_format import NumberFormat
from shared.markets.positions import Lot
from shared.markets.price_scale import PriceScale
from shared.markets.trade_history import column_key

_PAID = (
    *("avgprice", "averageprice", "avg", "average", "avgcost", "averagecost", "costpershare"),
    *("entryprice", "avgentryprice", "avgentry", "entry", "pricepaid", "paidprice", "boughtat"),
    *("buyprice", "avgbuyprice", "purchaseprice", "openprice", "fillprice", "avgfillprice"),
    "price",
)
_CENTS = ("cents", "incents", "¢")
COLUMNS = {
    "market": ("market", "marketid", "link", "url", "ticker", "marketticker"),
    "venue": ("venue", "platform", "exchange"),
    "outcome": ("outcome", "answer"),
    "shares": ("shares", "contracts", "quantity", "qty", "size"),
    "price": tuple(name + unit for name in _PAID for unit in ("", "$", "usd", "dollars", *_CENTS)),
    "cost": ("totalcost", "costbasis", "invested", "cost", "cost$", "costusd"),
    "status": ("status", "state"),
    "account": ("account", "address", "wallet"),
}
"""The spellings of each column, as `column_key` gives them. The first that a file has is read."""
_SIDE_COLUMNS = ("side", "direction", "position", "yesno")
_BLANKS = ("", "-", "n/a", "#n/a", "na", "nan", "null")
_NO_HOLDING = re.compile(r"((grand |sub)?totals?|sum):?|```", re.IGNORECASE)
"""How a last row may begin."""
_SIDES = {"yes": "Yes", "y": "Yes", "true": "Yes", "no": "No", "n": "No", "false": "No"}
_BOUGHT = ("buy", "bought", "long", "back")
_HELD = ("open", "held", "hold", "holding", "active", "live", "filled", *_BOUGHT)
_SALE = re.compile(r"(sell|sale)( (yes|no))?")
_SHORT = re.compile(r"(short|lay|against)( (yes|no))?")
_GONE = re.compile(
    r"sold|closed|exited|settled|resolved|redeemed|claimed|won|lost|expired|cancell?ed|void(ed)?"
)
_TELLS_OF_AN_EXIT = re.compile(
    r"(?!.*target).*(sold|exit|saleprice|sellprice|redeemed)|(is)?(closed|settled|resolved)$"
)
"""A column's name. Any value in it but 0 or No may mean that shares are gone."""


@dataclass
class OwnList:
    statement: Statement = field(default_factory=Statement)
    accounts: dict[str, str] = field(default_factory=dict)
    """The accounts to follow, by line."""
    columns_read: list[str] = field(default_factory=list)


def read_own_list(sheet: Sheet, name: str) -> OwnList:
    by_key = {column_key(column): column for column in reversed(sheet.columns)}
    columns = {
        meaning: column
        for meaning, spellings in COLUMNS.items()
        if (column := next((by_key[each] for each in spellings if each in by_key), None))
    }
    sides = [by_key[each] for each in _SIDE_COLUMNS if each in by_key]
    found = OwnList(columns_read=[*columns.values(), *sides])
    others = [column for column in sheet.columns if column not in columns.values()]
    statement = found.statement
    rows = _filled_cells(sheet, statement.skipped)
    for where, row in rows.items():
        _refuse_a_sale(name, where, {k: v for k, v in row.items() if k in others}, sheet)
    sums = [columns[each] for each in ("shares", "price", "cost") if each in columns]
    numbers = NumberFormat.of(
        (row.get(column, "") for row in rows.values() for column in sums), sheet.delimiter
    )
    cells_by_line = {where: _cells(row, columns) for where, row in rows.items()}
    scale = PriceScale.of(cells.get("price") for cells in cells_by_line.values())
    lots, faults = list[tuple[str, Lot]](), dict[str, str]()
    for where, cells in cells_by_line.items():
        position = _word(f"{cells.get('market')} {cells.get('outcome')}")
        status = cells.get("status", "open")
        try:
            if "account" in cells and not cells.keys() & {"market", "shares"}:
                found.accounts[where] = cells["account"]
            elif _GONE.fullmatch(_word(status)):
                statement.notes.append(f"Left out {where}, whose status is {status}.")
            else:
                _check_is_held(status, {k: v for k, v in rows[where].items() if k in others}, sheet)
                cells["side"] = _side([rows[where].get(column, "") for column in sides])
                lot = lot_from(cells, numbers, scale, where)
                if columns.get("cost") == "cost" and "cost" in cells:
                    _check_is_total(lot)
                lots.append((position, lot))
        except ValueError as error:
            statement.skipped.append(f"{where}: {error}")
            faults.setdefault(position, where)
    for position, lot in lots:
        if position in faults:
            why = f"this holding cannot be added up without {faults[position]}"
            statement.skipped.append(f"{lot.where}: {why}")
        else:
            statement.lots.append(lot)
    return found


def lot_from(
    cells: dict[str, str], numbers: NumberFormat, scale: PriceScale, where: str = ""
) -> Lot:
    """Return the lot in cells that are named as in `COLUMNS`. Raises `ValueError`."""
    for needed, what in (("market", "market"), ("shares", "number of shares")):
        if not cells.get(needed):
            raise ValueError(f"it has no {what}")
    shares, cost = numbers.read_count(cells["shares"], "number of shares"), None
    if not shares:
        raise ValueError("it has no shares")
    if cells.get("cost"):
        cost = numbers.read(cells["cost"], "cost")
    elif cells.get("price"):
        cost = shares * scale.read(cells["price"])
    market, outcome, side = cells["market"], cells.get("outcome", ""), cells.get("side", "")
    if cells.get("venue") and not re.search(r"[:/]", market):
        market = f"{cells['venue']}:{market}"
    if outcome and side and side.casefold() not in (*_SIDES, outcome.casefold()):
        raise ValueError(f'its side, "{one_line(side, 20)}", is not Yes or No')
    side = _SIDES.get(side.casefold(), side)
    backs = not outcome or side != "No" or outcome.casefold() == "no"
    try:
        return Lot(
            where=where,
            market=market,
            outcome=outcome or side,
            backs=backs,
            shares=shares,
            cost=cost,
        )
    except ValidationError as error:
        raise ValueError(explain(error)) from None


def _filled_cells(sheet: Sheet, skipped: list[str]) -> dict[str, dict[str, str]]:
    """Return each row's cells that hold something, by line. Rows of totals are left out."""
    rows = {}
    for where, row in sheet.rows():
        if isinstance(row, str):
            skipped.append(f"{where}: {row}")
        elif not _NO_HOLDING.fullmatch(next(filter(None, map(str.strip, row.values())), "")):
            rows[where] = {k: v.strip() for k, v in row.items() if _word(v) not in _BLANKS}
    return rows


def _cells(row: dict[str, str], columns: dict[str, str]) -> dict[str, str]:
    cells = {meaning: row[column] for meaning, column in columns.items() if column in row}
    if cells.get("price", "")[-1:].isdigit() and column_key(columns["price"]).endswith(_CENTS):
        cells["price"] += "¢"
    return cells


def _refuse_a_sale(name: str, where: str, cells: dict[str, str], sheet: Sheet) -> None:
    """Refuse a list of trades, whose purchases alone would overstate what is held."""
    for column, cell in cells.items():
        is_action = re.search("action|type|side|direction|buy", column)
        if _SALE.fullmatch(_word(cell)) or (is_action and _word(cell) in ("sold", "s")):
            raise MeshError(
                f'{name} lists trades: {where} has "{cell}" under {sheet.title(column)}. '
                "Give one row for each holding, with the shares that you still hold.",
                BAD_REQUEST,
            )


def _check_is_held(status: str, others: dict[str, str], sheet: Sheet) -> None:
    """Raise `ValueError` if the status, or any other cell, says that it may not be."""
    if _word(status) not in _HELD:
        raise ValueError(f'its status, "{one_line(status, 20)}", is not Open, Sold or Closed')
    for column, cell in others.items():
        has = f'it has "{one_line(cell, 20)}" under {sheet.title(column)}'
        if _SHORT.fullmatch(word := _word(cell)):
            raise ValueError(f"{has}; write the side that you own, such as No, and its price")
        is_nothing = _SIDES.get(word) == "No" or re.fullmatch(r"[$0.,]+", word)
        if _GONE.fullmatch(word) or (
            _TELLS_OF_AN_EXIT.match(column_key(column)) and not is_nothing
        ):
            raise ValueError(f"{has}; give only the shares that you still hold, without that")


def _check_is_total(lot: Lot) -> None:
    """Raise `ValueError` if a cost is more likely that of one share."""
    if lot.cost and lot.cost < 1 and lot.cost / lot.shares < Decimal("0.05"):
        raise ValueError(
            f"its cost, {lot.cost}, could be that of one share; call the column price or total_cost"
        )


def _side(cells: list[str]) -> str:
    """Return the one side that a row's side columns name, if any."""
    named = {_SIDES.get(_word(cell), cell) for cell in cells if _word(cell) not in ("", *_BOUGHT)}
    if len(named) > 1:
        raise ValueError(f"it has more than one side: {one_line(' and '.join(sorted(named)), 60)}")
    return next(iter(named), "")


def _word(cell: str) -> str:
    return cell.strip().casefold()
