"""Delphi. Its REST API describes a market, and only the chain knows the probabilities."""

import logging
import re
from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing, suppress
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal

import httpx2
from pydantic import AliasChoices, BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from mesh.errors import MeshError
from mesh.text import one_line
from shared.clock import Moment, now
from shared.json_service import NEEDS_KEY, SERVICE_FAILED, JsonService
from shared.markets.client import VenueClient, paced
from shared.markets.costs import complement, parimutuel_cost
from shared.markets.links import MarketLink
from shared.markets.market import BAD_MARKET, UNKNOWN_MARKET, Market, Outcome, Status
from shared.markets.order_books import Pool
from shared.markets.paging import (
    Batches,
    Cursor,
    ListingQuery,
    MarketPage,
    Page,
    ReadMarkets,
    UnparsedRow,
    after_offset,
    pages,
    unreadable,
)
from shared.markets.parse import (
    Blankable,
    IfReadable,
    Listed,
    field_of,
    mentions,
    read_market,
    rows_of,
)
from shared.markets.payout import Payout
from shared.markets.tradable import Halt, credible_end, halt_from_clock
from shared.rate_limit import RateLimiter
from shared.venues.delphi import KEY_SETTING, SPEC, DelphiSettings

log = logging.getLogger(__name__)

NAME = SPEC.title
ADDRESS = re.compile(r"0[xX][0-9a-fA-F]{40}")
APP_ID = re.compile(r"[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}")

_SPOT_IMPLIED_PROBABILITIES = "0xb8abeeec"
_MARKET_STATUS = "0xd59c9eb6"
_GET_MARKET = "0xd4dfadbf"
_SCALE = 10**18
_LARGEST_POOL = 10**12
_PAGE = 50
PER_S = 10
"""Our own rate limit, since Delphi documents none."""
CHAIN_PER_S = 20
_STATUSES: dict[str, Status] = {
    "open": "open",
    "awaiting_settlement": "closed",
    "settled": "resolved",
    "expired": "split",
    "failed": "split",
}


@dataclass(frozen=True)
class Network:
    api_url: str
    app_host: str
    key_page: str
    rpc_url: str
    gateways: tuple[str, ...]
    """The current gateway, then the legacy one. Each reverts on the other's markets."""


NETWORKS = {
    "mainnet": Network(
        "https://api.delphi.fyi",
        "app.delphi.fyi",
        "https://api-access.delphi.fyi",
        "https://gensyn-mainnet.g.alchemy.com/public",
        (
            "0x982a67aE92D8de361957249fB2BB4a62BCc6A8d5",
            "0x4e4e85c52E0F414cc67eE88d0C649Ec81698d700",
        ),
    ),
    "testnet": Network(
        "https://delphi-api.gensyn.ai",
        "testnet.delphi.fyi",
        "https://delphi-api-access.gensyn.ai",
        "https://gensyn-testnet.g.alchemy.com/public",
        (
            "0x22ea355D7218Dc86b4c83732cBbd01f7Ff2332b3",
            "0x7b8FDBD187B0Be5e30e48B1995df574A62667147",
        ),
    ),
}


@dataclass(frozen=True)
class _Terms:
    """The part of the gateway's `getMarket` that matters here."""

    trading_deadline_s: int
    pool_usd: Decimal
    fees_taken: int

    @property
    def halt(self) -> Halt | None:
        """Why it cannot be traded. Every trade pays a fee, so with no fees it is untraded."""
        if self.trading_deadline_s <= now().timestamp():
            return "over"
        return None if self.fees_taken else "untraded"


class _Settler(BaseModel):
    prompt_context: str | None = None


class _Metadata(BaseModel):
    question: str = Field(validation_alias=AliasChoices("question", "title"))
    outcomes: Listed[str]
    description: str | None = None
    resolution_criteria: str | None = Field(None, alias="resolutionCriteria")
    model: _Settler | None = None


class _Market(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel)

    id: str = Field(pattern=f"^{ADDRESS.pattern}$")
    app_market_id: str | None = None
    status: Literal["open", "awaiting_settlement", "settled", "expired", "failed"]
    category: str | None = None
    metadata: _Metadata
    data_sources: Any = None
    created_at: IfReadable[Moment] = None
    resolves_at: Blankable[Moment] = None
    settled_at: Blankable[Moment] = None
    winning_outcome_idx: Blankable[int] = None
    trading_fee: Blankable[int] = None

    @property
    def rules(self) -> str:
        about = self.metadata
        listed = self.data_sources if isinstance(self.data_sources, list) else [self.data_sources]
        sources = ", ".join(str(source) for source in listed if source)
        parts = [
            about.description,
            about.resolution_criteria,
            about.model and about.model.prompt_context,
            sources and f"Data sources: {sources}",
        ]
        return "\n\n".join(part for part in parts if isinstance(part, str) and part)


