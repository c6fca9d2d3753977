"""Each agent's state, from what the supervisor runs and what the router sees."""

from typing import Any

from mesh.frames import Report
from mesh.identity import ROUTER
from mesh.runtime import SupervisorState
from shared.names import GATEWAY


def pids_on_mesh(report: Report) -> dict[str, int]:
    return {
        GATEWAY if GATEWAY in hello.abilities else address: hello.pid
        for address, hello in report.connected.items()
    }


def agents_of(state: SupervisorState, report: Report | None) -> list[dict[str, Any]]:
    """An agent is `running` only if the router can see it, not merely if its process exists."""
    on_mesh = pids_on_mesh(report) if report else {}
    agents = {child.name: child.model_dump() for child in state.children}
    for name, agent in agents.items():
        is_seen = report is not None if name == ROUTER else on_mesh.get(name) == agent["pid"]
        if agent["state"] == "running" and not is_seen:
            agent["state"] = "not connected"
    for name, pid in on_mesh.items():
        if "/" not in name and (name not in agents or agents[name]["state"] == "not connected"):
            by_hand = {"pid": pid, "state": "running", "restarts": 0, "last_error": None}
            agents[name] = {"name": name} | by_hand
    return list(agents.values())
