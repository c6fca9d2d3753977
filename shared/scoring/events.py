"""Joining markets into events. An event is all that one fact decides, and it counts once."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

NEVER = math.inf
SAME_AS = "same as "
"""Begins a topic that names a market on another venue. Such topics come last."""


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
    """This and `cost_to_back` are None if the market was not tradable."""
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
    began_at: float
    over_at: float = 0


class Events:
    """Assigns calls to events, in the order made. A later call never changes an earlier one's.

    Only the calls that begin an event share in its bet. Whoever makes a later one has seen how the
    bet is going, and could thin out a loss by adding to it. A topic is free to begin a new event
    once its last is over.
    """

    def __init__(self) -> None:
        self._permanent: dict[str, _Event] = {}
        self._until_over: dict[str, _Event] = {}
        self._count = 0

    def place(self, call: Call) -> tuple[int, bool]:
        """Return a call's event, and whether it shares in the event's bet."""
        contract, venues_event, topics, made_at = call[:4]
        permanent, until_over = self._permanent, self._until_over
        event = permanent.get(contract) or permanent.get(venues_event)
        if topics and topics[-1].startswith(SAME_AS):
            topics = tuple(each.removeprefix(SAME_AS) for each in topics)
            event = event or next(filter(None, map(permanent.get, topics)), None)
        free = []
        for name in (contract, venues_event, *topics):
            if (live := until_over.get(name)) is None or live.over_at <= made_at:
                free.append(name)
            elif event is None:
                event = live
        if event is None:
            event = _Event(self._count, made_at)
            self._count += 1
        has_share = made_at == event.began_at and contract not in permanent
        if has_share:
            event.over_at = max(event.over_at, call.ends_at or 0, call.settled_at)
            permanent[contract] = permanent[venues_event] = event
        for name in free:
            if name not in permanent:
                until_over[name] = event
        return event.number, has_share


def events_of(calls: Iterable[Call]) -> list[int]:
    return [number for number, _ in map(Events().place, calls)]
