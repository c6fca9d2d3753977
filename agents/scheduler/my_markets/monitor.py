"""Reads the price of all that is held or watched, and passes on what has changed."""

from collections import defaultdict, deque
from collections.abc import Awaitable, Callable, Collection
from dataclasses import dataclass, field
from datetime import timedelta
from decimal import Decimal

from agents.scheduler.my_markets.move_alerts import alert_moves
from agents.scheduler.my_markets.news_alerts import (
    alert_closes,
    alert_results,
    alert_rules,
    alert_winnings,
)
from agents.scheduler.my_markets.sighting import Sighting
from shared.clock import now
from shared.config.settings import Settings
from shared.config.venues import VENUES
from shared.markets.market import Market
from shared.markets.moves import READINGS, REAL_MOVE, PriceRange, Reading, with_mark
from shared.markets.venues import Venues
from shared.services.my_markets.entries import MySide, my_sides
from shared.store import moves
from shared.store.database import Database
from shared.store.moves import FollowedSide

_READ_ALONE = 25
"""How many markets one check reads at a venue that takes a request for each."""
_DAY = timedelta(days=1)
_LONG_GAP = timedelta(hours=36)
_SAVED_EVERY = timedelta(minutes=10)
_TIMES = {"read_at": True, "range": {"high": {"seen_at"}, "low": {"seen_at"}}}


@dataclass
class MarketMonitor:
    settings: Settings
    database: Database
    venues: Venues
    reprice: Callable[[Collection[str]], Awaitable[None]]
    """Has the holdings in these markets priced again, so that their worth keeps up with the price.

    A lost holding is then seen to have lost, before its wallet stops listing it.
    """
    _readings: dict[str, deque[Reading]] = field(default_factory=dict)
    _unsaved: dict[str, FollowedSide] = field(default_factory=dict)
    """Sides of which only the times have changed, which is not worth a write at each check."""
    _turns: dict[str, int] = field(default_factory=dict)
    """The number of the check that last asked for each market."""
    _checks: int = 0

    async def check(self) -> None:
        async with self.database.reading() as tx:
            sides, stored = await my_sides(tx), await moves.followed(tx)
            rules = await moves.rules(tx)
        if not (sides or stored):
            return
        known = stored | self._unsaved
        seen = [self._see(*each, known.get(each[0].key)) for each in await self._read(sides)]
        keys = {each.key for each in sides}
        gone = [key for key in stored if key not in keys and not _has_just_ended(stored[key])]
        async with self.database.writing() as tx:
            moved = await alert_moves(tx, self.settings, seen)
            await alert_results(tx, self.settings, seen)
            await alert_closes(tx, self.settings, seen)
            await alert_winnings(tx, self.settings, seen)
            changed = [each for each in seen if _differs(each.state, stored.get(each.side.key))]
            for each in changed:
                await moves.save_side(tx, each.side.key, each.state)
            await alert_rules(tx, self.settings, seen, rules)
            await moves.forget_sides(tx, gone)
        latest = self._unsaved | {each.side.key: each.state for each in seen}
        self._unsaved = {key: each for key, each in latest.items() if key in keys}
        self._readings = {key: each for key, each in self._readings.items() if key in keys}
        behind = [e.side.market_id for e in seen if e.has_just_paid or e.has_left_its_stored_price]
        if moved or behind:
            await self.reprice({*moved, *behind})

    async def _read(self, sides: list[MySide]) -> list[tuple[MySide, Market]]:
        """Return each side whose turn it is with its market. One that has paid costs no request."""
        by_venue = defaultdict[str, dict[str, Market]](dict)
        for side in sorted(sides, key=self._place_in_line):
            if not side.is_paid and side.market.venue in VENUES:
                by_venue[side.market.venue].setdefault(side.market_id, side.market)
        due = [
            market
            for venue, markets in by_venue.items()
            for market in [*markets.values()][
                : None if VENUES[venue].reads_in_batches else _READ_ALONE
            ]
        ]
        self._checks += 1
        turns = self._turns | {each.ref: self._checks for each in due}
        self._turns = {each.market_id: turns.get(each.market_id, 0) for each in sides}
        quotes = await self.venues.requote_many(due)
        found = ((e, e.market if e.is_paid else quotes.get(e.market_id)) for e in sides)
        return [(side, market) for side, market in found if isinstance(market, Market)]

    def _place_in_line(self, side: MySide) -> tuple[bool, int]:
        """Put first a side whose move may need confirming, and then the one read longest ago."""
        prices = [each.price for each in self._readings.get(side.key, ())]
        is_calm = not prices or (len(prices) == READINGS and max(prices) - min(prices) < REAL_MOVE)
        return is_calm, self._turns.get(side.market_id, 0)

    def _see(self, side: MySide, market: Market, was: FollowedSide | None) -> Sighting:
        at = now()
        state = was.model_copy(deep=True) if was else _as_first_seen(side)
        sighting = Sighting(side, market, state, halt_before=state.halt, is_first=was is None)
        readings = self._readings.setdefault(side.key, deque(maxlen=READINGS))
        sighting.reading = reading = side.reading_in(market, at)
        if at - state.read_at > _LONG_GAP:
            state.resumed_at = at
        state.read_at, state.halt = at, sighting.halt
        state.real_shares = Decimal(0) if market.play_money else side.shares
        if (price := sighting.price) is not None:
            state.price, state.marks = price, with_mark(state.marks, price, at)
        if reading is None:
            readings.clear()
            if state.halt in ("in_play", "over"):
                state.range = None
            return sighting
        readings.append(reading)
        if state.range is None:
            state.range = PriceRange.at(reading)
        elif len(readings) == READINGS:
            sighting.move = state.range.follow(readings)
            state.has_untold_move = sighting.move is not None
        return sighting


def _as_first_seen(side: MySide) -> FollowedSide:
    """Begin from the price at which the trader added it, unless that was long ago."""
    state, market = FollowedSide(read_at=now()), side.market
    levels = filter(None, (each.quote.first_level for each in side.held))
    known = [Reading(each.price, each.spread, each.seen_at) for each in levels]
    known += filter(None, [side.reading_in(market, market.fetched_at)])
    recent = (each for each in known if now() - each.at < _DAY)
    if first := min(recent, key=lambda each: each.at, default=None):
        state.range, state.marks = PriceRange.at(first), [(first.at, first.price)]
    return state


def _differs(state: FollowedSide, stored: FollowedSide | None) -> bool:
    if stored is None or abs(state.read_at - stored.read_at) >= _SAVED_EVERY:
        return True
    return state.model_dump(exclude=_TIMES) != stored.model_dump(exclude=_TIMES)  # type: ignore[arg-type]


def _has_just_ended(state: FollowedSide) -> bool:
    """Whether a side left its account by ending, so that it still counts in the day's change."""
    return state.halt in ("closed", "proposed", "over") and now() - state.read_at < _DAY
