"""What Polymarket's markets and events mean. Nothing here touches the network."""

from contextlib import suppress
from datetime import datetime, timedelta
from decimal import Decimal
from functools import cached_property
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field
from pydantic.alias_generators import to_camel

from mesh.errors import MeshError
from mesh.text import one_line, quoted
from shared.clock import Moment, now
from shared.markets.contracts import event_of
from shared.markets.costs import complement, order_book_cost
from shared.markets.endings import market_state
from shared.markets.market import (
    BAD_MARKET,
    Market,
    Outcome,
    Total,
)
from shared.markets.paging import UnparsedRow
from shared.markets.parse import (
    Blankable,
    IfReadable,
    Listed,
    Price,
    field_of,
    read_market,
    rows_of,
)
from shared.markets.payout import Payout
from shared.markets.rules import rules_from
from shared.markets.tradable import (
    Halt,
    credible_end,
    first_of,
    halt_from_clock,
    halt_from_quote,
    is_tight,
    last_trade_within,
)
from shared.venues.polymarket import SPEC
from shared.venues.polymarket.games import Fixture, GameMarket

NAME = SPEC.title
EVENT = "event/"

_SITE = "https://polymarket.com"
_HIGHEST_FEE_RATE = Decimal("0.072")
_LONGEST_GAME = timedelta(hours=6)
_DAY = timedelta(days=1)
_ABOUT_A_DAY = timedelta(hours=27)
"""From a day's start in the first time zone to noon UTC of that date, and an hour to spare."""
_HALF = Decimal("0.5")
_ROUNDING, _SMALLEST_TICK = Decimal("0.00001"), Decimal("0.001")
_PAID = {"resolved", "settled"}
_BY_ORACLE: dict[str | None, Halt] = {
    "disputed": "disputed",
    "proposed": "proposed",
    "resolved": "over",
    "settled": "over",
}


def _loose_time(written: object) -> datetime | None:
    """Parse a time such as Gamma's `2026-04-05 21:10:00+00`, or return None."""
    with suppress(ValueError):
        return datetime.fromisoformat(str(written))
    return None


LooseTime = Annotated[Moment | None, BeforeValidator(_loose_time)]


class _Gamma(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, coerce_numbers_to_str=True)


class _Fees(_Gamma):
    rate: Price = Decimal(0)
    exponent: Decimal = Field(Decimal(1), ge=0, le=10)


class _Tag(_Gamma):
    label: str | None = None


class _Game(_Gamma):
    """What an event says of its game, if it is one."""

    game_id: IfReadable[str] = None
    start_time: LooseTime = None
    live: IfReadable[bool] = None
    ended: IfReadable[bool] = None

    @property
    def starts_at(self) -> datetime | None:
        return self.start_time if self.game_id else None

    @property
    def halt(self) -> Halt | None:
        return "over" if self.ended else "in_play" if self.live else None


