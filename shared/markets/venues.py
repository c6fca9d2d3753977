"""From whatever a trader typed to a `Market`."""

import asyncio
import re
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Protocol, Self

import httpx2

from mesh.errors import MeshError
from mesh.text import one_line, printable
from shared.clock import now
from shared.config.documents import nearest
from shared.config.settings import Settings
from shared.http import http_client
from shared.json_service import JsonService
from shared.markets import delphi, kalshi, manifold, polymarket
from shared.markets.accounts import Accounts
from shared.markets.depth import Depth, at_quote
from shared.markets.file import SUFFIXES, file_market
from shared.markets.history import Point, thin
from shared.markets.links import link_in, market_in, read_link
from shared.markets.market import BAD_MARKET, Listing, Market, Outcome
from shared.markets.offline import example_market, question_market
from shared.markets.paging import Batches, Wanted, gather
from shared.markets.rereading import Quotes, reread
from shared.pace import BURST, Pace

VENUES = ("polymarket", "kalshi", "manifold", "delphi")
SEARCH_S = 10.0
_LONGEST_SEARCH = 200
_LONGEST_FILE_NAME = 1000
_SMALLEST_PAGE, _FULL_PAGES = 25, 1000
_DEPTH_S = 4.0
# It begins like a link or an id, or ends like a file's name: not something to pay to debate.
_MISTYPED_REFERENCE = re.compile(
    rf"^(\w+://|[\w-]+(\.[\w-]+)*\.[a-z]{{2,}}/|({'|'.join(VENUES)}):|0x[0-9a-f]{{8}})"
    r"|\.(js\w{0,3}|to?ml|ya?ml|txt|csv)$",
    re.IGNORECASE,
)
_FORMS = (
    "a Polymarket, Kalshi, Manifold or Delphi link, a Delphi address, VENUE:ID, "
    "a JSON or TOML file, a question in quotes, or example"
)


class _Venue(Protocol):
    name: str

    async def market(self, id: str) -> Market: ...

    async def batch(self, markets: Sequence[Market]) -> dict[str, Market]:
        """By id, those that can be read together. The rest are left out."""

    def listed(self, most: int) -> Batches: ...

    def matching(self, text: str, most: int) -> Batches: ...

    async def depth(self, market: Market, outcome: Outcome, backs: bool) -> Depth | None: ...

    async def history(self, market: Market, outcome: Outcome, since: datetime) -> list[Point]: ...


