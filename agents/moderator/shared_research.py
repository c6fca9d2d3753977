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


async def borrow_research(
    tx: Transaction, settings: Settings, duel: Duel, lender_ids: Sequence[str]
) -> None:
    """Copy the first research of the first lender that has it whole."""
    own = await notes.get(tx, duel.duel_id, RESEARCHER) if lender_ids else None
    if own is None or own.status != "due":
        return
    for lender_id in lender_ids:
        lender = await duels.get(tx, lender_id)
        if lender and _asks_the_same(settings, duel, lender) and (note := await _lent(tx, lender)):
            title = f"{note.title}, shared with {lender.forecaster.id}"
            await notes.save(tx, duel.duel_id, note.model_copy(update={"title": title}))
            await notes.add_shared_research(tx, duel.duel_id, lender_id)
            return


def _asks_the_same(settings: Settings, duel: Duel, lender: Duel) -> bool:
    """Return whether two duels would research the same brief, by the same route, at one time."""
    briefs = [Brief.of(each.market, each.framing, duel.as_of) for each in (duel, lender)]
    routes = {route_for(settings, each.models.judge).kind for each in (duel, lender)}
    return (
        (duel.market_id, duel.mode) == (lender.market_id, lender.mode)
        and briefs[0] == briefs[1]
        and len(routes) == 1
        and abs(duel.started_at - lender.started_at) <= _FRESH_FOR
    )


async def _lent(tx: Transaction, lender: Duel) -> NoteRecord | None:
    """Return a duel's research if it is whole, so that one refused key spoils no other duel."""
    note = await notes.get(tx, lender.duel_id, RESEARCHER)
    is_sound = await model_calls.has_ok_call(tx, lender.duel_id, NOTE_STEP + RESEARCHER)
    return note if note and note.status == "done" and is_sound and not note.shortfall else None
