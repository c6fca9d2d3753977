"""Walking a venue's pages, within its rate limit, and gathering the open markets on them."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing
from typing import Any

from mesh.errors import MeshError
from shared.json_service import SERVICE_FAILED
from shared.markets.market import Listing, Market
from shared.markets.reading import read_market

Cursor = str | int | None
Page = tuple[list[Any], Cursor]
"""Its rows, and where the next one starts."""
Unread = tuple[Callable[[Any], Market], Any]
"""A row and what converts it. They are kept apart so that a bad row spoils only itself."""
Batches = AsyncGenerator[list[Unread], None]

MOST_PAGES = 100


async def pages(
    venue: str, read_page: Callable[[Cursor], Awaitable[Page]], pause_s: float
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
        await asyncio.sleep(pause_s)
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


async def gather(venue: str, batches: Batches, most: int, within_s: float | None) -> Listing:
    """A fault after the first page keeps what was read, and says that the rest was not."""
    found: dict[str, Market] = {}
    skipped: list[str] = []
    has_answered, fault = False, None
    try:
        async with asyncio.timeout(within_s), aclosing(batches):
            async for batch in batches:
                has_answered = True
                for convert, row in batch:
                    try:
                        market = read_market(venue, convert, row)
                    except MeshError as error:
                        skipped.append(str(error))
                        continue
                    if market.status == "open":
                        found.setdefault(market.id, market)
                    if len(found) == most:
                        return Listing(markets=list(found.values()), skipped=skipped)
    except TimeoutError:
        fault = MeshError(f"{venue} took over {within_s:g} s; try again later.", SERVICE_FAILED)
    except MeshError as error:
        fault = error
    if fault and not has_answered:
        raise fault
    if fault:
        skipped.append(f"The rest of {venue}'s markets were not read: {fault}")
    return Listing(markets=list(found.values()), skipped=skipped)
