"""Polymarket's history file, played through to what is still held.

It names a market only by its wording, which all of two teams' games share, and a lost position
may have no closing row. So the venue is asked when the open market of that wording was created.
"""

import math
import re
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from functools import partial

from pydantic import AliasChoices, BaseModel, ConfigDict, Field

from mesh.text import one_line
from shared.json_service import JsonService
from shared.markets.accounts import titled
from shared.markets.number_format import NumberFormat
from shared.markets.parse import field_of, read_market, rows_of
from shared.markets.positions import DUST_SHARES, MOST_HOLDINGS
from shared.markets.purchases import purchases_in
from shared.markets.trade_history import (
    MOVES_NO_SHARES,
    Balance,
    History,
    HistoryFormat,
    Row,
    look_up,
    unknown_action,
)
from shared.venues.polymarket.records import NAME, LooseTime

_SEARCH_PAGE = 25
_LONGEST_LISTING_S = 30 * 86400
"""How long before a game its market may open."""


@dataclass(frozen=True)
class _Trade:
    at: float
    where: str
    is_sale: bool = False
    outcome: str = ""
    shares: Decimal = Decimal(0)
    usd: Decimal = Decimal(0)
    fault: str | None = None
    """Why its effect is unknown."""


@dataclass
class _Activity:
    """All that the file has under one wording."""

    trades: list[_Trade] = field(default_factory=list)
    paid_at: float = -math.inf

    @property
    def last(self) -> _Trade:
        return max(self.trades, key=lambda trade: trade.at)

    @property
    def is_paid(self) -> bool:
        return self.last.at <= self.paid_at

    def is_over(self, file_end: float) -> bool:
        """Say whether it is plain, without asking the venue, that nothing is left."""
        if self.is_paid:
            # Last week's game may be redeemed after tonight's was bought.
            purchases = sum(not trade.is_sale for trade in self.trades)
            if purchases < 2 or self.last.at < file_end - _LONGEST_LISTING_S:
                return True
        sides, fault = _play(self.trades)
        return not fault and all(side.shares < DUST_SHARES for side in sides.values())


