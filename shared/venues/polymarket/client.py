"""Polymarket, through its Gamma, CLOB and Data APIs, which need no key."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from functools import partial
from itertools import pairwise
from typing import Any

import httpx2
from pydantic import AliasChoices, BaseModel, Field

from mesh.errors import MeshError
from mesh.text import one_line
from shared.clock import Moment, now
from shared.markets.client import VenueClient, paced
from shared.markets.games import Game, PaysOn
from shared.markets.links import MarketLink, only_one
from shared.markets.market import (
    BAD_MARKET,
    UNKNOWN_MARKET,
    Market,
    Outcome,
)
from shared.markets.order_books import OrderBook
from shared.markets.paging import (
    Batches,
    Cursor,
    ListingQuery,
    MarketPage,
    Page,
    ReadMarkets,
    UnparsedRow,
    cursor_in,
    pages,
    readable,
)
from shared.markets.parse import (
    Listed,
    Price,
    Size,
    field_of,
    read_market,
    rows_of,
)
from shared.markets.price_history import MOST_POINTS, Point, last_between
from shared.markets.trade_history import HistoryFormat
from shared.venues.polymarket import PolymarketSettings, accounts, trades
from shared.venues.polymarket.records import (
    EVENT,
    NAME,
    binary,
    contracts_in,
    markets_in,
    whole_event,
)

_SLUG = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,299}")
_CONDITION_ID = re.compile(r"0x[0-9a-fA-F]{64}")
BURST = 60
"""Polymarket counts requests over 10 s, so some of them may go at once."""
PER_S = 20
"""With a burst, 260 requests in 10 s, of the 300 that `/markets` allows."""
CLOB_PER_S = 60
"""With a burst, 660 in 10 s, of the 1,000 that `/prices-history` allows. `/book` allows more."""
_VERSIONS = ("v1", "v2")
"""The market versions to list. Unless both are named, Gamma lists only the first."""
_PAGE = 100
_SEARCH_PAGE = 25
_INTERVAL_DAYS = {"1d": 1, "1w": 7, "1m": 30}
_SOON = timedelta(days=2)
_END_DATE_SLACK = timedelta(days=7)
"""A game's end date can leave a week for a postponement, or be left behind by one."""
_AROUND_A_START = timedelta(hours=1)
_Span = tuple[str | None, str | None]


class _Level(BaseModel):
    price: Price
    size: Size


class _Book(BaseModel):
    asset_id: str
    asks: Listed[_Level] = []


class _Sample(BaseModel):
    t: Moment = Field(validation_alias=AliasChoices("t", "timestamp"))
    p: Price = Field(validation_alias=AliasChoices("p", "price"))


