"""Listing, searching and looking up markets, in the short form that a list shows."""

import asyncio
import time
from typing import Literal

from pydantic import BaseModel

from mesh.errors import MeshError
from shared.clock import Moment, now
from shared.config.settings import Settings
from shared.config.venues import VENUES
from shared.markets.market import Listing, Market, Status, Venue
from shared.markets.venues import Venues

_FRESH_S = 30.0
_MOST_PER_VENUE = 100


class ListedMarket(BaseModel):
    id: str
    venue: Venue
    question: str
    category: str | None
    outcomes: list[str]
    implied_probabilities: list[float | None]
    close_date: Moment | None
    status: Status
    resolution: str | None
    url: str | None
    volume_usd: float | None
    play_money: bool
    starts_at: Moment | None
    tradable: bool
    untradable_reason: str | None
    exclusive: bool
    """Whether at most one of its outcomes can happen."""


class PricedOutcome(BaseModel):
    name: str
    probability: float | None
    market_id: str | None
    """Its id as a market of its own, if it is one contract of an event."""


class MarketDetail(ListedMarket):
    prompt: str
    """The question, and then the rules."""
    market_type: Literal["binary", "multi_outcome"]
    outcomes_list: list[PricedOutcome]
    event: ListedMarket | None
    """The ladder or other event that it is one market of, which a duel can price as a whole."""
    event_error: str | None
    """Why `event` could not be read, if that is why it is null."""


class MarketList(BaseModel):
    markets: list[ListedMarket]
    skipped: list[str]
    """A reason for each market that could not be read."""
    errors: dict[str, str]
    """The error of each venue that failed."""
    partial: dict[str, str]
    """The reason for each venue that answered only in part."""


class OpenMarkets(MarketList):
    cached: bool
    fetched_at: Moment


class VenueLine(BaseModel):
    name: str
    title: str
    play_money: bool
    lacks_key: bool
    account: str | None
    """What names an account there, if one can be followed."""


class VenueList(BaseModel):
    venues: list[VenueLine]


def venue_list(settings: Settings) -> VenueList:
    return VenueList(
        venues=[
            VenueLine(
                name=name,
                title=each.title,
                play_money=each.is_play_money(settings),
                lacks_key=each.lacks_key(settings),
                account=each.account,
            )
            for name, each in VENUES.items()
        ]
    )


class Listings:
    """A reader of market listings, which caches each venue's open markets for half a minute."""

    def __init__(self, venues: Venues) -> None:
        self._venues = venues
        self._by_venue: dict[str, Listing | MeshError] = {}
        self._fetched_at = now()
        self._fresh_until = 0.0
        self._fetching = asyncio.Lock()

    async def open_markets(self, venue: str | None, *, refresh: bool) -> OpenMarkets:
        async with self._fetching:
            cached = not refresh and time.monotonic() < self._fresh_until
            if not cached:
                await self._fetch()
        asked = {name: each for name, each in self._by_venue.items() if venue in (None, name)}
        return OpenMarkets(**dict(_merged(asked)), cached=cached, fetched_at=self._fetched_at)

    async def search(self, words: str, most_per_venue: int) -> MarketList:
        return _merged(await self._venues.search(words, most_per_venue, by_event=True))

    async def detail(self, id: str) -> MarketDetail:
        market = await self._venues.find(id)
        event = await self._venues.event_around(market)
        return MarketDetail(
            **dict(_listed(market)),
            prompt=f"{market.question}\n\n{market.rules}".strip(),
            market_type="binary" if market.is_binary else "multi_outcome",
            event=_listed(event) if isinstance(event, Market) else None,
            event_error=str(event) if isinstance(event, MeshError) else None,
            outcomes_list=[
                PricedOutcome(name=each.name, probability=each.price, market_id=each.contract)
                for each in market.outcomes
            ],
        )

    async def _fetch(self) -> None:
        self._by_venue = await self._venues.open_markets(_MOST_PER_VENUE)
        self._fetched_at = now()
        any_answered = any(isinstance(found, Listing) for found in self._by_venue.values())
        self._fresh_until = time.monotonic() + _FRESH_S if any_answered else 0.0


def partial_in(by_venue: dict[str, Listing | MeshError]) -> dict[str, str]:
    """Return why each partial listing is so, by venue."""
    listings = ((name, each) for name, each in by_venue.items() if isinstance(each, Listing))
    return {name: each.partial for name, each in listings if each.partial}


def _merged(by_venue: dict[str, Listing | MeshError]) -> MarketList:
    listings = [found for found in by_venue.values() if isinstance(found, Listing)]
    errors = {name: found for name, found in by_venue.items() if isinstance(found, MeshError)}
    if not listings:
        raise MeshError(" ".join(map(str, errors.values())), next(iter(errors.values())).code)
    return MarketList(
        markets=[_listed(market) for each in listings for market in each.markets],
        skipped=[reason for each in listings for reason in each.skipped],
        errors={name: str(error) for name, error in errors.items()},
        partial=partial_in(by_venue),
    )


def _listed(market: Market) -> ListedMarket:
    """Return a market's short form."""
    reshaped = {
        "id": market.ref,
        "outcomes": [outcome.name for outcome in market.outcomes],
        "implied_probabilities": [outcome.price for outcome in market.outcomes],
        "close_date": market.closes_at,
        "tradable": market.tradable,
        "untradable_reason": market.untradable_reason,
    }
    return ListedMarket.model_validate(dict(market) | reshaped)