class _Listed(_Gamma):
    id: str
    slug: str | None = None
    description: str | None = None
    resolution_source: str | None = None
    created_at: IfReadable[Moment] = None
    end_date: Blankable[Moment] = None
    category: str | None = None
    tags: Listed[_Tag] = []
    closed: bool | None = None
    closed_time: LooseTime = None
    liquidity: IfReadable[Total] = None
    volume: IfReadable[Total] = None

    @property
    def rules(self) -> str:
        source = self.resolution_source and f"Resolution source: {self.resolution_source}"
        return rules_from([self.description, source])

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
    version: str | None = None
    position_ids: Listed[str] = []
    events: Listed[Any] = []
    best_bid: Blankable[Price] = None
    best_ask: Blankable[Price] = None
    last_trade_price: IfReadable[Price] = None
    one_week_price_change: Blankable[Decimal] = None
    fee_schedule: _Fees | None = None
    fees_enabled: bool | None = None
    group_item_title: str | None = None
    active: bool | None = None
    archived: bool | None = None
    accepting_orders: bool | None = None
    enable_order_book: bool | None = None
    uma_resolution_status: str | None = None
    resolution_status: str | None = None
    """A version 2 market's counterpart of the above."""
    sports_market_type: str | None = None
    line: IfReadable[Decimal] = None
    fee_type: IfReadable[str] = None
    game_start_time: LooseTime = None
    event_start_time: LooseTime = None

    @cached_property
    def game(self) -> _Game:
        return _Game.model_validate(self._event)

    @cached_property
    def in_game(self) -> GameMarket | None:
        if not self.is_game:
            return None
        fixture = Fixture.model_validate(self._event)
        return GameMarket(self.slug or "", self.question, self.starts_at, fixture)

    @property
    def _event(self) -> Any:
        return next((each for each in self.events if isinstance(each, dict)), {})

    @property
    def is_game(self) -> bool:
        return bool(self.sports_market_type or self.game.game_id)

    @property
    def day_ends_at(self) -> datetime | None:
        """The local midnight that ends a market on one day's weather.

        Its `gameStartTime` is the midnight before, and its `endDate` a nominal noon UTC. It trades
        through both.
        """
        start, end = self.game_start_time, self.end_date
        is_weather = self.fee_type == "weather_fees" or "temperature" in self.question.casefold()
        if start and end and is_weather and not self.is_game and abs(end - start) <= _ABOUT_A_DAY:
            with suppress(OverflowError):
                return start + _DAY
        return None

    @property
    def starts_at(self) -> datetime | None:
        if self.day_ends_at:
            return None
        return self.game_start_time or self.event_start_time or self.game.starts_at

    @property
    def ends_at(self) -> datetime | None:
        """When it should end. A game's end date is used only if it is soon after its start."""
        start, end = self.starts_at, self.end_date
        if not (start and self.is_game):
            return self.day_ends_at or end
        is_credible = end and timedelta(0) <= end - start <= _LONGEST_GAME
        with suppress(OverflowError):
            return end if is_credible else start + _LONGEST_GAME
        return None

    @property
    def _timing(self) -> Halt | None:
        if day_ends_at := self.day_ends_at:
            return "over" if day_ends_at <= now() else None
        return halt_from_clock(self.starts_at, self.end_date)

    @property
    def halt(self) -> Halt | None:
        switches = (self.active, self.accepting_orders, self.enable_order_book)
        is_paused = False in switches or self.archived or self.resolution_status == "inactive"
        return first_of(
            _BY_ORACLE.get(self.uma_resolution_status),
            _BY_ORACLE.get(self.resolution_status),
            self.game.halt,
            self._timing,
            "paused" if is_paused else None,
            halt_from_quote(self.best_bid, self.best_ask),
        )

    @property
    def payout(self) -> Payout | None:
        """What the first outcome paid: 1, 0, a half, or a cancelled game's last fair price.

        Without the oracle's word, any other price is only where trading stopped.
        """
        oracle = {self.uma_resolution_status, self.resolution_status} - {None, ""}
        prices = sorted(self.outcome_prices)
        if not (self.closed and oracle <= _PAID and len(prices) == 2):
            return None
        # A price nearer to 0 than any order can be is a quote that has not been replaced yet.
        low, high = prices
        is_fair_price = oracle and low >= _SMALLEST_TICK and abs(low + high - 1) <= _ROUNDING
        if not (is_fair_price or prices in ([0, 1], [_HALF, _HALF])):
            return None
        return Payout(per_share=self.outcome_prices[0], closed_at=self.closed_time)

    @property
    def fees(self) -> _Fees:
        """Its fee schedule, or the highest rate if it charges fees but gives no schedule."""
        return self.fee_schedule or _Fees(
            rate=_HIGHEST_FEE_RATE if self.fees_enabled else Decimal(0)
        )

    def outcome(self, index: int, name: str) -> Outcome:
        """Build an outcome. Gamma quotes outcome 0, and 1 is the same book from the other side."""
        prices = self.outcome_prices
        price = prices[index] if len(prices) == len(self.outcomes) and any(prices) else None
        tokens = self.position_ids if self.version == "v2" else self.clob_token_ids
        books = (tokens[index], tokens[1 - index]) if len(tokens) == 2 else None
        if self.closed:
            payout = self.payout and (self.payout.opposite if index else self.payout)
            halt: Halt = "disputed" if self.uma_resolution_status == "disputed" else "closed"
            return Outcome(name=name, price=price, books=books, payout=payout, halt=halt)
        fees = self.fees
        asks = [self.best_ask, complement(self.best_bid)]
        costs = [order_book_cost(ask, fees.rate, fees.exponent) for ask in asks]
        change = self.one_week_price_change
        bid, ask = self.best_bid, self.best_ask
        if not is_tight(bid, ask):
            # Gamma gives the middle of any quote, even that of 0.01 and 0.99.
            last = last_trade_within(bid, ask, self.last_trade_price if self.volume else None)
            price = complement(last) if index else last
        return Outcome(
            name=name,
            price=price,
            cost_to_back=costs[index],
            cost_to_oppose=costs[1 - index],
            spread=ask - bid if bid and ask and bid <= ask < 1 else None,
            week_change=-change if change and index else change,
            books=books,
            pays_on=self.in_game
            and self.in_game.pays_on(self.sports_market_type, self.line, self.outcomes, index),
            halt=self.halt,
        )


class _Event(_Listed):
    title: str
    neg_risk: bool | None = None
    markets: Listed[Any] = []

    @property
    def market_fields(self) -> dict[str, Any]:
        return {
            "id": EVENT + self.id,
            "question": self.title,
            "category": self.subject,
            "tags": self.labels,
            "url": self.slug and f"{_SITE}/event/{self.slug}",
            "liquidity_usd": self.liquidity,
            "volume_usd": self.volume,
        }


