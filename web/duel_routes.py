"""Starting duels and following them."""

import uuid
from dataclasses import dataclass

from pydantic import BaseModel, ConfigDict, Field
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from mesh.envelope import Token
from shared.clock import stamp
from shared.commands import DUEL_AGENTS, Operator
from shared.config.settings import MAX_TURNS, Settings
from shared.duel.report import report_on
from shared.duel.terms import Choice, frame
from shared.markets.venues import Venues
from shared.protocol.duel import StartDuel
from shared.protocol.names import MODEL_USERS
from shared.store import duels
from shared.store.database import Database
from web.exchange import read_body, reply, required


class NewDuel(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    market_id: str = Field(min_length=1, max_length=2000)
    bull_outcome: str | None = None
    bear_outcome: str | None = None
    champion_outcome: str | None = None
    turns: int | None = Field(None, ge=2, le=MAX_TURNS)
    mine: float | None = Field(None, ge=0, le=1)
    duel_id: Token | None = None
    """Lets a caller repeat a request whose answer it lost, without starting a second duel."""


@dataclass(frozen=True)
class DuelRoutes:
    settings: Settings
    database: Database
    venues: Venues
    operator: Operator

    def routes(self) -> list[Route]:
        return [
            Route("/api/start-duel", self.start, methods=["POST"]),
            Route("/api/start-duel", self.running),
            Route("/api/transcript", self.transcript),
            Route("/api/verdict", self.verdict),
            Route("/api/duel", self.duel),
            Route("/api/mesh-status", self.mesh_status),
        ]

    async def start(self, request: Request) -> Response:
        if self.settings.mesh_view_only:
            raise HTTPException(503, "This gateway is view-only (MESH_VIEW_ONLY).")
        body = await read_body(request, NewDuel)
        choice = Choice(
            bull=body.bull_outcome, bear=body.bear_outcome, champion=body.champion_outcome
        )
        choice.require_sensible()
        market = await self.venues.find(body.market_id)
        market.require_open()
        frame(market, choice)
        turns = body.turns or self.settings.delphi_duel_turns
        duel_id = body.duel_id or str(uuid.uuid4())
        await self.operator.start_duel(
            StartDuel(duel_id=duel_id, market=market, choice=choice, turns=turns, mine=body.mine)
        )
        report = await report_on(self.database, duel_id)
        return reply(report.model_dump(mode="json", include={"duel_id", "market_id", "started_at"}))

    async def running(self, _: Request) -> Response:
        async with self.database.reading() as tx:
            running = await duels.running(tx)
        connected = await self.operator.roll_call() if running else set()
        alive = connected >= set(DUEL_AGENTS)
        rows = [
            {
                "duel_id": duel.duel_id,
                "market_id": duel.market_id,
                "started_at": stamp(duel.started_at),
                "alive": alive,
            }
            for duel in running
        ]
        return reply({"active": rows[0] if rows else None, "running": rows})

    async def transcript(self, request: Request) -> Response:
        duel_id = required(request, "duel_id")
        async with self.database.reading() as tx:
            turns = await duels.turns_of(tx, duel_id)
            progress = _progress(await duels.get(tx, duel_id))
        return reply({"duel_id": duel_id, "turns": turns, **progress})

    async def verdict(self, request: Request) -> Response:
        duel_id = required(request, "duel_id")
        async with self.database.reading() as tx:
            verdict, assessment = await duels.verdict_of(tx, duel_id)
            progress = _progress(await duels.get(tx, duel_id))
        return reply({"duel_id": duel_id, "verdict": verdict, "assessment": assessment, **progress})

    async def duel(self, request: Request) -> Response:
        return reply(await report_on(self.database, required(request, "duel_id")))

    async def mesh_status(self, _: Request) -> Response:
        connected = await self.operator.roll_call()
        detail = {
            name: {
                "reachable": name in connected,
                "public_key": self.operator.node.roster.keys[name].hex(),
                "peering": name in connected,
            }
            for name in DUEL_AGENTS
        }
        return reply({**{name: name in connected for name in MODEL_USERS}, "detail": detail})


def _progress(duel: duels.Duel | None) -> dict[str, object]:
    """A caller that polls for a verdict must be able to tell when none is coming."""
    if duel is None:
        return {"status": None, "failure": None, "waiting": None, "models": None}
    return {
        "status": duel.status,
        "failure": duel.error,
        "waiting": duel.waiting,
        "models": duel.models,
    }
