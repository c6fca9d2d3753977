"""Every venue behind one interface, from whatever a trader typed to a `Market`."""

import asyncio
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime
from decimal import Decimal
from importlib import import_module
from pathlib import Path
from typing import Self

import httpx2

from mesh.errors import BAD_REQUEST, MeshError
from mesh.text import one_line, printable
from shared.clock import now
from shared.config.json_toml import nearest
from shared.config.settings import Settings
from shared.config.venues import ANY_ACCOUNT, MARKET_FORMS, VENUES, venue_of
from shared.http import http_client
from shared.markets.accounts import Statement
from shared.markets.batch_reader import BATCH, Quotes, reread
from shared.markets.client import VenueClient
from shared.markets.file import SUFFIXES, file_market
from shared.markets.links import link_in, read_link
from shared.markets.listing import Collector, ListingReader
from shared.markets.market import BAD_MARKET, UNKNOWN_MARKET, Listing, Market, Outcome
from shared.markets.matches import Match, as_contracts, game_matches, likeliest, search_words
from shared.markets.offline import example_market, question_market
from shared.markets.order_books import Depth, at_quote, no_cheaper_than
from shared.markets.paging import ListingQuery, Wanted
from shared.markets.positions import Account
from shared.markets.price_history import Point, thin
from shared.markets.trade_history import HistoryFormat

CLIENTS: dict[str, type[VenueClient]] = {
    name: import_module(f"shared.venues.{name}.client").Client for name in VENUES
}
SEARCH_S = 10.0
_LONGEST_SEARCH = 200
_LONGEST_FILE_NAME = 1000
_SMALLEST_PAGE = 25
_DEPTH_S = 4.0
# It begins like a link or an id, or ends like a file's name: not something to pay to debate.
_MISTYPED_REFERENCE = re.compile(
    rf"^(\w+://|[\w-]+(\.[\w-]+)*\.[a-z]{{2,}}/|({'|'.join(VENUES)}):|0x[0-9a-f]{{8}})"
    r"|\.(js\w{0,3}|to?ml|ya?ml|txt|csv)$",
    re.IGNORECASE,
)
_MISTYPED_ADDRESS = re.compile(r"0x(?![0-9a-f]{40}$)", re.IGNORECASE)