def markets_in(event: Any) -> list[UnparsedRow]:
    """Return a found event as a whole, and then any of its contracts that can happen together."""
    rows = field_of(event, "markets")
    if field_of(event, "negRisk") or not isinstance(rows, list):
        return [(whole_event, event)]
    contracts = contracts_in(event)
    return [(whole_event, event), *contracts] if contracts[1:] else contracts


def contracts_in(event: Any) -> list[UnparsedRow]:
    rows = _rows_in(event, rows_of(NAME, event))
    return [(binary, row) for row in rows if field_of(row, "active") is not False]


def _rows_in(event: Any, rows: list[Any]) -> list[Any]:
    """Return an event's rows, each naming the event as a market fetched alone does."""
    return [row | {"events": [event]} if isinstance(row, dict) else row for row in rows]


def binary(raw: Any) -> Market:
    market = _Market.model_validate(raw)
    if len(market.outcomes) != 2:
        raise MeshError(f"Polymarket market {market.id} does not list two outcomes.", BAD_MARKET)
    sides = [market.outcome(index, name) for index, name in enumerate(market.outcomes)]
    state = market_state(sides, [not market.closed] * 2)
    return Market(
        venue="polymarket",
        id=market.id,
        question=market.question,
        rules=market.rules,
        outcomes=state.outcomes,
        status=state.status,
        resolution=state.resolution,
        opened_at=market.created_at,
        starts_at=market.starts_at,
        game=market.in_game and market.in_game.game,
        closes_at=credible_end(market.ends_at, is_open=not market.closed),
        closed_at=market.closed_time if market.closed else None,
        event_id=next(
            (f"polymarket:{EVENT}{e.get('id')}" for e in market.events if isinstance(e, dict)),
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


def whole_event(raw: Any) -> Market:
    """Return an event as one market. It is refused if any of its contracts cannot be read."""
    event = _Event.model_validate(raw)
    rows = [row for row in _rows_in(raw, event.markets) if not _is_placeholder(row)]
    # A game's link means its winner, whatever spreads and totals are listed with it.
    winner = [row for row in rows if field_of(row, "sportsMarketType") == "moneyline"]
    if len(winner) == 1 and not event.neg_risk:
        rows = winner
    parts = [(_contract_of(event, row), row) for row in rows]
    if event.neg_risk and len(parts) > 1:
        return _exclusive(event, [part for part, _ in parts])
    parts = [(part, row) for part, row in parts if len(part.outcomes) == 2] or parts[:1]
    if len(parts) == 1:
        market = binary(parts[0][1])
        return market.model_copy(update={"category": market.category or event.subject})
    if not parts:
        raise MeshError(f'The event "{one_line(event.title, 200)}" has no open market.', BAD_MARKET)
    labels = {part.id: part.group_item_title or "" for part, _ in parts}
    return event_of([binary(row) for _, row in parts], labels, **event.market_fields)


def _is_placeholder(row: Any) -> bool:
    """Whether a row only keeps a place for a name that is not known yet."""
    return field_of(row, "active") is False and not field_of(row, "closed")


def _contract_of(event: _Event, row: Any) -> _Market:
    try:
        return read_market(NAME, _Market.model_validate, row)
    except MeshError as error:
        name = field_of(row, "groupItemTitle") or field_of(row, "question") or field_of(row, "id")
        raise MeshError(
            f"The event {quoted(event.title)} cannot be priced without {quoted(str(name))}, though "
            f"its other markets can, one by one. {error}",
            BAD_MARKET,
        ) from None


def _exclusive(event: _Event, parts: list[_Market]) -> Market:
    """Join markets of which at most one resolves Yes, as the outcomes of one market."""
    outcomes = [
        part.outcome(0, part.group_item_title or part.question).model_copy(
            update={"contract": f"polymarket:{part.id}"}
        )
        for part in parts
    ]
    state = market_state(outcomes, [not part.closed for part in parts])
    shown = [part for part in parts if not (state.left_out and part.closed)]
    winner = next((part for part in parts if part.payout and part.payout.per_share == 1), None)
    fees = max((part.fees for part in shown), key=lambda each: each.rate)
    return Market(
        venue="polymarket",
        rules=event.rules or shown[0].rules,
        outcomes=state.outcomes,
        left_out=state.left_out,
        exhaustive=False,
        status=state.status,
        resolution=state.resolution,
        opened_at=min(filter(None, (part.created_at for part in parts)), default=None),
        starts_at=min(filter(None, (part.starts_at for part in shown)), default=None),
        game=shown[0].in_game and shown[0].in_game.game,
        closes_at=credible_end(
            shown[0].ends_at if shown[0].is_game or shown[0].day_ends_at else event.end_date,
            is_open=state.status == "open",
        ),
        closed_at=winner.closed_time if winner else None,
        fee_rate=fees.rate,
        fee_exponent=fees.exponent,
        **event.market_fields,
    )
