"""Kalshi's file of recent activity, played through to what is still held.

It writes a sale of one side as a purchase of the other. So a position is certain only if the file
reaches back to the account's first deposit, or to before the market opened.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from functools import partial

from pydantic import BaseModel

from mesh.errors import BAD_REQUEST, MeshError
from shared.clock import Moment
from shared.json_service import JsonService
from shared.markets.dates import day_comes_first, read_deadline
from shared.markets.number_format import NumberFormat
from shared.markets.parse import Blankable, field_of, read_market
from shared.markets.positions import DUST_SHARES, MOST_HOLDINGS
from shared.markets.purchases import purchases_in
from shared.markets.sides import books_of
from shared.markets.trade_history import (
    MOVES_NO_SHARES,
    Balance,
    History,
    HistoryFormat,
    Row,
    look_up,
    unknown_action,
)
from shared.venues.kalshi.records import NAME, TICKER

_NUMBERS = {"amountindollars": "amount", "priceincents": "price", "feeindollars": "fee"}
_SOURCE = "Kalshi file"
_DOWNLOAD = "Download all of your Recent Activity"


@dataclass(frozen=True)
class _Trade:
    at: datetime
    where: str
    side: str
    contracts: Decimal
    yes_price: Decimal
    fee: Decimal


@dataclass
class _Activity:
    """All that the file has for one market."""

    where: str
    trades: list[_Trade] = field(default_factory=list)
    filled: Decimal = Decimal(0)
    """The contracts that its orders say were traded."""
    fault: tuple[str, str] | None = None
    is_settled: bool = False

    def add(self, where: str, row: Row, numbers: NumberFormat, day_first: bool | None) -> None:
        """Take in one row. Raises `ValueError` if its effect is unknown."""
        kind, side = row["type"].casefold(), row["direction"].title()
        if kind == "settlement":
            self.is_settled = True
        elif kind == "order":
            self.filled += numbers.read(row.get("filled") or "0", "number filled")
        elif kind == "trade":
            cells = row | {"feeindollars": row["feeindollars"] or "0"}
            # In spite of their names, the amount is its contracts, and the price is that of Yes.
            count, cents, fee = (numbers.read(cells[at], name) for at, name in _NUMBERS.items())
            if side not in ("Yes", "No") or cents > 100:
                raise ValueError("it is not a trade of Yes or No at up to 100 cents")
            at = read_deadline(row["originaldate"], day_first)
            self.trades.append(_Trade(at, where, side, count, cents / 100, fee))
        elif not MOVES_NO_SHARES.search(kind):
            raise ValueError(unknown_action(kind))

    def play(self) -> dict[str, Balance]:
        """Return each side's balance. A trade first closes what is held of the other side."""
        sides = {"Yes": Balance(), "No": Balance()}
        for trade in sorted(self.trades, key=lambda trade: trade.at):
            is_yes = trade.side == "Yes"
            if opened := sides["No" if is_yes else "Yes"].take(trade.contracts):
                price = trade.yes_price if is_yes else 1 - trade.yes_price
                cost = opened * (price + trade.fee / trade.contracts)
                sides[trade.side].add(trade.where, opened, cost)
        return sides


class _Opening(BaseModel):
    open_time: Blankable[Moment] = None


