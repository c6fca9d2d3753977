"""One alert for each event whose price has really moved."""

from collections.abc import Sequence
from datetime import timedelta
from decimal import Decimal

from agents.scheduler.my_markets.quota import Urgency, by_alert, tell
from agents.scheduler.my_markets.reasons import may_search
from agents.scheduler.my_markets.sighting import Sighting
from mesh.envelope import derived_id
from shared.clock import now, stamp
from shared.config.settings import Settings
from shared.markets.moves import LARGE_MOVE, PriceRange
from shared.services.my_markets.sentences import move_in_words
from shared.store import moves
from shared.store.database import Transaction
from shared.store.moves import EventMove, SideMove

_QUIET_CHECKS = 15
"""For so many checks after its alert, an event brings no other."""
_REPEAT_CHECKS = 360
"""For so many, a price that swings back to where it has already moved brings none."""


async def alert_moves(tx: Transaction, settings: Settings, seen: Sequence[Sighting]) -> list[str]:
    """Tell of each event's move, the costliest first. Return the held markets that moved.

    A move that may not be told yet stays open, and is told later if the price is still there.
    """
    events = await by_alert(tx, settings, (each for each in seen if each.move))
    if not events:
        return []
    check = timedelta(seconds=settings.mesh_watch_every_s)
    recent = await moves.since(tx, now() - _REPEAT_CHECKS * check)
    new: list[tuple[EventMove, list[Sighting]]] = []
    taken: list[Sighting] = []
    for event_id, sightings in events.items():
        earlier = [each for each in recent if each.event_id == event_id]
        if earlier and abs(now() - earlier[0].at) < _QUIET_CHECKS * check:
            taken += await _add_late_rungs(tx, earlier[0], sightings)
        elif fresh := [each for each in sightings if not _is_a_repeat(each, earlier)]:
            new.append((_event_move(event_id, fresh), fresh))
            taken += fresh
    for move, sightings in sorted(new, key=lambda each: -abs(each[0].gain_usd)):
        await _alert(tx, settings, move, sightings)
    for each in taken:
        if each.move and each.reading:
            each.state.range = PriceRange.after(each.move, each.reading)
            each.state.has_untold_move = False
    return [each.side.market_id for each in taken if each.side.held]


async def _add_late_rungs(
    tx: Transaction, move: EventMove, sightings: list[Sighting]
) -> list[Sighting]:
    """Add to an event's move the sides that followed it a little later, and return those."""
    told = {each.key for each in move.sides}
    if late := [each for each in sightings if each.side.key not in told]:
        move.sides += _side_moves(late)
        await moves.save(tx, move)
    return late


def _is_a_repeat(sighting: Sighting, earlier: list[EventMove]) -> bool:
    own = (side for each in earlier for side in each.sides if side.key == sighting.side.key)
    return any(sighting.move and sighting.move.repeats(each) for each in own)


def _side_moves(sightings: list[Sighting]) -> list[SideMove]:
    return [
        SideMove(
            **dict(each.move),
            key=each.side.key,
            market_id=each.side.market_id,
            question=each.market.question,
            side=each.side.side,
            shares=each.side.shares,
            play_money=each.market.play_money,
        )
        for each in sightings
        if each.move
    ]


def _event_move(event_id: str, sightings: list[Sighting]) -> EventMove:
    def weight(side: SideMove) -> tuple[bool, Decimal, Decimal]:
        return side.play_money, -abs(side.gain), -abs(side.change)

    at = now()
    sides = sorted(_side_moves(sightings), key=weight)
    return EventMove(
        id=derived_id("move", event_id, stamp(at)), event_id=event_id, at=at, sides=sides
    )


async def _alert(
    tx: Transaction, settings: Settings, move: EventMove, sightings: list[Sighting]
) -> None:
    first = move.sides[0]
    is_large = any(abs(each.change) >= LARGE_MOVE for each in move.sides)
    urgency = Urgency.URGENT if is_large else Urgency.MOVE
    facts = first.model_dump(mode="json", include={"market_id", "side", "from_price", "to_price"})
    is_sent = await tell(
        *(tx, settings, Urgency.ROUTINE if first.play_money else urgency),
        *(f"{move.event_id} {stamp(move.at)}", "move", move_in_words(move)),
        [each.side for each in sightings],
        **facts,
        over_s=round((first.ended_at - first.began_at).total_seconds()),
        gain_usd=float(move.gain_usd),
        moves=[each.model_dump(mode="json", exclude={"key"}) for each in move.sides],
    )
    if is_sent and is_large and not first.play_money and await may_search(tx, settings):
        move.search = "due"
    await moves.save(tx, move)
