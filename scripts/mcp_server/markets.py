"""Tools that find markets. They cost nothing."""

from scripts.mcp_server.tools import Json, Tools, clamp_limit, to_json_object
from shared.markets.venues import Venues
from shared.services.listings import Listings


class MarketTools(Tools):
    async def search_markets(self, words: str, limit: int = 10) -> Json:
        """Open markets that match some words, at most `limit` from each venue.

        Give a market's `id` to run_duel or start_watch. `errors` names each venue that failed.
        A ladder or other event is one result; get_market gives its outcomes' own ids.
        """
        async with self._tool_errors(), Venues.open(self._settings) as venues:
            return to_json_object(await Listings(venues).search(words, clamp_limit(limit) or 1))

    async def get_market(self, market: str) -> Json:
        """One market's rules, outcomes and prices, and the event it is in, by its link or id."""
        async with self._tool_errors(), Venues.open(self._settings) as venues:
            return to_json_object(await Listings(venues).detail(market))
