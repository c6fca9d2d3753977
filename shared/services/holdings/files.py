"""Holdings from a CSV file: the trader's own list, or a history that a venue lets them download."""

import re
from dataclasses import dataclass, field

from pydantic import ValidationError

from mesh.errors import BAD_REQUEST, MeshError, explain
from mesh.text import one_line
from shared.config.sheets import Sheet
from shared.markets.accounts import Statement
from shared.markets.positions import MOST_HOLDINGS, Lot
from shared.markets.price_scale import PriceScale
from shared.services.holdings.figures import Figures
from shared.services.holdings.histories import history_with

MAX_FILE_BYTES = 20_000_000
_MOST_ACCOUNTS = 20
_IN_CENTS = ("price_cents", "price_(cents)", "price_(¢)", "price_in_cents")
_NAMES = {
    "market": ("market", "market_id", "link", "url", "ticker", "market_ticker"),
    "venue": ("venue", "platform", "exchange"),
    "outcome": ("outcome", "answer"),
    "side": ("side", "direction"),
    "shares": ("shares", "contracts", "quantity", "qty", "size"),
    "price": ("price", "avg_price", "average_price", "entry_price", *_IN_CENTS),
    "cost": ("cost", "total_cost", "cost_basis", "invested"),
    "account": ("account", "address", "wallet"),
}
_BLANKS = ("", "-", "n/a", "#n/a", "na", "nan", "null")
_NO_HOLDING = re.compile(r"((grand |sub)?totals?|sum):?|```", re.IGNORECASE)
"""How a last row may begin."""
_SIDES = {"yes": "Yes", "y": "Yes", "true": "Yes", "no": "No", "n": "No", "false": "No"}


@dataclass
class HoldingsFile:
    source: str
    """What it is stored as, unless it is given a name."""
    statement: Statement = field(default_factory=Statement)
    accounts: dict[str, str] = field(default_factory=dict)
    """Those to follow, by line."""


def read_holdings(text: str, name: str = "The file") -> HoldingsFile:
    sheet = Sheet.find(text.removeprefix("\ufeff"), _is_header)
    if sheet is None:
        raise MeshError(
            f"{name} has no header row with a market and a shares column, nor with all the "
            "columns of a venue's history; see docs/holdings.md.",
            BAD_REQUEST,
        )
    if not any(sheet.rows()):
        raise MeshError(f"{name} has no rows under its header.", BAD_REQUEST)
    if history := history_with(sheet.columns):
        source, read = history
        return HoldingsFile(source, read(sheet))
    if repeated := sheet.repeated({key for keys in _NAMES.values() for key in keys}):
        raise MeshError(f"{name} has two columns called {repeated}.", BAD_REQUEST)
    found = _own_list(sheet)
    if len(found.statement.lots) > MOST_HOLDINGS or len(found.accounts) > _MOST_ACCOUNTS:
        raise MeshError(
            f"{name} has more than {MOST_HOLDINGS} holdings or {_MOST_ACCOUNTS} accounts; "
            "split it, and give each part a name.",
            BAD_REQUEST,
        )
    if not (found.statement.lots or found.statement.skipped or found.accounts):
        raise MeshError(f"{name} lists no holding.", BAD_REQUEST)
    return found


def lot_from(cells: dict[str, str], figures: Figures, scale: PriceScale, where: str = "") -> Lot:
    """`cells` are by the first of each column's names. Raises `ValueError`."""
    for needed, what in (("market", "market"), ("shares", "number of shares")):
        if not cells.get(needed):
            raise ValueError(f"it has no {what}")
    shares, cost = figures.read(cells["shares"], "number of shares"), None
    if not shares:
        raise ValueError("it has no shares")
    if cells.get("cost"):
        cost = figures.read(cells["cost"], "cost")
    elif cells.get("price"):
        cost = shares * scale.read(cells["price"])
    market, outcome, side = cells["market"], cells.get("outcome", ""), cells.get("side", "")
    if cells.get("venue") and not re.search(r"[:/]", market):
        market = f"{cells['venue']}:{market}"
    if outcome and side and side.casefold() not in _SIDES:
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


def _own_list(sheet: Sheet) -> HoldingsFile:
    found, rows = HoldingsFile("file"), dict[str, dict[str, str]]()
    columns = {
        name: column
        for name, spellings in _NAMES.items()
        if (column := next((each for each in spellings if each in sheet.columns), None))
    }
    for where, row in sheet.rows():
        if isinstance(row, str):
            found.statement.skipped.append(f"{where}: {row}")
            continue
        cells = {name: row[column].strip() for name, column in columns.items()}
        if _NO_HOLDING.fullmatch(next(filter(None, map(str.strip, row.values())), "")):
            continue
        rows[where] = cells = {k: v for k, v in cells.items() if v.casefold() not in _BLANKS}
        if columns.get("price") in _IN_CENTS and cells.get("price", "")[-1:].isdigit():
            cells["price"] += "¢"
    numbers = (row.get(name, "") for row in rows.values() for name in ("shares", "price", "cost"))
    figures = Figures.of(numbers, sheet.delimiter)
    scale = PriceScale.of(row.get("price") for row in rows.values())
    for where, cells in rows.items():
        try:
            if "account" in cells and not cells.keys() & {"market", "shares"}:
                found.accounts[where] = cells["account"]
            else:
                found.statement.lots.append(lot_from(cells, figures, scale, where))
        except ValueError as error:
            found.statement.skipped.append(f"{where}: {error}")
    return found


def _is_header(columns: list[str]) -> bool:
    has = {name for name, spellings in _NAMES.items() if set(spellings) & set(columns)}
    return {"market", "shares"} <= has or history_with(columns) is not None
