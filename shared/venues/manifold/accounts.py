"""What a Manifold user holds."""

import re
from contextlib import aclosing
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.alias_generators import to_camel

from mesh.errors import NOT_FOUND, MeshError, explain
from shared.json_service import SERVICE_FAILED, JsonService
from shared.markets.accounts import Statement, titled
from shared.markets.links import MarketLink
from shared.markets.market import BAD_MARKET
from shared.markets.paging import Cursor, Page, after_offset, pages
from shared.markets.parse import Listed, field_of, read_market, rows_of
from shared.markets.positions import Account, Lot
from shared.markets.purchases import Purchase, purchases_in
from shared.markets.sides import books_of
from shared.money import MICRO
from shared.venues.manifold.records import KEY

_PAGE = 500


class _Camel(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel)


class _Metric(_Camel):
    answer_id: str | None = None
    total_shares: dict[str, Decimal | None] = {}
    total_spent: dict[str, Decimal | None] | None = None


class _Answer(_Camel):
    id: str
    resolution: str | None = None


class _Contract(_Camel):
    id: str
    is_resolved: bool = False
    answers: Listed[_Answer] = []


class _Fill(_Camel):
    amount: Decimal
    shares: Decimal
    timestamp: int
    matched_bet_id: str | None = None
    """None if the pool filled it, which moved the price."""


class _Bet(_Camel):
    contract_id: str
    answer_id: str | None = None
    outcome: str
    amount: Decimal
    shares: Decimal
    created_time: int
    prob_after: Decimal
    limit_prob: Decimal | None = None
    fills: Listed[_Fill] = []


def name_in(typed: str | MarketLink) -> str | None:
    name = typed if isinstance(typed, str) else "".join(typed.path[:1]).removeprefix("@")
    return name if re.fullmatch(KEY, name) else None


@dataclass(frozen=True)
class Users:
    api: JsonService

    async def find(self, name: str) -> Account:
        if not (id := field_of(await self.api.get(f"/user/{name}"), "id")):
            raise MeshError(f"Manifold has no user {name}; letter case matters.", NOT_FOUND)
        return Account(venue="manifold", name=name, id=str(id))

    async def statement(self, id: str) -> Statement:
        async def read_page(offset: Cursor) -> Page:
            page = await self.api.get(
                "/get-user-contract-metrics-with-contracts",
                userId=id,
                perAnswer="true",
                limit=_PAGE,
                offset=offset,
            )
            metrics = field_of(page, "metricsByContract")
            if not isinstance(metrics, dict):
                raise MeshError("Manifold did not answer with positions.", SERVICE_FAILED)
            contracts = rows_of(self.api.name, page, "contracts")
            rows = [(each, metrics.get(str(field_of(each, "id"))) or []) for each in contracts]
            return rows, after_offset(offset, rows, _PAGE)

        statement, held = Statement(), dict[str | None, Lot]()
        async with aclosing(pages(self.api.name, read_page)) as each:
            async for rows in each:
                for contract, metrics in rows:
                    where = titled(field_of(contract, "question"))
                    try:
                        # By side, since a new bet moves a market to another page.
                        held |= {lot.book: lot for lot in _lots(where, contract, metrics)}
                    except ValidationError as error:
                        statement.skipped.append(f"{where}: {explain(error)}")
                    except MeshError as error:
                        statement.skipped.append(f"{where}: {error}")
        statement.lots = [*held.values()]
        return statement

    async def purchases(self, id: str) -> list[Purchase]:
        page = await self.api.get("/bets", userId=id, filterRedemptions="true", limit=_PAGE)
        rows = rows_of(self.api.name, page or [])
        bets = (read_market(self.api.name, _Bet.model_validate, row) for row in rows)
        return purchases_in(map(_purchase, bets))


def _purchase(bet: _Bet) -> dict[str, object]:
    is_yes, at, shares, cost = bet.outcome == "YES", bet.created_time, bet.shares, bet.amount
    if bet.limit_prob is not None and bet.fills:
        at, shares, cost = bet.fills[0].timestamp, bet.fills[0].shares, bet.fills[0].amount
    if bet.limit_prob is None or any(fill.matched_bet_id is None for fill in bet.fills):
        # A bet moves the price its own way, which is no sign of skill.
        cost = max(cost, shares * (bet.prob_after if is_yes else 1 - bet.prob_after))
    return {
        "venue": "manifold",
        "market": f"manifold:{bet.contract_id}",
        "book": books_of(bet.answer_id or bet.contract_id)[not is_yes],
        "at": at / 1000,
        "shares": shares,
        "cost": cost,
    }


def _lots(where: str, raw: Any, metrics: list[Any]) -> list[Lot]:
    """Return the lots held in one market. Manifold pays out by itself, so none has resolved."""
    contract = _Contract.model_validate(raw)
    live = {each.id for each in contract.answers if not each.resolution}
    lots = []
    for metric in [] if contract.is_resolved else map(_Metric.model_validate, metrics):
        # A market with answers also has a summary of them all, which names none.
        if contract.answers and metric.answer_id not in live:
            continue
        if metric.total_shares.get("LONG") or metric.total_shares.get("SHORT"):
            raise MeshError("it is a perpetual, which has no outcome to hold", BAD_MARKET)
        for side, book in zip(
            ("YES", "NO"), books_of(metric.answer_id or contract.id), strict=True
        ):
            shares, spent = metric.total_shares.get(side), (metric.total_spent or {}).get(side)
            # What was sold leaves a rounding error, of either sign.
            if shares and shares >= MICRO:
                lots.append(
                    Lot(
                        where=where,
                        market=f"manifold:{contract.id}",
                        book=book,
                        shares=shares,
                        cost=spent and max(spent, Decimal(0)),
                    )
                )
    return lots