class Client(VenueClient):
    account_name = staticmethod(accounts.name_in)

    def __init__(self, settings: PolymarketSettings, http: httpx2.AsyncClient) -> None:
        self._gamma = paced(NAME, http, settings.polymarket_gamma_url, PER_S, BURST)
        self._clob = paced(NAME, http, settings.polymarket_clob_url, CLOB_PER_S, BURST)
        self._data = paced(NAME, http, settings.polymarket_data_url, PER_S, BURST)
        self.accounts = accounts.Wallets(self._gamma, self._data)

    def history_formats(self) -> list[HistoryFormat]:
        return trades.formats(self._gamma)

    def id_in(self, link: MarketLink) -> str | None:
        markets, event = link.values("marketslug", "market"), None
        match link.route:
            case ["event", _, market] | ["market", market]:
                markets.append(market)
            case ["event", slug] | ["sports" | "esports", _, *_, slug]:
                event = f"event/slug/{slug}"
        # Spelt as slugs, since one made of digits would be taken for another market's id.
        named = [each if each.startswith("0x") else f"slug/{each}" for each in markets]
        return only_one(named) or event

    async def depth(self, market: Market, outcome: Outcome, backs: bool) -> OrderBook | None:
        if outcome.books is None:
            return None
        token = outcome.books[not backs]
        book = read_market(
            NAME, _Book.model_validate, await self._clob.get("/book", token_id=token)
        )
        asks = [(level.price, level.size) for level in book.asks]
        fees = (market.fee_rate or Decimal(0), market.fee_exponent)
        return OrderBook(asks, *fees) if book.asset_id == token else None

    async def market(self, id: str) -> Market:
        """Fetch by number, slug or condition id; or by `event/` and a number or slug."""
        name = id.removeprefix(EVENT)
        key = name.removeprefix("slug/")
        if not _SLUG.fullmatch(key):
            raise MeshError(f'"{one_line(key, 80)}" is not a Polymarket id or slug.', BAD_MARKET)
        path = key if name.isdigit() else f"slug/{key}"
        is_event = id.startswith(EVENT)
        if is_event and (raw := await self._gamma.get(f"/events/{path}")) is not None:
            return read_market(NAME, whole_event, raw)
        if is_event and name.isdigit():
            raw = None
        elif _CONDITION_ID.fullmatch(key):
            raw = await self._by_condition(key.lower())
        else:
            # The site also serves a market at `/event/` and the market's own slug.
            raw = await self._gamma.get(f"/markets/{path}", include_tag="true")
        if raw is None:
            kind = "event" if is_event else "market"
            raise MeshError(f"Polymarket has no {kind} {key}.", UNKNOWN_MARKET)
        return read_market(NAME, binary, raw)

    async def batch(self, markets: Sequence[Market]) -> dict[str, Market]:
        events = [each.id.removeprefix(EVENT) for each in markets if each.id.startswith(EVENT)]
        singles = [each.id for each in markets if not each.id.startswith(EVENT)]
        unread: list[UnparsedRow] = [
            *((binary, row) for row in await self._rows("markets", "id", singles)),
            *((whole_event, row) for row in await self._rows("events", "id", events)),
        ]
        return readable(NAME, unread)

    async def by_ids(self, ids: Sequence[str]) -> dict[str, Market]:
        conditions = [each for each in ids if _CONDITION_ID.fullmatch(each) and each.islower()]
        rows = await self._rows("markets", "condition_ids", conditions, "conditionId")
        rows += await self._rows("markets", "id", [each for each in ids if each.isdigit()])
        markets = readable(NAME, [(binary, row) for row in rows])
        numbers = {str(field_of(row, "conditionId")): str(field_of(row, "id")) for row in rows}
        return {id: markets[number] for id in ids if (number := numbers.get(id, id)) in markets}

    def lists(self, query: ListingQuery) -> list[ReadMarkets]:
        """Return a list for each span of end dates, most traded first. All would be too many."""

        async def read_page(span: _Span, cursor: Cursor) -> MarketPage:
            page = await self._gamma.get(
                "/markets/keyset",
                limit=min(query.page_size, _PAGE),
                closed="false",
                version=_VERSIONS,
                end_date_min=span[0],
                end_date_max=span[1],
                liquidity_num_min=int(query.min_liquidity_usd) or None,
                order="volume24hr",
                ascending="false",
                include_tag="true",
                after_cursor=cursor,
            )
            return [(binary, row) for row in rows_of(NAME, page)], cursor_in(page, "next_cursor")

        return [partial(read_page, span) for span in _spans(query.ends_by)]

    async def matching(self, text: str, most: int) -> Batches:
        async def read_page(cursor: Cursor) -> Page:
            number = int(cursor or 1)
            page = await self._gamma.get(
                "/public-search",
                q=text,
                limit_per_type=min(most, _SEARCH_PAGE),
                events_status="active",
                page=number,
            )
            has_more = field_of(field_of(page, "pagination"), "hasMore")
            return rows_of(NAME, page, "events"), number + 1 if has_more else None

        async for events in pages(NAME, read_page):
            yield [unread for event in events for unread in markets_in(event)]

    async def game_contracts(self, game: Game, pays_on: PaysOn) -> list[Market]:
        margin = game.start_error + _AROUND_A_START

        async def read_page(cursor: Cursor) -> Page:
            page = await self._gamma.get(
                "/events/keyset",
                limit=_PAGE,
                closed="false",
                version=_VERSIONS,
                start_time_min=_in_utc(game.starts_at - margin),
                start_time_max=_in_utc(game.starts_at + margin),
                after_cursor=cursor,
            )
            return rows_of(NAME, page or [], "events"), cursor_in(page, "next_cursor")

        unread = [
            contract
            async for events in pages(NAME, read_page)
            for event in events
            for contract in contracts_in(event)
        ]
        return [*readable(NAME, unread).values()]

    async def history(self, market: Market, outcome: Outcome, since: datetime) -> list[Point]:
        if outcome.books is None:
            return []
        token = outcome.books[0]
        rows = await self._clob_history(token, since) or await self._data_history(token, since)
        return _points(rows)

    async def price_at(
        self, market: Market, outcome: Outcome, since: datetime, at: datetime
    ) -> Decimal | None:
        if outcome.books is None:
            return None
        page = await self._data.get(
            "/v2/prices-history", token_id=outcome.books[0], as_of=int(at.timestamp())
        )
        return last_between(_points(rows_of(NAME, page or [], "data")), since, at)

    async def id_worded(self, question: str, at: datetime) -> str | None:
        return await trades.id_traded(self._gamma, question, at)

    async def _clob_history(self, token: str, since: datetime) -> list[Any]:
        """Fetch the CLOB's prices, whose start and spacing can be chosen.

        Some markets have none.
        """
        with suppress(MeshError):
            # It refuses a range of over about two weeks, but not one that is left open.
            page = await self._clob.get(
                "/prices-history",
                market=token,
                startTs=max(1, int(since.timestamp())),
                fidelity=min(max(1, (now() - since) // timedelta(minutes=MOST_POINTS)), 24 * 60),
            )
            return rows_of(NAME, page or [], "history")
        return []

    async def _data_history(self, token: str, since: datetime) -> list[Any]:
        """Fetch the Data API's prices by named interval, as its `start` reaches only 15 days."""
        days = round((now() - since) / timedelta(days=1), 1)
        interval = next((name for name, most in _INTERVAL_DAYS.items() if days <= most), "max")
        page = await self._data.get("/v2/prices-history", token_id=token, interval=interval)
        return rows_of(NAME, page or [], "data")

    async def _by_condition(self, condition_id: str) -> Any:
        rows = await self._rows("markets", "condition_ids", [condition_id], "conditionId")
        return next(iter(rows), None)

    async def _rows(self, kind: str, by: str, keys: list[str], field: str = "id") -> list[Any]:
        """Fetch rows by key, first among the open and then among the closed."""
        found: dict[str, Any] = {}
        for closed in ("false", "true"):
            if missing := [key for key in keys if key not in found]:
                page = await self._gamma.get(
                    f"/{kind}/keyset",
                    limit=_PAGE,
                    closed=closed,
                    version=_VERSIONS,
                    **{by: missing},
                )
                rows = rows_of(NAME, page or [], kind)
                found |= {str(field_of(row, field)).lower(): row for row in rows}
        # Gamma answers a filter that it does not know with unrelated markets.
        return [found[key] for key in keys if key in found]


def _points(rows: list[Any]) -> list[Point]:
    samples = (read_market(NAME, _Sample.model_validate, row) for row in rows)
    return [(sample.t, sample.p) for sample in samples]


def _spans(ends_by: datetime | None) -> list[_Span]:
    """Return the ranges of end dates to ask for, the soonest first."""
    if ends_by is None:
        return [(None, None)]
    today = now()
    edges = {
        today - _END_DATE_SLACK,
        min(today + _SOON, ends_by),
        ends_by,
        ends_by + _END_DATE_SLACK,
    }
    return list(pairwise(map(_in_utc, sorted(edges))))


def _in_utc(at: datetime) -> str:
    return f"{at.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
