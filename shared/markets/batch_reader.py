"""Reading many known markets of one venue again, in as few requests as it allows."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress

from mesh.errors import MeshError
from shared.json_service import SERVICE_FAILED
from shared.markets.market import Market

Quotes = dict[str, Market | MeshError]

BATCH = 50
"""Markets to a request: few enough for a URL, and for every venue that takes several ids."""
_AT_ONCE = 4
_FAILURES_IN_A_ROW = 4


async def reread(
    markets: Sequence[Market],
    read_batch: Callable[[Sequence[Market]], Awaitable[Mapping[str, Market]]],
    read_one: Callable[[Market], Awaitable[Market]],
) -> Quotes:
    """Return each market read again, or its error, by `ref`.

    What a batch leaves out is asked for alone, until the venue has failed several times in a row.
    """
    quotes: Quotes = {}
    failures: list[MeshError] = []
    places = asyncio.Semaphore(_AT_ONCE)

    async def alone(market: Market) -> None:
        async with places:
            if len(failures) >= _FAILURES_IN_A_ROW:
                quotes[market.ref] = failures[-1]
                return
            try:
                quotes[market.ref] = await read_one(market)
                failures.clear()
            except MeshError as error:
                quotes[market.ref] = error
                if error.code == SERVICE_FAILED:
                    failures.append(error)

    for start in range(0, len(markets), BATCH):
        batch = markets[start : start + BATCH]
        found: Mapping[str, Market] = {}
        # One bad id can spoil a batch, and must not keep the others from being read.
        with suppress(MeshError):
            if len(failures) < _FAILURES_IN_A_ROW:
                found = await read_batch(batch)
        quotes |= {each.ref: found[each.id] for each in batch if each.id in found}
        await asyncio.gather(*(alone(each) for each in batch if each.id not in found))
    return quotes
