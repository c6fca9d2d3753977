"""From whatever a trader typed to a `Market`."""

import asyncio
import re
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Protocol, Self
from urllib.parse import urlsplit

import httpx2

from mesh.errors import MeshError
from mesh.text import one_line, printable
from shared.clock import now
from shared.config.documents import nearest
from shared.config.settings import Settings
from shared.http import http_client
from shared.json_service import JsonService
from shared.markets import delphi, kalshi, manifold, polymarket
from shared.markets.depth import Depth, at_quote
from shared.markets.file import SUFFIXES, file_market
from shared.markets.history import Point, thin
from shared.markets.market import BAD_MARKET, Listing, Market, Outcome
from shared.markets.offline import example_market, question_market
from shared.markets.paging import Batches, gather

VENUES = ("polymarket", "kalshi", "manifold", "delphi")
SEARCH_S = 10.0
_LONGEST_SEARCH = 200
_LONGEST_FILE_NAME = 1000
_ID_IN_LINK = {
    "polymarket": polymarket.id_in_link,
    "kalshi": kalshi.id_in_link,
    "manifold": manifold.id_in_link,
}
_HOSTS = {"polymarket.com": "polymarket", "kalshi.com": "kalshi", "manifold.markets": "manifold"}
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

    def listed(self, most: int) -> Batches: ...

    def matching(self, text: str, most: int) -> Batches: ...

    async def depth(self, market: Market, outcome: Outcome, backs: bool) -> Depth | None: ...

    async def history(self, market: Market, outcome: Outcome, since: datetime) -> list[Point]: ...


class Venues:
    def __init__(self, settings: Settings, client: httpx2.AsyncClient) -> None:
        gamma = JsonService(polymarket.NAME, client, settings.polymarket_gamma_url)
        clob = JsonService(polymarket.NAME, client, settings.polymarket_clob_url)
        self.polymarket = polymarket.Polymarket(gamma, clob)
        network = delphi.NETWORKS[settings.delphi_network]
        key, gateway = settings.delphi_api_access_key, settings.delphi_gateway_contract
        self.delphi = delphi.Delphi(
            network,
            JsonService(
                delphi.NAME,
                client,
                settings.delphi_api_base_url or network.api_url,
                {"X-API-Key": key.get_secret_value()} if key else {},
                delphi.KEY_SETTING,
            ),
            JsonService("The Gensyn chain", client, settings.gensyn_rpc_url or network.rpc_url),
            [gateway] if gateway else network.gateways,
        )
        kalshi_site = settings.kalshi_api_url.removesuffix("/trade-api/v2")
        self._venues: dict[str, _Venue] = {
            "polymarket": self.polymarket,
            "kalshi": kalshi.Kalshi(
                JsonService(kalshi.NAME, client, settings.kalshi_api_url),
                JsonService(kalshi.NAME, client, kalshi_site),
            ),
            "manifold": manifold.Manifold(
                JsonService(manifold.NAME, client, settings.manifold_api_url)
            ),
            "delphi": self.delphi,
        }

    @classmethod
    @asynccontextmanager
    async def open(cls, settings: Settings) -> AsyncIterator[Self]:
        async with http_client(timeout=10, headers={"User-Agent": "oddsmesh"}) as client:
            yield cls(settings, client)

    async def find(self, typed: str, *, may_read_files: bool = False) -> Market:
        text = typed.strip()
        venue, colon, id = text.partition(":")
        is_one_word = len(text.split()) == 1
        if text.lower() == "example":
            return example_market()
        if is_one_word and ("://" in text or _site_of(text.partition("/")[0])):
            return await self._follow_link(text)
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
        self, most_each: int, venues: Sequence[str] = VENUES
    ) -> dict[str, Listing | MeshError]:
        """A venue that fails gives its error, and the others still answer."""
        return await self._ask_each(venues, lambda venue: venue.listed(most_each), most_each, None)

    async def search(
        self, text: str, most_each: int, venues: Sequence[str] = VENUES
    ) -> dict[str, Listing | MeshError]:
        """Open markets about `text`. A venue that fails or is slow gives its error."""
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
    ) -> dict[str, Listing | MeshError]:
        if most_each < 1:
            raise MeshError("Ask for at least one market from each venue.", BAD_MARKET)
        chosen = list(dict.fromkeys(map(venue_named, names)))

        async def listing(venue: _Venue) -> Listing | MeshError:
            try:
                return await gather(venue.name, ask(venue), most_each, within_s)
            except MeshError as error:
                return error

        listings = await asyncio.gather(*(listing(self._venues[name]) for name in chosen))
        return dict(zip(chosen, listings, strict=True))

    async def _follow_link(self, link: str) -> Market:
        """Only the id is taken from a link. The link itself is never fetched."""
        try:
            parts = urlsplit(link if "://" in link else f"https://{link}")
        except ValueError:
            raise MeshError("That link is malformed.", BAD_MARKET) from None
        host = parts.hostname or ""
        path = [segment for segment in parts.path.split("/") if segment]
        match _site_of(host), path:
            case str(site), _ if site in _ID_IN_LINK and (id := _ID_IN_LINK[site](path)):
                return await self._venues[site].market(id)
            case "mainnet" | "testnet" as network, ["market", id]:
                if host != self.delphi.network.app_host:
                    raise MeshError(
                        f"That link is on Delphi's {network}; set DELPHI_NETWORK={network}.",
                        BAD_MARKET,
                    )
                return await self.delphi.market(id)
            case None, _:
                raise MeshError(
                    f"{one_line(host, 80) or 'That'} is not a supported venue; give {_FORMS}.",
                    BAD_MARKET,
                )
        raise MeshError("That link leads to no single market; copy a market's own.", BAD_MARKET)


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


def _site_of(host: str) -> str | None:
    sites = {network.app_host: name for name, network in delphi.NETWORKS.items()}
    return (_HOSTS | sites).get(host.lower().removeprefix("www."))


def _not_a_market(text: str) -> str:
    shown = one_line(text, 80)
    venue, colon, id = shown.partition(":")
    if shown.isdigit():
        return f"{shown} names no venue; did you mean polymarket:{shown}?"
    if guess := nearest(venue, VENUES if colon else ["example"], cutoff=0.75):
        return f'"{shown}" is not a market; did you mean {guess}{colon}{id}?'
    return f'"{shown}" is not a market; give {_FORMS}.'
