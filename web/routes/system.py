"""How this mesh was set up, and how it is doing."""

import asyncio
from contextlib import suppress
from importlib.metadata import version

from mesh.errors import NoAnswer
from mesh.identity import fingerprint
from shared.llm.providers import BASELINE_LABEL, PROVIDERS
from shared.names import MODERATOR, PLANNER
from shared.services.health import agents_of
from web.api import Routes
from web.services import Json, Services

routes = Routes()
_VERSION = version("oddsmesh")
_ROUTER_S = 2.0


@routes.get("/api/setup")
async def setup(services: Services) -> Json:
    """It asks no agent, so it also tells whether the gateway itself is there."""
    runtime = services.home.runtime
    mesh = await asyncio.to_thread(runtime.supervisor)
    models = mesh.facts.get("models") if mesh else None
    started = {child.name for child in mesh.children} if mesh else set()
    return {
        "version": _VERSION,
        "home": services.home.root,
        "view_only": services.settings.mesh_view_only,
        "desks": {
            desk: agent in started or runtime.is_running(agent)
            for desk, agent in (("duel", MODERATOR), ("collider", PLANNER))
        },
        "models": models,
        "baseline": models == BASELINE_LABEL,
        "daily_budget_usd": float(services.settings.mesh_daily_budget_usd),
        "providers": [
            {
                "id": each.id,
                "name": each.name,
                "is_local": each.is_local,
                "setting": each.url_setting if each.is_local else each.key_setting,
                "example": each.default_url if each.is_local else "your-key",
            }
            for each in PROVIDERS.values()
        ],
    }


@routes.get("/api/mesh")
async def mesh(services: Services) -> Json:
    """Agents, their public keys, and what the router has seen. `router` is null if it is silent."""
    node, report = services.operator.node, None
    state = await asyncio.to_thread(services.home.runtime.supervisor)
    with suppress(NoAnswer):
        report = await node.report(timeout_s=_ROUTER_S)
    agents = agents_of(state, report) if state else []
    redact, roster = services.settings.redactor(), node.roster.current()
    for letter in report.dead_letters if report else ():
        letter.reason = redact(letter.reason)
    return {
        "started_at": state and state.started_at,
        "agents": agents,
        "keys": [
            {"name": name, "public_key": key.hex(), "fingerprint": fingerprint(key)}
            for name, key in sorted(roster.keys.items())
        ],
        "router": report and report.model_dump(exclude={"connected"}),
    }
