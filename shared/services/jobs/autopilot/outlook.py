"""When a forecaster could first be proven at its present pace, and what to do about it."""

import math
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Literal

from shared.scoring.trust import Trust, in_dollars

Outlook = Literal["building", "proven", "suspended", "worse_than_the_price"]

_FARTHEST_DAYS = 3650


def outlook_of(trust: Trust) -> Outlook:
    if trust.is_worse_than_the_price:
        return "worse_than_the_price"
    return "building" if trust.status == "unproven" else trust.status


def provable_at(
    trust: Trust, ends: Sequence[datetime], per_day: float, wait: timedelta, at: datetime
) -> datetime | None:
    """`ends` are those of its events still to count, and a new event takes `wait` to count.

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


def advice_on(trust: Trust, provable: datetime | None, *, is_paid: bool) -> str:
    has_become = f"$1 has become {in_dollars(trust.wealth)} over {trust.counted} events"
    match outlook_of(trust):
        case "worse_than_the_price":
            action = "Stop paying for it" if is_paid else "Do not bet on it"
            return f"{action}: it is clearly worse than the price, and {has_become}."
        case "proven":
            return f"Proven: {has_become}."
        case "suspended":
            return f"Suspended: {trust.shortfall}."
    if provable:
        when = f"At this pace the test could first be met on {provable:%Y-%m-%d}."
    elif trust.counted >= trust.bar.markets:
        when = "At this rate it will not meet the test."
    else:
        when = "It is too early to say when the test could be met."
    return f"Unproven: {trust.shortfall}. {when}"
