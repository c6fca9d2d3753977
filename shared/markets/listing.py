"""Gathering a venue's open markets from its pages, and saying when they are not all."""

import asyncio
from collections.abc import Callable, Iterable
from contextlib import aclosing

from mesh.errors import MeshError
from mesh.text import counted
from shared.json_service import SERVICE_FAILED
from shared.markets.market import Listing, Market
from shared.markets.paging import (
    MOST_PAGES,
    Batches,
    Cursor,
    OutOfReach,
    ReadMarkets,
    UnparsedRow,
    Wanted,
)
from shared.markets.parse import read_market
from shared.markets.tradable import REASONS


class Collector:
    """Builds a `Listing`. With `wanted`, what is untradable or unwanted is only counted.

    Given a whole event and its contracts, it keeps the contracts, or with `by_event` the event.
    """

    def __init__(
        self,
        title: str,
        label: Callable[[Market], Market],
        wanted: Wanted | None = None,
        *,
        by_event: bool = False,
    ) -> None:
        self.title, self.listing = title, Listing()
        self._label, self._wanted, self._by_event = label, wanted, by_event
        self._seen: set[str] = set()

    def add(self, batch: Iterable[UnparsedRow], most: int | None) -> bool:
        """Add a batch's markets, and return whether the listing has reached `most`."""
        listing = self.listing
        for convert, row in batch:
            listing.read += 1
            try:
                market = self._label(read_market(self.title, convert, row))
            except MeshError as error:
                listing.skipped.append(str(error))
                continue
            if market.status == "open" and self._is_new(market):
                self._seen.add(market.ref)
                self._sort(market)
            if len(listing.markets) == most:
                return True
        return False

    def mark_partial(self, why: MeshError) -> Listing:
        read = counted(self.listing.read, "market")
        self.listing.partial = f"{self.title}'s listing is partial, after {read}: {why}"
        return self.listing

    async def search(self, batches: Batches, most: int, within_s: float) -> Listing:
        """Return what a search finds in time. It raises only if the venue gave no page at all."""
        has_answered = False
        try:
            async with asyncio.timeout(within_s), aclosing(batches):
                async for batch in batches:
                    has_answered = True
                    if self.add(batch, most):
                        break
                return self.listing
        except TimeoutError:
            said = f"{self.title} took over {within_s:g} s; try again later."
            fault = MeshError(said, SERVICE_FAILED)
        except MeshError as error:
            fault = error
        if not has_answered:
            raise fault
        return self.mark_partial(fault)

    def _is_new(self, market: Market) -> bool:
        is_covered = market.event_id in self._seen if self._by_event else not market.exclusive
        return not is_covered and market.ref not in self._seen

    def _sort(self, market: Market) -> None:
        listing, reason = self.listing, market.untradable_reason
        if self._wanted and reason and reason != REASONS["unread"]:
            listing.untradable[reason] = listing.untradable.get(reason, 0) + 1
        elif self._wanted and not self._wanted(market):
            listing.unwanted += 1
        else:
            listing.markets.append(market)


class ListingReader:
    """Reads a venue's lists page by page. After a break, `read` goes on from the failed page."""

    def __init__(self, collector: Collector, lists: list[ReadMarkets]) -> None:
        self._collector, self._lists = collector, lists
        self.pages_read = 0
        self._cursor: Cursor = None
        self._pages_of_list = 0
        self._last_rows: list[object] = []
        self._out_of_reach: OutOfReach | None = None

    @property
    def has_more(self) -> bool:
        return bool(self._lists)

    async def read(self, most: int | None = None) -> Listing:
        """Read on, and return the listing so far. Raises only if the venue has given no page."""
        collector = self._collector
        collector.listing.partial = None
        while self._lists:
            try:
                if collector.add(await self._next_page(), most):
                    return collector.listing
            except OutOfReach as error:
                self._out_of_reach = error
                self._next_list()
            except MeshError as error:
                if not self.pages_read:
                    raise
                return collector.mark_partial(error)
        if self._out_of_reach:
            collector.mark_partial(self._out_of_reach)
        return collector.listing

    async def _next_page(self) -> list[UnparsedRow]:
        title = self._collector.title
        if self._pages_of_list == MOST_PAGES:
            raise OutOfReach(f"{title} has over {MOST_PAGES} pages; narrower filters reach more.")
        batch, self._cursor = await self._lists[0](self._cursor)
        rows = [row for _, row in batch]
        if any(rows) and rows == self._last_rows:
            raise OutOfReach(f"{title} sent the same page twice.")
        self._last_rows = rows
        self.pages_read += 1
        self._pages_of_list += 1
        if not self._cursor:
            self._next_list()
        return batch

    def _next_list(self) -> None:
        self._lists, self._cursor = self._lists[1:], None
        self._pages_of_list, self._last_rows = 0, []
