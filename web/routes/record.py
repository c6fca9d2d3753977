"""The record, its scores, and what models have cost."""

from datetime import date

from pydantic import BaseModel, Field

from shared.clock import now
from shared.record.league.table import League
from shared.record.timeline import TimelinePoint
from shared.services.digest.builder import read_digest
from shared.services.digest.contents import Digest
from shared.services.forecaster_record import (
    ForecasterRecord,
    forecaster_record,
    forecaster_summaries,
    named,
)
from shared.services.forecasts.order import ForecastOrder, submit
from shared.services.forecasts.receipt import ForecastReceipt
from shared.services.league import league
from shared.services.overview import Overview, overview, score_timeline
from shared.store.forecast_rows import ForecastRows, forecast_rows
from shared.store.model_calls import SpendHistory, spend_history
from web.api import Routes
from web.request_parsing import Query
from web.services import Services

routes = Routes()


class ForecastsQuery(Query):
    after: int = Field(0, ge=0, le=2**53, description="The last page's `next_after`.")


@routes.get("/api/record/forecasts")
async def forecasts(services: Services, query: ForecastsQuery) -> ForecastRows:
    """Forecasts as flat rows.

    The oldest is first, 1,000 to a page. Pass `next_after` as `after` until it is null.
    """
    async with services.database.reading() as tx:
        return await forecast_rows(tx, query.after)


@routes.post("/api/forecasts")
async def forecast(services: Services, body: ForecastOrder) -> ForecastReceipt:
    """Put your own forecast on the record.

    It is priced at a fresh quote, and stays for good. Give `probability`, or `probabilities` by
    outcome.
    """
    return await submit(services.operator, services.database, services.settings, body)


class SpendQuery(Query):
    days: int = Field(30, ge=1, le=366)


class Timeline(BaseModel):
    points: list[TimelinePoint]


@routes.get("/api/record", polled=True)
async def record(services: Services) -> Overview:
    """What `mesh record show --json` prints.

    `bar` is what it takes to be proven.
    """
    return await overview(services.database, services.settings)


class ForecasterQuery(Query):
    id: str = Field(max_length=2000, description="A `forecaster` from `/api/record`, or its name.")


@routes.get("/api/record/forecaster", polled=True)
async def record_forecaster(services: Services, query: ForecasterQuery) -> ForecasterRecord:
    """Whether to trust one forecaster, and the figures behind that."""
    async with services.database.reading() as tx:
        summary = named(await forecaster_summaries(tx, services.settings), query.id)
        return await forecaster_record(tx, services.settings, summary)


@routes.get("/api/record/timeline", polled=True)
async def record_timeline(services: Services) -> Timeline:
    """A forecaster's score over time.

    Each point has the mean Brier scores of the scoreboard's `forecaster` and of the price, over the
    first `n` scored markets.
    """
    async with services.database.reading() as tx:
        return Timeline(points=await score_timeline(tx, services.settings))


@routes.get("/api/league")
async def record_league(services: Services) -> League:
    """Forecasters compared, with their costs."""
    async with services.database.reading() as tx:
        return await league(tx, services.settings)


class DigestQuery(Query):
    day: date | None = Field(None, description="That day's, as it was sent. Else one made now.")


@routes.get("/api/digest")
async def digest(services: Services, query: DigestQuery) -> Digest:
    """The daily summary.

    It is made now or, with `day`, is the one that was sent on that day. `text` has its words.
    """
    mesh = services.home.runtime.supervisor()
    async with services.database.reading() as tx:
        return await read_digest(tx, services.settings, mesh, query.day)


@routes.get("/api/spend")
async def spend(services: Services, query: SpendQuery) -> SpendHistory:
    """Model costs by day and model.

    Days are UTC. Of `priced_usd`, `assumed_usd` is at an assumed price, and `unreported_usd` is
    assumed for calls with no reported usage.
    """
    async with services.database.reading() as tx:
        return await spend_history(tx, now(), query.days)
