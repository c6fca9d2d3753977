"""Listing and looking up markets."""

from pydantic import BaseModel, Field

from shared.config.venues import VENUES
from shared.services.listings import MarketDetail, MarketList, OpenMarkets, VenueList, venue_list
from shared.services.matches import MatchList, MatchOrder, MatchService, comparing_models
from shared.store import outside_forecasts
from web.api import Routes
from web.request_parsing import Flag, Limit, Query
from web.services import Services

routes = Routes()


class ListingQuery(Query):
    venue: str | None = Field(None, pattern=f"^({'|'.join(VENUES)})$")
    refresh: Flag = False


class SearchQuery(Query):
    q: str
    limit: Limit = 10


class FoundMarket(BaseModel):
    market: MarketDetail
    already_forecast: list[str]
    """The outcomes that `me` has forecast. Another forecast of them is not scored."""


@routes.get("/api/venues")
async def venues(services: Services) -> VenueList:
    """The venues."""
    return venue_list(services.settings)


@routes.get("/api/markets")
async def open_markets(services: Services, query: ListingQuery) -> OpenMarkets:
    """Up to 100 open markets from each venue.

    They are cached for 30 s, unless `refresh` is given. A venue that fails is named in `errors`,
    and one that broke off in `partial`.
    """
    return await services.listings.open_markets(query.venue, refresh=query.refresh)


@routes.get("/api/markets/search")
async def search(services: Services, query: SearchQuery) -> MarketList:
    """Open markets that match.

    `limit` applies to each venue.
    """
    return await services.listings.search(query.q, query.limit)


@routes.post("/api/matches")
async def match(services: Services, body: MatchOrder) -> MatchList:
    """Find, confirm or reject the same market elsewhere.

    With `other_id` it compares the two, and `decision` confirms or rejects the pair.
    """
    models = comparing_models(services.settings, services.home.runtime.supervisor())
    service = MatchService(services.venues, services.database, services.operator, models)
    return await service.carry_out(body)


@routes.get("/api/market/{id:path}")
async def market(services: Services, id: str) -> FoundMarket:
    """One market, with its rules."""
    found = await services.listings.detail(id)
    contracts = {each.name: each.market_id for each in found.outcomes_list}
    async with services.database.reading() as tx:
        repeats = await outside_forecasts.already_forecast(tx, found.id, contracts)
    return FoundMarket(market=found, already_forecast=repeats)
