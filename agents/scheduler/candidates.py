"""Filters the venues' listings down to the events that a job may debate."""

import asyncio
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Self

from mesh.errors import MeshError
from mesh.text import counted
from shared.clock import now
from shared.config.settings import Settings
from shared.config.venues import VENUES
from shared.duel.terms import Choice, frame
from shared.json_service import SERVICE_FAILED
from shared.markets.games import Game
from shared.markets.listing import ListingReader
from shared.markets.market import BAD_MARKET, Listing, Market
from shared.markets.paging import ListingQuery
from shared.markets.venues import Venues
from shared.protocol.jobs import ScanFilters
from shared.scoring.topics import topics_of
from shared.services.drift.tally import Tally
from shared.store.drift import DriftCount

_WAITS_AFTER_A_BREAK_S = (1.0, 10.0)
"""The waits before going on with a listing, which outlast the pause after a run of 429s."""
_TOO_SOON = timedelta(hours=1)
_SKIPS_NAMED = 5
_COIN_FLIP = re.compile(
    r"\b(?:up or down|price up|price down)\b.*\d ?(?:[ap]m|m|mins?|minutes?|h|hours?)\b", re.I
)
"""Which way a price goes over minutes, or an hour. These are listed long before they begin."""


@dataclass(slots=True)
class Candidate:
    """An event, with as little of its markets as choosing needs, since thousands are kept."""

    event: str
    """The id of the venue's event, or else of the market."""
    venue: str
    question: str
    subject: str | None
    is_play_money: bool
    markets: list[str] = field(default_factory=list)
    ends_at: datetime | None = None
    """When the last of its markets ends."""
    liquidity_usd: Decimal = Decimal(0)
    game: Game | None = None

    @classmethod
    def of(cls, market: Market) -> Self:
        return cls(
            *(market.event_id or market.ref, market.venue, market.question),
            *(market.category, market.play_money),
            game=market.game,
        )

    @property
    def topics(self) -> tuple[str, ...]:
        return *topics_of(self.question), *(self.game.topics if self.game else ())


class Candidates(dict[str, Candidate]):
    """Candidates by event id."""

    @classmethod
    def alone(cls, market: Market) -> Candidate:
        """Return the candidate that has only this market."""
        (found := cls()).add(market)
        return found.popitem()[1]

    def add(self, market: Market) -> None:
        fresh = Candidate.of(market)
        event = self.setdefault(fresh.event, fresh)
        event.markets.append(market.ref)
        event.ends_at = max(filter(None, (event.ends_at, market.closes_at)), default=None)
        event.liquidity_usd += market.liquidity_usd or 0


@dataclass
class Shortlist:
    """The events that pass a scan's filters, and what there is to say of the rest."""

    candidates: Candidates = field(default_factory=Candidates)
    notices: list[str] = field(default_factory=list)
    partial: dict[str, str] = field(default_factory=dict)
    """By venue, why some or all of its markets were not read."""
    drift: list[DriftCount] = field(default_factory=list)


async def list_candidates(venues: Venues, filters: ScanFilters, settings: Settings) -> Shortlist:
    """Return the events that pass the filters, from every page: the soonest may be listed last."""
    found, unknown, misfits = Shortlist(), Counter[str](), Counter[str]()
    tallies = {name: Tally(name, settings) for name in filters.venues}

    def take(market: Market) -> bool:
        tallies[market.venue].add(market)
        if filters.category and not _subjects(market):
            unknown["category"] += 1
        if filters.min_liquidity_usd and market.liquidity_usd is None:
            unknown["figure for liquidity"] += 1
        if why := _why_left_out(market, filters, settings):
            misfits[why] += 1
        else:
            found.candidates.add(market)
        return False  # So that no whole market is kept.

    query = ListingQuery(ends_by=ends_by(filters), min_liquidity_usd=filters.min_liquidity_usd)
    answers = await asyncio.gather(*(_read(venues.listing(v, query, take)) for v in filters.venues))
    listings = []
    for name, answer in zip(filters.venues, answers, strict=True):
        if isinstance(answer, Listing):
            listings.append(answer)
            found.drift += tallies[name].counts(answer)
            found.partial |= {name: answer.partial} if answer.partial else {}
        elif VENUES[name].lacks_key(settings):
            found.notices.append(str(answer))
        else:
            found.partial[name] = str(answer)
    if not listings:
        raise MeshError(" ".join([*found.notices, *found.partial.values()]), SERVICE_FAILED)
    passed = sum(len(each.markets) for each in found.candidates.values())
    untradable = sum((Counter(each.untradable) for each in listings), Counter[str]())
    found.notices += [
        *(f"Skipped: {why}" for each in listings for why in _abridged(each.skipped)),
        f"{passed} of {sum(map(count_listed, listings))} listed markets pass the filters.",
        *(
            f"Left out {counted(count, 'market')} that cannot be traded: {why}."
            for why, count in untradable.items()
        ),
        *(
            f"Left out {counted(count, 'market')} listed with no {what}."
            for what, count in unknown.items()
        ),
        *(f"Left out {counted(n, 'market')}: {why}." for why, n in misfits.items() if not passed),
    ]
    if len(found.candidates) < passed:
        found.notices.append(f"Each event is debated once, which leaves {len(found.candidates)}.")
    return found


