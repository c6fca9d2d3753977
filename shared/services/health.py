"""Each agent's state, from what the supervisor runs and what the router sees."""

import asyncio
from contextlib import suppress
from datetime import datetime
from typing import TYPE_CHECKING, Literal

from pydantic import BaseModel

from mesh import code_changes
from mesh.errors import NoAnswer
from mesh.frames import DeadLetter, Passage, Report
from mesh.identity import ROUTER, fingerprint
from mesh.node import Node
from mesh.runtime_folder import ProcessState, SupervisorState
from shared.config.home import Home
from shared.names import GATEWAY
from shared.version import VERSION

if TYPE_CHECKING:
    from shared.config.settings import Settings

_ROUTER_S = 2.0


class AgentHealth(BaseModel):
    name: str
    pid: int | None
    state: Literal[ProcessState, "not connected"] = "running"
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
    version: str | None
    code_warning: str | None
    """Set if the code that is installed is not the code that the mesh runs."""
    agents: list[AgentHealth]
    keys: list[RosterKey]
    router: RouterHealth | None
    """The router's state. None if it is silent."""


async def mesh_health(node: Node, home: Home, settings: "Settings") -> MeshHealth:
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
        version=state and version_of(state),
        code_warning=state and await asyncio.to_thread(code_warning, state),
        agents=agents_of(state, report) if state else [],
        keys=[
            RosterKey(name=name, public_key=key.hex(), fingerprint=fingerprint(key))
            for name, key in sorted(node.roster.current().keys.items())
        ],
        router=report and RouterHealth(**dict(report), traffic=traffic),
    )


def version_of(state: SupervisorState) -> str:
    return state.code.version if state.code else "0.3.0 or older"


HOW_TO_RESTART = "Run `mesh stop`, then `mesh start`."
"""A terminal's hint, below a warning that asks for a restart."""


def other_version(state: SupervisorState) -> str | None:
    """Return what to do about a mesh of another release, or None if it is of this one."""
    if (running := version_of(state)) == VERSION:
        return None
    return f"Oddsmesh {running} is running, and this is {VERSION}; stop it, and start it again."


def code_warning(state: SupervisorState) -> str | None:
    """Return why the mesh must be restarted to run the installed code, if it must."""
    return (
        code_changes.REPLACED if state.code and state.code.is_replaced() else other_version(state)
    )


def pids_on_mesh(report: Report) -> dict[str, int]:
    return {
        GATEWAY if GATEWAY in hello.abilities else address: hello.pid
        for address, hello in report.connected.items()
    }


def agents_of(state: SupervisorState, report: Report | None) -> list[AgentHealth]:
    """Return each agent's state. It is `running` only if the router sees it."""
    idle = report.idle if report else []
    pids = pids_on_mesh(report) if report else {}
    on_mesh = {name: pid for name, pid in pids.items() if name not in idle}
    agents = {child.name: AgentHealth(**dict(child)) for child in state.children}
    for name, agent in agents.items():
        is_seen = report is not None if name == ROUTER else on_mesh.get(name) == agent.pid
        if agent.state == "running" and not is_seen:
            agent.state = "idle" if name in idle else "not connected"
    for name, pid in on_mesh.items():
        if "/" not in name and (name not in agents or agents[name].state == "not connected"):
            agents[name] = AgentHealth(name=name, pid=pid)  # It was started by hand.
    return list(agents.values())
