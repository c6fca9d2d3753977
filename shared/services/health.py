"""Each agent's state, from what the supervisor runs and what the router sees."""

import asyncio
from contextlib import suppress
from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from mesh.errors import NoAnswer
from mesh.frames import DeadLetter, Passage, Report
from mesh.identity import ROUTER, fingerprint
from mesh.node import Node
from mesh.runtime import SupervisorState
from shared.config.home import Home
from shared.config.settings import Settings
from shared.names import GATEWAY

_ROUTER_S = 2.0


class AgentHealth(BaseModel):
    name: str
    pid: int | None
    state: Literal["running", "restarting", "crash loop", "not connected"] = "running"
    restarts: int = 0
    last_error: str | None = None


class RosterKey(BaseModel):
    name: str
    public_key: str
    fingerprint: str


class RouterHealth(BaseModel):
    waiting: dict[str, int]
    refused: dict[str, int]
    dead_letter_count: int
    dead_letters: list[DeadLetter]
    traffic: list[Passage]


class MeshHealth(BaseModel):
    started_at: datetime | None
    agents: list[AgentHealth]
    keys: list[RosterKey]
    router: RouterHealth | None
    """None if it is silent."""


async def mesh_health(node: Node, home: Home, settings: Settings) -> MeshHealth:
    state, report = await asyncio.to_thread(home.runtime.supervisor), None
    traffic: list[Passage] = []
    with suppress(NoAnswer):
        report = await node.report(timeout_s=_ROUTER_S)
        traffic = await node.traffic(timeout_s=_ROUTER_S)
    redact = settings.redactor()
    for letter in report.dead_letters if report else ():
        letter.reason = redact(letter.reason)
    return MeshHealth(
        started_at=state and state.started_at,
        agents=agents_of(state, report) if state else [],
        keys=[
            RosterKey(name=name, public_key=key.hex(), fingerprint=fingerprint(key))
            for name, key in sorted(node.roster.current().keys.items())
        ],
        router=report and RouterHealth(**dict(report), traffic=traffic),
    )


def pids_on_mesh(report: Report) -> dict[str, int]:
    return {
        GATEWAY if GATEWAY in hello.abilities else address: hello.pid
        for address, hello in report.connected.items()
    }


def agents_of(state: SupervisorState, report: Report | None) -> list[AgentHealth]:
    """An agent is `running` only if the router can see it, not merely if its process exists."""
    on_mesh = pids_on_mesh(report) if report else {}
    agents = {child.name: AgentHealth(**dict(child)) for child in state.children}
    for name, agent in agents.items():
        is_seen = report is not None if name == ROUTER else on_mesh.get(name) == agent.pid
        if agent.state == "running" and not is_seen:
            agent.state = "not connected"
    for name, pid in on_mesh.items():
        if "/" not in name and (name not in agents or agents[name].state == "not connected"):
            agents[name] = AgentHealth(name=name, pid=pid)  # It was started by hand.
    return list(agents.values())
