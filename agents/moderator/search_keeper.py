"""Keeps a specialist's searches, so that none is paid for twice."""

from functools import reduce
from weakref import WeakValueDictionary

from mesh.errors import MeshError
from mesh.node import Delivery
from shared.llm.usage import Step
from shared.protocol.specialist import NOTE_STEP, KeepSearches, RecallSearches, StoredSearches
from shared.specialists.notes import NoteRecord
from shared.specialists.searches import later, merged
from shared.store import notes
from shared.store.database import Database, Transaction


class SearchKeeper:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._pending = WeakValueDictionary[tuple[str, str], Delivery[KeepSearches]]()
        """The deliveries not yet stored, as when the database is locked or full."""

    async def keep(self, delivery: Delivery[KeepSearches]) -> None:
        """Store searches from any attempt, even after their note, because they are paid for."""
        self._pending[delivery.key] = delivery
        step = delivery.message.step
        async with self._database.writing() as tx:
            note = await _note_of(tx, step, delivery.envelope.signer)
            await notes.save(tx, step.duel_id, _updated(note, delivery.message))

    async def recall(self, delivery: Delivery[RecallSearches]) -> StoredSearches:
        own = (each for each in self._pending.values() if _about(each) == _about(delivery))
        unstored = [each.message for each in own]
        async with self._database.reading() as tx:
            note = await _note_of(tx, delivery.message.step, delivery.envelope.signer)
        note = reduce(_updated, unstored, note)
        return StoredSearches(searches=note.searches, draft=note.draft)


def _updated(note: NoteRecord, kept: KeepSearches) -> NoteRecord:
    searches, draft = merged(note.searches, kept.searches), later(note.draft, kept.draft)
    return note.model_copy(update={"searches": searches, "draft": draft})


def _about(delivery: Delivery[KeepSearches | RecallSearches]) -> tuple[str, str, str]:
    step = delivery.message.step
    return delivery.envelope.signer, step.duel_id, step.name


async def _note_of(tx: Transaction, step: Step, signer: str) -> NoteRecord:
    note = await notes.get(tx, step.duel_id, step.name.removeprefix(NOTE_STEP))
    if note is None or note.specialist != signer:
        raise MeshError(f"Duel {step.duel_id} has no step {step.name} for the {signer}.")
    return note
