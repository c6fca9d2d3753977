"""Kalshi, through its trade API, which needs no key to read."""

import asyncio
import re
import time
from collections.abc import AsyncGenerator, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Any, Protocol

import httpx2
from pydantic import AliasChoices, AliasPath, BaseModel, Field, ValidationError

from mesh.errors import MeshError
from mesh.text import one_line
from shared.clock import Moment, now
from shared.markets.batch_reader import BATCH
from shared.markets.client import VenueClient, paced
from shared.markets.games import Game, PaysOn
from shared.markets.links import MarketLink, only_one
from shared.markets.market import BAD_MARKET, UNKNOWN_MARKET, Market, Outcome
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
    unreadable,
)
from shared.markets.parse import (
    Listed,
    Price,
    Size,
    field_of,
    mentions,
    pick_one,
    read_market,
    rows_of,
)
from shared.markets.price_history import Point, last_between
from shared.markets.sides import side_of
from shared.markets.trade_history import HistoryFormat
from shared.venues.kalshi import trades
from shared.venues.kalshi.games import series_for
from shared.venues.kalshi.records import (
    EVENT,
    NAME,
    TICKER,
    Event,
    EventReader,
    KalshiContract,
    Series,
    events_in,
    milestones_in,
    price_from,
)

_BURST = 4
"""The requests that one market takes."""
_PAGE = 200
_FEES_KEPT_S = 3600
_SITE_SEARCH_S = 3.0
_IN_FULL = {"with_nested_markets": "true", "with_milestones": "true"}
_CENT = Decimal("0.01")
_MOST_CANDLES = 1500
_CANDLE_MINUTES = (1, 60, 1440)


class _Settings(Protocol):
    """The part of `Settings` that the client reads."""

    kalshi_api_url: str
    kalshi_requests_per_s: float

    def pace_file(self, service: str) -> Path | None: ...


class _Bids(BaseModel):
    yes_dollars: Listed[tuple[Price, Size]] = []
    no_dollars: Listed[tuple[Price, Size]] = []


class _Book(BaseModel):
    bids: _Bids = Field(validation_alias=AliasChoices("orderbook_fp", "orderbook"))


def _dollars(part: str, name: str) -> Any:
    """Return a candle's field, which lacks its suffix once the market has been archived."""
    paths = AliasPath(part, f"{name}_dollars"), AliasPath(part, name)
    return Field(None, validation_alias=AliasChoices(*paths))


class _Candle(BaseModel):
    end_period_ts: Moment
    bid: Price | None = _dollars("yes_bid", "close")
    ask: Price | None = _dollars("yes_ask", "close")
    last: Price | None = _dollars("price", "close")
    earlier: Price | None = _dollars("price", "previous")


