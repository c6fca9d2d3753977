"""What a forecaster's past earns it: a weight beside the price, and the right to a stake."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

LEAST_PRICE, LEAST_FORECAST = 1e-4, 0.01
"""A forecast is taken as no surer than 99%, unless the price is surer too."""
ODDS_AGAINST_LUCK = 20
SUSPENDED_AT_A_FALL_OF = 20
FEWEST_TO_GIVE_UP = 30

Status = Literal["unproven", "proven", "suspended"]


@dataclass(frozen=True)
class Bar:
    """What it takes to be proven."""

    markets: int = 100
    """The fewest independent events."""
    wealth: int = ODDS_AGAINST_LUCK

    @property
    def goal(self) -> str:
        """What $1 must become, with the reason where that is more than usual."""
        why = (
            f" (above the usual ${ODDS_AGAINST_LUCK}, since you could try other forecasters "
            "until one got lucky)"
        )
        return f"${self.wealth:,}{why * (self.wealth > ODDS_AGAINST_LUCK)}"

    def among(self, forecasters: int) -> "Bar":
        """Return the bar raised for this many forecasters, each one more chance to be lucky."""
        return Bar(self.markets, ODDS_AGAINST_LUCK * max(forecasters, 1))

    def for_forecaster(self, forecaster: str, outside_names: Sequence[str]) -> "Bar":
        """Return one forecaster's bar, given the outside names in the order of their first bets.

        Together they count as one forecaster, and the nth has 1 / (n (n + 1)) of its chance of
        luck. Those shares sum to under 1, so trying names one after another gains nothing.
        """
        if forecaster not in outside_names:
            return self
        place = outside_names.index(forecaster) + 1
        return Bar(self.markets, self.wealth * place * (place + 1))


@dataclass(frozen=True)
class Trust:
    status: Status = "unproven"
    weight: float = 0.0
    """The forecast's weight beside the price, shrunk toward 0 if it rests on few events."""
    wealth: float = 1.0
    peak: float = 1.0
    counted: int = 0
    """Events whose scheduled end has passed."""
    overdue: int = 0
    """Those among the counted that have no result yet, and stand at their last selling price."""
    waiting: int = 0
    """Events with a result, whose scheduled end is still to come."""
    open: int = 0
    bar: Bar = Bar()
    curve: tuple[tuple[int, float], ...] = ()
    """The wealth after so many events, thinned to what a chart can show."""
    price_lead: float = 0.0
    """The log of how much likelier the price made the results than the forecaster did."""

    @property
    def is_worse_than_the_price(self) -> bool:
        """Whether it trails the price by more than a true forecaster would 1 time in 20.

        One that is only too sure of itself can be behind and still win money, and is spared.
        """
        is_behind = self.price_lead >= math.log(ODDS_AGAINST_LUCK)
        return is_behind and self.wealth < 1 and self.counted >= FEWEST_TO_GIVE_UP

    @property
    def is_proven(self) -> bool:
        return self.status == "proven"

    @property
    def shortfall(self) -> str | None:
        """What keeps it from a stake."""
        if self.is_proven:
            return None
        has_become = f"$1 has become {in_dollars(self.wealth)}"
        if self.status == "suspended":
            return f"{has_become}, under a twentieth of its peak of {in_dollars(self.peak)}"
        events = f"{self.counted} of {self.bar.markets} events counted"
        if not self.counted:
            return events
        if self.wealth < self.bar.wealth:
            has_become += f", and needs ${self.bar.wealth:,}"
        return has_become if self.counted >= self.bar.markets else f"{has_become}; {events}"

    def blend(self, price: float, forecast: float) -> float:
        if not self.weight:
            return price
        price = min(max(price, LEAST_PRICE), 1 - LEAST_PRICE)
        forecast = min(max(forecast, min(price, LEAST_FORECAST)), max(price, 1 - LEAST_FORECAST))
        start = price_logit(price)
        return 1 / (1 + math.exp(-start - self.weight * (price_logit(forecast) - start)))


def leader(trusts: Mapping[str, Trust]) -> str | None:
    """Return the forecaster that is furthest in the wealth test, once an event has counted."""

    def progress(name: str) -> tuple[bool, int, float]:
        trust = trusts[name]
        return trust.is_proven, min(trust.counted, trust.bar.markets), trust.wealth

    return max(trusts, key=progress) if any(each.counted for each in trusts.values()) else None


def edge_sentence(name: str, trust: Trust) -> str:
    """Say whether a forecaster has shown an edge, which it has only while it stands proven."""
    if not trust.counted:
        return "Too few to tell: no event has been counted yet."
    if trust.is_proven:
        return (
            f"An edge has been shown by {name}: $1 staked on its forecasts would have become "
            f"{in_dollars(trust.wealth)} over {trust.counted} independent events."
        )
    opening = "Too few to tell" if trust.counted < trust.bar.markets else "No edge has been shown"
    if trust.status == "suspended":
        opening = "No edge stands, for trust is suspended"
    return f"{opening}. For {name}, {trust.shortfall}."


def price_logit(price: float) -> float:
    price = min(max(price, LEAST_PRICE), 1 - LEAST_PRICE)
    return math.log(price / (1 - price))


def in_dollars(wealth: float) -> str:
    """Format a wealth, rounded down so that one just short of the bar never reads as the bar."""
    return f"${math.floor(wealth * 100 + 1e-9) / 100:,.2f}" if wealth < 1e9 else "over $1 billion"
