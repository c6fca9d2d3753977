"""The least that a venue's client must do."""

from decimal import Decimal

from mesh.errors import MeshError
from shared.markets.client import VenueClient, paced
from shared.markets.endings import market_state
from shared.markets.market import UNKNOWN_MARKET, Market, Outcome
from shared.markets.parse import mentions, read_market, rows_of
from shared.markets.payout import Payout
from shared.markets.sides import yes_and_no


class Client(VenueClient):
    def __init__(self, settings, http):
        self._api = paced("Acme", http, settings.acme_api_url, per_s=50)

    def id_in(self, link):
        return link.path[-1] if link.path else None

    async def market(self, id):
        if (row := await self._api.get("/market", id=id)) is None:
            raise MeshError(f"Acme has no market {id}.", UNKNOWN_MARKET)
        return read_market("Acme", _market, row)

    def lists(self, query):
        async def read_page(cursor):
            page = await self._api.get("/markets", cursor=cursor)
            return [(_market, row) for row in rows_of("Acme", page)], page.get("next")

        return [read_page]

    async def matching(self, text, most):
        rows = rows_of("Acme", await self._api.get("/markets"))
        yield [(_market, row) for row in rows if mentions(text, row["question"])]


def _market(row):
    bid, ask, paid = Decimal(row["bid"]), Decimal(row["ask"]), row.get("paid")
    yes = Outcome(
        name="Yes",
        price=(bid + ask) / 2,
        cost_to_back=ask,
        cost_to_oppose=1 - bid,
        payout=paid and Payout(per_share=paid),
    )
    state = market_state(yes_and_no(yes), [paid is None] * 2)
    return Market(
        venue="acme",
        id=row["id"],
        question=row["question"],
        outcomes=state.outcomes,
        status=state.status,
        resolution=state.resolution,
        closes_at=row["ends"],
        fee_rate=0,
    )
