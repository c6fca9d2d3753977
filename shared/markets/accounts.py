"""What anybody holds at Polymarket or Manifold. Both publish it, so no key is needed."""

import re
from contextlib import aclosing
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.alias_generators import to_camel

from mesh.errors import BAD_REQUEST, NOT_FOUND, MeshError, explain
from mesh.text import counted, one_line
from shared.json_service import SERVICE_FAILED, JsonService
from shared.markets.links import read_link
from shared.markets.paging import Cursor, Page, after_offset, cursor_in, pages
from shared.markets.positions import DUST_SHARES, MOST_HOLDINGS, Account, Lot
from shared.markets.reading import Listed, field_of, rows_of
from shared.markets.sides import books_of
from shared.money import MICRO

_ADDRESS = re.compile(r"0x[0-9a-f]{40}", re.IGNORECASE)
_PAGE = 500
_FORMS = "a Polymarket address (0x and 40 hex digits), a Manifold name, or a link to either profile"


@dataclass
class Statement:
    """What an account or a file holds."""

    lots: list[Lot] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    """Each row that could not be used, and why."""
    notes: list[str] = field(default_factory=list)

    def note_left_out(self, count: int, what: str) -> None:
        if count:
            self.notes.append(f"Left out {counted(count, 'position')} {what}.")

    def drop_dust(self) -> None:
        kept = [lot for lot in self.lots if lot.shares >= DUST_SHARES]
        self.note_left_out(len(self.lots) - len(kept), "of less than one share")
        self.lots = kept

    def keep_the_largest(self) -> None:
        self.lots.sort(key=lambda lot: -(lot.cost or 0))
        why = f"it is beyond the {MOST_HOLDINGS} positions that cost most"
        self.skipped += (f"{lot.where}: {why}" for lot in self.lots[MOST_HOLDINGS:])
        del self.lots[MOST_HOLDINGS:]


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


def account_in(typed: str) -> tuple[str, str]:
    """The venue, and the address or name."""
    text = one_line(typed, 300)
    if re.search("[0-9a-f]{48}", text, re.IGNORECASE):
        raise MeshError("That is too long for an address. Never give a private key.", BAD_REQUEST)
    venue, _, name = text.rpartition(":")
    if "/" in text:
        link = read_link(text)
        venue = {"polymarket.com": "polymarket", "manifold.markets": "manifold"}.get(link.host, "?")
        name = "".join(link.route[-1:] if venue == "polymarket" else link.path[:1])
    name = name.strip().removeprefix("@")
    venue = venue.lower() or ("polymarket" if name.lower().startswith("0x") else "manifold")
    if venue == "polymarket" and _ADDRESS.fullmatch(name):
        return venue, name.lower()
    if venue == "manifold" and re.fullmatch(r"[A-Za-z0-9_-]{1,150}", name):
        return venue, name
    raise MeshError(f'"{one_line(text, 80)}" is not an account; give {_FORMS}.', BAD_REQUEST)


@dataclass(frozen=True)
class Accounts:
    gamma: JsonService
    data: JsonService
    manifold: JsonService

    async def find(self, typed: str) -> Account:
        venue, name = account_in(typed)
        if venue == "manifold":
            user = await self.manifold.get(f"/user/{name}")
            if not (id := field_of(user, "id")):
                raise MeshError(f"Manifold has no user {name}; letter case matters.", NOT_FOUND)
            return Account(venue="manifold", name=name, id=str(id))
        # The address that signs is seldom the one that holds. Its profile names that one.
        profile = await self.gamma.get("/public-profile", address=name)
        wallet = str(field_of(profile, "proxyWallet") or name).lower()
        if profile is None and not (await self._positions_page(wallet, None))[0]:
            raise MeshError(f"Polymarket knows no account at {name}.", NOT_FOUND)
        return Account(venue="polymarket", name=wallet, id=wallet)

    async def statement(self, account: Account) -> Statement:
        """All of it, or an error. A part would look as if the rest had been sold."""
        read = self._polymarket if account.venue == "polymarket" else self._manifold
        statement = await read(account.id)
        statement.drop_dust()
        statement.keep_the_largest()
        return statement

    async def _positions_page(self, wallet: str, cursor: Cursor) -> Page:
        page = await self.data.get(
            "/v2/positions", user=wallet, include_archived="true", limit=_PAGE, cursor=cursor
        )
        rows = rows_of(self.data.name, field_of(page, "data"), "positions")
        return rows, cursor_in(field_of(page, "pagination"), "next_cursor")

    async def _polymarket(self, wallet: str) -> Statement:
        statement, lost, held = Statement(), 0, dict[str | None, Lot]()
        async with aclosing(
            pages(self.data.name, lambda at: self._positions_page(wallet, at))
        ) as each:
            rows = [row async for page in each for row in page]
        for row in rows:
            where = _titled(field_of(row, "title"))
            try:
                position = _Position.model_validate(row)
                # Lost shares stay in a wallet until they are redeemed for nothing.
                if position.redeemable and not position.current_price:
                    lost += 1
                elif position.current_size >= MICRO:
                    held[position.token_id] = _polymarket_lot(where, position)
            except ValidationError as error:
                statement.skipped.append(f"{where}: {explain(error)}")
        statement.lots = [*held.values()]
        statement.note_left_out(lost, "already lost")
        return statement

    async def _manifold(self, user_id: str) -> Statement:
        async def read_page(offset: Cursor) -> Page:
            page = await self.manifold.get(
                "/get-user-contract-metrics-with-contracts",
                userId=user_id,
                perAnswer="true",
                limit=_PAGE,
                offset=offset,
            )
            metrics = field_of(page, "metricsByContract")
            if not isinstance(metrics, dict):
                raise MeshError("Manifold did not answer with positions.", SERVICE_FAILED)
            contracts = rows_of(self.manifold.name, page, "contracts")
            rows = [(each, metrics.get(str(field_of(each, "id"))) or []) for each in contracts]
            return rows, after_offset(offset, rows, _PAGE)

        statement, held = Statement(), dict[str | None, Lot]()
        async with aclosing(pages(self.manifold.name, read_page)) as each:
            async for rows in each:
                for contract, metrics in rows:
                    where = _titled(field_of(contract, "question"))
                    try:
                        # By side, since a new bet moves a market to another page.
                        held |= {lot.book: lot for lot in _manifold_lots(where, contract, metrics)}
                    except ValidationError as error:
                        statement.skipped.append(f"{where}: {explain(error)}")
        statement.lots = [*held.values()]
        return statement


def _titled(title: object) -> str:
    return f'"{one_line(str(title or "untitled"), 120)}"'


def _polymarket_lot(where: str, position: _Position) -> Lot:
    is_findable = len(position.condition_id) == 66 or not position.slug
    return Lot(
        where=where,
        market=f"polymarket:{position.condition_id if is_findable else f'slug/{position.slug}'}",
        outcome=position.outcome or "",
        book=position.token_id,
        shares=position.current_size,
        cost=max(position.entry_cost_usdc + position.entry_fees_usdc, Decimal(0)),
    )


def _manifold_lots(where: str, raw: Any, metrics: list[Any]) -> list[Lot]:
    """Manifold pays out by itself, so nothing is held in what has resolved."""
    contract = _Contract.model_validate(raw)
    live = {each.id for each in contract.answers if not each.resolution}
    lots = []
    for metric in [] if contract.is_resolved else map(_Metric.model_validate, metrics):
        # A market with answers also has a summary of them all, which names none.
        if contract.answers and metric.answer_id not in live:
            continue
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
