"""The alerts that were raised, whether or not they were sent."""

from pydantic import BaseModel

from shared.notices.channels import channels
from shared.services.alert_list import AlertList, alert_list
from shared.services.digest.builder import read_digest
from shared.services.digest.send_now import Sent, send_now
from web.api import Routes
from web.services import Services

routes = Routes()


class AlertTest(BaseModel):
    sent: list[Sent]


@routes.get("/api/alerts")
async def alerts(services: Services) -> AlertList:
    """The last week's alerts, each with its market, duel or forecaster."""
    async with services.database.reading() as tx:
        return await alert_list(tx)


@routes.post("/api/alerts/test")
async def send_test(services: Services) -> AlertTest:
    """Send the daily summary to each address, as a test."""
    if not channels(services.settings):
        return AlertTest(sent=[])
    async with services.database.reading() as tx:
        digest = await read_digest(tx, services.settings, services.home.runtime.supervisor())
    return AlertTest(sent=await send_now(services.settings, digest))
