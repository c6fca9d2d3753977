"""Keeps a day's alerts on the trader's markets few enough to read."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from enum import IntEnum

from agents.scheduler.alert_delivery import announce
from agents.scheduler.my_markets.sighting import Sighting
from mesh.envelope import derived_id
from shared.clock import now
from shared.config.settings import Settings
from shared.notices.notice import MARKET_NEWS, Event
from shared.services.digest.builder import local
from shared.services.my_markets.entries import MySide
from shared.store import alerts, watches
from shared.store.database import Transaction

_MORE = (
    "There is more news of your markets today. The lesser items go in the next daily "
    "summary, and are listed with your markets."
)


class Urgency(IntEnum):
    """How many alerts the day may already have had, for one of this kind to be sent."""

    ROUTINE = 6
    MOVE = 12
    URGENT = 20


async def tell(
    tx: Transaction,
    settings: Settings,
    urgency: Urgency,
    key: str,
    event: Event,
    message: str,
    sides: Sequence[MySide] = (),
    **facts: object,
) -> bool:
    """Store news, and send it if the day has room. Return whether it is new and will be sent."""
    midnight = local(now(), settings).replace(hour=0, minute=0, second=0, microsecond=0)
    # A day of many endings or much advice must not silence a move.
    counted: tuple[Event, ...] = ("holding",) if urgency == Urgency.ROUTINE else ()
    has_room = await alerts.count_sent(tx, (*MARKET_NEWS, *counted), midnight) < urgency
    webhook = await webhook_for(tx, settings, sides)
    is_new = await announce(tx, settings, key, event, message, webhook=webhook, **facts)
    if is_new and not has_room:
        await alerts.hold_back(tx, derived_id(event, key))
        await announce(tx, settings, str(midnight.date()), "more", _MORE)
    return is_new and has_room


async def by_alert(
    tx: Transaction, settings: Settings, sightings: Iterable[Sighting]
) -> dict[str, list[Sighting]]:
    """Group sightings by event, and apart for each watch's own webhook, which is told no more."""
    groups = defaultdict[str, list[Sighting]](list)
    for each in sightings:
        event_id, webhook = each.side.event_id, await webhook_for(tx, settings, [each.side])
        groups[derived_id(event_id, webhook) if webhook else event_id].append(each)
    return groups


async def webhook_for(tx: Transaction, settings: Settings, sides: Sequence[MySide]) -> str | None:
    """Return a watch's own webhook, unless the mesh's is owed the news of a holding."""
    if settings.mesh_webhook_url and any(each.held for each in sides):
        return None
    own = [await watches.webhook_of(tx, each.watch_id) for each in sides if each.watch_id]
    return next(filter(None, own), None)
