"""What Kalshi's markets and events mean. Nothing here touches the network."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from functools import cached_property
from typing import Annotated, Any

from pydantic import BaseModel, Field

from mesh.errors import MeshError
from shared.clock import Moment
from shared.markets.contracts import event_of
from shared.markets.costs import complement, order_book_cost
from shared.markets.endings import MarketState, market_state
from shared.markets.games import Game
from shared.markets.ladders import Strike
from shared.markets.market import BAD_MARKET, Market, Outcome, Total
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
from shared.markets.rules import rules_from, split_rules
from shared.markets.sides import books_of, distinct_names, yes_and_no
from shared.markets.tradable import (
    Halt,
    credible_end,
    first_of,
    halt_from_clock,
    halt_from_quote,
    last_trade_within,
)
from shared.venues.kalshi import SPEC
from shared.venues.kalshi.games import GameEvent

NAME = SPEC.title
EVENT = "event/"
TICKER = r"[A-Za-z0-9][A-Za-z0-9_.-]{0,179}"

_TAKER_RATE = Decimal("0.07")
"""Quoted second-hand from Kalshi's fee schedule."""
_BY_STATUS: dict[str, Halt] = {
    "disputed": "disputed",
    "inactive": "paused",
    "initialized": "paused",
}
_GAME_SERIES = re.compile("GAME|MATCH|FIGHT")
_LONGEST_GAME = timedelta(hours=4)
"""How long after a game's start Kalshi may expect its answer: three hours, in recorded games."""
_GAME_DAY = timedelta(hours=12)
_LONGEST_MILESTONE = timedelta(days=7)
"""The longest lead that counts as a start. An earlier one, such as a season's, is ignored."""

_Ticker = Annotated[str, Field(pattern=f"^{TICKER}$")]
_Multiplier = Annotated[Decimal, Field(ge=0, le=10)]


def price_from(bid: Decimal | None, ask: Decimal | None, last: Decimal | None) -> Decimal | None:
    """Return the middle of a tight quote, or else the last trade held within the quote."""
    if bid and ask and bid <= ask and not halt_from_quote(bid, ask):
        return (bid + ask) / 2
    return last_trade_within(bid, ask, last)


class Milestone(BaseModel):
    """Something that happens at a set time, such as a game, and the events that hang on it."""

    start_date: IfReadable[Moment] = None
    source_ids: IfReadable[dict[str, str]] = None
    primary_event_tickers: Listed[str] = []
    related_event_tickers: Listed[str] = []


class _Milestones(BaseModel):
    milestones: Listed[IfReadable[Milestone]] = []


class SettlementSource(BaseModel):
    name: str | None = None
    url: str | None = None


class Series(BaseModel):
    category: str | None = None
    fee_type: str | None = None
    fee_multiplier: _Multiplier | None = None
    settlement_sources: Listed[IfReadable[SettlementSource]] = []


class KalshiContract(BaseModel):
    """One Yes-or-No contract, which Kalshi calls a market."""

    ticker: _Ticker
    event_ticker: _Ticker
    status: str
    market_type: str = "binary"
    title: str | None = None
    yes_sub_title: str | None = None
    rules_primary: str | None = None
    rules_secondary: str | None = None
    strike_type: IfReadable[str] = None
    floor_strike: IfReadable[Decimal] = None
    cap_strike: IfReadable[Decimal] = None
    open_time: IfReadable[Moment] = None
    close_time: Blankable[Moment] = None
    occurrence_datetime: IfReadable[Moment] = None
    expected_expiration_time: IfReadable[Moment] = None
    result: str | None = None
    settlement_value_dollars: Blankable[Price] = None
    yes_bid_dollars: Blankable[Price] = None
    yes_ask_dollars: Blankable[Price] = None
    last_price_dollars: Blankable[Price] = None
    volume_fp: IfReadable[Total] = None
    open_interest_fp: IfReadable[Total] = None

    @property
    def ends_at(self) -> datetime | None:
        """The earlier of its close and its expected answer. A game's close allows for delays."""
        return min(filter(None, [self.close_time, self.expected_expiration_time]), default=None)

    @property
    def rules(self) -> str:
        """Its rules, without any that hold `||`, which marks a template never filled in."""
        given = (self.rules_primary, self.rules_secondary)
        return rules_from(rule for rule in given if rule and "||" not in rule)

    @property
    def strike(self) -> Strike | None:
        is_floor = self.strike_type in ("greater", "greater_or_equal")
        is_cap = self.strike_type in ("less", "less_or_equal")
        level = self.floor_strike if is_floor else self.cap_strike if is_cap else None
        return None if level is None else Strike(level, is_floor, self.rules_primary or "")

    @property
    def is_open(self) -> bool:
        return self.status == "active"

    @property
    def payout(self) -> Payout | None:
        """What Yes paid. A result can be disputed and amended until the market is finalized."""
        if self.status != "finalized":
            return None
        paid = {"yes": Decimal(1), "no": Decimal(0), "void": None}
        value = self.settlement_value_dollars
        # A tie or a cancelled game pays a part, whatever the result is called.
        is_part = value is not None and 0 < value < 1 and self.result != "void"
        if is_part or (value is not None and self.result == "scalar"):
            return Payout(per_share=value, closed_at=self.close_time)
        if self.result not in paid:
            return None
        return Payout(per_share=paid[self.result], closed_at=self.close_time)

    def outcome(self, name: str, fee_rate: Decimal | None, timing: Halt | None) -> Outcome:
        books, last = books_of(self.ticker), self.last_price_dollars
        if not self.is_open:
            payout, halt = self.payout, _BY_STATUS.get(self.status, "closed")
            price = payout.per_share if payout else last or None
            return Outcome(name=name, price=price, books=books, payout=payout, halt=halt)
        bid, ask = self.yes_bid_dollars, self.yes_ask_dollars
        to_back, to_oppose = (
            None if fee_rate is None else order_book_cost(offer, fee_rate)
            for offer in (ask, complement(bid))
        )
        return Outcome(
            name=name,
            price=price_from(bid, ask, last),
            cost_to_back=to_back,
            cost_to_oppose=to_oppose,
            spread=ask - bid if bid and ask and bid <= ask < 1 else None,
            books=books,
            halt=first_of(timing, halt_from_quote(bid, ask)),
        )


