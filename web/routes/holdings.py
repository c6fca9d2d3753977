"""What the trader really holds. Nothing here trades, and no venue's key is needed."""

from shared.services.holdings.orders import (
    AccountOrder,
    HoldingOrder,
    HoldingsChange,
    ImportOrder,
    change_holdings,
    import_holdings,
    refresh_holdings,
    removal,
)
from shared.services.my_markets.report import HoldingsReport, my_markets_report
from web.api import Routes
from web.request_parsing import Query
from web.services import Services

routes = Routes()


class HoldingsToRemove(Query):
    market_id: str | None = None
    side: str | None = None
    source: str | None = None


@routes.get("/api/holdings", polled=True)
async def holdings(services: Services) -> HoldingsReport:
    """What you hold or watch, with advice.

    Each has its worth, news and exposure.
    """
    async with services.database.reading() as tx:
        return await my_markets_report(tx)


@routes.post("/api/holdings")
async def hold(services: Services, body: HoldingOrder) -> HoldingsChange:
    """Add a holding."""
    return await change_holdings(services.operator, body.message())


@routes.post("/api/holdings/import")
async def import_file(services: Services, body: ImportOrder) -> HoldingsChange:
    """Import holdings from CSV."""
    return await import_holdings(services.operator, services.database, services.venues, body)


@routes.post("/api/holdings/follow")
async def follow(services: Services, body: AccountOrder) -> HoldingsChange:
    """Follow a public account.

    It is read now, and again in every round.
    """
    return await change_holdings(services.operator, body.message())


@routes.post("/api/holdings/refresh")
async def refresh(services: Services) -> HoldingsChange:
    """Reread every account and price."""
    return await refresh_holdings(services.operator)


@routes.delete("/api/holdings")
async def remove_holdings(services: Services, query: HoldingsToRemove) -> HoldingsChange:
    """Remove holdings.

    It removes a market's or one side's or, with only `source`, a file's or an account's.
    """
    order = await removal(
        services.database, services.venues, query.market_id, query.side, query.source
    )
    return await change_holdings(services.operator, order)
