"""Walking a venue's pages and gathering the open markets on them."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterable
from contextlib import aclosing, suppress
from typing import Any

from mesh.errors import MeshError
from shared.json_service import SERVICE_FAILED
from shared.markets.halts import REASONS
from shared.markets.market import Listing, Market
from shared.markets.reading import read_market

Cursor = str | int | None
Page = tuple[list[Any], Cursor]
"""Its rows, and where the next one starts."""
Unread = tuple[Callable[[Any], Market], Any]
"""A row and what converts it. They are kept apart so that a bad row spoils only itself."""
Batches = AsyncGenerator[list[Unread], None]
Wanted = Callable[[Market], bool]

MOST_PAGES = 100


async def pages(
    venue: str, read_page: Callable[[Cursor], Awaitable[Page]]
) -> AsyncGenerator[list[Any], None]:
    cursor: Cursor = None
    previous = None
    for _ in range(MOST_PAGES):
        rows, cursor = await read_page(cursor)
        # A venue that ignores the cursor would send the same page for ever.
        if rows == previous:
            return
        yield rows
        if not cursor:
            return
        previous = rows
    raise MeshError(f"{venue} has over {MOST_PAGES} pages of markets.", SERVICE_FAILED)


def cursor_in(page: Any, field: str) -> Cursor:
    return str(page[field]) if isinstance(page, dict) and page.get(field) else None


def after_offset(offset: Cursor, rows: list[Any], page_size: int) -> Cursor:
    """A short page is the last."""
    return int(offset or 0) + len(rows) if len(rows) >= page_size else None


def unreadable(error: MeshError) -> Unread:
    """Takes the place of a row that could not be split into markets, so that it is reported."""

    def refuse(_: None) -> Market:
        raise error

    return refuse, None


def readable(venue: str, batch: Iterable[Unread]) -> dict[str, Market]:
    """By id. A row that cannot be read is left for a look-up of its own, which will say why."""
    found = {}
    for convert, row in batch:
        with suppress(MeshError):
            market = read_market(venue, convert, row)
            found[market.id] = market
    return found


async def gather(
    venue: str, batches: Batches, most: int, within_s: float | None, wanted: Wanted | None = None
) -> Listing:
    """With `wanted`, what is untradable or unwanted is only counted.

    A fault after the first page keeps what was read, and says that the rest was not.
    """
    seen: set[str] = set()
    listing = Listing()
    has_answered, fault = False, None
    try:
        async with asyncio.timeout(within_s), aclosing(batches):
            async for batch in batches:
                has_answered = True
                for convert, row in batch:
                    try:
                        market = read_market(venue, convert, row)
                    except MeshError as error:
                        listing.skipped.append(str(error))
                        continue
                    if market.status == "open" and market.id not in seen:
                        seen.add(market.id)
                        _sort_into(listing, market, wanted)
                    if len(listing.markets) == most:
                        return listing
    except TimeoutError:
        fault = MeshError(f"{venue} took over {within_s:g} s; try again later.", SERVICE_FAILED)
    except MeshError as error:
        fault = error
    if fault and not has_answered:
        raise fault
    if fault:
        listing.skipped.append(f"The rest of {venue}'s markets were not read: {fault}")
    return listing


def _sort_into(listing: Listing, market: Market, wanted: Wanted | None) -> None:
    reason = market.untradable_reason
    if wanted and reason and reason != REASONS["unread"]:
        listing.untradable[reason] = listing.untradable.get(reason, 0) + 1
    elif wanted and not wanted(market):
        listing.unwanted += 1
    else:
        listing.markets.append(market)
