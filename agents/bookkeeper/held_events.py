"""Reads how the held contracts of one event bear on each other, for the exposure by event."""

from collections import Counter
from datetime import timedelta

from mesh.errors import MeshError
from shared.clock import now
from shared.json_service import SERVICE_FAILED
from shared.markets.exposure import EventShape
from shared.markets.venues import Venues
from shared.store import holdings, matches
from shared.store.database import Database

_AT_ONCE = 20
"""Each takes a request or two, so the rest wait for the next round."""
_LASTS = timedelta(days=1)


async def read_event_shapes(database: Database, venues: Venues) -> None:
    """Read the events in which several contracts are held, here or at another venue."""
    async with database.reading() as tx:
        held, known = await holdings.every(tx), await holdings.event_shapes(tx)
        matched = {ref for ref, _ in await matches.same_sides(tx, {e.market_id for e in held})}
    events = {e.market_id: e.market.event_id for e in held if e.contract and not e.quote.paid}
    counts = Counter(events.values())
    wanted = {id for ref, id in events.items() if id and (counts[id] > 1 or ref in matched)}
    stale = [id for id in wanted & known.keys() if now() - known[id].read_at > _LASTS]
    found = {}
    for event_id in [*sorted(wanted - known.keys()), *stale][:_AT_ONCE]:
        try:
            found[event_id] = EventShape.of(await venues.named(event_id))
        except MeshError as error:
            if error.code == SERVICE_FAILED:
                break
            found[event_id] = EventShape(title=event_id, read_at=now())
    if found or known.keys() - wanted:
        async with database.writing() as tx:
            await holdings.save_event_shapes(tx, found, kept=wanted)