class Event(BaseModel):
    event_ticker: _Ticker
    series_ticker: Blankable[_Ticker] = None
    title: str = ""
    sub_title: str | None = None
    category: str | None = None
    mutually_exclusive: bool | None = None
    fee_type_override: str | None = None
    fee_multiplier_override: _Multiplier | None = None
    markets: Listed[Any] = []
    milestones: list[Milestone] = []
    """Its milestones. Kalshi sends them apart, and `events_in` puts each with its event."""

    @property
    def series(self) -> str:
        return self.series_ticker or self.event_ticker.partition("-")[0]

    @property
    def heading(self) -> str:
        return _with_label(self.title, self.sub_title)

    @property
    def is_exclusive(self) -> bool:
        return bool(self.mutually_exclusive) and len(self.markets) > 1


@dataclass(frozen=True)
class EventReader:
    """Makes markets from an event's rows. Until its series is read, the fee is unknown."""

    event: Event
    series: Series | None = None

    @property
    def fee_rate(self) -> Decimal | None:
        if self.series is None:
            return None
        kind = self.event.fee_type_override or self.series.fee_type or "quadratic"
        given = (self.event.fee_multiplier_override, self.series.fee_multiplier)
        multiplier = next((each for each in given if each is not None), 1)
        return _TAKER_RATE * multiplier if kind.startswith("quadratic") else None

    @property
    def _category(self) -> str | None:
        return (self.series and self.series.category) or self.event.category

    def _rules(self, contract: KalshiContract) -> str:
        """Return a contract's rules with its series' source, which they often omit."""
        sources = filter(None, self.series.settlement_sources if self.series else [])
        named = (" ".join(filter(None, (each.name, each.url))) for each in sources)
        listed = "; ".join(filter(None, named))
        return rules_from([contract.rules, listed and f"Resolution source: {listed}"])

    def _starts_at(self, contract: KalshiContract) -> datetime | None:
        end = contract.ends_at
        starts = filter(None, (each.start_date for each in self.event.milestones))
        return min((at for at in starts if end and end - at <= _LONGEST_MILESTONE), default=None)

    @cached_property
    def _game_event(self) -> GameEvent:
        event = self.event
        labels = {
            str(field_of(row, "ticker")): str(field_of(row, "yes_sub_title") or "")
            for row in event.markets
        }
        return GameEvent(event.event_ticker, [event.title, event.sub_title or ""], labels)

    def _game(self, contract: KalshiContract) -> Game | None:
        """Return its game. A tournament's milestone has a start and ids of its own."""
        answered_at = contract.occurrence_datetime or contract.expected_expiration_time
        own = [
            each
            for each in self.event.milestones
            if each.start_date and answered_at and abs(answered_at - each.start_date) <= _GAME_DAY
        ]
        start, ids = (own[0].start_date, own[0].source_ids) if len(own) == 1 else (None, None)
        return self._game_event.game(start, answered_at, ids or {})

    def _outcome(self, contract: KalshiContract, name: str) -> Outcome:
        """Return a contract as an outcome. A game with no milestone gets its earliest start."""
        start, end = self._starts_at(contract), contract.ends_at
        is_sport = (self._category or "").casefold() in ("sports", "esports")
        if end and not start and (is_sport or _GAME_SERIES.search(self.event.series)):
            start = end - _LONGEST_GAME
        outcome = contract.outcome(name, self.fee_rate, halt_from_clock(start, end))
        floor = contract.floor_strike if contract.strike_type == "greater" else None
        pays_on = self._game_event.pays_on(contract.ticker, floor)
        return outcome.model_copy(update={"pays_on": pays_on}) if pays_on else outcome

    def binary(self, row: Any) -> Market:
        contract = KalshiContract.model_validate(row)
        if contract.market_type != "binary":
            raise MeshError(
                f"Kalshi's {contract.ticker} pays along a scale, so it has no outcomes to debate.",
                BAD_MARKET,
            )
        # Siblings can share a title, such as "A vs B Winner?", and differ only in their label.
        label = contract.yes_sub_title if contract.ticker != contract.event_ticker else None
        sides = yes_and_no(self._outcome(contract, "Yes"))
        return self._market(
            [contract],
            market_state(sides, [contract.is_open] * 2),
            id=contract.ticker,
            rules=self._rules(contract),
            question=_with_label(contract.title or self.event.heading, label),
        )

    def whole(self, rows: list[Any]) -> Market:
        """Return one market whose outcomes are the event's contracts."""
        return self._exclusive(rows) if self.event.is_exclusive else self._separate(rows)

    def _separate(self, rows: list[Any]) -> Market:
        by_ticker = {each.ticker: each for each in map(KalshiContract.model_validate, rows)}
        contracts = [each for each in by_ticker.values() if each.market_type == "binary"]
        if len(contracts) < 2:
            return self.binary((contracts or rows)[0])
        return event_of(
            [self.binary(each) for each in contracts],
            {each.ticker: each.yes_sub_title or "" for each in contracts},
            {each.ticker: strike for each in contracts if (strike := each.strike)},
            id=EVENT + self.event.event_ticker,
            question=self.event.heading,
            url=self._page,
            **self._market_fields([each for each in contracts if each.is_open] or contracts),
        )

    def _exclusive(self, rows: list[Any]) -> Market:
        contracts = list({c.ticker: c for c in map(KalshiContract.model_validate, rows)}.values())
        names = distinct_names({each.ticker: each.yes_sub_title or "" for each in contracts})
        live = [each for each in contracts if each.is_open] or contracts
        rules, owns = split_rules([self._rules(each) for each in live])
        own_rules = {each.ticker: own for each, own in zip(live, owns, strict=True)}
        outcomes = [
            self._outcome(each, names[each.ticker]).model_copy(
                update={
                    "contract": f"kalshi:{each.ticker}",
                    "rules": own_rules.get(each.ticker, ""),
                }
            )
            for each in contracts
        ]
        state = market_state(outcomes, [each.is_open for each in contracts])
        return self._market(
            [each for each in contracts if each.is_open or not state.left_out],
            state,
            id=EVENT + self.event.event_ticker,
            question=self.event.heading,
            rules=rules,
            exhaustive=False,
        )

    def _market(self, contracts: list[KalshiContract], state: MarketState, **fields: Any) -> Market:
        closes_at = max((each.close_time for each in contracts if each.close_time), default=None)
        ends_at = max((each.ends_at for each in contracts if each.ends_at), default=None)
        payouts = filter(None, (each.payout for each in contracts))
        won_at = next((each.closed_at for each in payouts if each.per_share == 1), None)
        page = self._page
        return Market(
            venue="kalshi",
            outcomes=state.outcomes,
            left_out=state.left_out,
            status=state.status,
            resolution=state.resolution,
            opened_at=min(filter(None, (each.open_time for each in contracts)), default=None),
            starts_at=min(filter(None, map(self._starts_at, contracts)), default=None),
            game=self._game(contracts[0]),
            closes_at=credible_end(ends_at, is_open=state.status == "open"),
            closed_at=None if state.status in ("open", "closed") else won_at or closes_at,
            url=page if len(contracts) > 1 else f"{page}?op_market_ticker={contracts[0].ticker}",
            fee_rate=self.fee_rate,
            **self._market_fields(contracts),
            **fields,
        )

    @property
    def _page(self) -> str:
        series, event = self.event.series.lower(), self.event.event_ticker.lower()
        return f"https://kalshi.com/markets/{series}/{series}/{event}"

    def _market_fields(self, contracts: list[KalshiContract]) -> dict[str, Any]:
        return {
            "event_id": f"kalshi:{EVENT}{self.event.event_ticker}",
            "category": self._category,
            "volume_usd": _total([each.volume_fp for each in contracts]),
            # Kalshi sends 0 for liquidity. Each contract that is held has a dollar behind it.
            "liquidity_usd": _total([each.open_interest_fp for each in contracts]),
        }


def milestones_in(page: Any) -> dict[str, list[Milestone]]:
    """Return a page's milestones, by event ticker."""
    by_event: dict[str, list[Milestone]] = {}
    listed = read_market(NAME, _Milestones.model_validate, page if isinstance(page, dict) else {})
    for milestone in filter(None, listed.milestones):
        for ticker in {*milestone.primary_event_tickers, *milestone.related_event_tickers}:
            by_event.setdefault(ticker, []).append(milestone)
    return by_event


def events_in(page: Any) -> list[Any]:
    """Return a page's events, each with its milestones."""
    by_event = milestones_in(page)
    return [
        row | {"milestones": by_event.get(str(row.get("event_ticker")), [])}
        if isinstance(row, dict)
        else row
        for row in rows_of(NAME, page, "events")
    ]


def _total(figures: list[Decimal | None]) -> Decimal | None:
    return None if None in figures else sum(filter(None, figures), Decimal(0))


def _with_label(title: str, label: str | None) -> str:
    return f"{title} ({label})" if title and label else title or label or ""