async def _read(reader: ListingReader) -> Listing | MeshError:
    """Read a listing, going on after each break until a page has failed through every wait."""
    try:
        listing = await reader.read()
    except MeshError as error:
        return error
    failures = 0
    while reader.has_more and failures < len(_WAITS_AFTER_A_BREAK_S):
        await asyncio.sleep(_WAITS_AFTER_A_BREAK_S[failures])
        before = reader.pages_read
        listing = await reader.read()
        failures = 0 if reader.pages_read > before else failures + 1
    return listing


def ends_by(filters: ScanFilters) -> datetime | None:
    return now() + filters.closes_within if filters.closes_within else None


def count_listed(listing: Listing) -> int:
    return len(listing.markets) + sum(listing.untradable.values()) + listing.unwanted


def is_in_scope(market: Market, filters: ScanFilters) -> bool:
    """Return whether a market is worth even a forecast that costs nothing."""
    return not _why_out_of_scope(market, filters)


def is_worth_a_duel(market: Market, filters: ScanFilters, settings: Settings) -> bool:
    return not _why_left_out(market, filters, settings)


def _why_out_of_scope(market: Market, filters: ScanFilters) -> str | None:
    left = market.closes_at - now() if market.closes_at else timedelta.max
    if (filters.category or "").casefold() not in " ".join(_subjects(market)).casefold():
        return "not in that category"
    if left > (filters.closes_within or timedelta.max):
        return "closing too late"
    if is_too_soon(market.starts_at, market.closes_at):
        return "starting or closing within an hour"
    return "a coin flip on a price" if _COIN_FLIP.search(market.question) else None


def _why_left_out(market: Market, filters: ScanFilters, settings: Settings) -> str | None:
    if (market.liquidity_usd or 0) < filters.min_liquidity_usd:
        return "too little liquidity"
    if is_long_shot(market, settings):
        return "priced too near 0% or 100%"
    return _why_out_of_scope(market, filters)


def is_long_shot(market: Market, settings: Settings) -> bool:
    """Return whether a market is priced too near 0 or 1 for any position to be advised."""
    price = market.outcomes[0].price if market.is_binary else market.favourite.price
    return price is None or min(price, 1 - price) < settings.mesh_long_shot_price


def is_too_soon(*moments: datetime | None) -> bool:
    return any(each and each - now() <= _TOO_SOON for each in moments)


async def to_debate(venues: Venues, event: str, markets: Sequence[str]) -> tuple[Market, Choice]:
    """Read an event's markets as a whole, or its only one, as they stand now.

    A listing leaves out some rules and fees, and may be hours old.
    """
    market, choice = None, Choice()
    if len(markets) > 1:
        with suppress(MeshError):  # An event that cannot be read whole still has its first market.
            whole = await venues.find(event)
            # A game's event stands for its winner, which may not have passed.
            if not whole.is_binary or whole.ref in markets:
                market, choice = whole, Choice(contracts=[*markets])
    market = market or await venues.find(markets[0])
    if reason := frame(market, choice).why_untradable(market):
        raise MeshError(f'"{market.question}" is not tradable: {reason}.', BAD_MARKET)
    return market, choice


def _abridged(reasons: list[str]) -> list[str]:
    if len(reasons) <= _SKIPS_NAMED + 1:
        return reasons
    return [*reasons[:_SKIPS_NAMED], f"{len(reasons) - _SKIPS_NAMED} more."]


def _subjects(market: Market) -> list[str]:
    return [each for each in (market.category, *market.tags) if each]
