"""How this mesh was set up, and how it is doing."""

from shared.services.health import MeshHealth, mesh_health
from shared.services.setup import Setup, setup_of
from web.api import Routes
from web.services import Services

routes = Routes()


@routes.get("/api/setup")
async def setup(services: Services) -> Setup:
    """The version, models and budget.

    It asks no agent, so it also serves as a liveness check.
    """
    return await setup_of(services.home, services.settings)


@routes.get("/api/mesh")
async def mesh(services: Services) -> MeshHealth:
    """Agents, their keys and recent traffic.

    `router` is null if the router is silent.
    """
    return await mesh_health(services.operator.node, services.home, services.settings)
