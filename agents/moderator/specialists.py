"""Choosing the specialists that a duel will ask."""

import logging
from contextlib import suppress

from mesh.errors import MeshError, NoAnswer
from shared.config.settings import DuelDepth
from shared.context import Context
from shared.markets.market import Market
from shared.protocol.duel import StartDuel
from shared.specialists.declaration import Declaration, built_in, discover
from shared.specialists.notes import NoteRecord
from shared.specialists.research import RESEARCHER

log = logging.getLogger(__name__)


class SpecialistPanel:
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
        depth = request.depth or self._context.settings.depth
        panel = [
            NoteRecord(
                specialist=name,
                **declared.model_dump(exclude={"in_replays"}),
                status="due" if name in present else "skipped",
                error=None if name in present else "It is not running.",
            )
            for name, declared in declarations.items()
            if self._is_wanted(name, declared, request.market, depth)
        ]
        return _with_second_pass(panel) if depth == "deep" else panel

    def _is_wanted(
        self, name: str, declared: Declaration, market: Market, depth: DuelDepth
    ) -> bool:
        if market.venue == "backtest" and not declared.in_replays:
            return False
        if name not in self._installed or not self._installed[name].is_built_in:
            return True
        return depth != "quick" and market.venue != "example"


def _with_second_pass(panel: list[NoteRecord]) -> list[NoteRecord]:
    """The same panel, whose researcher also looks into what the openings leave unknown."""
    return panel + [note.second_pass() for note in panel if note.specialist == RESEARCHER]
