"""What Kalshi's markets and events mean. Nothing here touches the network."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Annotated, Any

from pydantic import BaseModel, Field

from mesh.errors import MeshError
from shared.clock import Moment
from shared.markets.costs import complement, order_book_cost
from shared.markets.market import BAD_MARKET, NONE_LISTED, Market, Outcome, Status, Total
from shared.markets.reading import Blankable, IfReadable, Listed, Price, rules_from
from shared.markets.sides import books_of, distinct_names, yes_and_no

EVENT = "event/"
TICKER = r"[A-Za-z0-9][A-Za-z0-9_.-]{0,179}"

_TAKER_RATE = Decimal("0.07")
_WIDEST_SPREAD = Decimal("0.20")
"""The middle of a wider quote says little: that of 0.01 and 0.99 is not an even chance."""

_Ticker = Annotated[str, Field(pattern=f"^{TICKER}$")]
_Multiplier = Annotated[Decimal, Field(ge=0, le=10)]


def price_from(bid: Decimal | None, ask: Decimal | None, last: Decimal | None) -> Decimal | None:
    """The middle of a tight quote, or else the last trade held within the quote."""
    low, high = bid or Decimal(0), ask or Decimal(1)
    if 0 < low <= high < 1 and high - low <= _WIDEST_SPREAD:
        return (low + high) / 2
    return min(max(last, low), high) if last else None


class Series(BaseModel):
    category: str | None = None
    fee_type: str | None = None
    fee_multiplier: _Multiplier | None = None


class Contract(BaseModel):
    """Kalshi calls this a market."""

    ticker: _Ticker
    event_ticker: _Ticker
    status: str
    market_type: str = "binary"
    title: str | None = None
    yes_sub_title: str | None = None
    rules_primary: str | None = None
    rules_secondary: str | None = None
    close_time: Blankable[Moment] = None
    result: str | None = None
    settlement_value_dollars: Blankable[Price] = None
    yes_bid_dollars: Blankable[Price] = None
    yes_ask_dollars: Blankable[Price] = None
    last_price_dollars: Blankable[Price] = None
    volume_fp: IfReadable[Total] = None
    liquidity_dollars: IfReadable[Total] = None

    @property
    def state(self) -> Status:
        """A result can be disputed and amended until the market is finalized."""
        if self.status == "finalized" and self.result:
            return "resolved" if self.result in ("yes", "no") else "void"
        return "open" if self.status == "active" else "closed"

    @property
    def has_won(self) -> bool:
        return self.state == "resolved" and self.result == "yes"

    def outcome(self, name: str, fee_rate: Decimal | None) -> Outcome:
        books, last = books_of(self.ticker), self.last_price_dollars
        if self.state != "open":
            paid = {"resolved": Decimal(self.has_won), "void": self.settlement_value_dollars}
            return Outcome(name=name, price=paid.get(self.state, last or None), books=books)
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

    @property
    def series(self) -> str:
        return self.series_ticker or self.event_ticker.partition("-")[0]

    @property
    def heading(self) -> str:
        return _with_label(self.title, self.sub_title)

    @property
    def is_one_market(self) -> bool:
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

    def binary(self, row: Any) -> Market:
        contract = Contract.model_validate(row)
        if contract.market_type != "binary":
            raise MeshError(
                f"Kalshi's {contract.ticker} pays along a scale, so it has no outcomes to debate.",
                BAD_MARKET,
            )
        # Siblings can share a title, such as "A vs B Winner?", and differ only in their label.
        label = contract.yes_sub_title if contract.ticker != contract.event_ticker else None
        resolution = "Yes" if contract.has_won else "No"
        return self._market(
            [contract],
            contract.state,
            id=contract.ticker,
            question=_with_label(contract.title or self.event.heading, label),
            outcomes=yes_and_no(contract.outcome("Yes", self.fee_rate)),
            resolution=resolution if contract.state == "resolved" else None,
        )

    def exclusive(self, rows: list[Any]) -> Market:
        """Markets of which at most one resolves Yes become the outcomes of one market."""
        contracts = list({c.ticker: c for c in map(Contract.model_validate, rows)}.values())
        names = distinct_names({each.ticker: each.yes_sub_title or "" for each in contracts})
        winner = next((each for each in contracts if each.has_won), None)
        live = [each for each in contracts if each.state == "open"]
        shown = live if len(live) > 1 and not winner else contracts
        status = "resolved" if winner else _status_of(contracts)
        resolution = names[winner.ticker] if winner else NONE_LISTED
        return self._market(
            shown,
            status,
            id=EVENT + self.event.event_ticker,
            question=self.event.heading,
            outcomes=[each.outcome(names[each.ticker], self.fee_rate) for each in shown],
            exhaustive=False,
            resolution=resolution if status == "resolved" else None,
        )

    def _market(self, contracts: list[Contract], status: Status, **fields: Any) -> Market:
        # Text that holds `||` is a template that Kalshi never filled in.
        rules = [each.rules_primary for each in contracts]
        rules += [each.rules_secondary for each in contracts]
        closes_at = max((each.close_time for each in contracts if each.close_time), default=None)
        won_at = next((each.close_time for each in contracts if each.has_won), None)
        return Market(
            venue="kalshi",
            rules=rules_from(rule for rule in rules if rule and "||" not in rule),
            status=status,
            closes_at=closes_at,
            closed_at=(won_at or closes_at) if status in ("resolved", "void") else None,
            event_id=f"kalshi:{EVENT}{self.event.event_ticker}",
            category=(self.series and self.series.category) or self.event.category,
            url=f"https://kalshi.com/markets/{self.event.series.lower()}",
            fee_rate=self.fee_rate,
            volume_usd=_total([each.volume_fp for each in contracts]),
            # Kalshi has stopped computing this figure, and sends 0 in its place.
            liquidity_usd=_total([each.liquidity_dollars for each in contracts]) or None,
            **fields,
        )


def _status_of(contracts: list[Contract]) -> Status:
    """Of an event with no winner. One whose every market lost was won by something unlisted."""
    states = {each.state for each in contracts}
    by_precedence: tuple[Status, ...] = ("open", "closed", "void", "resolved")
    return next(state for state in by_precedence if state in states)


def _total(figures: list[Decimal | None]) -> Decimal | None:
    return None if None in figures else sum(filter(None, figures), Decimal(0))


def _with_label(title: str, label: str | None) -> str:
    return f"{title} ({label})" if title and label else title or label or ""
