"""Choosing the specialists that a duel will ask."""

import logging
from contextlib import suppress

from mesh.errors import MeshError, NoAnswer
from shared.context import Context
from shared.protocol.duel import StartDuel
from shared.specialists.declaration import Declaration, built_in, discover
from shared.specialists.notes import NoteRecord

log = logging.getLogger(__name__)


class Panel:
    def __init__(self, context: Context) -> None:
        self._context = context
        try:
            self._installed = discover(context.home)
        except MeshError as error:
            log.error("%s", error)
            self._installed = built_in()

    async def for_duel(self, request: StartDuel) -> list[NoteRecord]:
        """Any that is on the mesh. One that is installed but down is noted, and not waited for."""
        present: dict[str, Declaration] = {}
        with suppress(NoAnswer):
            for name, hello in (await self._context.node.report()).connected.items():
                if "/" not in name and (declared := Declaration.among(hello.abilities)):
                    present[name] = declared
        declarations = {name: each.declaration for name, each in self._installed.items()} | present
        return [
            NoteRecord(
                specialist=name,
                **declared.model_dump(exclude={"in_replays"}),
                status="due" if name in present else "skipped",
                error=None if name in present else "It is not running.",
            )
            for name, declared in declarations.items()
            if self._is_wanted(name, declared, request)
        ]

    def _is_wanted(self, name: str, declared: Declaration, request: StartDuel) -> bool:
        if request.market.venue == "backtest" and not declared.in_replays:
            return False
        if name not in self._installed or not self._installed[name].is_built_in:
            return True
        research = request.research or self._context.settings.mesh_research
        return research == "on" and request.market.venue != "example"
