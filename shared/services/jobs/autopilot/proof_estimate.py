"""When a forecaster could first be proven at its present pace, and what to do about it."""

import math
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Final, Literal

from shared.scoring.trust import FEWEST_TO_GIVE_UP, Trust, in_dollars

Outlook = Literal["building", "proven", "suspended", "worse_than_the_price"]

WORSE_THAN_THE_PRICE: Final = "worse_than_the_price"
"""An outlook, and the code of the pause that it causes."""

_FARTHEST_DAYS = 3650


def outlook_of(trust: Trust, *, is_stopped: bool = False) -> Outlook:
    if trust.is_worse_than_the_price or (is_stopped and trust.status == "unproven"):
        return WORSE_THAN_THE_PRICE
    return "building" if trust.status == "unproven" else trust.status


def provable_at(
    trust: Trust, ends: Sequence[datetime], per_day: float, wait: timedelta, at: datetime
) -> datetime | None:
    """Estimate when a forecaster could be proven.

    `ends` are those of its events still to count, and a new event takes `wait` to count.

    It is when it would have both the events and the wealth, if that grew as it has so far. There
    is no date until the wealth is halfway to the bar on a log scale, as luck often gives less.
    """
    if outlook_of(trust) != "building" or not _shows_growth(trust):
        return None
    growth = math.log(trust.wealth) / trust.counted
    to_the_bar = math.ceil(math.log(trust.bar.wealth / trust.wealth) / growth)
    needed = max(trust.bar.markets - trust.counted, to_the_bar, 1)
    if needed <= len(ends):
        return sorted(ends)[needed - 1]
    days = (needed - len(ends)) / per_day if per_day else math.inf
    return at + timedelta(days=days) + wait if days < _FARTHEST_DAYS else None


def _shows_growth(trust: Trust) -> bool:
    return trust.counted >= FEWEST_TO_GIVE_UP and trust.wealth >= math.sqrt(trust.bar.wealth)


def why_paused(trust: Trust) -> str:
    """Say that a forecaster is worse than the price, and how to go on."""
    return (
        f"It is clearly worse than the price: {growth_in_words(trust)}. Choose another model for "
        "the autopilot, or tell it to keep paying for this one."
    )


def growth_in_words(trust: Trust) -> str:
    return (
        f"$1 bet on its forecasts has become {in_dollars(trust.wealth)} over {trust.counted} events"
    )


def advice_on(
    trust: Trust, provable: datetime | None, *, is_paid: bool, is_stopped: bool = False
) -> str:
    has_become = growth_in_words(trust)
    match outlook_of(trust):
        case "worse_than_the_price":
            action = "Stop paying for it" if is_paid else "Do not bet on it"
            return f"{action}: it is clearly worse than the price, and {has_become}."
        case "proven":
            return f"Proven: {has_become}."
        case "suspended":
            return f"No longer proven: {trust.shortfall}."
    if is_stopped:
        return f"It was found worse than the price, and stays paused. By now {has_become}."
    if provable:
        when = f"If it goes on growing as it has, it would be proven about {provable:%Y-%m-%d}."
    elif trust.counted >= trust.bar.markets and trust.wealth <= 1:
        when = "At this rate it will not be proven."
    elif trust.counted >= FEWEST_TO_GIVE_UP and not _shows_growth(trust):
        when = "Its figures support no date for being proven, and it may never be."
    else:
        when = "It is too early to say when it could be proven."
    return f"Unproven: {trust.shortfall}. {when}"
