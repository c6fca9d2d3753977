"""Finds the markets that a trader's positions are in, and what each would sell for."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from decimal import Decimal

from pydantic import ValidationError

from agents.bookkeeper import position_values
from mesh.errors import MeshError, explain
from mesh.text import one_line
from shared.config.venues import VENUES, one_of, venue_of
from shared.duel.assessment import Margins
from shared.json_service import SERVICE_FAILED
from shared.markets.costs import complement
from shared.markets.market import BAD_MARKET, Market, Outcome
from shared.markets.moves import Level, Reading
from shared.markets.order_books import AT_QUOTE
from shared.markets.positions import Bid, HeldQuote, Lot, bids_for, side_in, side_with_book
from shared.markets.purchases import Purchase
from shared.markets.venues import Venues
from shared.store.holdings import Holding

_AT_ONCE = 4
_BOOK_LASTS = timedelta(hours=1)
_FAILURES_IN_A_ROW = 4
_HELD_AT = {name: each.title for name, each in VENUES.items() if not each.is_pool}
_OTHER_VENUES = f"Only positions at {one_of([*_HELD_AT.values()])} can be held."


@dataclass
class PricedHoldings:
    holdings: list[Holding] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    purchases: list[Purchase] = field(default_factory=list)
    is_partial: bool = False
    """A venue was down, so what is missing may still be held."""
    unread: set[str] = field(default_factory=set)
    """The markets that an account held, and may still hold, whose rows were skipped."""


@dataclass
class _Side:
    market: Market
    outcome: Outcome
    backs: bool
    lots: list[Lot] = field(default_factory=list)


class HoldingPricer:
    """Prices holdings for one job. It reads each market once, and skips a venue that is down."""

    def __init__(self, venues: Venues, margins: Margins, earlier: Sequence[Holding] = ()) -> None:
        """The books of the `earlier` holdings are read again only if moved, or after an hour."""
        self._earlier = {(e.market_id, e.outcome, e.backs, e.shares): e for e in earlier}
        self._margins = margins
        self._venues = venues
        self._places = asyncio.Semaphore(_AT_ONCE)
        self._markets: dict[str, Market | MeshError] = {}
        self._failures: dict[str, list[MeshError]] = {}

    async def price_lots(
        self, source: str, lots: Sequence[Lot], known: Sequence[Holding] = ()
    ) -> PricedHoldings:
        """Add up lots by side and price them. Their markets are read in batches."""
        quotes = await self._venues.requote_many([each.market for each in known])
        by_book = {each.book: quotes[each.market_id] for each in known if each.book}
        new = (lot.market for lot in lots if lot.book not in by_book)
        self._markets |= await self._venues.named_together(new)
        priced, sides = PricedHoldings(), dict[tuple[str, str, bool], _Side]()
        for lot in lots:
            try:
                side = await self._side_of(lot, by_book)
            except MeshError as error:
                priced.skipped.append(": ".join(filter(None, (lot.where, str(error)))))
                priced.is_partial |= error.code == SERVICE_FAILED
                continue
            key = side.market.ref, side.outcome.name, side.backs
            sides.setdefault(key, side).lots.append(lot)
        first = {each.side_id: each.quote.first_level for each in known}
        for held in await asyncio.gather(*(self._holding(source, e) for e in sides.values())):
            if isinstance(held, str):
                priced.skipped.append(held)
            else:
                held.quote.first_level = first.get(held.side_id) or held.quote.first_level
                priced.holdings.append(held)
        return priced

    async def reprice(self, holdings: Sequence[Holding]) -> list[Holding]:
        """Return the holdings at fresh prices. An unreadable one keeps its last, and says why."""
        quotes = await self._venues.requote_many([each.market for each in holdings])

        async def priced(held: Holding) -> Holding:
            market = quotes[held.market_id]
            if isinstance(market, MeshError):
                return held.model_copy(update={"trouble": str(market)})
            outcome, backs = side_with_book(market, held.book) or (
                market.named(held.outcome),
                held.backs,
            )
            if outcome is None:
                return held.model_copy(update={"trouble": "Its outcome is no longer listed."})
            quote = await self._quote(_Side(market, outcome, backs), held.shares)
            quote.first_level = held.quote.first_level or quote.first_level
            fresh = {"market": market, "quote": quote, "margins": self._margins, "trouble": None}
            return held.model_copy(update=fresh)

        return await asyncio.gather(*map(priced, holdings))

    async def _side_of(self, lot: Lot, by_book: Mapping[str, Market | MeshError]) -> _Side:
        """Return the side that a lot holds, in its outcome's own market if it has one."""
        market = by_book.get(lot.book or "") or await self._market(lot.market)
        if isinstance(market, MeshError):
            raise market
        outcome, backs = side_in(market, lot)
        if outcome.contract:
            market = await self._market(outcome.contract)
            return _Side(market, market.outcomes[not backs], True)
        return _Side(market, outcome, backs)

    async def _market(self, typed: str) -> Market:
        venue = venue_of(typed) or next((name for name in VENUES if name in typed.lower()), "")
        failures = self._failures.setdefault(venue, [])
        if typed not in self._markets and len(failures) < _FAILURES_IN_A_ROW:
            try:
                self._markets[typed] = await self._find(typed)
                failures.clear()
            except MeshError as error:
                self._markets[typed] = error
                failures += [error] * (error.code == SERVICE_FAILED)
        found = self._markets.get(typed) or failures[-1]
        if isinstance(found, MeshError):
            raise found
        return found

    async def _find(self, typed: str) -> Market:
        market = await self._venues.named(typed)
        if market.venue == "question":
            said = f'"{one_line(typed, 80)}" is not a market; give its link or its id.'
            raise MeshError(said, BAD_MARKET)
        if market.venue not in _HELD_AT:
            raise MeshError(_OTHER_VENUES, BAD_MARKET)
        return market

    async def _holding(self, source: str, side: _Side) -> Holding | str:
        market, outcome, backs = side.market, side.outcome, side.backs
        shares, costs = sum(lot.shares for lot in side.lots), [lot.cost for lot in side.lots]
        try:
            return Holding.model_validate(
                {
                    "source": source,
                    "market_id": market.ref,
                    "outcome": outcome.name,
                    "backs": backs,
                    **position_values.contract_side(market, outcome, backs),
                    "book": outcome.books and outcome.books[not backs],
                    "shares": shares,
                    "cost": None if None in costs else sum(filter(None, costs)),
                    "market": market,
                    "quote": await self._quote(side, Decimal(shares)),
                    "margins": self._margins,
                }
            )
        except ValidationError as error:
            return f"{side.lots[-1].where}: with the same side's other rows, {explain(error)}"

    async def _quote(self, side: _Side, shares: Decimal) -> HeldQuote:
        market, outcome, backs = side.market, side.outcome, side.backs
        bids: list[Bid] | None = None
        priced_by, bids_read_at = None, None
        has_stopped = position_values.has_stopped(market, outcome)
        if not has_stopped and position_values.selling_price(market, outcome, backs) is not None:
            bids = []
            if last := self._unmoved(side, shares):
                bids, priced_by, bids_read_at = last.bids, last.priced_by, last.bids_read_at
            elif other_side := position_values.cost_of(outcome, not backs):
                async with self._places:
                    depth = await self._venues.depth(market, outcome, not backs)
                bids, priced_by = bids_for(shares, depth, other_side), depth.name
                bids_read_at = None if priced_by == AT_QUOTE else market.fetched_at
        reading = Reading.of(outcome, backs, market.fetched_at)
        return HeldQuote(
            price=outcome.price if backs else complement(outcome.price),
            cost_to_add=position_values.cost_of(outcome, backs),
            bids=bids,
            priced_by=priced_by,
            untradable_reason=market.why_untradable(outcome.name),
            paid=outcome.payout and (outcome.payout if backs else outcome.payout.opposite),
            read_at=market.fetched_at,
            bids_read_at=bids_read_at,
            first_level=Level.at(reading) if reading and not has_stopped else None,
        )

    def _unmoved(self, side: _Side, shares: Decimal) -> HeldQuote | None:
        """Return a side's last quote, if its book is recent and its best prices are the same."""
        held = self._earlier.get((side.market.ref, side.outcome.name, side.backs, shares))
        if held is None or held.quote.bids_read_at is None:
            return None
        was, outcome = held.market.named(held.outcome), side.outcome
        is_recent = abs(side.market.fetched_at - held.quote.bids_read_at) < _BOOK_LASTS
        is_same = was and all(
            position_values.cost_of(was, backs) == position_values.cost_of(outcome, backs)
            for backs in (True, False)
        )
        return held.quote if is_recent and is_same else None