async def _read(api: JsonService, rows: dict[str, Row], numbers: NumberFormat) -> History:
    history, traded = History(), dict[str, _Activity]()
    day_first = day_comes_first(row["originaldate"] for row in rows.values())
    by_ticker = _by_ticker(rows, numbers, day_first)
    history.purchases = purchases_in(
        _purchase(ticker, trade)
        for ticker, each in by_ticker.items()
        for trade in each.trades
        if ticker
    )
    for ticker, activity in by_ticker.items():
        if activity.is_settled:
            history.accounted_for.add(f"kalshi:{ticker}")
        elif not ticker:
            history.skipped += (f"{each.where}: it names no market" for each in activity.trades)
        elif activity.fault:
            history.leave_out(activity.fault[0], ticker, activity.fault[1])
        elif activity.filled - sum(each.contracts for each in activity.trades) >= DUST_SHARES:
            why = f"the file is incomplete, and lacks trades that its orders filled. {_DOWNLOAD}."
            history.leave_out(activity.where, ticker, why)
        elif activity.trades:
            traded[ticker] = activity
    start = _known_from(rows, day_first)
    latest = sorted(traded, key=lambda ticker: max(each.at for each in traded[ticker].trades))
    openings = await look_up(latest[-MOST_HOLDINGS:] if start else [], partial(_opened_at, api))
    for ticker, activity in traded.items():
        if start and ticker not in openings:
            why = f"only the {MOST_HOLDINGS} markets traded last are looked up"
            history.leave_out(activity.where, ticker, why)
        elif start and (openings[ticker] or start) < start:
            why = (
                "the file is incomplete. It begins after this market opened, so a sale cannot be "
                f"told from a purchase. {_DOWNLOAD}, or enter the position by hand."
            )
            history.leave_out(activity.trades[0].where, ticker, why)
        else:
            history.hold(f"kalshi:{ticker}", ticker, activity.play())
    return history


def _purchase(ticker: str, trade: _Trade) -> dict[str, object]:
    price = trade.yes_price if trade.side == "Yes" else 1 - trade.yes_price
    return {
        "venue": "kalshi",
        "market": f"kalshi:{ticker}",
        # A ticker is its series, its event's date or number, and its strike.
        "event": "-".join(ticker.split("-")[:2]),
        "outcome": trade.side,
        "book": books_of(ticker)[trade.side == "No"],
        "at": trade.at,
        "shares": trade.contracts,
        "cost": trade.contracts * price + trade.fee,
    }


def _by_ticker(
    rows: dict[str, Row], numbers: NumberFormat, day_first: bool | None
) -> dict[str, _Activity]:
    found = dict[str, _Activity]()
    for where, row in rows.items():
        activity = found.setdefault(row["marketticker"].upper(), _Activity(where))
        try:
            activity.add(where, row, numbers, day_first)
        except ValueError as error:
            activity.fault = activity.fault or (where, str(error))
    return found


def _known_from(rows: dict[str, Row], day_first: bool | None) -> datetime | None:
    """Return when the file begins, or None if it begins where an account does, with a deposit."""
    kinds = defaultdict[datetime, set[str]](set)
    for row in rows.values():
        try:
            kinds[read_deadline(row["originaldate"], day_first)].add(row["type"].casefold())
        except ValueError:
            continue
    start = min(kinds, default=None)
    return None if start is None or "deposit" in kinds[start] else start


async def _opened_at(api: JsonService, ticker: str) -> datetime | None:
    reply = await api.get(f"/markets/{ticker}") if re.fullmatch(TICKER, ticker) else None
    return read_market(NAME, _Opening.model_validate, field_of(reply, "market") or {}).open_time


async def _refuse(why: str, *_: object) -> History:
    raise MeshError(f"{why} {_DOWNLOAD} from Kalshi, and import that.", BAD_REQUEST)


def formats(api: JsonService) -> list[HistoryFormat]:
    activity = ("type", "marketticker", "originaldate", "direction", *_NUMBERS)
    refused = {
        ("marketticker", "opentimestamp", "closetimestamp"): (
            "This is Kalshi's export of closed trades: each row was sold or settled, "
            "so none is held."
        ),
        ("ticker", "type", "direction", "contracts", "realizedprofit", "created"): (
            "This is Kalshi's old export of trades, which is not read."
        ),
    }
    return [
        HistoryFormat(_SOURCE, activity, partial(_read, api), _NUMBERS, optional=("filled",)),
        *(HistoryFormat(_SOURCE, known, partial(_refuse, why)) for known, why in refused.items()),
    ]
