"""Kalshi, through its trade API, which needs no key to read."""

import asyncio
import re
from collections.abc import AsyncGenerator
from contextlib import suppress
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any

from pydantic import AliasChoices, AliasPath, BaseModel, Field

from mesh.errors import MeshError
from mesh.text import one_line
from shared.clock import Moment, now
from shared.json_service import JsonService
from shared.markets.depth import OrderBook
from shared.markets.history import Point
from shared.markets.kalshi_records import (
    EVENT,
    TICKER,
    Contract,
    Event,
    EventReader,
    Series,
    price_from,
)
from shared.markets.market import BAD_MARKET, UNKNOWN_MARKET, Market, Outcome
from shared.markets.paging import Batches, Cursor, Page, Unread, cursor_in, pages, unreadable
from shared.markets.reading import (
    Listed,
    Price,
    Size,
    field_of,
    mentions,
    pick_one,
    read_market,
    rows_of,
)
from shared.markets.sides import side_of

NAME = "Kalshi"
_PAUSE_S = 0.1
"""Half of the 20 reads a second that the lowest tier is allowed."""
_PAGE = 200
_TICKERS_AT_ONCE = 50
_SITE_SEARCH_S = 3.0
_CENT = Decimal("0.01")
_MOST_CANDLES = 1500
_CANDLE_MINUTES = (1, 60, 1440)


class _Bids(BaseModel):
    yes_dollars: Listed[tuple[Price, Size]] = []
    no_dollars: Listed[tuple[Price, Size]] = []


class _Book(BaseModel):
    bids: _Bids = Field(validation_alias=AliasChoices("orderbook_fp", "orderbook"))


class _Candle(BaseModel):
    end_period_ts: Moment
    bid: Price | None = Field(None, validation_alias=AliasPath("yes_bid", "close_dollars"))
    ask: Price | None = Field(None, validation_alias=AliasPath("yes_ask", "close_dollars"))
    last: Price | None = Field(None, validation_alias=AliasPath("price", "close_dollars"))
    earlier: Price | None = Field(None, validation_alias=AliasPath("price", "previous_dollars"))