class Venues:
    def __init__(self, settings: Settings, http: httpx2.AsyncClient) -> None:
        self._settings = settings
        self._clients = {name: client(settings, http) for name, client in CLIENTS.items()}

    @classmethod
    @asynccontextmanager
    async def open(cls, settings: Settings) -> AsyncIterator[Self]:
        async with http_client(timeout=10, headers={"User-Agent": "oddsmesh"}) as client:
            yield cls(settings, client)

    def history_formats(self) -> list[HistoryFormat]:
        return [each for client in self._clients.values() for each in client.history_formats()]

    async def account(self, typed: str) -> Account:
        venue, name = account_in(typed)
        return await self._clients[venue].accounts.find(name)

    async def statement(self, account: Account) -> Statement:
        """Return all that an account holds, or raise."""
        statement = await self._clients[account.venue].accounts.statement(account.id)
        statement.drop_dust()
        statement.keep_the_largest()
        try:
            statement.purchases = await self._clients[account.venue].accounts.purchases(account.id)
        except MeshError as error:
            statement.notes.append(f"Its latest trades could not be read: {error}")
        return statement

    async def find(self, typed: str, *, may_read_files: bool = False) -> Market:
        """Return the market named, or an event's contract if it is the only one still open."""
        market = await self.named(typed, may_read_files)
        last, *others = market.open_by_interest
        if last.contract and not (market.exclusive or others):
            return await self.named(last.contract, may_read_files)
        return market

    async def named(self, typed: str, may_read_files: bool = False) -> Market:
        text = typed.strip()
        if text.lower() == "example":
            return example_market()
        if link := link_in(text):
            return await self._follow_link(link)
        if text.lower().endswith(SUFFIXES):
            if not may_read_files:
                raise MeshError("A market file can be given only to a command.", BAD_MARKET)
            return await asyncio.to_thread(lambda: file_market(_file_named(text)))
        if (venue := venue_of(text)) and len((id := text.split(":", 1)[-1]).split()) <= 1:
            return self._labelled(await self._clients[venue].market(id.strip()))
        is_wordy = len(text.split()) > 1 or text.endswith(("?", "\N{FULLWIDTH QUESTION MARK}"))
        if is_wordy and not _MISTYPED_REFERENCE.search(text):
            return question_market(text)
        raise MeshError(_not_a_market(text), BAD_MARKET)

    async def event_around(self, market: Market) -> Market | MeshError | None:
        """Return the event that a market is one of several contracts in, or why it is unread."""
        if market.venue not in VENUES or market.event_id in (None, market.ref):
            return None
        try:
            event = await self.find(market.event_id or "")
        except MeshError as error:
            if error.code in (BAD_MARKET, UNKNOWN_MARKET):
                return None
            return MeshError(f"The rest of its event could not be read. {error}", error.code)
        return None if event.is_binary else event

    async def named_together(self, typed: Iterable[str]) -> dict[str, Market]:
        """Return those of many ids that batches find. The rest are left for `named`."""
        ids: dict[str, dict[str, str]] = {}
        for text in typed:
            if venue := venue_of(text):
                ids.setdefault(venue, {})[text.split(":", 1)[-1].strip()] = text
        found: dict[str, Market] = {}
        for venue, texts in ids.items():
            # One bad id can spoil a batch, and `named` then says which it is.
            with suppress(MeshError):
                for start in range(0, len(texts) if len(texts) > 1 else 0, BATCH):
                    batch = await self._clients[venue].by_ids([*texts][start : start + BATCH])
                    found |= {texts[id]: self._labelled(market) for id, market in batch.items()}
        return found

    async def requote(self, market: Market) -> Market:
        """Return the market as it stands now. One with no venue can only have closed."""
        if market.venue in VENUES:
            return self._labelled(await self._clients[market.venue].requote(market))
        if market.venue != "backtest" and market.closes_at and market.closes_at <= now():
            return market.model_copy(update={"status": "closed"})
        return market

    async def requote_many(self, markets: Sequence[Market]) -> Quotes:
        """Return each market as it stands now, or why it could not be read, by its `ref`.

        Venues are asked side by side, each at its own pace. One that has asked for a pause is
        sent nothing, and its markets get the error at once.
        """
        by_venue: dict[str, list[Market]] = {}
        for market in {each.ref: each for each in markets}.values():
            by_venue.setdefault(market.venue, []).append(market)
        asked = (reread(each, self._batch, self.requote) for each in by_venue.values())
        return {ref: quote for each in await asyncio.gather(*asked) for ref, quote in each.items()}

    async def depth(self, market: Market, outcome: Outcome, backs: bool) -> Depth:
        """Return the venue's book or curve, or the quote where there is none to read."""
        found = None
        if market.venue in VENUES:
            with suppress(MeshError, TimeoutError):
                reading = self._clients[market.venue].depth(market, outcome, backs)
                found = await asyncio.wait_for(reading, _DEPTH_S)
        return found or at_quote(outcome.cost_to_back if backs else outcome.cost_to_oppose)

    async def checked_against_book(self, market: Market, chances: Mapping[str, float]) -> Market:
        """Return the market with each side that `chances` favour no cheaper than on its book.

        Or a fast forecaster could be proven on prices that were still listed and already gone.
        """
        if not (market.venue in VENUES and VENUES[market.venue].quotes_lag):
            return market

        async def checked(outcome: Outcome) -> Outcome:
            if outcome.name not in chances or outcome.price is None or outcome.obstacle:
                return outcome
            backs = chances[outcome.name] >= outcome.price
            return no_cheaper_than(await self.depth(market, outcome, backs), outcome, backs)

        outcomes = await asyncio.gather(*map(checked, market.outcomes))
        return market.model_copy(update={"outcomes": outcomes})

    async def history(self, market: Market, outcome: Outcome, since: datetime) -> list[Point]:
        """Return at most 200 past prices, oldest first.

        A venue that keeps none gives an empty list.
        """
        if market.venue not in VENUES:
            return []
        since = since if since.tzinfo else since.replace(tzinfo=UTC)
        return thin(await self._clients[market.venue].history(market, outcome, since), since)

    async def same_game(self, contracts: Sequence[Market]) -> list[Match]:
        """Return other venues' matches for contracts of one game. Raises if a venue fails."""
        game = next((each.game for each in contracts if each.game), None)
        results = (each.pays_on for contract in contracts for each in contract.outcomes)
        # A venue lists a game's winner and its draw together.
        by_kind = {each.kind if each.line else "winner": each for each in results if each}
        listed = {
            other.ref: self._labelled(other)
            for pays_on in by_kind.values()
            if game
            for venue in self._rivals_of(contracts[0].venue)
            for other in await self._clients[venue].game_contracts(game, pays_on)
        }
        return [match for each in contracts for match in game_matches(each, listed.values())]

    async def alike(self, market: Market) -> list[Market]:
        """Return other venues' contracts with a question like this one's, read in full."""
        if not (words := search_words(market)):
            return []
        found: list[Market] = []
        rivals = [each for each in self._rivals_of(market.venue) if not VENUES[each].is_pool]
        for listing in (await self.search(words, _SMALLEST_PAGE, rivals)).values():
            if isinstance(listing, MeshError):
                raise listing
            found += (contract for each in listing.markets for contract in as_contracts(each))
        return [await self.named(each.ref) for each in likeliest(market, found)]

    async def price_at(
        self, market: Market, outcome: Outcome, since: datetime, at: datetime
    ) -> Decimal | None:
        """Return an outcome's price at a past moment, if the venue has one since `since`."""
        return await self._clients[market.venue].price_at(market, outcome, since, at)

    async def market_worded(self, venue: str, question: str, at: datetime) -> Market:
        """Return the market of this wording that was trading at a past moment."""
        client = self._clients[venue]
        if not (id := await client.id_worded(question, at)):
            raise MeshError("No single market of that wording was trading then.", UNKNOWN_MARKET)
        return self._labelled(await client.market(id))

    def listing(self, venue: str, query: ListingQuery, wanted: Wanted) -> ListingReader:
        """Return a reader of the venue's tradable markets that `wanted` accepts."""
        collector = Collector(VENUES[venue].title, self._labelled, wanted)
        return ListingReader(collector, self._clients[venue].lists(query))

    async def open_markets(
        self, most_each: int, venues: Iterable[str] = VENUES
    ) -> dict[str, Listing | MeshError]:
        """Return the first tradable markets of each venue. One that fails gives its error."""
        query = ListingQuery(max(most_each, _SMALLEST_PAGE), needs_prices=False)
        return await _ask_each(
            venues,
            most_each,
            lambda name: self.listing(name, query, lambda _: True).read(most_each),
        )

    async def search(
        self, text: str, most_each: int, venues: Iterable[str] = VENUES, *, by_event: bool = False
    ) -> dict[str, Listing | MeshError]:
        """Return each venue's open markets about `text`, tradable or not, or its error.

        With `by_event`, a ladder or any other event is one result, in place of its contracts.
        """
        words = one_line(text)
        if not 0 < len(words) <= _LONGEST_SEARCH:
            raise MeshError(
                f"Give from 1 to {_LONGEST_SEARCH} characters to search for.", BAD_MARKET
            )

        def search(name: str) -> Awaitable[Listing]:
            found = self._clients[name].matching(words, most_each)
            collector = Collector(VENUES[name].title, self._labelled, by_event=by_event)
            return collector.search(found, most_each, SEARCH_S)

        return await _ask_each(venues, most_each, search)

    def _rivals_of(self, venue: str) -> list[str]:
        return [name for name in venues_for_money(self._settings) if name != venue]

    async def _batch(self, markets: Sequence[Market]) -> dict[str, Market]:
        client = self._clients.get(markets[0].venue)
        found = await client.batch(markets) if client else {}
        return {id: self._labelled(market) for id, market in found.items()}

    async def _follow_link(self, text: str) -> Market:
        link = read_link(text)
        if link.venue is None:
            site = one_line(link.host, 80) or "That"
            raise MeshError(f"{site} is not a supported venue; give {MARKET_FORMS}.", BAD_MARKET)
        client = self._clients[link.venue]
        if not (id := client.id_in(link)):
            raise MeshError("That link leads to no single market; copy a market's own.", BAD_MARKET)
        return self._labelled(await client.market(id))

    def _labelled(self, market: Market) -> Market:
        """Return the market, marked as play money if its venue declares that it is."""
        is_play = VENUES[market.venue].is_play_money(self._settings)
        return market.model_copy(update={"play_money": True}) if is_play else market


