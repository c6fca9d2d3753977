"""Scans, the watchlist, the record, and what models have cost."""

from pydantic import BaseModel, ConfigDict, Field

from shared.clock import now
from shared.duel.terms import Choice
from shared.names import MODERATOR
from shared.protocol.desk import DAY_S, AddWatch, RemoveWatch, WatchTerms
from shared.record.timeline import timeline
from shared.services.jobs.scans import scan_report
from shared.services.overview import Overview, overview
from shared.store import duels, watches
from shared.store.spend_history import SpendHistory, spend_history
from web.api import Routes
from web.reading import Query
from web.services import Json, Services

routes = Routes()


class NewWatch(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    market_id: str = Field(min_length=1, max_length=2000)
    champion_outcome: str | None = None
    every_s: float = Field(DAY_S, ge=60, le=366 * DAY_S)
    move: float = Field(0.05, ge=0.01, le=1)


class OneWatch(Query):
    market_id: str


class SpendQuery(Query):
    days: int = Field(30, ge=1, le=366)


@routes.get("/api/record", polled=True)
async def record(services: Services) -> Overview:
    return await overview(services.database, services.settings, services.scoreboard)


@routes.get("/api/record/timeline", polled=True)
async def record_timeline(services: Services) -> Json:
    async with services.database.reading() as tx:
        return {"points": await timeline(tx)}


@routes.get("/api/spend")
async def spend(services: Services, query: SpendQuery) -> SpendHistory:
    async with services.database.reading() as tx:
        return await spend_history(tx, now(), query.days)


@routes.get("/api/scan", polled=True)
async def newest_scan(services: Services) -> Json:
    async with services.database.reading() as tx:
        return {"scan": await scan_report(tx, None)}


@routes.get("/api/watches", polled=True)
async def watchlist(services: Services) -> Json:
    async with services.database.reading() as tx:
        listed = await watches.listing(tx)
        for each in listed["watches"]:
            _, advice = await duels.verdict_of(tx, each["duel_id"] or "")
            each["advice"] = advice and advice.model_dump(
                include={"recommended_position", "proven"}
            )
    return listed


@routes.post("/api/watches")
async def watch(services: Services, body: NewWatch) -> Json:
    terms = WatchTerms(
        market=await services.venues.find(body.market_id),
        choice=Choice(champion=body.champion_outcome),
        **body.model_dump(include={"every_s", "move"}),
    )
    await services.tell(MODERATOR, AddWatch(terms=terms))
    return await watchlist(services)


@routes.delete("/api/watches")
async def unwatch(services: Services, query: OneWatch) -> Json:
    await services.tell(MODERATOR, RemoveWatch(market_id=query.market_id))
    return await watchlist(services)
