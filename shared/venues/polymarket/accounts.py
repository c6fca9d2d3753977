"""What a Polymarket address holds."""

import re
from contextlib import aclosing
from dataclasses import dataclass
from decimal import Decimal

from pydantic import BaseModel, ConfigDict, ValidationError

from mesh.errors import NOT_FOUND, MeshError, explain
from shared.json_service import JsonService
from shared.markets.accounts import Statement, titled
from shared.markets.links import MarketLink
from shared.markets.paging import Cursor, Page, cursor_in, pages
from shared.markets.parse import field_of, read_market, rows_of
from shared.markets.positions import Account, Lot
from shared.markets.purchases import Purchase, purchases_in
from shared.money import MICRO

_ADDRESS = re.compile(r"0x[0-9a-f]{40}", re.IGNORECASE)
_PAGE = 500


class _Position(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    token_id: str
    condition_id: str
    current_size: Decimal
    current_price: Decimal
    entry_cost_usdc: Decimal
    entry_fees_usdc: Decimal = Decimal(0)
    redeemable: bool = False
    slug: str | None = None
    outcome: str | None = None


class _Trade(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    token_id: str
    condition_id: str
    side: str
    size: Decimal
    price: Decimal
    timestamp: int
    title: str | None = None
    slug: str | None = None
    event_slug: str | None = None
    outcome: str | None = None


def name_in(typed: str | MarketLink) -> str | None:
    name = typed if isinstance(typed, str) else "".join(typed.route[-1:]).removeprefix("@")
    return name.lower() if _ADDRESS.fullmatch(name) else None


@dataclass(frozen=True)
class Wallets:
    gamma: JsonService
    data: JsonService

    async def find(self, name: str) -> Account:
        # The address that signs is seldom the one that holds. Its profile names that one.
        profile = await self.gamma.get("/public-profile", address=name)
        wallet = str(field_of(profile, "proxyWallet") or name).lower()
        if profile is None and not (await self._positions_page(wallet, None))[0]:
            raise MeshError(f"Polymarket knows no account at {name}.", NOT_FOUND)
        return Account(venue="polymarket", name=wallet, id=wallet)

    async def statement(self, id: str) -> Statement:
        statement, lost, held = Statement(), 0, dict[str | None, Lot]()
        async with aclosing(pages(self.data.name, lambda at: self._positions_page(id, at))) as each:
            rows = [row async for page in each for row in page]
        for row in rows:
            where = titled(field_of(row, "title"))
            try:
                position = _Position.model_validate(row)
                # Lost shares stay in a wallet until they are redeemed for nothing.
                if position.redeemable and not position.current_price:
                    lost += 1
                elif position.current_size >= MICRO:
                    held[position.token_id] = _lot(where, position)
            except ValidationError as error:
                statement.skipped.append(f"{where}: {explain(error)}")
        statement.lots = [*held.values()]
        statement.note_left_out(lost, "already lost")
        return statement

    async def purchases(self, id: str) -> list[Purchase]:
        page = await self.data.get(
            "/v2/trades", user=id, side="BUY", taker_only="false", limit=_PAGE
        )
        rows = rows_of(self.data.name, page or [], "data")
        return purchases_in(
            {"venue": "polymarket", "market": _market_of(each), "event": each.event_slug}
            | {"question": each.title or "", "outcome": each.outcome or "", "book": each.token_id}
            | {"at": each.timestamp, "shares": each.size, "cost": each.size * each.price}
            for each in (read_market(self.data.name, _Trade.model_validate, row) for row in rows)
            if each.side == "BUY"
        )

    async def _positions_page(self, wallet: str, cursor: Cursor) -> Page:
        page = await self.data.get(
            "/v2/positions", user=wallet, include_archived="true", limit=_PAGE, cursor=cursor
        )
        rows = rows_of(self.data.name, field_of(page, "data"), "positions")
        return rows, cursor_in(field_of(page, "pagination"), "next_cursor")


def _market_of(row: _Position | _Trade) -> str:
    is_findable = len(row.condition_id) == 66 or not row.slug
    return f"polymarket:{row.condition_id if is_findable else f'slug/{row.slug}'}"


def _lot(where: str, position: _Position) -> Lot:
    return Lot(
        where=where,
        market=_market_of(position),
        outcome=position.outcome or "",
        book=position.token_id,
        shares=position.current_size,
        cost=max(position.entry_cost_usdc + position.entry_fees_usdc, Decimal(0)),
    )
