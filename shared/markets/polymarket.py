"""Polymarket, through its Gamma API, which needs no key."""

import logging
import re
from contextlib import suppress
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field
from pydantic.alias_generators import to_camel

from mesh.errors import MeshError
from mesh.text import one_line
from shared.clock import Moment, now
from shared.json_service import JsonService
from shared.markets.costs import complement, order_book_cost
from shared.markets.depth import OrderBook
from shared.markets.history import MOST_POINTS, Point
from shared.markets.market import (
    BAD_MARKET,
    NONE_LISTED,
    UNKNOWN_MARKET,
    Market,
    Outcome,
    Status,
    Total,
)
from shared.markets.paging import Batches, Cursor, Page, Unread, cursor_in, pages
from shared.markets.reading import (
    Blankable,
    IfReadable,
    Listed,
    Price,
    Size,
    field_of,
    pick_one,
    read_market,
    rows_of,
)

log = logging.getLogger(__name__)

NAME = "Polymarket"
_SITE = "https://polymarket.com"
_HIGHEST_FEE_RATE = Decimal("0.072")
_EVENT = "event/"
_SLUG = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,299}")
_CONDITION_ID = re.compile(r"0x[0-9a-fA-F]{64}")
_PAUSE_S = 0.05
"""200 requests in 10 s, of the 300 that `/markets` allows."""
_PAGE = 100
_SEARCH_PAGE = 25


def _closing_time(written: object) -> datetime | None:
    """Gamma writes this one as `2026-04-05 21:10:00+00`."""
    with suppress(ValueError):
        return datetime.fromisoformat(str(written))
    return None


class _Gamma(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, coerce_numbers_to_str=True)


class _Fees(_Gamma):
    rate: Price = Decimal(0)
    exponent: Decimal = Field(Decimal(1), ge=0, le=10)


class _Tag(_Gamma):
    label: str | None = None


class _Listed(_Gamma):
    id: str
    slug: str | None = None
    description: str | None = None
    resolution_source: str | None = None
    end_date: Blankable[Moment] = None
    category: str | None = None
    tags: Listed[_Tag] = []
    closed: bool | None = None
    closed_time: Annotated[Moment | None, BeforeValidator(_closing_time)] = None
    liquidity: IfReadable[Total] = None
    volume: IfReadable[Total] = None

    @property
    def rules(self) -> str:
        source = self.resolution_source and f"Resolution source: {self.resolution_source}"
        return "\n\n".join(filter(None, [self.description, source]))

    @property
    def subject(self) -> str | None:
        return self.category or next(iter(self.labels), None)

    @property
    def labels(self) -> list[str]:
        return [label for tag in self.tags[:30] if (label := one_line(tag.label or "", 100))]


class _Market(_Listed):
    question: str
    condition_id: str | None = None
    outcomes: Listed[str] = []
    outcome_prices: Listed[Price] = []
    clob_token_ids: Listed[str] = []
    events: Listed[Any] = []
    best_bid: Blankable[Price] = None
    best_ask: Blankable[Price] = None
    one_week_price_change: Blankable[Decimal] = None
    fee_schedule: _Fees | None = None
    fees_enabled: bool | None = None
    group_item_title: str | None = None
    active: bool | None = None

    @property
    def winner(self) -> int | None:
        """Only a closed market priced at exactly 1 and 0 names a winner."""
        if self.closed and sorted(self.outcome_prices) == [0, 1]:
            return self.outcome_prices.index(Decimal(1))
        return None

    @property
    def fees(self) -> _Fees:
        """A market that charges fees but gives no schedule is taken to charge the most."""
        return self.fee_schedule or _Fees(
            rate=_HIGHEST_FEE_RATE if self.fees_enabled else Decimal(0)
        )

    def outcome(self, index: int, name: str) -> Outcome:
        """Gamma quotes outcome 0. Outcome 1 is the same book from the other side."""
        prices = self.outcome_prices
        price = prices[index] if len(prices) == len(self.outcomes) and any(prices) else None
        tokens = self.clob_token_ids
        books = (tokens[index], tokens[1 - index]) if len(tokens) == 2 else None
        if self.closed:
            return Outcome(name=name, price=price, books=books)
        fees = self.fees
        asks = [self.best_ask, complement(self.best_bid)]
        costs = [order_book_cost(ask, fees.rate, fees.exponent) for ask in asks]
        change = self.one_week_price_change
        bid, ask = self.best_bid, self.best_ask
        return Outcome(
            name=name,
            price=price,
            cost_to_back=costs[index],
            cost_to_oppose=costs[1 - index],
            spread=ask - bid if bid and ask and bid <= ask < 1 else None,
            week_change=-change if change and index else change,
            books=books,
        )


