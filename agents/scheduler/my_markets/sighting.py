"""One side of a market as one check found it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from shared.markets.costs import complement
from shared.markets.market import Market, Outcome
from shared.markets.moves import Move, Reading
from shared.markets.tradable import Halt
from shared.services.my_markets.entries import MySide
from shared.store.moves import FollowedSide

_WITH_NO_REAL_PRICE = ("wide", "one_sided", "untraded", "unread")
_WORTH_REPRICING = Decimal("0.005")
"""The least change that is worth a request for a holding's order book."""


@dataclass
class Sighting:
    side: MySide
    market: Market
    state: FollowedSide
    """What will be stored of it. Whoever tells of it notes that here."""
    halt_before: Halt | None
    is_first: bool
    """Whether it has never been seen before."""
    reading: Reading | None = None
    move: Move | None = None

    @cached_property
    def _found(self) -> tuple[Outcome, bool] | None:
        return self.side.outcome_in(self.market)

    @property
    def halt(self) -> Halt | None:
        halt = self._found[0].obstacle if self._found else "closed"
        return halt if self.market.status == "open" or halt == "disputed" else "closed"

    @property
    def price(self) -> Decimal | None:
        """What a share has paid, or else its price, even in play. None if it has no real one."""
        if self.reading:
            return self.reading.price
        if self._found is None or self.halt in _WITH_NO_REAL_PRICE:
            return None
        outcome, backs = self._found
        price = outcome.payout.per_share if outcome.payout else outcome.price
        return price if backs else complement(price)

    @property
    def has_just_paid(self) -> bool:
        """Whether the venue has a result that the stored holding lacks."""
        has_paid = self._found is not None and self._found[0].payout is not None
        return has_paid and bool(self.side.held) and not self.side.is_paid

    @property
    def has_left_its_stored_price(self) -> bool:
        if (price := self.price) is None or self.side.is_paid:
            return False
        stored = (each.quote.price for each in self.side.held)
        return any(each is None or abs(price - each) >= _WORTH_REPRICING for each in stored)

    @property
    def rules(self) -> str:
        own = self._found[0].rules if self._found else ""
        return f"{self.market.rules}\n{own}".strip()


def by_event(sightings: Iterable[Sighting]) -> dict[str, list[Sighting]]:
    events = defaultdict[str, list[Sighting]](list)
    for each in sightings:
        events[each.side.event_id].append(each)
    return events
