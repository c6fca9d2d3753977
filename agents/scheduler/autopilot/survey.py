"""What each venue has open, read a few times a day."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from agents.scheduler.autopilot.pauses import Pauses
from agents.scheduler.candidates import (
    Candidate,
    Candidates,
    count_listed,
    is_in_scope,
    is_too_soon,
    is_worth_a_duel,
    to_debate,
)
from mesh.errors import MeshError
from shared.clock import now
from shared.config.settings import Settings
from shared.duel.terms import Brief, Choice, frame
from shared.formulas.catalogue import formula_for
from shared.markets.market import BAD_MARKET, UNKNOWN_MARKET, Market
from shared.markets.venues import VENUES, Venues
from shared.protocol.jobs import ScanFilters
from shared.store import autopilot
from shared.store.autopilot import VenueListing
from shared.store.database import Database

_LISTED_EVERY = timedelta(hours=6)


class VenueDown(MeshError):
    """The fault is the venue's, so the market may be read later."""


@dataclass
class _Listed:
    at: datetime
    for_duels: Candidates = field(default_factory=Candidates)
    for_formulas: dict[str, Candidates] = field(default_factory=dict)


@dataclass
class Survey:
    settings: Settings
    database: Database
    venues: Venues
    filters: ScanFilters
    pauses: Pauses
    _listed: dict[str, _Listed] = field(default_factory=dict)
    _unreadable: set[str] = field(default_factory=set)
    """Venues whose last market could not be read. A listing does not show that they are well."""

    @property
    def is_blind(self) -> bool:
        """Whether no venue answers."""
        return all(map(self.pauses.is_resting, self._listed))

    async def refresh(self) -> bool:
        """True if a venue was read anew."""
        due = [venue for venue in self.filters.venues if self._is_due(venue)]
        return any(await asyncio.gather(*map(self._list, due)))

    def for_duels(self) -> Iterator[Candidate]:
        for listed in self._listed.values():
            yield from (each for each in listed.for_duels.values() if not is_too_soon(each.ends_at))

    def for_formula(self, name: str) -> Iterator[Candidate]:
        for listed in self._listed.values():
            yield from listed.for_formulas.get(name, {}).values()

    def pass_over(self, candidate: Candidate) -> None:
        """Until its venue is next listed."""
        del self._listed[candidate.venue].for_duels[candidate.event]

    async def read(self, event: str, markets: Sequence[str]) -> tuple[Market, Choice]:
        """Raises `VenueDown`, or else says why the event will not do."""
        venue = next((name for name in VENUES if event.startswith(f"{name}:")), "delphi")
        if self.pauses.is_resting(venue):
            raise VenueDown(f"{venue} is paused.")
        try:
            market, choice = await to_debate(self.venues, event, markets)
        except MeshError as error:
            if error.code in (BAD_MARKET, UNKNOWN_MARKET):
                raise
            self._unreadable.add(venue)
            await self.pauses.count_failure(venue, error)
            raise VenueDown(str(error)) from None
        if venue in self._unreadable:
            self._unreadable.remove(venue)
            await self.pauses.mend(venue)
        if is_too_soon(market.starts_at, market.end_of(market.favourite.name)):
            raise MeshError(f'"{market.question}" begins or ends within the hour.', BAD_MARKET)
        return market, choice

    def _is_due(self, venue: str) -> bool:
        listed = self._listed.get(venue)
        is_fresh = listed and abs(now() - listed.at) < _LISTED_EVERY
        return not (is_fresh or self.pauses.is_resting(venue))

    async def _list(self, venue: str) -> bool:
        listed = _Listed(now())

        def sort_out(market: Market) -> bool:
            """It wants none, so that every page is read and no whole market is kept."""
            if is_worth_a_duel(market, self.filters, self.settings):
                listed.for_duels.add(market)
            if is_in_scope(market, self.filters) and (
                formula := formula_for(brief_of(market, Choice()), self.settings)
            ):
                listed.for_formulas.setdefault(formula.name, Candidates()).add(market)
            return False

        (listing,) = (await self.venues.open_markets(1, [venue], sort_out)).values()
        if isinstance(listing, MeshError):
            self._listed.pop(venue, None)
            self._unreadable.discard(venue)
            await self.pauses.pause(venue, listing)
            return False
        if venue not in self._unreadable:
            await self.pauses.mend(venue)
        counts = {"listed": count_listed(listing), "events": len(listed.for_duels)}
        async with self.database.writing() as tx:
            await autopilot.save_listing(
                tx, VenueListing(venue=venue, listed_at=listed.at, **counts)
            )
        self._listed[venue] = listed
        return True


def brief_of(market: Market, choice: Choice) -> Brief:
    return Brief.of(market, frame(market, choice), now())