class Client(VenueClient):
    def __init__(self, settings: _Settings, http: httpx2.AsyncClient) -> None:
        url, per_s = settings.kalshi_api_url, settings.kalshi_requests_per_s
        # Its limit is so low that two agents, each at its own pace, would pass it.
        file = settings.pace_file("kalshi")
        self._api = paced(NAME, http, url, per_s, _BURST, file)
        self._site = paced(NAME, http, url.removesuffix("/trade-api/v2"), per_s, _BURST, file)
        self._series: dict[str, tuple[float, Series]] = {}

    def history_formats(self) -> list[HistoryFormat]:
        return trades.formats(self._api)

    def id_in(self, link: MarketLink) -> str | None:
        tickers = link.values("op_market_ticker", "marketticker")
        if market := only_one([each.upper() for each in tickers]):
            return market
        match link.route:
            case ["markets", series, *rest]:
                # Second comes either a ticker or a slug, which is only decoration.
                stem = re.escape(series.upper().removeprefix("KX"))
                is_ticker = re.compile(rf"KX{stem}-|{stem}-\d", re.IGNORECASE).match
                named = [series, *filter(is_ticker, rest[:1]), *rest[1:]]
                return link.fragment if is_ticker(link.fragment) else named[-1]
            case ["markets_by_ticker" | "market" | "events" | "event", *_, ticker]:
                return ticker
        return None

    async def market(self, id: str) -> Market:
        """Fetch by the ticker of a market, an event or a series; or `event/` and an event's."""
        ticker = id.removeprefix(EVENT)
        if not re.fullmatch(TICKER, ticker):
            raise MeshError(f'"{one_line(id, 80)}" is not a Kalshi ticker.', BAD_MARKET)
        ticker = ticker.upper()
        found = None if id.startswith(EVENT) else await self._single(f"/markets/{ticker}")
        found = (
            found
            or await self._whole_event(ticker)
            or await self._single(f"/historical/markets/{ticker}")
            or await self._open_in_series(ticker)
        )
        if found is None:
            raise MeshError(f"Kalshi has no market, event or open series {ticker}.", UNKNOWN_MARKET)
        return found

    async def batch(self, markets: Sequence[Market]) -> dict[str, Market]:
        tickers = {each.event_id.rpartition("/")[2] for each in markets if each.event_id}
        return await self._in_events(tickers, {each.id for each in markets})

    async def by_ids(self, ids: Sequence[str]) -> dict[str, Market]:
        """Fetch markets through their events, whose tickers nearly always begin their own."""
        own = {each for each in ids if re.fullmatch(TICKER, each)}
        return await self._in_events({each.rsplit("-", 1)[0] for each in own}, own)

    async def _in_events(self, tickers: set[str], ids: set[str]) -> dict[str, Market]:
        unread: list[UnparsedRow] = []
        for row in await self._events(sorted(tickers)):
            try:
                event = Event.model_validate(row)
            except ValidationError:
                continue
            reader = await self._reader(event)
            rows = [each for each in event.markets if str(field_of(each, "ticker")) in ids]
            unread += [(reader.binary, each) for each in rows]
            # One with nothing live may have lost markets to the archive, so it is read alone.
            if EVENT + event.event_ticker in ids and len(event.markets) > 1 and _live_in(event):
                unread.append((reader.whole, event.markets))
        return readable(NAME, unread)

    def lists(self, query: ListingQuery) -> list[ReadMarkets]:
        """Return the one list of open events, which cannot be sorted or limited by date.

        A listing has no costs, since each series' fee would take a call of its own.
        """

        async def read_page(cursor: Cursor) -> MarketPage:
            size = min(query.page_size, _PAGE)
            rows, following = await self._open_events(cursor, size, **_IN_FULL)
            return [unread for row in rows for unread in _markets_in(row)], following

        return [read_page]

    async def matching(self, text: str, most: int) -> Batches:
        async for tickers in self._tickers_matching(text):
            if not tickers:
                yield []
            for start in range(0, len(tickers), BATCH):
                rows = await self._events(tickers[start : start + BATCH])
                yield [unread for row in rows for unread in _markets_in(row, with_whole=True)]

    async def game_contracts(self, game: Game, pays_on: PaysOn) -> list[Market]:
        if not (series := series_for(game, pays_on)):
            return []
        read_page = partial(self._open_events, size=_PAGE, series_ticker=series, **_IN_FULL)
        unread: list[UnparsedRow] = []
        async for rows in pages(NAME, read_page):
            for row in rows:
                with suppress(ValidationError):
                    reader = await self._reader(Event.model_validate(row))
                    unread += [(reader.binary, each) for each in reader.event.markets]
        return [*readable(NAME, unread).values()]

    async def depth(self, market: Market, outcome: Outcome, backs: bool) -> OrderBook | None:
        if outcome.books is None or market.fee_rate is None:
            return None
        ticker, buys_yes = side_of(outcome.books, backs)
        raw = await self._api.get(f"/markets/{ticker}/orderbook")
        bids = read_market(NAME, _Book.model_validate, raw).bids
        # The book holds only bids. A bid for one side is an offer of the other, at 1 minus it.
        asks = [
            (1 - bid, size) for bid, size in (bids.no_dollars if buys_yes else bids.yes_dollars)
        ]
        return OrderBook(asks, market.fee_rate, fee_step=_CENT)

    async def history(self, market: Market, outcome: Outcome, since: datetime) -> list[Point]:
        return await self._candles(market, outcome, since, market.closed_at or now())

    async def price_at(
        self, market: Market, outcome: Outcome, since: datetime, at: datetime
    ) -> Decimal | None:
        return last_between(await self._candles(market, outcome, since, at), since, at)

    async def _candles(
        self, market: Market, outcome: Outcome, since: datetime, end: datetime
    ) -> list[Point]:
        if outcome.books is None or market.event_id is None:
            return []
        ticker, is_yes = side_of(outcome.books)
        event = await self._event_around(market.event_id.rpartition("/")[2])
        if since > end:
            return []
        wanted = (end - since) / timedelta(minutes=_MOST_CANDLES)
        minutes = next((each for each in _CANDLE_MINUTES if each >= wanted), _CANDLE_MINUTES[-1])
        start = max(since, end - timedelta(minutes=minutes * _MOST_CANDLES))
        # Some months after it settles, a market's candles move to the archive.
        for place in (f"/series/{event.series}", "/historical"):
            page = await self._api.get(
                f"{place}/markets/{ticker}/candlesticks",
                start_ts=int(start.timestamp()),
                end_ts=int(end.timestamp()),
                period_interval=minutes,
            )
            if page is not None:
                break
        rows = rows_of(NAME, page or [], "candlesticks")
        return [
            (candle.end_period_ts, price if is_yes else 1 - price)
            for candle in (read_market(NAME, _Candle.model_validate, row) for row in rows)
            if (price := price_from(candle.bid, candle.ask, candle.last or candle.earlier))
        ]

    async def _single(self, path: str) -> Market | None:
        answer = await self._api.get(path)
        if answer is None:
            return None
        row = field_of(answer, "market")
        contract = read_market(NAME, KalshiContract.model_validate, row)
        reader = await self._reader(await self._event_around(contract.event_ticker))
        return read_market(NAME, reader.binary, row)

    async def _whole_event(self, ticker: str) -> Market | None:
        event = await self._event(ticker)
        if event is None:
            return None
        if not _live_in(event) or len(event.markets) == 1:
            # Markets that settled months ago leave their event, and a forecast may name one.
            old = await self._api.get("/historical/markets", event_ticker=ticker, limit=1000)
            event.markets += rows_of(NAME, old or [])
        if not event.markets:
            title = one_line(event.heading, 200)
            raise MeshError(f'The event "{title}" has no open market.', BAD_MARKET)
        return read_market(NAME, (await self._reader(event)).whole, event.markets)

    async def _open_in_series(self, ticker: str) -> Market | None:
        page = await self._api.get("/events", series_ticker=ticker, status="open", limit=_PAGE)
        rows = rows_of(NAME, page or [], "events")
        events = [read_market(NAME, Event.model_validate, row) for row in rows]
        events = [event for event in events if event.series == ticker]
        if len(events) > 1:
            raise pick_one(ticker, {f"kalshi:{each.event_ticker}": each.heading for each in events})
        return await self._whole_event(events[0].event_ticker) if events else None

    async def _events(self, tickers: Sequence[str]) -> list[Any]:
        """Fetch events by ticker, in the order asked."""
        if not tickers:
            return []
        page = await self._api.get("/events", tickers=",".join(tickers), **_IN_FULL)
        rows = {_ticker_of(row): row for row in events_in(page or {})}
        return [rows[ticker] for ticker in tickers if ticker in rows]

    async def _event(self, ticker: str) -> Event | None:
        answer = await self._api.get(f"/events/{ticker}")
        if answer is None:
            return None
        event = read_market(NAME, Event.model_validate, field_of(answer, "event"))
        event.markets = event.markets or rows_of(NAME, answer)
        if _live_in(event):
            with suppress(MeshError):  # Without them, a game's start is estimated.
                page = await self._api.get("/milestones", related_event_ticker=ticker, limit=_PAGE)
                event.milestones = milestones_in(page).get(ticker, [])
        return event

    async def _event_around(self, ticker: str) -> Event:
        return await self._event(ticker) or Event(event_ticker=ticker)

    async def _reader(self, event: Event) -> EventReader:
        kept_until, series = self._series.get(event.series, (0.0, None))
        if series is None or kept_until < time.monotonic():
            raw = field_of(await self._api.get(f"/series/{event.series}"), "series")
            series = read_market(NAME, Series.model_validate, raw or {})
            self._series[event.series] = time.monotonic() + _FEES_KEPT_S, series
        return EventReader(event, series)

    async def _open_events(self, cursor: Cursor, size: int = _PAGE, **options: str) -> Page:
        page = await self._api.get("/events", status="open", limit=size, cursor=cursor, **options)
        return events_in(page), cursor_in(page, "cursor")

    async def _tickers_matching(self, text: str) -> AsyncGenerator[list[str], None]:
        """Yield matching events' tickers from the site's undocumented search, or the listing."""
        hits = None
        with suppress(MeshError, TimeoutError):
            async with asyncio.timeout(_SITE_SEARCH_S):
                hits = field_of(
                    await self._site.get("/v1/search/series", query=text), "current_page"
                )
        if isinstance(hits, list):
            yield list(filter(None, map(_ticker_of, hits)))
            return
        async for rows in pages(NAME, self._open_events):
            yield [
                _ticker_of(row)
                for row in rows
                if mentions(
                    text, _ticker_of(row), field_of(row, "title"), field_of(row, "sub_title")
                )
            ]


def _ticker_of(event: Any) -> str:
    ticker = str(field_of(event, "event_ticker") or "")
    return ticker if re.fullmatch(TICKER, ticker) else ""


def _live_in(event: Event) -> list[Any]:
    return [row for row in event.markets if field_of(row, "status") == "active"]


def _markets_in(row: Any, *, with_whole: bool = False) -> list[UnparsedRow]:
    try:
        reader = EventReader(read_market(NAME, Event.model_validate, row))
    except MeshError as error:
        return [unreadable(error)]
    if reader.event.is_exclusive:
        return [(reader.whole, reader.event.markets)]
    rows = reader.event.markets
    contracts: list[UnparsedRow] = [
        (reader.binary, each) for each in rows if field_of(each, "market_type") != "scalar"
    ]
    return [(reader.whole, rows), *contracts] if with_whole and contracts[1:] else contracts