class Client(VenueClient):
    def __init__(self, settings: DelphiSettings, http: httpx2.AsyncClient) -> None:
        self.network = network = NETWORKS[settings.delphi_network]
        key, gateway = settings.delphi_api_access_key, settings.delphi_gateway_contract
        url = settings.delphi_api_base_url or network.api_url
        headers = {"X-API-Key": key.get_secret_value()} if key else {}
        self._api = JsonService(NAME, http, url, headers, KEY_SETTING, RateLimiter.of(url, PER_S))
        rpc_url = settings.gensyn_rpc_url or network.rpc_url
        self._chain = paced("The Gensyn chain", http, rpc_url, CHAIN_PER_S)
        self._gateways = [gateway] if gateway else network.gateways

    @property
    def has_key(self) -> bool:
        return bool(self._api.headers)

    def id_in(self, link: MarketLink) -> str | None:
        for name, network in NETWORKS.items():
            if link.host == network.app_host and network is not self.network:
                raise MeshError(
                    f"That link is on Delphi's {name}; set DELPHI_NETWORK={name}.", BAD_MARKET
                )
        match link.route:
            case ["market" | "markets", id, *_]:
                return id
        return None

    async def market(self, id: str) -> Market:
        """Fetch a market by its address, or by the UUID in its app link."""
        if ADDRESS.fullmatch(id):
            raw = await self._get(f"/markets/{id.lower()}")
        elif APP_ID.fullmatch(id):
            raw = await self._by_app_id(id.lower())
        else:
            raise MeshError(
                f'"{one_line(id, 80)}" is not a Delphi market address, '
                "which is 0x and 40 hex digits.",
                BAD_MARKET,
            )
        if raw is None:
            raise MeshError(
                f"Delphi has no market {id} on {self.network.app_host}.", UNKNOWN_MARKET
            )
        return await self._priced(read_market(NAME, self._convert, raw))

    def lists(self, query: ListingQuery) -> list[ReadMarkets]:
        """Return the one list, priced only if needed, since each price takes calls to the chain."""

        async def read_page(skip: Cursor) -> MarketPage:
            rows, following = await self._page(skip, status="open")
            if query.needs_prices:
                return [await self._with_prices(row) for row in rows], following
            return [(self._convert, row) for row in rows], following

        return [read_page]

    async def matching(self, text: str, most: int) -> Batches:
        """Filter the listing, since Delphi has no search, and price each match."""
        async for rows in pages(NAME, lambda skip: self._page(skip, status="open")):
            yield []
            for row in rows:
                if mentions(text, *_wording(row)):
                    yield [await self._with_prices(row)]

    async def depth(self, market: Market, outcome: Outcome, backs: bool) -> Pool | None:
        if outcome.price is None or market.fee_rate is None:
            return None
        terms, chance = await self._terms(market), outcome.price if backs else 1 - outcome.price
        return None if terms is None else Pool(terms.pool_usd, chance, market.fee_rate)

    async def requote(self, market: Market) -> Market:
        """Fetch a market again. With no key, the chain alone gives the status and the prices."""
        if self.has_key:
            return await self.market(market.id)
        async for result in self._ask_gateways(_MARKET_STATUS, int(market.id, 16)):
            if isinstance(result, str) and re.fullmatch(r"0x0{63}[1-4]", result):
                return market.model_copy(update={"status": "closed"})
        return await self._priced(market)

    async def _with_prices(self, row: Any) -> UnparsedRow:
        try:
            return Market.model_validate, await self._priced(read_market(NAME, self._convert, row))
        except MeshError as error:
            return unreadable(error)

    async def _priced(self, market: Market) -> Market:
        """Add the chain's prices. An ended market's stay as they closed, and set its payouts."""
        if market.status == "closed":
            return market
        prices: Sequence[Decimal | None]
        terms = None
        try:
            prices = await self._probabilities(market.id, len(market.outcomes))
        except MeshError as error:
            log.warning("The price is unknown: %s", error)
            if market.status == "split":
                return market.model_copy(update={"status": "closed"})
            prices = [None] * len(market.outcomes)
        else:
            with suppress(MeshError):
                terms = await self._terms(market)
        fee_rate = None if market.has_ended else market.fee_rate
        outcomes = [
            Outcome(
                name=outcome.name,
                price=price,
                cost_to_back=parimutuel_cost(price, fee_rate),
                cost_to_oppose=parimutuel_cost(complement(price), fee_rate),
                payout=Payout(per_share=price) if market.status == "split" else outcome.payout,
                halt=terms.halt if terms else None if outcome.halt == "unread" else outcome.halt,
            )
            for outcome, price in zip(market.outcomes, prices, strict=True)
        ]
        liquidity = None if terms is None else round(terms.pool_usd, 2)
        return market.model_copy(
            update={"outcomes": outcomes, "liquidity_usd": liquidity, "fetched_at": now()}
        )

    async def _terms(self, market: Market) -> _Terms | None:
        async for result in self._ask_gateways(_GET_MARKET, int(market.id, 16)):
            if isinstance(result, str) and re.fullmatch(r"0x[0-9a-fA-F]{704}", result):
                words = [int(result[at : at + 64], 16) for at in range(2, len(result), 64)]
                # The pool drains as holders are paid. Its size at the close is k * sqrt(sum of q²).
                at_close = words[1] * Decimal(words[9]).sqrt() / _SCALE**2
                terms = _Terms(words[3], max(Decimal(words[6]) / 10**6, at_close), words[7])
                return terms if terms.pool_usd < _LARGEST_POOL else None
        return None

    async def _get(self, path: str, **params: str | int) -> Any:
        if not self.has_key:
            raise MeshError(
                "Delphi is optional, and is left out until it has a key. "
                f"To add it, get one at {self.network.key_page} and set {KEY_SETTING}.",
                NEEDS_KEY,
            )
        return await self._api.get(path, **params)

    async def _page(self, skip: Cursor, **filters: str) -> Page:
        rows = rows_of(NAME, await self._get("/markets", skip=skip or 0, limit=_PAGE, **filters))
        return rows, after_offset(skip, rows, _PAGE)

    async def _by_app_id(self, app_id: str) -> Any:
        async with aclosing(pages(NAME, self._page)) as every_page:
            async for rows in every_page:
                for row in rows:
                    if str(field_of(row, "appMarketId")).lower() == app_id:
                        return row
        return None

    async def _probabilities(self, address: str, count: int) -> list[Decimal]:
        words = [int(address, 16), 64, count, *range(count)]
        async for result in self._ask_gateways(_SPOT_IMPLIED_PROBABILITIES, *words):
            if probabilities := _decode_probabilities(result, count):
                return probabilities
        raise MeshError("No Delphi gateway on the chain priced this market.", SERVICE_FAILED)

    async def _ask_gateways(self, selector: str, *words: int) -> AsyncIterator[object]:
        data = selector + "".join(f"{word:064x}" for word in words)
        for gateway in self._gateways:
            call = {"to": gateway, "data": data}
            answer = await self._chain.post(
                {"jsonrpc": "2.0", "id": 1, "method": "eth_call", "params": [call, "latest"]}
            )
            yield answer.get("result") if isinstance(answer, dict) else None

    def _convert(self, raw: Any) -> Market:
        market = _Market.model_validate(raw)
        names = market.metadata.outcomes
        status = _STATUSES[market.status]
        index = market.winning_outcome_idx
        winner = names[index] if index is not None and 0 <= index < len(names) else None
        winner = winner if status == "resolved" else None
        payouts = {name: Payout.of(has_won=name == winner) for name in names if winner}
        fee = market.trading_fee
        halt = halt_from_clock(None, market.resolves_at) or "unread"
        return Market(
            venue="delphi",
            id=market.id.lower(),
            question=market.metadata.question,
            rules=market.rules,
            outcomes=[Outcome(name=name, payout=payouts.get(name), halt=halt) for name in names],
            status="closed" if status == "resolved" and winner is None else status,
            resolution=winner,
            opened_at=market.created_at,
            closes_at=credible_end(market.resolves_at, is_open=status == "open"),
            closed_at=market.settled_at,
            category=market.category,
            url=market.app_market_id
            and f"https://{self.network.app_host}/market/{market.app_market_id}",
            fee_rate=Decimal(fee) / _SCALE if fee is not None and 0 <= fee < _SCALE // 2 else None,
        )


def _wording(row: Any) -> list[Any]:
    about = field_of(row, "metadata")
    return [field_of(about, name) for name in ("question", "title", "outcomes")]


def _decode_probabilities(result: object, count: int) -> list[Decimal] | None:
    """Decode an ABI `uint256[]` of probabilities. None unless they add up to 1."""
    if not isinstance(result, str) or not re.fullmatch(
        f"0x[0-9a-fA-F]{{{64 * (count + 2)}}}", result
    ):
        return None
    _, length, *values = (int(result[at : at + 64], 16) for at in range(2, len(result), 64))
    if length != count or max(values) > _SCALE or abs(sum(values) - _SCALE) > _SCALE // 50:
        return None
    return [Decimal(value) / _SCALE for value in values]
