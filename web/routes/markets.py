"""Listing and looking up markets."""

from pydantic import Field

from mesh.errors import MeshError
from shared.clock import stamp
from shared.markets.market import Listing, Market
from shared.markets.venues import VENUES
from web.api import Routes
from web.reading import Flag, Limit, Query
from web.services import Json, Services

routes = Routes()


class ListingQuery(Query):
    venue: str | None = Field(None, pattern=f"^({'|'.join(VENUES)})$")
    refresh: Flag = False


class SearchQuery(Query):
    q: str
    limit: Limit = 10


@routes.get("/api/markets")
async def open_markets(services: Services, query: ListingQuery) -> Json:
    listings = services.listings
    cached = await listings.refresh(forced=query.refresh)
    asked = {name: each for name, each in listings.by_venue.items() if query.venue in (None, name)}
    return _listed(asked) | {"cached": cached, "fetched_at": stamp(listings.fetched_at)}


@routes.get("/api/markets/search")
async def search(services: Services, query: SearchQuery) -> Json:
    return _listed(await services.venues.search(query.q, query.limit))


@routes.get("/api/market/{id:path}")
async def market(services: Services, id: str) -> Json:
    found = await services.venues.find(id)
    detail = {
        "prompt": f"{found.question}\n\n{found.rules}".strip(),
        "market_type": "binary" if found.is_binary else "multi_outcome",
        "outcomes_list": [
            {"name": outcome["name"], "probability": outcome["price"]}
            for outcome in found.model_dump(mode="json")["outcomes"]
        ],
    }
    return {"market": _summary(found) | detail}


def _listed(by_venue: dict[str, Listing | MeshError]) -> Json:
    listings = [found for found in by_venue.values() if isinstance(found, Listing)]
    errors = {name: found for name, found in by_venue.items() if isinstance(found, MeshError)}
    if not listings:
        raise MeshError(" ".join(map(str, errors.values())), next(iter(errors.values())).code)
    return {
        "markets": [_summary(market) for each in listings for market in each.markets],
        "skipped": [reason for each in listings for reason in each.skipped],
        "errors": {name: str(error) for name, error in errors.items()},
    }


def _summary(market: Market) -> Json:
    fields = market.model_dump(mode="json")
    return {
        "id": market.ref,
        "outcomes": [outcome["name"] for outcome in fields["outcomes"]],
        "implied_probabilities": [outcome["price"] for outcome in fields["outcomes"]],
        "close_date": fields["closes_at"],
        **{key: fields[key] for key in ("venue", "question", "category", "status", "resolution")},
        **{key: fields[key] for key in ("url", "volume_usd", "play_money")},
    }
