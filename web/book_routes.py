"""Paper bets, and the settings of the books that hold them."""

from dataclasses import asdict, dataclass
from decimal import Decimal
from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from shared.commands import Operator
from shared.config.settings import Settings
from shared.protocol.record import BookSettings
from shared.store import paper
from shared.store.database import Database
from web.exchange import read_body, reply, required

_MOST_BETS = 500
_NETWORK = "paper"


@dataclass(frozen=True)
class BookRoutes:
    settings: Settings
    database: Database
    database_path: Path
    operator: Operator

    def routes(self) -> list[Route]:
        return [
            Route("/api/bet", self.bet),
            Route("/api/bets", self.bets),
            Route("/api/duel-settings", self.book_settings, methods=["GET", "POST"]),
        ]

    async def bet(self, request: Request) -> Response:
        duel_id = required(request, "duel_id")
        async with self.database.reading() as tx:
            bet, rules = await paper.bet_of(tx, duel_id), await paper.rules(tx, self.settings)
        return reply(
            {
                "duel_id": duel_id,
                "bet": bet,
                "auto_bet_enabled": rules.auto_bet,
                "network": _NETWORK,
            }
        )

    async def bets(self, request: Request) -> Response:
        with_skipped = request.query_params.get("include_skipped") in ("1", "true")
        async with self.database.reading() as tx:
            bets = await paper.newest_bets(tx, with_skipped=with_skipped, most=_MOST_BETS)
        return reply({"bets": bets, "network": _NETWORK})

    async def book_settings(self, request: Request) -> Response:
        if request.method == "POST":
            if self.settings.mesh_view_only:
                raise HTTPException(503, "This gateway is view-only (MESH_VIEW_ONLY).")
            await self.operator.change_book_settings(await read_body(request, BookSettings))
        async with self.database.reading() as tx:
            rules = asdict(await paper.rules(tx, self.settings))
        in_force = {k: float(v) if isinstance(v, Decimal) else v for k, v in rules.items()}
        return reply({"settings": in_force, "path": self.database_path})
