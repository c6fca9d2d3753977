"""What each venue has open, read a few times a day."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import timedelta

from agents.scheduler.autopilot.circuit_breaker import CircuitBreaker
from agents.scheduler.candidates import (
    Candidate,
    Candidates,
    count_listed,
    ends_by,
    is_in_scope,
    is_too_soon,
    is_worth_a_duel,
    to_debate,
)
from agents.scheduler.research_value import can_research_help, has_a_tight_spread
from mesh.errors import MeshError
from shared.clock import now
from shared.config.settings import Settings
from shared.config.venues import venue_of
from shared.duel.terms import Brief, Choice, frame
from shared.formulas.catalogue import formula_for
from shared.markets.market import BAD_MARKET, UNKNOWN_MARKET, Market
from shared.markets.paging import ListingQuery
from shared.markets.venues import Venues
from shared.protocol.jobs import ScanFilters
from shared.services.drift.tally import Tally
from shared.store import autopilot, drift
from shared.store.autopilot import VenueListing
from shared.store.database import Database

_LISTED_EVERY, _RESUMED_AFTER = timedelta(hours=6), timedelta(minutes=5)


class VenueDown(MeshError):
    """Raised when the venue is at fault, so that the market may be read later."""


class _Listed:
    """One listing of a venue, as far as it has been read."""

    def __init__(self, venue: str, listings: "VenueListings") -> None:
        self._filters, self._settings = listings.filters, listings.settings
        self.at = self.tried_at = now()
        self.for_duels = Candidates()
        self.for_formulas: dict[str, Candidates] = {}
        self.tally = Tally(venue, self._settings)
        self.is_stuck = False
        """Whether going on after a break brought no page, as when a cursor has expired."""
        query = ListingQuery(ends_by=ends_by(self._filters))
        self.reader = listings.venues.listing(venue, query, self._take)

    def _take(self, market: Market) -> bool:
        """Note a market as a candidate. Return False, so that the listing keeps no whole market."""
        self.tally.add(market)
        if is_worth_paying_for(market, self._filters, self._settings):
            self.for_duels.add(market)
        if is_in_scope(market, self._filters) and (
            formula := formula_for(market.question, self._settings)
        ):
            self.for_formulas.setdefault(formula.name, Candidates()).add(market)
        return False


@dataclass
class VenueListings:
    settings: Settings
    database: Database
    venues: Venues
    filters: ScanFilters
    breaker: CircuitBreaker
    _listed: dict[str, _Listed] = field(default_factory=dict)
    _unreadable: set[str] = field(default_factory=set)
    """Venues whose last market could not be read. A listing does not show that they are well."""

    @property
    def are_all_down(self) -> bool:
        """Whether no venue answers."""
        return all(map(self.breaker.is_resting, self._listed))

    async def refresh(self) -> bool:
        """List the venues that are due, and return whether any was read."""
        due = [venue for venue in self.filters.venues if self._is_due(venue)]
        return any(await asyncio.gather(*map(self._list, due)))

    def for_duels(self) -> Iterator[Candidate]:
        for listed in self._listed.values():
            yield from (each for each in listed.for_duels.values() if not is_too_soon(each.ends_at))

    def for_formula(self, name: str) -> Iterator[Candidate]:
        for listed in self._listed.values():
            yield from listed.for_formulas.get(name, {}).values()

    def skip(self, candidate: Candidate) -> None:
        """Leave an event out until its venue is next listed."""
        del self._listed[candidate.venue].for_duels[candidate.event]

    async def read(self, event: str, markets: Sequence[str]) -> tuple[Market, Choice]:
        """Read an event afresh. Raises `VenueDown`, or a `MeshError` if it cannot be debated."""
        venue = venue_of(event) or event
        if self.breaker.is_resting(venue):
            raise VenueDown(f"{venue} is paused.")
        try:
            market, choice = await to_debate(self.venues, event, markets)
        except MeshError as error:
            if error.code in (BAD_MARKET, UNKNOWN_MARKET):
                raise
            self._unreadable.add(venue)
            await self.breaker.count_failure(venue, error)
            raise VenueDown(str(error)) from None
        if venue in self._unreadable:
            self._unreadable.remove(venue)
            await self.breaker.reset(venue)
        if is_too_soon(market.starts_at, market.end_of(market.favourite.name)):
            raise MeshError(f'"{market.question}" begins or ends within the hour.', BAD_MARKET)
        return market, choice

    def _is_due(self, venue: str) -> bool:
        listed = self._listed.get(venue)
        if listed and listed.reader.has_more:
            is_fresh = abs(now() - listed.tried_at) < _RESUMED_AFTER
        else:
            is_fresh = listed is not None and abs(now() - listed.at) < _LISTED_EVERY
        return not (is_fresh or self.breaker.is_resting(venue))

    async def _list(self, venue: str) -> bool:
        """Go on with a listing that broke off, or else begin another."""
        listed = self._listed.get(venue)
        can_go_on = listed and listed.reader.has_more and not listed.is_stuck
        if not (listed and can_go_on and abs(now() - listed.at) < _LISTED_EVERY):
            listed = _Listed(venue, self)
        before = listed.reader.pages_read
        try:
            listing = await listed.reader.read()
        except MeshError as error:
            self._listed.pop(venue, None)
            self._unreadable.discard(venue)
            await self.breaker.pause(venue, error)
            return False
        listed.tried_at, listed.is_stuck = now(), listed.reader.pages_read == before
        if venue not in self._unreadable:
            await self.breaker.reset(venue)
        partial = listing.partial
        if partial and listed.reader.has_more:
            partial += " The autopilot tries the rest in five minutes."
        counts = {"listed": count_listed(listing), "events": len(listed.for_duels)}
        async with self.database.writing() as tx:
            await autopilot.save_listing(
                tx, VenueListing(venue=venue, listed_at=listed.at, partial=partial, **counts)
            )
            await drift.add(tx, listed.tally.counts(listing))
        self._listed[venue] = listed
        return True


def is_worth_paying_for(market: Market, filters: ScanFilters, settings: Settings) -> bool:
    """Return whether a stranger's market is worth a duel. Naming a category asks for all of it."""
    return (
        is_worth_a_duel(market, filters, settings)
        and has_a_tight_spread(market)
        and (bool(filters.category) or can_research_help(market))
    )


def brief_of(market: Market, choice: Choice) -> Brief:
    return Brief.of(market, frame(market, choice), now())
