"""A market written by hand, in JSON or TOML. See docs/markets.md for the fields."""

from datetime import datetime
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from mesh.errors import MeshError, explain
from shared.clock import Moment, now
from shared.config.json_toml import fold_keys, nearest, read_document
from shared.markets.costs import complement, parimutuel_cost
from shared.markets.dates import read_deadline
from shared.markets.market import BAD_MARKET, MAX_OUTCOMES, Market, Outcome, Status
from shared.markets.offline import id_for
from shared.markets.tradable import Halt, first_of, halt_from_clock
from shared.money import Amount

SUFFIXES = (".json", ".toml")
_ROUNDING = Decimal("0.15")
"""How far from 1 the quoted prices of a complete set of outcomes may add up."""


def read_share(written: object) -> Decimal:
    text = str(written).strip().removeprefix("$").replace(",", ".")
    try:
        share = Decimal(text[:-1]) / 100 if text.endswith("%") else Decimal(text)
        if 0 <= share <= 1:
            return share
    except (InvalidOperation, ArithmeticError):
        pass
    raise ValueError(f'{text[:40]} is not from 0 to 1; write 35 cents as 0.35 or "35%"')


def _lower(written: object) -> object:
    return written.strip().lower() if isinstance(written, str) else written


_Share = Annotated[Decimal, BeforeValidator(read_share)]
_Date = Annotated[Moment, BeforeValidator(lambda written: read_deadline(written))]


class _Table(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)
    synonyms: ClassVar[dict[str, str]] = {}

    @model_validator(mode="before")
    @classmethod
    def _tidy_keys(cls, written: Any) -> Any:
        if not isinstance(written, dict):
            return written
        table: dict[str, Any] = {}
        for key, value in fold_keys(written).items():
            name = cls.synonyms.get(key, key)
            if name not in cls.model_fields:
                # An extra field is harmless, but a misspelt one would lose a price in silence.
                if guess := nearest(key[:50], [*cls.model_fields, *cls.synonyms], cutoff=0.8):
                    raise ValueError(f"{key} is not a field; did you mean {guess}?")
            elif value not in (None, "") and table.setdefault(name, value) is not value:
                if name != "rules":
                    raise ValueError(f"{name} is given twice")
                table[name] = f"{table[name]}\n\n{value}"
        return table


class _Outcome(_Table):
    synonyms = {"probability": "price"}

    name: str
    price: _Share | None = None
    cost_to_back: Amount | None = Field(None, gt=0)
    cost_to_oppose: Amount | None = Field(None, gt=0)
    spread: _Share | None = None
    books: Any = None
    halt: Halt | None = None
    week_change: Amount | None = None


def _outcomes(written: object) -> object:
    if isinstance(written, dict):
        return [{"name": name, "price": price} for name, price in written.items()]
    if isinstance(written, list):
        return [each if isinstance(each, dict) else {"name": each} for each in written]
    return written


class _File(_Table):
    synonyms = {
        "title": "question",
        "description": "rules",
        "resolution_criteria": "rules",
        "close_date": "closes_at",
        "closedate": "closes_at",
        "closesat": "closes_at",
        "end_date": "closes_at",
        "enddate": "closes_at",
        "resolves_at": "closes_at",
        "probability": "price",
        "market_price": "price",
        "implied_probabilities": "prices",
        "feerate": "fee_rate",
    }

    id: str | None = None
    question: str = ""
    prompt: str = ""
    rules: str = ""
    outcomes: Annotated[list[_Outcome], BeforeValidator(_outcomes)] = Field(
        default=[_Outcome(name="Yes"), _Outcome(name="No")], min_length=2, max_length=MAX_OUTCOMES
    )
    exclusive: bool = True
    exhaustive: bool | None = None
    price: _Share | None = None
    prices: list[_Share | None] | None = None
    fee_rate: _Share = Field(Decimal(0), lt=1)
    closes_at: _Date | None = None
    closed_at: Any = None
    starts_at: _Date | None = None
    event_id: str | None = None
    category: str | None = None
    status: Annotated[Status, BeforeValidator(_lower)] = "open"
    resolution: str | None = None

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if not (self.question or self.prompt).strip():
            raise ValueError("it has no question")
        if not self.exclusive:
            raise ValueError("its outcomes can happen together; give each a file of its own")
        listed = any(outcome.price is not None for outcome in self.outcomes)
        if listed + (self.price is not None) + (self.prices is not None) > 1:
            raise ValueError("give prices in one place: price, prices or the outcomes")
        if self.prices is not None and len(self.prices) != len(self.outcomes):
            raise ValueError(f"it has {len(self.outcomes)} outcomes but {len(self.prices)} prices")
        if self.price is not None and len(self.outcomes) > 2:
            raise ValueError("with more than two outcomes, give prices instead of price")
        if (total := sum(filter(None, self._prices()))) > 1 + _ROUNDING:
            raise ValueError(f"its prices add up to {total}, but only one outcome can happen")
        return self

    def _prices(self) -> list[Decimal | None]:
        prices = self.prices or [outcome.price for outcome in self.outcomes]
        if len(prices) > 2 or self.exhaustive is False:
            return [self.price, None] if self.price is not None else prices
        first, second = self.price if self.price is not None else prices[0], prices[1]
        return [
            complement(second) if first is None else first,
            complement(first) if second is None else second,
        ]

    def _status(self, today: datetime) -> Status:
        if self.status != "open":
            return self.status
        if self.resolution:
            return "resolved"
        return "closed" if self.closes_at and self.closes_at <= today else "open"

    def to_market(self) -> Market:
        heading, _, body = self.prompt.strip().partition("\n")
        question = self.question or heading
        prices = self._prices()
        falls_short = None not in prices and sum(filter(None, prices)) < 1 - _ROUNDING
        is_binary = len(prices) == 2 and not falls_short and self.exhaustive is not False
        against = prices[::-1] if is_binary else [complement(price) for price in prices]
        outcomes = [
            Outcome(
                name=outcome.name,
                price=price,
                cost_to_back=outcome.cost_to_back or parimutuel_cost(price, self.fee_rate),
                cost_to_oppose=outcome.cost_to_oppose
                or parimutuel_cost(price_against, self.fee_rate),
                spread=outcome.spread,
                week_change=outcome.week_change,
                halt=first_of(outcome.halt, halt_from_clock(self.starts_at, None)),
            )
            for outcome, price, price_against in zip(self.outcomes, prices, against, strict=True)
        ]
        return Market(
            venue="file",
            id=self.id or id_for(question),
            question=question,
            rules=self.rules or body,
            outcomes=outcomes,
            exhaustive=not falls_short if self.exhaustive is None else self.exhaustive,
            status=self._status(now()),
            resolution=self.resolution,
            starts_at=self.starts_at,
            closes_at=self.closes_at,
            event_id=self.event_id,
            category=self.category,
            fee_rate=self.fee_rate,
        )


def file_market(path: Path) -> Market:
    try:
        return _File.model_validate(read_document(path)).to_market()
    except ValidationError as error:
        raise MeshError(f"{path} is not a usable market ({explain(error)}).", BAD_MARKET) from None
