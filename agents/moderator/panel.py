"""Which specialists a duel can ask."""

import asyncio
import logging
import time
from contextlib import suppress

from mesh.errors import MeshError, NoAnswer
from mesh.frames import Hello
from shared.context import Context
from shared.names import IDENTITIES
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
        """Return the specialists on the mesh, wherever they run."""
        return {
            name: declared
            for name, hello in (await self._connected()).items()
            if "/" not in name and (declared := Declaration.among(hello.abilities))
        }

    async def _connected(self) -> dict[str, Hello]:
        """Return who is on the mesh, after a wait for a live specialist or bridge to join it."""
        deadline = time.monotonic() + _REJOIN_S
        while True:
            connected = {}
            with suppress(NoAnswer):
                connected = (await self._node.report()).connected
            absent = self._node.roster.current().keys.keys() - {*IDENTITIES, *connected}
            if not any(map(self._runtime.is_running, absent)) or time.monotonic() > deadline:
                return connected
            await asyncio.sleep(_POLL_S)
