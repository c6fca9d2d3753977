"""The record, its scores, and what models have cost."""

from pydantic import Field

from shared.store.forecast_rows import ForecastRows, forecast_rows
from web.api import Routes
from web.reading import Query
from web.services import Services

routes = Routes()


class ForecastsQuery(Query):
    after: int = Field(0, ge=0, le=2**53, description="The last page's `next_after`.")


@routes.get("/api/record/forecasts")
async def forecasts(services: Services, query: ForecastsQuery) -> ForecastRows:
    """Flat rows, oldest first, a thousand to a page."""
    async with services.database.reading() as tx:
        return await forecast_rows(tx, query.after)
