"""Listing and looking up markets."""

import asyncio
import time
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from mesh.errors import MeshError
from shared.clock import now, stamp
from shared.markets.market import Listing, Market
from shared.markets.venues import VENUES, Venues
from web.exchange import reply

_CACHE_S = 30.0
_MOST_PER_VENUE = 100


class MarketRoutes:
    def __init__(self, venues: Venues) -> None:
        self._venues = venues
        self._listings: dict[str, Listing | MeshError] = {}
        self._fetched_at = now()
        self._fresh_until = 0.0
        self._fetching = asyncio.Lock()

    def routes(self) -> list[Route]:
        return [Route("/api/markets", self.markets), Route("/api/market/{id:path}", self.market)]

    async def markets(self, request: Request) -> Response:
        venue = request.query_params.get("venue")
        if venue not in (None, *VENUES):
            raise HTTPException(400, f"The venue must be one of {', '.join(VENUES)}.")
        cached = await self._refresh(request.query_params.get("refresh") in ("1", "true"))
        asked = {name: found for name, found in self._listings.items() if venue in (None, name)}
        listings = [found for found in asked.values() if isinstance(found, Listing)]
        errors = {name: found for name, found in asked.items() if isinstance(found, MeshError)}
        if not listings:
            raise MeshError(" ".join(map(str, errors.values())), next(iter(errors.values())).code)
        return reply(
            {
                "markets": [_summary(market) for each in listings for market in each.markets],
                "cached": cached,
                "fetched_at": stamp(self._fetched_at),
                "skipped": [reason for each in listings for reason in each.skipped],
                "errors": {name: str(error) for name, error in errors.items()},
            }
        )

    async def market(self, request: Request) -> Response:
        market = await self._venues.find(request.path_params["id"])
        detail = {
            "prompt": f"{market.question}\n\n{market.rules}".strip(),
            "market_type": "binary" if market.is_binary else "multi_outcome",
            "outcomes_list": [
                {"name": outcome["name"], "probability": outcome["price"]}
                for outcome in market.model_dump(mode="json")["outcomes"]
            ],
        }
        return reply({"market": _summary(market) | detail})

    async def _refresh(self, forced: bool) -> bool:
        """True if the cache was good enough."""
        async with self._fetching:
            if not forced and time.monotonic() < self._fresh_until:
                return True
            self._listings = await self._venues.open_markets(_MOST_PER_VENUE)
            self._fetched_at = now()
            any_answered = any(isinstance(found, Listing) for found in self._listings.values())
            self._fresh_until = time.monotonic() + _CACHE_S if any_answered else 0.0
            return False


def _summary(market: Market) -> dict[str, Any]:
    fields = market.model_dump(mode="json")
    return {
        "id": market.ref,
        "outcomes": [outcome["name"] for outcome in fields["outcomes"]],
        "implied_probabilities": [outcome["price"] for outcome in fields["outcomes"]],
        "close_date": fields["closes_at"],
        **{key: fields[key] for key in ("venue", "question", "category", "status", "resolution")},
    }
