"""The alerts that were raised, whether or not they were sent."""

from shared.services.alert_list import AlertList, alert_list
from web.api import Routes
from web.services import Services

routes = Routes()


@routes.get("/api/alerts")
async def alerts(services: Services) -> AlertList:
    """The last week's alerts, each with its market, duel or forecaster."""
    async with services.database.reading() as tx:
        return await alert_list(tx)