class Kalshi:
    name = NAME

    def __init__(self, api: JsonService, site: JsonService) -> None:
        self._api = api
        self._site = site

    async def market(self, id: str) -> Market:
        """`id` is the ticker of a market, an event or a series; or `event/` and an event's."""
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

    async def listed(self, most: int) -> Batches:
        """A listing has no costs, since each series' fee would take a call of its own."""
        async for rows in self._open_events(min(most, _PAGE), with_nested_markets="true"):
            yield [unread for row in rows for unread in _markets_in(row)]

    async def matching(self, text: str, most: int) -> Batches:
        async for tickers in self._tickers_matching(text):
            if not tickers:
                yield []
            for start in range(0, len(tickers), _TICKERS_AT_ONCE):
                wanted = tickers[start : start + _TICKERS_AT_ONCE]
                await asyncio.sleep(_PAUSE_S)
                page = await self._api.get(
                    "/events", tickers=",".join(wanted), with_nested_markets="true"
                )
                rows = {_ticker_of(row): row for row in rows_of(NAME, page, "events")}
                yield [each for key in wanted if key in rows for each in _markets_in(rows[key])]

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
        if outcome.books is None or market.event_id is None:
            return []
        ticker, is_yes = side_of(outcome.books)
        event = await self._event_around(market.event_id.rpartition("/")[2])
        end = market.closed_at or now()
        if since > end:
            return []
        wanted = (end - since) / timedelta(minutes=_MOST_CANDLES)
        minutes = next((each for each in _CANDLE_MINUTES if each >= wanted), _CANDLE_MINUTES[-1])
        page = await self._api.get(
            f"/series/{event.series}/markets/{ticker}/candlesticks",
            start_ts=int(max(since, end - timedelta(minutes=minutes * _MOST_CANDLES)).timestamp()),
            end_ts=int(end.timestamp()),
            period_interval=minutes,
        )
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
        contract = read_market(NAME, Contract.model_validate, row)
        reader = await self._reader(await self._event_around(contract.event_ticker))
        return read_market(NAME, reader.binary, row)

    async def _whole_event(self, ticker: str) -> Market | None:
        event = await self._event(ticker)
        if event is None:
            return None
        if not _live_in(event):
            # Markets that settled months ago leave their event, and a forecast may name one.
            old = await self._api.get("/historical/markets", event_ticker=ticker, limit=1000)
            event.markets += rows_of(NAME, old or [])
        reader, live = await self._reader(event), _live_in(event)
        if event.is_one_market:
            return read_market(NAME, reader.exclusive, event.markets)
        if len(live or event.markets) == 1:
            return read_market(NAME, reader.binary, (live or event.markets)[0])
        labels = {f"kalshi:{row.get('ticker')}": row.get("yes_sub_title") for row in live}
        raise pick_one(event.heading, labels)

    async def _open_in_series(self, ticker: str) -> Market | None:
        page = await self._api.get("/events", series_ticker=ticker, status="open", limit=_PAGE)
        rows = rows_of(NAME, page or [], "events")
        events = [read_market(NAME, Event.model_validate, row) for row in rows]
        events = [event for event in events if event.series == ticker]
        if len(events) > 1:
            raise pick_one(ticker, {f"kalshi:{each.event_ticker}": each.heading for each in events})
        return await self._whole_event(events[0].event_ticker) if events else None

    async def _event(self, ticker: str) -> Event | None:
        answer = await self._api.get(f"/events/{ticker}")
        if answer is None:
            return None
        event = read_market(NAME, Event.model_validate, field_of(answer, "event"))
        event.markets = event.markets or rows_of(NAME, answer)
        return event

    async def _event_around(self, ticker: str) -> Event:
        return await self._event(ticker) or Event(event_ticker=ticker)

    async def _reader(self, event: Event) -> EventReader:
        series = field_of(await self._api.get(f"/series/{event.series}"), "series")
        return EventReader(event, read_market(NAME, Series.model_validate, series or {}))

    def _open_events(self, size: int, **options: str) -> AsyncGenerator[list[Any], None]:
        async def read_page(cursor: Cursor) -> Page:
            page = await self._api.get(
                "/events", status="open", limit=size, cursor=cursor, **options
            )
            return rows_of(NAME, page, "events"), cursor_in(page, "cursor")

        return pages(NAME, read_page, _PAUSE_S)

    async def _tickers_matching(self, text: str) -> AsyncGenerator[list[str], None]:
        """The site's search is undocumented, so only its tickers are used, and it may be gone."""
        hits = None
        with suppress(MeshError, TimeoutError):
            async with asyncio.timeout(_SITE_SEARCH_S):
                hits = field_of(
                    await self._site.get("/v1/search/series", query=text), "current_page"
                )
        if isinstance(hits, list):
            yield list(filter(None, map(_ticker_of, hits)))
            return
        async for rows in self._open_events(_PAGE):
            yield [
                _ticker_of(row)
                for row in rows
                if mentions(
                    text, _ticker_of(row), field_of(row, "title"), field_of(row, "sub_title")
                )
            ]


def id_in_link(path: list[str]) -> str | None:
    """The slug in the middle of a link is only decoration."""
    match path:
        case ["markets", ticker] | ["markets", ticker, _] | ["markets", _, _, ticker]:
            return ticker
    return None


def _ticker_of(event: Any) -> str:
    ticker = str(field_of(event, "event_ticker") or "")
    return ticker if re.fullmatch(TICKER, ticker) else ""


def _live_in(event: Event) -> list[Any]:
    return [row for row in event.markets if field_of(row, "status") == "active"]


def _markets_in(row: Any) -> list[Unread]:
    try:
        reader = EventReader(read_market(NAME, Event.model_validate, row))
    except MeshError as error:
        return [unreadable(error)]
    if reader.event.is_one_market:
        return [(reader.exclusive, reader.event.markets)]
    return [(reader.binary, each) for each in reader.event.markets]
