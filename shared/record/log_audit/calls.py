"""One forecaster's rows as the record would see them: their events, costs and bets."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from shared.markets.tradable import WIDEST_SPREAD
from shared.record.log_audit.events import events_in
from shared.record.log_audit.log import VOID, Flags, Log, Places
from shared.scoring.events import NEVER
from shared.scoring.wealth import BetColumns, Floats

ASSUMED_HALF_SPREAD = 0.015
"""How far a bid or an ask is taken to be from the price, where a log does not hold them."""
WIDEST_HALF_SPREAD = float(WIDEST_SPREAD) / 2
"""The same in the wealth test, so that no proof rests on a guess at the spread."""
_LEAST_COST = 0.001
_USUALLY_OVERDUE = 0.05


@dataclass(frozen=True)
class LogCalls:
    log: Log
    """The rows, in the order made."""
    event: Places
    is_bet: Flags
    """Whether the row shares in its event's bet in the wealth test."""
    cost_to_back: Floats
    cost_to_oppose: Floats
    """With the fee. NaN where that side was not offered."""
    costs_at_worst: tuple[Floats, Floats]
    """The same two, if a quote that the log lacks was as wide as a tradable one can be."""
    spread: Floats
    """The log's own, where a missing bid is 0 and a missing ask is 1. NaN if they cross."""
    is_late: Flags
    is_due: Flags
    """Whether its result should have been known by `as_of`."""
    as_of: float
    """The moment up to which the log's results were kept."""

    @classmethod
    def of(cls, log: Log, fee_rate: float, now: float) -> Self:
        log = log.rows(np.argsort(log.time, kind="stable"))
        is_late = (log.time > log.ends) | (log.time > log.starts)
        bid, ask = _offers(log, ASSUMED_HALF_SPREAD)
        is_tradable = (_spread(bid, ask) <= float(WIDEST_SPREAD)) & ~np.isnan(bid + ask)
        event, is_bet = events_in(log, is_tradable & ~is_late & ~log.is_price_looked_up)
        back, oppose = _costs(log, bid, ask, fee_rate)
        at_worst = _costs(log, *_offers(log, WIDEST_HALF_SPREAD), fee_rate)
        as_of = _as_of(log, now)
        # With no end to go by, a row is due once it or a later one has a result.
        has_later_result = np.logical_or.accumulate(~np.isnan(log.result)[::-1])[::-1]
        is_due = np.where(np.isnan(log.ends), has_later_result, log.ends <= as_of)
        spread = _spread(log.bid, log.ask)
        return cls(log, event, is_bet, back, oppose, at_worst, spread, is_late, is_due, as_of)

    def bets(self, chosen: Flags) -> BetColumns:
        """Return the wealth test's bets among some rows. One that is overdue has lost."""
        rows = np.flatnonzero(chosen & self.is_bet)
        log, is_due = self.log, self.is_due[rows]
        result, ends = log.result[rows], log.ends[rows]
        is_open, paid = np.isnan(result), np.where(result == VOID, np.nan, result)
        columns = [
            np.unique(self.event[rows], return_inverse=True)[1],
            np.where(np.isnan(ends), np.where(is_due, self.as_of, NEVER), ends),
            *(log.probability[rows], log.price[rows]),
            *(each[rows] for each in self.costs_at_worst),
            np.where(is_open, NEVER, self.as_of),
            *(np.where(is_open, 0, paid), np.where(is_open, 0, 1 - paid)),
        ]
        return BetColumns.of_columns(np.array(columns, float), self.as_of)


def _costs(log: Log, bid: Floats, ask: Floats, fee_rate: float) -> tuple[Floats, Floats]:
    back, oppose = (
        np.maximum(each + fee_rate * each * (1 - each), _LEAST_COST)
        for each in (np.maximum(ask, log.price), 1 - np.minimum(bid, log.price))
    )
    return back, oppose


def _offers(log: Log, half_spread: float) -> tuple[Floats, Floats]:
    """Return each row's bid and ask, or NaN for a side that nobody offered.

    One that the log lacks is `half_spread` from the price, or as far as the other if that is more.
    """
    bid, ask = (
        np.where(log.is_price_looked_up | (name not in log.columns), log.price + gap, given)
        for name, given, gap in (
            ("bid", log.bid, -np.fmax(half_spread, log.ask - log.price)),
            ("ask", log.ask, np.fmax(half_spread, log.price - log.bid)),
        )
    )
    return np.where(bid > 0, bid, np.nan), np.where((ask > 0) & (ask < 1), ask, np.nan)


def _spread(bid: Floats, ask: Floats) -> Floats:
    spread = np.round(np.nan_to_num(ask, nan=1) - np.nan_to_num(bid), 9)
    return np.where(spread >= 0, spread, np.nan)


def _as_of(log: Log, now: float) -> float:
    """Return the last moment by which nearly every row that had ended has its result.

    It is never before the last forecast. A log that was left months ago is judged as it stood
    then, so its open rows are not held against it, and its early results wait for their end.
    """
    is_open, last_forecast = np.isnan(log.result), np.fmax.reduce(log.time)
    moments = np.append(log.ends[~is_open & (log.ends <= now)], now)
    still_open, ended = (
        np.searchsorted(np.sort(ends), moments, "right") for ends in (log.ends[is_open], log.ends)
    )
    if np.isnan(last_forecast):
        return now
    return min(
        now, float(moments[still_open <= _USUALLY_OVERDUE * ended].max(initial=last_forecast))
    )
