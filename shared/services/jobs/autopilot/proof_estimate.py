"""When a forecaster could first be proven at its present pace, and what to do about it."""

import math
import shlex
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Final, Literal

from shared.scoring.trust import Trust, in_dollars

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

    Until it has enough events, this is when it will have. After that, it is when its wealth would
    reach the bar if it grew as it has so far.
    """
    if outlook_of(trust) != "building":
        return None
    needed = trust.bar.markets - trust.counted
    if needed <= 0:
        if trust.wealth <= 1:
            return None
        growth = math.log(trust.wealth) / trust.counted
        needed = max(math.ceil(math.log(trust.bar.wealth / trust.wealth) / growth), 1)
    if needed <= len(ends):
        return sorted(ends)[needed - 1]
    days = (needed - len(ends)) / per_day if per_day else math.inf
    return at + timedelta(days=days) + wait if days < _FARTHEST_DAYS else None


def why_paused(name: str, trust: Trust) -> str:
    """Say that a forecaster is worse than the price, and how to go on."""
    return (
        f"It is clearly worse than the price: {_has_become(trust)}. Choose another with "
        "`mesh autopilot on --model MODEL`, or go on paying for it with "
        f"`mesh autopilot on --keep-paying {shlex.quote(name)}`."
    )


def _has_become(trust: Trust) -> str:
    return f"$1 has become {in_dollars(trust.wealth)} over {trust.counted} events"


def advice_on(
    trust: Trust, provable: datetime | None, *, is_paid: bool, is_stopped: bool = False
) -> str:
    has_become = _has_become(trust)
    match outlook_of(trust):
        case "worse_than_the_price":
            action = "Stop paying for it" if is_paid else "Do not bet on it"
            return f"{action}: it is clearly worse than the price, and {has_become}."
        case "proven":
            return f"Proven: {has_become}."
        case "suspended":
            return f"Suspended: {trust.shortfall}."
    if is_stopped:
        return f"It was found worse than the price, and stays paused. By now {has_become}."
    if provable:
        when = f"At this pace the test could first be met on {provable:%Y-%m-%d}."
    elif trust.counted >= trust.bar.markets:
        when = "At this rate it will not meet the test."
    else:
        when = "It is too early to say when the test could be met."
    return f"Unproven: {trust.shortfall}. {when}"
