"""Serving HTTP on loopback, with other web sites kept out. Any local program is let in."""

import asyncio
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

import uvicorn
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_LOOPBACK_NAMES = ("127.0.0.1", "localhost")
_SAFETY_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """The process's own handlers decide when to stop."""
        yield


@asynccontextmanager
async def serving(app: ASGIApp, listener: socket.socket) -> AsyncIterator[None]:
    config = uvicorn.Config(
        _LocalOnly(app, listener.getsockname()[1]),
        log_config=None,
        access_log=False,
        lifespan="off",
        ws="none",
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=2,
    )
    server = _Server(config)
    running = asyncio.create_task(server.serve([listener]))
    try:
        yield
    finally:
        server.should_exit = True
        await running


class _LocalOnly:
    def __init__(self, app: ASGIApp, port: int) -> None:
        self._app = app
        self._hosts = {f"{name}:{port}" for name in _LOOPBACK_NAMES}
        if port == 80:
            self._hosts.update(_LOOPBACK_NAMES)
        self._origins = {f"http://{host}" for host in self._hosts}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_SAFETY_HEADERS)
            await send(message)

        objection = self._objection(Headers(scope=scope))
        app = JSONResponse({"error": objection}, 403) if objection else self._app
        await app(scope, receive, send_safely)

    def _objection(self, headers: Headers) -> str | None:
        # A site can point its own name at 127.0.0.1, but the Host header gives that away.
        if headers.get("host", "").lower() not in self._hosts:
            return "The Host header must be localhost or 127.0.0.1, with the right port."
        origin = headers.get("origin")
        is_embedded = headers.get("sec-fetch-mode", "navigate") != "navigate"
        if (origin is not None and origin.lower() not in self._origins) or (
            is_embedded and headers.get("sec-fetch-site") in ("cross-site", "same-site")
        ):
            return "Requests from another Origin are refused."
        return None