class _Event(_Listed):
    title: str
    neg_risk: bool | None = None
    markets: Listed[Any] = []


class _Level(BaseModel):
    price: Price
    size: Size


class _Book(BaseModel):
    asset_id: str
    asks: Listed[_Level] = []


class _Sample(BaseModel):
    t: Moment
    p: Price


class Polymarket:
    name = NAME

    def __init__(self, gamma: JsonService, clob: JsonService) -> None:
        self._gamma = gamma
        self._clob = clob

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
        """`id` is a number, a slug or a condition id; or `event/` and a number or slug."""
        key = id.removeprefix(_EVENT)
        if not _SLUG.fullmatch(key):
            raise MeshError(f'"{one_line(id, 80)}" is not a Polymarket id or slug.', BAD_MARKET)
        path = key if key.isdigit() else f"slug/{key}"
        if id.startswith(_EVENT):
            raw, convert = await self._gamma.get(f"/events/{path}"), _event
        elif _CONDITION_ID.fullmatch(key):
            raw, convert = await self._by_condition(key.lower()), _binary
        else:
            raw, convert = await self._gamma.get(f"/markets/{path}", include_tag="true"), _binary
        if raw is None:
            kind = "event" if convert is _event else "market"
            raise MeshError(f"Polymarket has no {kind} {key}.", UNKNOWN_MARKET)
        return read_market(NAME, convert, raw)

    async def listed(self, most: int) -> Batches:
        async def read_page(cursor: Cursor) -> Page:
            page = await self._gamma.get(
                "/markets/keyset",
                limit=min(most, _PAGE),
                closed="false",
                order="volume24hr",
                ascending="false",
                include_tag="true",
                after_cursor=cursor,
            )
            return rows_of(NAME, page), cursor_in(page, "next_cursor")

        async for rows in pages(NAME, read_page, _PAUSE_S):
            yield [(_binary, row) for row in rows]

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

        async for events in pages(NAME, read_page, _PAUSE_S):
            yield [unread for event in events for unread in _markets_in(event)]

    async def history(self, market: Market, outcome: Outcome, since: datetime) -> list[Point]:
        if outcome.books is None:
            return []
        # The CLOB refuses a range of over about two weeks, but not one that is left open.
        page = await self._clob.get(
            "/prices-history",
            market=outcome.books[0],
            startTs=max(1, int(since.timestamp())),
            fidelity=min(max(1, (now() - since) // timedelta(minutes=MOST_POINTS)), 24 * 60),
        )
        rows = rows_of(NAME, page or [], "history")
        samples = (read_market(NAME, _Sample.model_validate, row) for row in rows)
        return [(sample.t, sample.p) for sample in samples]

    async def _by_condition(self, condition_id: str) -> Any:
        for closed in ("false", "true"):
            page = await self._gamma.get("/markets", condition_ids=condition_id, closed=closed)
            # Gamma answers a filter that it does not know with unrelated markets.
            for row in rows_of(NAME, page or []):
                if isinstance(row, dict) and str(row.get("conditionId")).lower() == condition_id:
                    return row
        return None


def id_in_link(path: list[str]) -> str | None:
    """Read the path of a site link, which may begin with a language such as `es`."""
    match path[1:] if path and len(path[0]) == 2 else path:
        case ["event", event]:
            return _EVENT + event
        case ["event", _, market] | ["market", market]:
            return market
        case ["sports" | "esports", _, *_, event]:
            return _EVENT + event
    return None


def _markets_in(event: Any) -> list[Unread]:
    rows = field_of(event, "markets")
    if field_of(event, "negRisk") or not isinstance(rows, list):
        return [(_event, event)]
    return [
        (_binary, row | {"events": [event]} if isinstance(row, dict) else row)
        for row in rows
        if field_of(row, "active") is not False
    ]


def _binary(raw: Any) -> Market:
    market = _Market.model_validate(raw)
    if len(market.outcomes) != 2:
        raise MeshError(f"Polymarket market {market.id} does not list two outcomes.", BAD_MARKET)
    status: Status = "open"
    if market.winner is not None:
        status = "resolved"
    elif market.closed:
        status = "void" if market.outcome_prices == [Decimal("0.5")] * 2 else "closed"
    return Market(
        venue="polymarket",
        id=market.id,
        question=market.question,
        rules=market.rules,
        outcomes=[market.outcome(index, name) for index, name in enumerate(market.outcomes)],
        status=status,
        resolution=None if market.winner is None else market.outcomes[market.winner],
        closes_at=market.end_date,
        closed_at=market.closed_time if market.closed else None,
        event_id=next(
            (f"polymarket:{_EVENT}{e.get('id')}" for e in market.events if isinstance(e, dict)),
            None,
        ),
        fee_exponent=market.fees.exponent,
        category=market.subject,
        tags=market.labels,
        url=market.slug and f"{_SITE}/market/{market.slug}",
        fee_rate=market.fees.rate,
        liquidity_usd=market.liquidity,
        volume_usd=market.volume,
    )


def _event(raw: Any) -> Market:
    event = _Event.model_validate(raw)
    parts: list[tuple[_Market, Any]] = []
    for row in event.markets:
        try:
            parts.append((read_market(NAME, _Market.model_validate, row), row))
        except MeshError as error:
            if len(event.markets) == 1:
                raise
            log.warning("Skipped one of this event's markets: %s", error)
    # An inactive market is a placeholder for a name that is not known yet.
    parts = [(part, row) for part, row in parts if part.active is not False or part.closed]
    if event.neg_risk and len(parts) > 1:
        return _exclusive(event, [part for part, _ in parts])
    live = [(part, row) for part, row in parts if not part.closed]
    if len(parts) == 1 or len(live) == 1:
        market = _binary((live or parts)[0][1])
        about = {
            "category": market.category or event.subject,
            "event_id": f"polymarket:{_EVENT}{event.id}",
        }
        return market.model_copy(update=about)
    labels = {f"polymarket:{part.id}": part.group_item_title or part.question for part, _ in live}
    raise pick_one(event.title, labels)


def _exclusive(event: _Event, parts: list[_Market]) -> Market:
    """Markets of which at most one resolves Yes become the outcomes of one market."""
    winner = next((part for part in parts if part.winner == 0), None)
    live = [part for part in parts if not part.closed]
    shown = live if len(live) > 1 and not winner else parts
    resolution = winner and (winner.group_item_title or winner.question)
    if all(part.winner == 1 for part in parts):
        resolution = NONE_LISTED
    return Market(
        venue="polymarket",
        id=_EVENT + event.id,
        question=event.title,
        rules=event.rules or shown[0].rules,
        outcomes=[part.outcome(0, part.group_item_title or part.question) for part in shown],
        exhaustive=False,
        status="resolved" if resolution else "open" if live else "closed",
        resolution=resolution,
        closes_at=event.end_date,
        closed_at=winner.closed_time if winner else None,
        category=event.subject,
        tags=event.labels,
        url=event.slug and f"{_SITE}/event/{event.slug}",
        fee_rate=max(part.fees.rate for part in shown),
        liquidity_usd=event.liquidity,
        volume_usd=event.volume,
    )
