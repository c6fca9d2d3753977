"""Joining the mesh, and sending commands to its agents."""

import asyncio
import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from mesh.errors import MeshError, NoAnswer
from mesh.identity import ROUTER, Identity
from mesh.message import Done, Message
from mesh.node import Node
from mesh.roster import Roster
from shared.config.home import Home
from shared.names import BOOKKEEPER, CLIENTS, MODEL_USERS, MODERATOR
from shared.protocol import CATALOGUE
from shared.protocol.duel import CancelDuel, StartDuel

DUEL_AGENTS = (ROUTER, BOOKKEEPER, MODERATOR, *MODEL_USERS)
AGENT_DOWN = "agent_down"
_SPECIALISTS_S = 20.0
_REPORT_S = 2.0
_POLL_S = 0.05

M = TypeVar("M", bound=Message)


def join(home: Home, name: str, abilities: Sequence[str] = (), router: str | None = None) -> Node:
    """Make a node for `name`. `router` is the HOST:PORT of another machine's router."""
    identity, roster = Identity.load(home.keys, name), Roster.load(home.keys)
    locate = (lambda: f"tcp://{router}") if router else partial(home.runtime.locate, ROUTER)
    return Node(identity, roster, CATALOGUE, locate, is_client=name in CLIENTS, abilities=abilities)


async def await_specialists(node: Node, home: Home, wants: Collection[str]) -> None:
    """Wait briefly for specialists that are starting. A duel can do without any of them."""
    deadline = time.monotonic() + _SPECIALISTS_S
    while wants and (state := home.runtime.supervisor()) and time.monotonic() < deadline:
        starting = {c.name for c in state.children if c.state == "running" and not c.restarts}
        with suppress(NoAnswer):
            if not starting.intersection(wants) - (await node.report(0.5)).connected.keys():
                return
        await asyncio.sleep(_POLL_S)


@dataclass(frozen=True)
class Operator:
    node: Node
    timeout_s: float = 30.0
    waits_for_agent: bool = True
    """Whether a command waits in the mailbox for an agent that is down, until it times out."""

    async def request(
        self,
        agent: str,
        message: Message,
        expect: type[M],
        timeout_s: float | None = None,
        thread: str | None = None,
    ) -> M:
        if not self.waits_for_agent:
            await self.require_up(agent)
        try:
            return await self.node.request(
                agent, message, expect, timeout_s=timeout_s or self.timeout_s, thread=thread
            )
        except NoAnswer as silence:
            raise NoAnswer(f"{silence} It was sent, so its outcome is unknown.") from None

    async def require_up(self, agent: str) -> None:
        # A router that keeps the link is running, however slow it is to answer.
        timeout_s = self.timeout_s if self.node.is_connected else _REPORT_S
        if agent not in await self.connected_agents(timeout_s):
            raise MeshError(f"The {agent} is not running, so nothing was sent.", AGENT_DOWN)

    async def start_duel(self, request: StartDuel) -> None:
        await self._command(request, request.duel_id)

    async def cancel_duel(self, duel_id: str) -> None:
        await self._command(CancelDuel(duel_id=duel_id), duel_id)

    async def connected_agents(self, timeout_s: float = _REPORT_S) -> set[str]:
        """Return who is on the mesh, which is nobody if the router does not answer."""
        try:
            return {ROUTER, *(await self.node.report(timeout_s)).connected}
        except NoAnswer:
            return set()

    async def _command(self, message: Message, duel_id: str) -> None:
        await self.request(MODERATOR, message, Done, thread=duel_id)
