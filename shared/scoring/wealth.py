"""The wealth test: what $1 would have become, bet on a forecaster at prices that could be paid.

If prices are right, each event's factor averages at most 1, so the chance that the wealth ever
reaches $20 is at most 1 in 20, however often one looks (Ville's inequality). See docs/proof.md.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from shared.scoring.events import NEVER, Call, Events
from shared.scoring.trust import LEAST_FORECAST, LEAST_PRICE

Floats = NDArray[np.float64]

WEIGHTS = np.array([0.1, 0.2, 0.4, 0.7, 1.0])
"""The weights on the forecast that are tried. Each gets a fifth of the dollar."""
_MOST_STAKED = 0.5
_FIRST_FIGURE = Call._fields.index("ends_at")


@dataclass(frozen=True)
class BetColumns:
    """The calls of the events that count by some moment, as columns. A missing figure is NaN."""

    event: NDArray[np.intp]
    """Each call's event, numbered in the order that the events came to count."""
    probability: Floats
    price: Floats
    cost_to_back: Floats
    cost_to_oppose: Floats
    backed_worth: Floats
    opposed_worth: Floats
    ends_at: Floats
    """The end of each event, not of each call."""
    overdue: int
    waiting: int
    open: int

    @classmethod
    def of(cls, calls: Iterable[Call], now: float) -> Self:
        """Build the columns from one forecaster's calls, in the order made."""
        return cls.of_columns(np.fromiter(_bets_among(calls), (float, 9)).T, now)

    @classmethod
    def of_columns(cls, columns: Floats, now: float) -> Self:
        """Build them from the bets' event numbers, then each field of `Call` from `ends_at` on."""
        ends_at, probability, price, back, oppose, settled_at, backed, opposed = columns[1:]
        event = columns[0].astype(np.intp)
        last_end = np.zeros(event.max(initial=-1) + 1)
        np.maximum.at(last_end, event, ends_at)
        is_due = last_end <= now
        is_unsettled = np.bincount(event, settled_at == NEVER) > 0
        was_played = np.bincount(event, ~np.isnan(backed)) > 0
        counted = np.flatnonzero(is_due & was_played)
        counted = counted[np.argsort(last_end[counted], kind="stable")]
        place = np.full(len(last_end), -1, np.intp)
        place[counted] = np.arange(len(counted))
        counts = place[event] >= 0
        return cls(
            event=place[event][counts],
            probability=probability[counts],
            price=price[counts],
            cost_to_back=back[counts],
            cost_to_oppose=oppose[counts],
            backed_worth=backed[counts],
            opposed_worth=opposed[counts],
            ends_at=last_end[counted],
            overdue=int(is_unsettled[counted].sum()),
            waiting=int((~is_due & ~is_unsettled & was_played).sum()),
            open=int((~is_due & is_unsettled).sum()),
        )

    @property
    def share(self) -> Floats:
        """Each call's part of its event."""
        return 1 / np.bincount(self.event)[self.event]

    def log_odds(self) -> tuple[Floats, Floats]:
        """Return the price's log odds, and how far the forecast is from them."""
        price = np.clip(self.price, LEAST_PRICE, 1 - LEAST_PRICE)
        least, most = np.minimum(price, LEAST_FORECAST), np.maximum(price, 1 - LEAST_FORECAST)
        forecast = np.clip(self.probability, least, most)
        start = np.log(price / (1 - price))
        return start, np.log(forecast / (1 - forecast)) - start


def _bets_among(calls: Iterable[Call]) -> Iterator[tuple[object, ...]]:
    """Yield each bet's event and figures. No call is kept, so memory stays small."""
    events = Events()
    for call in calls:
        if call.can_earn_trust:
            number, has_share = events.place(call)
            if has_share:
                yield number, *call[_FIRST_FIGURE:]


def chance(log_odds: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-log_odds)))


def log_wealth(bets: BetColumns) -> Floats:
    """Return the log wealth after each event. The wealth itself could overflow."""
    start, gap = bets.log_odds()
    backs = gap > 0
    belief = chance(np.where(backs, 1, -1) * (start + WEIGHTS[:, None] * gap))
    # A side offered under its own price is a stale quote, and would pay even a guesser.
    cost = np.maximum(
        np.where(backs, bets.cost_to_back, bets.cost_to_oppose),
        chance(np.where(backs, start, -start)),
    )
    worth = np.where(backs, bets.backed_worth, bets.opposed_worth)
    is_bet = (cost < 1) & ~np.isnan(worth)
    cost, worth = np.where(is_bet, cost, 0.5), np.where(is_bet, worth, 0.5)
    stake = np.clip((belief - cost) / (1 - cost), 0, _MOST_STAKED)
    gains = stake * ((worth / cost - 1) * bets.share)
    paths = np.log1p([np.bincount(bets.event, gain) for gain in gains]).cumsum(axis=1)
    best = paths.max(axis=0)
    return np.asarray(best + np.log(np.exp(paths - best).mean(axis=0)))
