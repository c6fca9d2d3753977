"""Fits the `Trust` that a forecaster's calls have earned."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from shared.scoring.events import Call
from shared.scoring.trust import SUSPENDED_AT_A_FALL_OF, Bar, Status, Trust
from shared.scoring.wealth import BetColumns, Floats, chance, log_wealth

_HALF_TRUSTED_AT = 100
_MOST_POINTS = 200
_MOST_LOG = 690
"""The largest log wealth shown, near a float's limit. The test itself uses the logs."""


def fit_trust(calls: Iterable[Call], bar: Bar, now: float) -> Trust:
    """Return the trust earned by one forecaster's calls, or any part, in the order made."""
    return trust_from_bets(BetColumns.of(calls, now), bar)


def trust_from_bets(bets: BetColumns, bar: Bar) -> Trust:
    counted = len(bets.ends_at)
    if not counted:
        return Trust(waiting=bets.waiting, open=bets.open, bar=bar)
    logs = log_wealth(bets)
    has_passed, has_fallen = passes_and_falls(logs, bar)
    status: Status = "suspended" if has_fallen[-1] else "proven"
    wealth = np.exp(np.clip(np.append(0, logs), -_MOST_LOG, _MOST_LOG))
    shown = {*np.linspace(0, counted, _MOST_POINTS, dtype=int).tolist(), int(wealth.argmax())}
    return Trust(
        status=status if has_passed[-1] else "unproven",
        weight=_best_weight(bets) * counted / (counted + _HALF_TRUSTED_AT),
        wealth=float(wealth[-1]),
        peak=float(wealth.max()),
        counted=counted,
        overdue=bets.overdue,
        waiting=bets.waiting,
        open=bets.open,
        bar=bar,
        curve=tuple((events, float(wealth[events])) for events in sorted(shown)),
        price_lead=_price_lead(bets),
    )


def passes_and_falls(logs: Floats, bar: Bar) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Return, after each event, whether the bar was reached and whether wealth fell too far."""
    reaches = (logs >= np.log(bar.wealth)) & (np.arange(len(logs)) + 1 >= bar.markets)
    fall = np.maximum.accumulate(logs) - logs
    return np.logical_or.accumulate(reaches), fall > np.log(SUSPENDED_AT_A_FALL_OF)


def _happened(bets: BetColumns, gap: Floats) -> Floats:
    """Return each call's result: NaN if void, and its side's selling price if overdue."""
    return np.where(gap > 0, bets.backed_worth, 1 - bets.opposed_worth)


def _price_lead(bets: BetColumns) -> float:
    """Return the log wealth that the price wins by betting against the forecaster's odds."""
    start, gap = bets.log_odds()
    price, forecast, happened = chance(start), chance(start + gap), _happened(bets, gap)
    factors = happened * price / forecast + (1 - happened) * (1 - price) / (1 - forecast)
    return float(np.log(np.bincount(bets.event, np.nan_to_num(factors, nan=1) * bets.share)).sum())


def _best_weight(bets: BetColumns) -> float:
    """Return the weight with the least log loss, by bisection, since the loss is convex.

    Each event has one vote.
    """
    start, gap = bets.log_odds()
    happened = _happened(bets, gap)
    pull = np.where(np.isnan(happened), 0, gap * bets.share)
    happened = np.nan_to_num(happened)

    def slope(weight: float) -> float:
        return float(((chance(start + weight * gap) - happened) * pull).sum())

    low, high = 0.0, 1.0
    if slope(low) >= 0:
        return low
    for _ in range(20):
        middle = (low + high) / 2
        low, high = (middle, high) if slope(middle) < 0 else (low, middle)
    return high
