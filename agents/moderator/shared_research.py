"""Starts a duel with another's research, where it would have looked for the same thing."""

from collections.abc import Sequence
from datetime import timedelta

from shared.config.settings import Settings
from shared.duel.terms import Brief
from shared.protocol.specialist import NOTE_STEP
from shared.specialists.notes import NoteRecord
from shared.specialists.research import RESEARCHER, route_for
from shared.store import duels, model_calls, notes
from shared.store.database import Transaction
from shared.store.duels import Duel

_FRESH_FOR = timedelta(minutes=30)


async def share_research(
    tx: Transaction, settings: Settings, duel: Duel, source_ids: Sequence[str]
) -> None:
    """Copy the first research of the first of these duels that has it whole."""
    own = await notes.get(tx, duel.duel_id, RESEARCHER) if source_ids else None
    if own is None or own.status != "due":
        return
    for source_id in source_ids:
        source = await duels.get(tx, source_id)
        if (
            source
            and _asks_the_same(settings, duel, source)
            and (note := await _whole_research(tx, source))
        ):
            title = f"{note.title}, shared with {source.forecaster.id}"
            await notes.save(tx, duel.duel_id, note.model_copy(update={"title": title}))
            await notes.add_shared_research(tx, duel.duel_id, source_id)
            return


def _asks_the_same(settings: Settings, duel: Duel, source: Duel) -> bool:
    """Return whether two duels would research the same brief, by the same route, at one time."""
    briefs = [Brief.of(each.market, each.framing, duel.as_of) for each in (duel, source)]
    routes = {route_for(settings, each.models.judge).kind for each in (duel, source)}
    return (
        (duel.market_id, duel.mode) == (source.market_id, source.mode)
        and briefs[0] == briefs[1]
        and len(routes) == 1
        and abs(duel.started_at - source.started_at) <= _FRESH_FOR
    )


async def _whole_research(tx: Transaction, source: Duel) -> NoteRecord | None:
    """Return a duel's research if it is whole, so that one refused key spoils no other duel."""
    note = await notes.get(tx, source.duel_id, RESEARCHER)
    is_sound = await model_calls.has_ok_call(tx, source.duel_id, NOTE_STEP + RESEARCHER)
    return note if note and note.status == "done" and is_sound and not note.shortfall else None
