"""The gateway process: a Starlette application on loopback."""

import asyncio
import socket

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from mesh.agent import serve
from mesh.errors import MeshError
from shared.commands import Operator
from shared.context import Context
from shared.loopback import serving
from shared.markets.venues import Venues
from shared.store.database import Database
from web.book_routes import BookRoutes
from web.duel_routes import DuelRoutes
from web.exchange import STATUS_BY_CODE, reply
from web.market_routes import MarketRoutes

_COMMAND_TIMEOUT_S = 10.0


async def run_gateway(context: Context, listener: socket.socket, stop: asyncio.Event) -> None:
    settings = context.settings
    async with (
        Database.open(settings.database(context.home)) as database,
        Venues.open(settings) as venues,
    ):
        operator = Operator(context.node, _COMMAND_TIMEOUT_S)
        routes = [
            *MarketRoutes(venues).routes(),
            *DuelRoutes(settings, database, venues, operator).routes(),
            *BookRoutes(settings, database, settings.database(context.home), operator).routes(),
        ]
        # With no handlers, `serve` only clears answers that came after their request gave up.
        async with serving(_application(context, routes), listener):
            await serve(context.node, {}, stop)


def _application(context: Context, routes: list[Route]) -> Starlette:
    redact = context.settings.redactor()

    async def index(_: Request) -> Response:
        return reply({"name": "Oddsmesh", "routes": sorted({route.path for route in routes})})

    async def explain(_: Request, error: Exception) -> Response:
        if isinstance(error, HTTPException):
            return reply({"error": error.detail}, error.status_code)
        if isinstance(error, MeshError):
            return reply({"error": redact(str(error))}, STATUS_BY_CODE.get(error.code, 503))
        return reply({"error": "The gateway hit a bug; see the log."}, 500)

    return Starlette(
        routes=[Route("/", index), *routes],
        exception_handlers=dict.fromkeys((HTTPException, MeshError, Exception), explain),
    )
