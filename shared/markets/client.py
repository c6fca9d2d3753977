"""The calls that a venue's package answers, with defaults for those that it may leave out."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

import httpx2

from shared.json_service import JsonService
from shared.markets.accounts import Accounts
from shared.markets.games import Game, PaysOn
from shared.markets.links import MarketLink
from shared.markets.market import Market, Outcome
from shared.markets.order_books import Depth
from shared.markets.paging import Batches, ListingQuery, ReadMarkets
from shared.markets.price_history import Point, last_between
from shared.markets.trade_history import HistoryFormat
from shared.rate_limit import BURST, RateLimiter


class VenueClient(ABC):
    """One venue's API. `shared/venues/NAME/client.py` has a subclass called `Client`."""

    accounts: Accounts
    """The reader of accounts, set only by a venue whose `account_name` can give a name."""

    @abstractmethod
    def __init__(self, settings: Any, http: httpx2.AsyncClient) -> None: ...

    @abstractmethod
    def id_in(self, link: MarketLink) -> str | None:
        """Return the id of the market that one of the venue's links names."""

    @abstractmethod
    async def market(self, id: str) -> Market:
        """Fetch a market. A wrong id raises a `MeshError` with `BAD_MARKET` or `UNKNOWN_MARKET`."""

    @abstractmethod
    def lists(self, query: ListingQuery) -> list[ReadMarkets]:
        """Return the paged lists that together hold its open markets, the most wanted first."""

    @abstractmethod
    def matching(self, text: str, most: int) -> Batches:
        """Yield the open markets that a search finds, the best first.

        Where an event's contracts can happen together, the whole event comes before them.
        """

    async def requote(self, market: Market) -> Market:
        """Fetch a known market as it stands now."""
        return await self.market(market.id)

    async def batch(self, markets: Sequence[Market]) -> dict[str, Market]:
        """Fetch the markets that can be read together, by id, and leave out the rest."""
        return {}

    async def by_ids(self, ids: Sequence[str]) -> dict[str, Market]:
        """Fetch those of some new ids that can be read together, by the id as it was given."""
        return {}

    async def game_contracts(self, game: Game, pays_on: PaysOn) -> list[Market]:
        """Fetch the open contracts that may be on another venue's game, with their costs.

        It may give more, since the caller matches each by its `game` and `pays_on`.
        """
        return []

    async def depth(self, market: Market, outcome: Outcome, backs: bool) -> Depth | None:
        """Fetch the book or curve that a stake would be filled from."""
        return None

    async def history(self, market: Market, outcome: Outcome, since: datetime) -> list[Point]:
        """Fetch an outcome's past prices."""
        return []

    async def price_at(
        self, market: Market, outcome: Outcome, since: datetime, at: datetime
    ) -> Decimal | None:
        """Fetch an outcome's price at a past moment. None if it has none since `since`."""
        return last_between(await self.history(market, outcome, since), since, at)

    async def id_worded(self, question: str, at: datetime) -> str | None:
        """Return the id of the one market of this wording that was trading at a past moment."""
        return None

    @staticmethod
    def account_name(typed: str | MarketLink) -> str | None:
        """Return the account that a name or a profile's link gives, if it has the venue's form."""
        return None

    def history_formats(self) -> list[HistoryFormat]:
        """Return the formats of the trade histories that its users can download."""
        return []


def paced(
    title: str,
    http: httpx2.AsyncClient,
    url: str,
    per_s: float,
    burst: int = BURST,
    file: Path | None = None,
) -> JsonService:
    """Return a service at `url` that is sent at most `per_s` requests a second.

    With a `file`, that rate is shared by every process that uses the file.
    """
    return JsonService(title, http, url, pace=RateLimiter.of(url, per_s, burst, file))
