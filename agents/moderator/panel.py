"""Which specialists a duel can ask."""

import asyncio
import logging
import time
from contextlib import suppress

from mesh.errors import MeshError, NoAnswer
from shared.context import Context
from shared.services.duels.plan import Plan
from shared.specialists.declaration import Declaration, built_in, discover
from shared.specialists.notes import NoteRecord
from shared.store.duels import Duel

log = logging.getLogger(__name__)

_REJOIN_S, _POLL_S = 5.0, 0.05


class SpecialistPanel:
    def __init__(self, context: Context) -> None:
        self._node, self._runtime = context.node, context.home.runtime
        try:
            self._installed = discover(context.home)
        except MeshError as error:
            log.error("%s", error)
            self._installed = built_in()

    async def notes_for(self, duel: Duel) -> list[NoteRecord]:
        """Return the notes that a new duel asks for. One whose specialist is down is skipped."""
        present = await self._present()
        known = {name: each.declaration for name, each in self._installed.items()} | present
        plan = Plan.new(duel.depth, duel.models, duel.turns, duel.market.venue, known)
        return [note.asked(is_running=note.specialist in present) for note in plan.notes]

    async def asked_again(self, note: NoteRecord) -> NoteRecord:
        return note.asked(is_running=note.specialist in await self._present())

    async def _present(self) -> dict[str, Declaration]:
        """Return the specialists on the mesh, after a moment's wait for any that is joining."""
        deadline = time.monotonic() + _REJOIN_S
        while True:
            present = await self._listed()
            absent = built_in().keys() - present.keys()
            if not any(map(self._runtime.is_on_call, absent)) or time.monotonic() > deadline:
                return present
            await asyncio.sleep(_POLL_S)

    async def _listed(self) -> dict[str, Declaration]:
        """Return the specialists on the mesh, wherever they run."""
        present = {}
        with suppress(NoAnswer):
            for name, hello in (await self._node.report()).connected.items():
                if "/" not in name and (declared := Declaration.among(hello.abilities)):
                    present[name] = declared
        return present
