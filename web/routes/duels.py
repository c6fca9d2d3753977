"""Starting duels and following them."""

import uuid

from pydantic import Field

from mesh.envelope import Token
from shared.clock import stamp
from shared.names import MODEL_USERS
from shared.services.commands import DUEL_AGENTS
from shared.services.duels.order import DuelOrder
from shared.services.duels.report import DuelReport, report_on
from shared.services.duels.showcase import showcase
from shared.services.duels.summary import history
from shared.store import duels
from web.api import Routes
from web.reading import Page, Query
from web.services import Json, Services

routes = Routes()


class NewDuel(DuelOrder):
    mine: float | None = Field(None, ge=0, le=1)
    duel_id: Token | None = None
    """Lets a caller repeat a request whose answer it lost, without starting a second duel."""


class OneDuel(Query):
    duel_id: str


@routes.post("/api/start-duel")
async def start(services: Services, body: NewDuel) -> Json:
    duel_id = body.duel_id or str(uuid.uuid4())
    request = await body.checked(duel_id, services.venues, services.settings)
    await services.operator.start_duel(request.model_copy(update={"mine": body.mine}))
    report = await report_on(services.database, duel_id)
    return report.model_dump(mode="json", include={"duel_id", "market_id", "started_at"})


@routes.get("/api/start-duel")
async def running(services: Services) -> Json:
    async with services.database.reading() as tx:
        found = await duels.running(tx)
    connected = await services.operator.roll_call() if found else set()
    rows = [
        {
            "duel_id": duel.duel_id,
            "market_id": duel.market_id,
            "started_at": stamp(duel.started_at),
            "alive": connected >= set(DUEL_AGENTS),
        }
        for duel in found
    ]
    return {"active": rows[0] if rows else None, "running": rows}


@routes.get("/api/transcript", polled=True)
async def transcript(services: Services, query: OneDuel) -> Json:
    async with services.database.reading() as tx:
        turns = await duels.turns_of(tx, query.duel_id)
        progress = _progress(await duels.get(tx, query.duel_id))
    return {"duel_id": query.duel_id, "turns": turns, **progress}


@routes.get("/api/verdict", polled=True)
async def verdict(services: Services, query: OneDuel) -> Json:
    async with services.database.reading() as tx:
        found, assessment = await duels.verdict_of(tx, query.duel_id)
        progress = _progress(await duels.get(tx, query.duel_id))
    return {"duel_id": query.duel_id, "verdict": found, "assessment": assessment, **progress}


@routes.get("/api/duel", polled=True)
async def report(services: Services, query: OneDuel) -> DuelReport:
    return await report_on(services.database, query.duel_id)


@routes.get("/api/example-duel")
async def example(services: Services) -> DuelReport:
    """A bundled illustration. Its `notice` says how it was made."""
    return showcase(services.settings)


@routes.get("/api/duels", polled=True)
async def past_duels(services: Services, query: Page) -> Json:
    async with services.database.reading() as tx:
        return {"duels": await history(tx, query.limit, query.offset)}


@routes.get("/api/mesh-status")
async def mesh_status(services: Services) -> Json:
    connected = await services.operator.roll_call()
    detail = {
        name: {
            "reachable": name in connected,
            "public_key": services.operator.node.roster.keys[name].hex(),
            "peering": name in connected,
        }
        for name in DUEL_AGENTS
    }
    return {**{name: name in connected for name in MODEL_USERS}, "detail": detail}


def _progress(duel: duels.Duel | None) -> Json:
    """A caller that polls for a verdict must be able to tell when none is coming."""
    if duel is None:
        return {"status": None, "failure": None, "waiting": None, "models": None}
    return {
        "status": duel.status,
        "failure": duel.error,
        "waiting": duel.waiting,
        "models": duel.models,
    }