async def _ask_each(
    names: Iterable[str], most_each: int, ask: Callable[[str], Awaitable[Listing]]
) -> dict[str, Listing | MeshError]:
    if most_each < 1:
        raise MeshError("Ask for at least one market from each venue.", BAD_MARKET)
    chosen = list(dict.fromkeys(map(venue_named, names)))

    async def listing(name: str) -> Listing | MeshError:
        try:
            return await ask(name)
        except MeshError as error:
            return error

    return dict(zip(chosen, await asyncio.gather(*map(listing, chosen)), strict=True))


def account_in(typed: str) -> tuple[str, str]:
    """Return an account's venue and name. A bare name goes to the first venue that takes it."""
    text = one_line(typed, 300)
    if re.search("[0-9a-f]{48}", text, re.IGNORECASE):
        raise MeshError("That is too long for an address. Never give a private key.", BAD_REQUEST)
    link = read_link(text) if "/" in text else None
    prefix, _, bare = text.rpartition(":")
    bare = bare.strip().removeprefix("@")
    if link or prefix:
        venues = [link.venue if link else prefix.lower()]
    else:
        venues = [] if _MISTYPED_ADDRESS.match(bare) else [*VENUES]
    for venue, client in CLIENTS.items():
        if venue in venues and (name := client.account_name(link or bare)):
            return venue, name
    said = f'"{one_line(text, 80)}" is not an account; give {ANY_ACCOUNT}, or a profile\'s link.'
    raise MeshError(said, BAD_REQUEST)


def venues_for_money(settings: Settings) -> list[str]:
    """Return the venues that can be read, and that trade for real money."""
    return [
        name
        for name, each in VENUES.items()
        if not (each.is_play_money(settings) or each.lacks_key(settings))
    ]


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
    numbered = [name for name, each in VENUES.items() if each.example_id.isdigit()]
    if shown.isdigit() and numbered:
        return f"{shown} names no venue; did you mean {numbered[0]}:{shown}?"
    if guess := nearest(venue, VENUES if colon else ["example"], cutoff=0.75):
        return f'"{shown}" is not a market; did you mean {guess}{colon}{id}?'
    return f'"{shown}" is not a market; give {MARKET_FORMS}.'
