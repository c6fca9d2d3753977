"""Serving HTTP with other web sites kept out. With no token, any local program is let in."""

import asyncio
import secrets
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

import uvicorn
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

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
async def serving(
    app: ASGIApp, listener: socket.socket, token: str | None = None
) -> AsyncIterator[None]:
    # asyncio leaves Nagle's algorithm on for such a socket, which holds each small reply for 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    config = uvicorn.Config(
        _Guard(app, listener, token),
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


class _Guard:
    def __init__(self, app: ASGIApp, listener: socket.socket, token: str | None) -> None:
        self._app = app
        self._token = token
        address, port = listener.getsockname()[:2]
        names = ("localhost", f"[{address}]" if ":" in address else address)
        self._hosts = {f"{name}:{port}" for name in names} | set(names if port == 80 else ())

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _SAFETY_HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        app = self._app
        if refusal := self._refusal(scope["path"], Headers(scope=scope)):
            app = JSONResponse({"ok": False, "error": refusal[1]}, refusal[0])
        await app(scope, receive, send_safely)

    def _refusal(self, path: str, headers: Headers) -> tuple[int, str] | None:
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        # A site can point its own name at 127.0.0.1. Host gives that away, and it has no token.
        if not self._token and host not in self._hosts:
            return 403, "The Host header must be localhost or 127.0.0.1, with the right port."
        is_embedded = headers.get("sec-fetch-mode", "navigate") != "navigate"
        if (origin is not None and origin.lower().partition("://")[2] != host) or (
            is_embedded and headers.get("sec-fetch-site") in ("cross-site", "same-site")
        ):
            return 403, "Requests from another Origin are refused."
        # The monitor's own files hold no data, and must load for it to ask for the token.
        if self._token and path != "/" and not path.startswith("/static/"):
            given = headers.get("authorization", "").encode()
            if not secrets.compare_digest(given, f"Bearer {self._token}".encode()):
                return 401, "Send MESH_TOKEN as `Authorization: Bearer TOKEN`."
        return None
