"""The gateway process: a Starlette application that serves the API and the monitor."""

import asyncio
import logging
import socket
from collections import defaultdict
from functools import cache

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from mesh.agent import serve
from mesh.errors import BAD_REQUEST, NOT_FOUND, MeshError
from shared.collider.chain import RPC_ERROR
from shared.config.tokens import token_for
from shared.context import Context
from shared.json_service import SERVICE_FAILED
from shared.loopback import Access, serving
from shared.markets.market import BAD_MARKET, UNKNOWN_MARKET
from shared.markets.venues import Venues
from shared.names import GATEWAY
from shared.protocol.duel import DUEL_EXISTS, TOO_MANY_DUELS
from shared.protocol.manager import STALE
from shared.protocol.record import FORECAST_EXISTS, TOO_MANY_FORECASTS
from shared.record.log_audit.columns import MissingColumns
from shared.services.commands import Operator
from shared.services.duels.report import UNKNOWN_DUEL
from shared.services.listings import Listings
from shared.services.manager_view import View
from shared.store.database import Database
from web import openapi
from web.api import Dispatcher, Operation, reply
from web.pages import pages
from web.routes import (
    alerts,
    autopilot,
    books,
    chain,
    comanager,
    duels,
    holdings,
    jobs,
    log_audit,
    manager,
    markets,
    mesh_settings,
    record,
    steering,
    system,
)
from web.services import Services

log = logging.getLogger(__name__)

_SUBJECTS = (
    system,
    mesh_settings,
    markets,
    duels,
    books,
    holdings,
    jobs,
    autopilot,
    alerts,
    record,
    log_audit,
    manager,
    steering,
    chain,
    comanager,
)
OPERATIONS = [operation for subject in _SUBJECTS for operation in subject.routes]
_MAX_BODY_BYTES = 256 * 1024
_COMMAND_TIMEOUT_S = 10.0
_STATUS_BY_CODE = {
    **dict.fromkeys((BAD_REQUEST, BAD_MARKET, STALE, RPC_ERROR), 400),
    **dict.fromkeys((NOT_FOUND, UNKNOWN_MARKET, UNKNOWN_DUEL), 404),
    **dict.fromkeys((DUEL_EXISTS, FORECAST_EXISTS), 409),
    **dict.fromkeys((TOO_MANY_DUELS, TOO_MANY_FORECASTS), 429),
    SERVICE_FAILED: 502,
}
"""The HTTP status for each error code. Any other failure is the mesh's own, and gets 503."""


async def run_gateway(
    context: Context, listener: socket.socket, stop: asyncio.Event, outdated: asyncio.Event
) -> None:
    home, settings = context.home, context.settings
    async with Database.open(settings.database(home)) as database, Venues.open(settings) as venues:
        operator = Operator(context.node, _COMMAND_TIMEOUT_S, waits_for_agent=False)
        view = View(database, home, settings)
        services = Services(home, settings, database, venues, Listings(venues), operator, view)
        access = Access(token_for(GATEWAY, home, settings), settings.mesh_token is not None)
        # With no handlers, `serve` only clears answers that came after their request gave up.
        larger = {log_audit.PATH: log_audit.MAX_BODY_BYTES}
        async with serving(_application(services), listener, access, _MAX_BODY_BYTES, larger):
            log.info("ready")
            await serve(context.node, {}, stop, outdated)


def _application(services: Services) -> Starlette:
    dispatcher, redact = Dispatcher(services), services.settings.redactor()
    by_path: dict[str, dict[str, Operation]] = defaultdict(dict)
    for operation in OPERATIONS:
        by_path[operation.path][operation.method] = operation
    described = cache(lambda: openapi.document(OPERATIONS))

    def route(path: str) -> Route:
        async def answer(request: Request) -> Response:
            method = "GET" if request.method == "HEAD" else request.method
            return await dispatcher.answer(by_path[path][method], request)

        return Route(path, answer, methods=list(by_path[path]))

    async def explain(request: Request, error: Exception) -> Response:
        status, code, reason = 500, None, "The gateway hit a bug; see the log."
        if isinstance(error, HTTPException):
            status, reason = error.status_code, error.detail
        elif isinstance(error, MeshError):
            status, code, reason = _STATUS_BY_CODE.get(error.code, 503), error.code, str(error)
        content = openapi.Error(error=redact(reason), code=code).model_dump()
        if isinstance(error, MissingColumns):
            content["guess"] = error.guess
        if request.url.path.startswith(comanager.PREFIX) and status < 500:
            content["state"] = await services.view.conversation()
        response = reply(content, status)
        response.headers.update(getattr(error, "headers", None) or {})
        return response

    return Starlette(
        routes=[
            *pages(),
            Route("/api/openapi.json", lambda _: reply(described())),
            *map(route, by_path),
        ],
        exception_handlers=dict.fromkeys((HTTPException, MeshError, Exception), explain),
    )
