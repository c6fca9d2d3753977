"""The autopilot: its status, and switching it on and off."""

from pydantic import Field

from shared.protocol.jobs import AUTOPILOT
from shared.services.jobs.autopilot.order import AutopilotOrder
from shared.services.jobs.autopilot.status import AutopilotStatus, autopilot_status
from shared.services.jobs.control import stop_job
from shared.services.stop_orders import noting_a_failed_stop
from web.api import Routes
from web.request_parsing import Query
from web.services import Services

routes = Routes()


class StatusQuery(Query):
    progress: bool = Field(True, description="If false, `forecasters` is empty, which is quicker.")


@routes.get("/api/autopilot")
async def status(services: Services, query: StatusQuery) -> AutopilotStatus:
    """The autopilot's status. `progress=false` leaves out `forecasters`, and is quicker."""
    mesh = services.home.runtime.supervisor()
    async with services.database.reading() as tx:
        return await autopilot_status(tx, services.settings, mesh, with_progress=query.progress)


@routes.post("/api/autopilot")
async def switch_on(services: Services, body: AutopilotOrder) -> AutopilotStatus:
    """Switch it on, or change it."""
    mesh = services.home.runtime.supervisor()
    plan = await body.plan(services.database, services.settings, mesh)
    await body.start(plan, services.operator, services.database, services.settings, mesh)
    return await status(services, StatusQuery())


@routes.delete("/api/autopilot")
async def switch_off(services: Services) -> AutopilotStatus:
    """Switch it off."""
    if (await status(services, StatusQuery(progress=False))).state != "off":
        with noting_a_failed_stop(services.home, "job", AUTOPILOT):
            await stop_job(services.operator, services.database, AUTOPILOT)
    return await status(services, StatusQuery())
