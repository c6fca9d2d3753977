"""Types and helpers for reading a venue's paged lists."""

from collections.abc import AsyncGenerator, Awaitable, Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import Any

from mesh.errors import MeshError
from shared.json_service import SERVICE_FAILED
from shared.markets.market import Market
from shared.markets.parse import read_market

Cursor = str | int | None
Page = tuple[list[Any], Cursor]
"""A page's rows, and where the next page starts."""
UnparsedRow = tuple[Callable[[Any], Market], Any]
"""A row and what converts it. They are kept apart so that a bad row spoils only itself."""
Batches = AsyncGenerator[list[UnparsedRow], None]
MarketPage = tuple[list[UnparsedRow], Cursor]
ReadMarkets = Callable[[Cursor], Awaitable[MarketPage]]
"""Reads the page at a cursor, or the first page at None."""
Wanted = Callable[[Market], bool]

MOST_PAGES = 100


@dataclass(frozen=True)
class ListingQuery:
    """What a listing is for. A venue uses what it can of this; it may list more, never less."""

    page_size: int = 1000
    ends_by: datetime | None = None
    min_liquidity_usd: Decimal = Decimal(0)
    needs_prices: bool = True


class OutOfReach(MeshError):
    """A list goes on further than it can be read, so trying again would not help."""

    def __init__(self, message: str) -> None:
        super().__init__(message, SERVICE_FAILED)


async def pages(
    venue: str, read_page: Callable[[Cursor], Awaitable[Page]]
) -> AsyncGenerator[list[Any], None]:
    """Yield each page's rows. Raises `OutOfReach` rather than pass a part off as the whole."""
    cursor: Cursor = None
    previous = None
    for _ in range(MOST_PAGES):
        rows, cursor = await read_page(cursor)
        # A venue that ignores the cursor would send the same page for ever.
        if rows and rows == previous:
            raise OutOfReach(f"{venue} sent the same page twice.")
        yield rows
        if not cursor:
            return
        previous = rows
    raise OutOfReach(f"{venue} has over {MOST_PAGES} pages of markets.")


def cursor_in(page: Any, field: str) -> Cursor:
    return str(page[field]) if isinstance(page, dict) and page.get(field) else None


def after_offset(offset: Cursor, rows: list[Any], page_size: int) -> Cursor:
    """Return the next page's offset, or None after a short page, which is the last."""
    return int(offset or 0) + len(rows) if len(rows) >= page_size else None


def unreadable(error: MeshError) -> UnparsedRow:
    """Return a stand-in for a row that could not be split into markets, to report its error."""

    def refuse(_: None) -> Market:
        raise error

    return refuse, None


def readable(venue: str, batch: Iterable[UnparsedRow]) -> dict[str, Market]:
    """Return the markets that parse, by id. The rest are looked up alone, which says why."""
    found = {}
    for convert, row in batch:
        with suppress(MeshError):
            market = read_market(venue, convert, row)
            found[market.id] = market
    return found