class _Found(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str
    closed: bool | None = None
    created: LooseTime = Field(None, validation_alias=AliasChoices("createdAt", "startDate"))
    ended: LooseTime = Field(None, validation_alias="closedTime")


async def _read(gamma: JsonService, rows: dict[str, Row], numbers: NumberFormat) -> History:
    history, by_wording = History(), _by_wording(rows, numbers)
    for trade in by_wording.pop("", _Activity()).trades:
        history.skipped.append(f"{trade.where}: it names no market")
    history.purchases = purchases_in(
        {"venue": "polymarket", "question": wording, "outcome": trade.outcome, "at": trade.at}
        | {"shares": trade.shares, "cost": trade.usd}
        for wording, each in by_wording.items()
        for trade in each.trades
        if not (trade.is_sale or trade.fault)
    )
    times = [at for row in rows.values() if (at := _time_of(row)) < math.inf]
    start, end = min(times, default=0), max(times, default=0)
    is_whole = any(
        row["action"].casefold() == "deposit" and _time_of(row) == start for row in rows.values()
    )
    history.accounted_for = {
        wording for wording, each in by_wording.items() if not each.trades or each.is_over(end)
    }
    left = [wording for wording in by_wording if wording not in history.accounted_for]
    left.sort(key=lambda wording: (by_wording[wording].is_paid, -by_wording[wording].last.at))
    found = await look_up(left[:MOST_HOLDINGS], partial(_markets_called, gamma))
    for wording in left:
        activity, markets = by_wording[wording], found.get(wording, [])
        open_ids = {each.id for each in markets if not each.closed}
        if len(open_ids) == 1:
            _hold(history, wording, activity, markets, -math.inf if is_whole else start)
        elif activity.is_paid and not open_ids:
            history.accounted_for.add(wording)
        elif wording not in found:
            why = f"only the {MOST_HOLDINGS} markets traded last are looked up"
            history.leave_out(activity.last.where, wording, why)
        else:
            how_many = f"{len(open_ids)} open markets" if open_ids else "no open market"
            said = f"Polymarket has {how_many} called {titled(wording)}."
            history.skipped.append(f"{activity.last.where}: {said}")
    history.notes.append("Following your address is surer than this file, and stays up to date.")
    return history


def _hold(
    history: History, wording: str, activity: _Activity, markets: list[_Found], known_from: float
) -> None:
    """Add what was traded in the open market, and name what was left in earlier ones."""
    market = next(each for each in markets if not each.closed)
    created = market.created.timestamp() if market.created else activity.paid_at
    ends = (each.ended.timestamp() for each in markets if each.closed and each.ended)
    earlier_end = max(ends, default=activity.paid_at)
    trades = [trade for trade in activity.trades if trade.at > created]
    sides, fault = _play(trades)
    if unsure := next((trade for trade in trades if trade.at <= earlier_end), None):
        fault = unsure.where, "an earlier market of that name may have been the one traded"
    if fault:
        history.leave_out(fault[0], wording, fault[1])
        return
    history.hold(f"polymarket:{market.id}", wording, sides)
    earlier, _ = _play([each for each in activity.trades if activity.paid_at < each.at <= created])
    history.notes += (
        f"Left out {side.shares.normalize():,f} {one_line(outcome, 80)} ({side.where}), bought in "
        f"an earlier market called {titled(wording)}."
        for outcome, side in earlier.items()
        if side.shares >= DUST_SHARES
    )
    if market.created and created < known_from and any(side.shares for side in sides.values()):
        history.notes.append(
            f"{titled(wording)} opened before the file begins; what you bought by then is missing."
        )


def _by_wording(rows: dict[str, Row], numbers: NumberFormat) -> dict[str, _Activity]:
    found = defaultdict[str, _Activity](_Activity)
    for where, row in rows.items():
        action, at = row["action"].casefold(), _time_of(row)
        if MOVES_NO_SHARES.search(action):
            continue
        activity = found[row["marketname"]]
        try:
            if at == math.inf:
                raise ValueError("its timestamp is not a number of seconds")
            if action in ("redeem", "lost"):
                activity.paid_at = max(activity.paid_at, at)
                continue
            if action not in ("buy", "sell"):
                raise ValueError(unknown_action(action))
            shares = numbers.read(row["tokenamount"], "shares")
            usd = numbers.read(row["usdcamount"], "amount")
            trade = _Trade(at, where, action == "sell", row["tokenname"], shares, usd)
        except ValueError as error:
            trade = _Trade(at, where, fault=str(error))
        activity.trades.append(trade)
    return found


def _play(trades: list[_Trade]) -> tuple[dict[str, Balance], tuple[str, str] | None]:
    """Return each outcome's balance, and where and why they first became uncertain, if so."""
    sides, faults = defaultdict[str, Balance](Balance), []
    for trade in sorted(trades, key=lambda trade: (trade.at, trade.is_sale)):
        if trade.fault:
            faults.append((trade.where, trade.fault))
        elif not trade.is_sale:
            sides[trade.outcome].add(trade.where, trade.shares, trade.usd)
        elif sides[trade.outcome].take(trade.shares) >= DUST_SHARES:
            faults.append((trade.where, "the file is incomplete, and sells more than it buys"))
    return sides, next(iter(faults), None)


def _time_of(row: Row) -> float:
    """Return its time in seconds. An unreadable one counts as the latest, so it is never missed."""
    found = re.fullmatch(r"(\d{1,10})([.,]\d*|\d{3})?", row["timestamp"])
    return float(found[1]) if found else math.inf


async def _markets_called(gamma: JsonService, wording: str) -> list[_Found]:
    """Return the open markets of just this wording and, if there is one, those that closed last."""
    found = await _search(gamma, wording, events_status="active")
    if any(not each.closed for each in found):
        found += await _search(gamma, wording, events_status="resolved", sort="closed_time")
    return found


async def id_traded(gamma: JsonService, wording: str, at: datetime) -> str | None:
    """Return the id of the one market of just this wording that was trading at a moment."""
    found = await _search(gamma, wording, events_status="active")
    found += await _search(gamma, wording, events_status="resolved", sort="closed_time")
    ids = {each.id for each in found if (each.created or at) <= at <= (each.ended or at)}
    return ids.pop() if len(ids) == 1 else None


async def _search(gamma: JsonService, wording: str, **which: str) -> list[_Found]:
    page = await gamma.get(
        "/public-search", q=wording[:200], limit_per_type=_SEARCH_PAGE, page=1, **which
    )
    return [
        read_market(NAME, _Found.model_validate, row)
        for event in rows_of(NAME, page or [], "events")
        for row in rows_of(NAME, event)
        if one_line(str(field_of(row, "question"))).casefold() == wording.casefold()
    ]


def formats(gamma: JsonService) -> list[HistoryFormat]:
    numbers = ("usdcamount", "tokenamount")
    columns = ("marketname", "action", "tokenname", "timestamp", *numbers)
    return [HistoryFormat("Polymarket file", columns, partial(_read, gamma), numbers)]
