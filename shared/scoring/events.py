"""Joining markets into events. An event is all that one fact decides, and it counts once."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

NEVER = math.inf
SITTING_S = 86_400
"""An event's bet is shared among the calls of its first day."""


class Call(NamedTuple):
    """A forecaster's probability for one contract, and what came of it. Times are in seconds."""

    contract: str
    event: str
    """The venue's event, or the market itself where the venue has none."""
    topics: tuple[str, ...]
    made_at: float
    ends_at: float | None
    """The scheduled end, as it stood when the call was made."""
    probability: float
    price: float | None
    cost_to_back: float | None
    cost_to_oppose: float | None
    """Both are None if the market was not tradable."""
    settled_at: float = NEVER
    """When the result came to be known."""
    backed_worth: float | None = None
    opposed_worth: float | None = None
    """What a share of each side paid, or last sold for. None if the stake was returned."""

    @property
    def can_earn_trust(self) -> bool:
        is_offered = self.cost_to_back is not None or self.cost_to_oppose is not None
        return is_offered and self.price is not None and (self.ends_at or 0) > self.made_at


@dataclass(slots=True)
class _Event:
    number: int
    bets_close_at: float
    over_at: float = 0


def join(calls: Iterable[Call]) -> tuple[list[int], list[bool]]:
    """For calls in the order made: each one's event, and whether it shares in the event's bet.

    Both depend only on what was known when the call was made. A call that comes after the event's
    first day, or its first end or result, has no share: otherwise a lost bet could be thinned out
    by adding to it. A topic is free to begin a new event once its last is over.
    """
    for_good: dict[str, _Event] = {}
    for_now: dict[str, _Event] = {}
    taken: set[str] = set()
    numbers, shares, count = [], [], 0
    for call in calls:
        names = (call.contract, call.event, *call.topics)
        event = for_good.get(call.contract) or for_good.get(call.event)
        for name in names:
            if event is None and (live := for_now.get(name)) and call.made_at < live.over_at:
                event = live
        if event is None:
            event, count = _Event(count, call.made_at + SITTING_S), count + 1
        has_share = call.made_at < event.bets_close_at and call.contract not in taken
        if has_share:
            ends_at = call.ends_at or call.settled_at
            event.bets_close_at = min(event.bets_close_at, ends_at, call.settled_at)
            event.over_at = max(event.over_at, ends_at, call.settled_at)
            taken.add(call.contract)
            for_good[call.contract] = for_good[call.event] = event
        for name in names:
            if name not in for_now or for_now[name].over_at <= call.made_at:
                for_now[name] = event
        numbers.append(event.number)
        shares.append(has_share)
    return numbers, shares
