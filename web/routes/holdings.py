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
    """All that the trader holds or watches, with its worth, advice, news and exposure."""
    async with services.database.reading() as tx:
        return await my_markets_report(tx)


@routes.post("/api/holdings")
async def hold(services: Services, body: HoldingOrder) -> HoldingsChange:
    return await change_holdings(services.operator, body.message())


@routes.post("/api/holdings/import")
async def import_file(services: Services, body: ImportOrder) -> HoldingsChange:
    return await import_holdings(services.operator, services.database, services.venues, body)


@routes.post("/api/holdings/follow")
async def follow(services: Services, body: AccountOrder) -> HoldingsChange:
    """Read a public account now, and again in every round."""
    return await change_holdings(services.operator, body.message())


@routes.post("/api/holdings/refresh")
async def refresh(services: Services) -> HoldingsChange:
    """Read every followed account and every price now."""
    return await refresh_holdings(services.operator)


@routes.delete("/api/holdings")
async def remove_holdings(services: Services, query: HoldingsToRemove) -> HoldingsChange:
    """Remove a market's or one side's holdings or, with only `source`, a file or account."""
    order = await removal(
        services.database, services.venues, query.market_id, query.side, query.source
    )
    return await change_holdings(services.operator, order)