class Venues:
    def __init__(self, settings: Settings, client: httpx2.AsyncClient) -> None:
        def service(name: str, url: str, per_s: float, burst: int = BURST) -> JsonService:
            return JsonService(name, client, url, pace=Pace.of(url, per_s, burst))

        gamma, data = (
            service(polymarket.Polymarket.name, url, polymarket.PER_S, polymarket.BURST)
            for url in (settings.polymarket_gamma_url, settings.polymarket_data_url)
        )
        clob = service(
            polymarket.Polymarket.name,
            settings.polymarket_clob_url,
            polymarket.CLOB_PER_S,
            polymarket.BURST,
        )
        manifold_api = service(manifold.NAME, settings.manifold_api_url, manifold.PER_S)
        self.polymarket = polymarket.Polymarket(gamma, clob, data)
        self.accounts = Accounts(gamma, data, manifold_api)
        network = delphi.NETWORKS[settings.delphi_network]
        key, gateway = settings.delphi_api_access_key, settings.delphi_gateway_contract
        delphi_url = settings.delphi_api_base_url or network.api_url
        self.delphi = delphi.Delphi(
            network,
            JsonService(
                delphi.NAME,
                client,
                delphi_url,
                {"X-API-Key": key.get_secret_value()} if key else {},
                delphi.KEY_SETTING,
                Pace.of(delphi_url, delphi.PER_S),
            ),
            service(
                "The Gensyn chain", settings.gensyn_rpc_url or network.rpc_url, delphi.CHAIN_PER_S
            ),
            [gateway] if gateway else network.gateways,
        )
        kalshi_site = settings.kalshi_api_url.removesuffix("/trade-api/v2")
        self._venues: dict[str, _Venue] = {
            "polymarket": self.polymarket,
            "kalshi": kalshi.Kalshi(
                service(kalshi.Kalshi.name, settings.kalshi_api_url, kalshi.PER_S),
                service(kalshi.Kalshi.name, kalshi_site, kalshi.PER_S),
            ),
            "manifold": manifold.Manifold(manifold_api),
            "delphi": self.delphi,
        }

    @classmethod
    @asynccontextmanager
    async def open(cls, settings: Settings) -> AsyncIterator[Self]:
        async with http_client(timeout=10, headers={"User-Agent": "oddsmesh"}) as client:
            yield cls(settings, client)

    async def find(self, typed: str, *, may_read_files: bool = False) -> Market:
        """An event of separate contracts that has only one still open stands for that one."""
        market = await self.named(typed, may_read_files)
        last, *others = market.open_by_interest
        if last.contract and not (market.exclusive or others):
            return await self.named(last.contract, may_read_files)
        return market

    async def named(self, typed: str, may_read_files: bool = False) -> Market:
        text = typed.strip()
        venue, colon, id = text.partition(":")
        is_one_word = len(text.split()) == 1
        if text.lower() == "example":
            return example_market()
        if link := link_in(text):
            return await self._follow_link(link)
        if text.lower().endswith(SUFFIXES):
            if not may_read_files:
                raise MeshError("A market file can be given only to a command.", BAD_MARKET)
            return await asyncio.to_thread(lambda: file_market(_file_named(text)))
        if colon and venue.lower() in VENUES and len(id.split()) <= 1:
            return await self._venues[venue.lower()].market(id.strip())
        if is_one_word and text.lower().startswith("0x"):
            is_condition_id = len(text) == 66
            return await (self.polymarket if is_condition_id else self.delphi).market(text)
        is_wordy = len(text.split()) > 1 or text.endswith(("?", "\N{FULLWIDTH QUESTION MARK}"))
        if is_wordy and not _MISTYPED_REFERENCE.search(text):
            return question_market(text)
        raise MeshError(_not_a_market(text), BAD_MARKET)

    async def requote(self, market: Market) -> Market:
        """The market as it stands now. One with no venue can only have closed."""
        if market.venue == "delphi" and not self.delphi.has_key:
            # The chain alone gives the price, so a mesh with no Delphi key can still get it.
            return await self.delphi.from_chain(market)
        if market.venue in VENUES:
            return await self._venues[market.venue].market(market.id)
        if market.venue != "backtest" and market.closes_at and market.closes_at <= now():
            return market.model_copy(update={"status": "closed"})
        return market

    async def requote_many(self, markets: Sequence[Market]) -> Quotes:
        """Each market as it stands now, or why it could not be read, by its `ref`.

        Venues are asked side by side, each at its own pace. One that has asked for a pause is
        sent nothing, and its markets get the error at once.
        """
        by_venue: dict[str, list[Market]] = {}
        for market in {each.ref: each for each in markets}.values():
            by_venue.setdefault(market.venue, []).append(market)
        asked = (reread(each, self._batch, self.requote) for each in by_venue.values())
        return {ref: quote for each in await asyncio.gather(*asked) for ref, quote in each.items()}

    async def depth(self, market: Market, outcome: Outcome, backs: bool) -> Depth:
        """A venue's own book or curve. Where there is none to read, its quote."""
        found = None
        if market.venue in VENUES:
            with suppress(MeshError, TimeoutError):
                reading = self._venues[market.venue].depth(market, outcome, backs)
                found = await asyncio.wait_for(reading, _DEPTH_S)
        return found or at_quote(outcome.cost_to_back if backs else outcome.cost_to_oppose)

    async def history(self, market: Market, outcome: Outcome, since: datetime) -> list[Point]:
        """At most 200 past prices, oldest first. A venue that keeps none gives an empty list."""
        if market.venue not in VENUES:
            return []
        since = since if since.tzinfo else since.replace(tzinfo=UTC)
        return thin(await self._venues[market.venue].history(market, outcome, since), since)

    async def open_markets(
        self, most_each: int, venues: Sequence[str] = VENUES, wanted: Wanted | None = None
    ) -> dict[str, Listing | MeshError]:
        """Tradable markets. A venue that fails gives its error, and the others still answer.

        Paging goes on until `most_each` are found that `wanted` accepts.
        """

        def ask(venue: _Venue) -> Batches:
            if wanted is None:
                return venue.listed(max(most_each, _SMALLEST_PAGE))
            return self.delphi.with_prices() if venue is self.delphi else venue.listed(_FULL_PAGES)

        return await self._ask_each(venues, ask, most_each, None, wanted or (lambda _: True))

    async def search(
        self, text: str, most_each: int, venues: Sequence[str] = VENUES
    ) -> dict[str, Listing | MeshError]:
        """Open markets about `text`, tradable or not. A venue that fails gives its error."""
        words = one_line(text)
        if not 0 < len(words) <= _LONGEST_SEARCH:
            raise MeshError(
                f"Give from 1 to {_LONGEST_SEARCH} characters to search for.", BAD_MARKET
            )
        return await self._ask_each(
            venues, lambda venue: venue.matching(words, most_each), most_each, SEARCH_S
        )

    async def _ask_each(
        self,
        names: Sequence[str],
        ask: Callable[[_Venue], Batches],
        most_each: int,
        within_s: float | None,
        wanted: Wanted | None = None,
    ) -> dict[str, Listing | MeshError]:
        if most_each < 1:
            raise MeshError("Ask for at least one market from each venue.", BAD_MARKET)
        chosen = list(dict.fromkeys(map(venue_named, names)))

        async def listing(venue: _Venue) -> Listing | MeshError:
            try:
                return await gather(venue.name, ask(venue), most_each, within_s, wanted)
            except MeshError as error:
                return error

        listings = await asyncio.gather(*(listing(self._venues[name]) for name in chosen))
        return dict(zip(chosen, listings, strict=True))

    async def _batch(self, markets: Sequence[Market]) -> dict[str, Market]:
        venue = self._venues.get(markets[0].venue)
        return await venue.batch(markets) if venue else {}

    async def _follow_link(self, text: str) -> Market:
        link = read_link(text)
        if not (named := market_in(link)):
            site = one_line(link.host, 80) or "That"
            raise MeshError(f"{site} is not a supported venue; give {_FORMS}.", BAD_MARKET)
        for name, network in delphi.NETWORKS.items():
            if link.host == network.app_host and network is not self.delphi.network:
                raise MeshError(
                    f"That link is on Delphi's {name}; set DELPHI_NETWORK={name}.", BAD_MARKET
                )
        venue, id = named
        return await self._venues[venue].market(id)


def venue_named(typed: str) -> str:
    name = one_line(typed, 80).lower()
    if name in VENUES:
        return name
    guess = nearest(name, VENUES, cutoff=0.6)
    hint = f"did you mean {guess}?" if guess else f"they are {', '.join(VENUES)}."
    raise MeshError(f'"{name}" is not a venue; {hint}', BAD_MARKET)


def _file_named(text: str) -> Path:
    shown = one_line(text, 80)
    if printable(text) != text or "\n" in text or len(text) > _LONGEST_FILE_NAME:
        raise MeshError(f'The file name "{shown}" is too long or is not plain text.', BAD_MARKET)
    try:
        return Path(text).expanduser()
    except RuntimeError:
        raise MeshError(f'"{shown}" begins with no known home folder.', BAD_MARKET) from None


def _not_a_market(text: str) -> str:
    shown = one_line(text, 80)
    venue, colon, id = shown.partition(":")
    if shown.isdigit():
        return f"{shown} names no venue; did you mean polymarket:{shown}?"
    if guess := nearest(venue, VENUES if colon else ["example"], cutoff=0.75):
        return f'"{shown}" is not a market; did you mean {guess}{colon}{id}?'
    return f'"{shown}" is not a market; give {_FORMS}.'
