"""Holdings from a CSV file: the trader's own list, or a history that a venue lets them download."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import partial

from mesh.errors import BAD_REQUEST, MeshError
from mesh.text import one_line
from shared.config.csv_reader import Sheet
from shared.markets.accounts import Statement
from shared.markets.positions import MOST_HOLDINGS
from shared.markets.trade_history import History, HistoryFormat, column_key
from shared.services.holdings.own_list import COLUMNS, read_own_list
from shared.store.holdings import Holding

MAX_FILE_BYTES = 20_000_000
_MOST_ACCOUNTS = 20


@dataclass
class HoldingsFile:
    source: str
    """What it is stored as, unless it is given a name."""
    statement: Statement
    accounts: dict[str, str] = field(default_factory=dict)
    """The accounts to follow, by line."""

    def leaves_in_doubt(self, held: Holding) -> bool:
        """Say whether a holding of the last import may still be held, if this one lacks it."""
        if not isinstance(self.statement, History):
            return bool(self.statement.skipped)
        names = {held.market_id, held.market.question}
        return not held.quote.paid and names.isdisjoint(self.statement.accounted_for)


async def read_holdings(
    text: str, formats: Sequence[HistoryFormat], name: str = "The file"
) -> HoldingsFile:
    """Read a history in one of the venues' `formats`, or else the trader's own list."""
    sheet = _sheet_in(text, formats, name)
    if known := _format_with(formats, sheet.columns):
        keys = {*known.columns, *known.optional}
        read = [column for column in sheet.columns if column_key(column) in keys]
        _refuse_repeats(sheet, read, name)
        found = HoldingsFile(known.source, await known.history_in(sheet))
    else:
        own = read_own_list(sheet, name)
        _refuse_repeats(sheet, read := own.columns_read, name)
        found = HoldingsFile("file", statement := own.statement, own.accounts)
        if len(statement.lots) > MOST_HOLDINGS or len(own.accounts) > _MOST_ACCOUNTS:
            raise MeshError(
                f"{name} has more than {MOST_HOLDINGS} holdings or {_MOST_ACCOUNTS} accounts; "
                "split it, and give each part a name.",
                BAD_REQUEST,
            )
        if not (statement.lots or statement.skipped or statement.notes or own.accounts):
            raise MeshError(f"{name} lists no holding.", BAD_REQUEST)
    if ignored := sheet.titles_besides(read):
        note = f"Ignored the column{'s' * (len(ignored) > 1)} {one_line(', '.join(ignored), 2000)}."
        found.statement.notes.insert(0, note)
    return found


def _sheet_in(text: str, formats: Sequence[HistoryFormat], name: str) -> Sheet:
    sheet = Sheet.find(text.removeprefix("\ufeff"), partial(_is_header, formats))
    if sheet is None:
        raise MeshError(
            f"{name} has no header row with a market and a shares column, nor with all the "
            "columns of a venue's history; see docs/my-markets.md.",
            BAD_REQUEST,
        )
    if not any(sheet.rows()):
        raise MeshError(f"{name} has no rows under its header.", BAD_REQUEST)
    return sheet


def _refuse_repeats(sheet: Sheet, read: Collection[str], name: str) -> None:
    keys = [column_key(column) for column in sheet.columns]
    if repeated := next((each for each in read if keys.count(column_key(each)) > 1), None):
        raise MeshError(f"{name} has two columns called {repeated}.", BAD_REQUEST)


def _format_with(formats: Sequence[HistoryFormat], columns: list[str]) -> HistoryFormat | None:
    keys = set(map(column_key, columns))
    return next((each for each in formats if keys.issuperset(each.columns)), None)


def _is_header(formats: Sequence[HistoryFormat], columns: list[str]) -> bool:
    keys = set(map(column_key, columns))
    is_own = all(keys.intersection(COLUMNS[needed]) for needed in ("market", "shares"))
    return is_own or _format_with(formats, columns) is not None
