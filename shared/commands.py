"""The commands that an operator can give. The command line and the gateway both use these."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from mesh.errors import NoAnswer
from mesh.identity import ROUTER, Identity
from mesh.message import Done, Message
from mesh.node import Node
from mesh.roster import Roster
from shared.config.home import Home
from shared.protocol import CATALOGUE
from shared.protocol.duel import CancelDuel, Lineup, ResumeDuel, StartDuel
from shared.protocol.names import BOOKKEEPER, MODEL_USERS, MODERATOR, OPERATOR
from shared.protocol.record import BookSettings, ChangeBookSettings

DUEL_AGENTS = (ROUTER, BOOKKEEPER, MODERATOR, *MODEL_USERS)


def join(home: Home, name: str, abilities: Sequence[str] = ()) -> Node:
    identity, roster = Identity.load(home.keys, name), Roster.load(home.keys)
    locate = partial(home.runtime.locate, ROUTER)
    return Node(
        identity, roster, CATALOGUE, locate, is_client=name == OPERATOR, abilities=abilities
    )


@dataclass(frozen=True)
class Operator:
    node: Node
    timeout_s: float = 30.0

    async def start_duel(self, request: StartDuel) -> None:
        await self._command(request, request.duel_id)

    async def resume_duel(self, duel_id: str, models: Lineup) -> None:
        await self._command(ResumeDuel(duel_id=duel_id, models=models), duel_id)

    async def cancel_duel(self, duel_id: str) -> None:
        await self._command(CancelDuel(duel_id=duel_id), duel_id)

    async def change_book_settings(self, values: BookSettings) -> None:
        order = ChangeBookSettings(values=values, names=sorted(values.model_fields_set))
        await self.node.request(BOOKKEEPER, order, Done, timeout_s=self.timeout_s)

    async def roll_call(self) -> set[str]:
        """Who is on the mesh now. Nobody is, if the router does not answer."""
        try:
            return {ROUTER, *(await self.node.report(timeout_s=2)).connected}
        except NoAnswer:
            return set()

    async def _command(self, message: Message, duel_id: str) -> None:
        await self.node.request(MODERATOR, message, Done, timeout_s=self.timeout_s, thread=duel_id)
