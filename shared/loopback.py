"""Serving HTTP with other web sites, and this machine's other users, kept out."""

import asyncio
import os
import secrets
import socket
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, field

import uvicorn
from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from mesh import loop
from shared.socket_owner import can_tell_users, owner

_KEEP_ALIVE_S = 620
"""Longer than clients keep an idle connection, or one could be closed as a request is sent."""
_IDLE_GRACE_S = 0.5
_SAFETY_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}


@dataclass(frozen=True)
class Access:
    """Who may call a server.

    A program that runs as this process's user is let in. Any other needs the token.
    """

    token: str | None = field(default=None, repr=False)
    """The bearer token.

    With none, where users cannot be told apart, every program on this machine is let in.
    """
    asks_everyone: bool = False
    """Whether the token alone decides: for this user too, and under any host name."""
    command: str = "mesh token"
    """The command that prints the token."""


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Leave signals to the process's own handlers."""
        yield

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        async with loop.alongside(self._drop_idle_connections()):
            await super().shutdown(sockets)

    async def _drop_idle_connections(self) -> None:
        """Close what a client holds open with no request running, such as an unread reply."""
        while True:
            await asyncio.sleep(_IDLE_GRACE_S)
            if not self.server_state.tasks:
                for connection in list(self.server_state.connections):
                    connection.transport.abort()


@asynccontextmanager
async def serving(
    app: ASGIApp,
    listener: socket.socket,
    access: Access,
    max_body_bytes: int,
    max_body_bytes_by_path: Mapping[str, int] = {},
) -> AsyncIterator[None]:
    usual = _limited(app, max_body_bytes)
    by_path = {path: _limited(app, most) for path, most in max_body_bytes_by_path.items()}

    async def limited(scope: Scope, receive: Receive, send: Send) -> None:
        await by_path.get(scope["path"], usual)(scope, receive, send)

    # asyncio leaves Nagle's algorithm on for such a socket, which holds each small reply for 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    config = uvicorn.Config(
        _Guard(limited, listener, access),
        log_config=None,
        access_log=False,
        lifespan="off",
        ws="none",
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=_KEEP_ALIVE_S,
        timeout_graceful_shutdown=2,
    )
    server = _Server(config)
    running = asyncio.create_task(server.serve([listener]))
    try:
        yield
    finally:
        server.should_exit = True
        await running


def _refused(status: int, reason: str) -> JSONResponse:
    return JSONResponse({"ok": False, "error": reason, "code": None}, status)


def _limited(app: ASGIApp, max_body_bytes: int) -> ASGIApp:
    """Apply Starlette's body limit, with a JSON refusal that names the limit."""
    limited = RequestBodyLimitMiddleware(_after_the_body(app), max_body_bytes)

    async def call(scope: Scope, receive: Receive, send: Send) -> None:
        is_refused = False

        async def reword(message: Message) -> None:
            nonlocal is_refused
            if message.get("status") == 413:
                is_refused = True
                refusal = _refused(413, f"The body is larger than {max_body_bytes:,} bytes.")
                await refusal(scope, receive, send)
            elif not is_refused:
                await send(message)

        await limited(scope, receive, reword)

    return call


def _after_the_body(app: ASGIApp) -> ASGIApp:
    """Read the whole body before the route runs, so that the limit holds for every route."""

    async def call(scope: Scope, receive: Receive, send: Send) -> None:
        try:
            unread = [await Request(scope, receive).body()]
        except ClientDisconnect:
            return

        async def again() -> Message:
            return {"type": "http.request", "body": unread.pop()} if unread else await receive()

        await app(scope, again, send)

    return call


class _Guard:
    def __init__(self, app: ASGIApp, listener: socket.socket, access: Access) -> None:
        self._app = app
        self._access = access
        self._is_open = access.token is None and not can_tell_users()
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

        refusal = self._refusal(scope)
        await (_refused(*refusal) if refusal else self._app)(scope, receive, send_safely)

    def _refusal(self, scope: Scope) -> tuple[int, str] | None:
        path, headers, access = scope["path"], Headers(scope=scope), self._access
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        # A site can point its own name at 127.0.0.1. Host gives that away, and it has no token.
        if not access.asks_everyone and host not in self._hosts:
            return 403, "The Host header must be localhost or 127.0.0.1, with the right port."
        is_embedded = headers.get("sec-fetch-mode", "navigate") != "navigate"
        if (origin is not None and origin.lower().partition("://")[2] != host) or (
            is_embedded and headers.get("sec-fetch-site") in ("cross-site", "same-site")
        ):
            return 403, "Requests from another Origin are refused."
        # The monitor's own files hold no data, and must load for it to ask for the token.
        if path == "/" or path.startswith("/static/") or self._is_open:
            return None
        if not access.asks_everyone and _is_own_user(scope):
            return None
        if access.token is None:
            return 403, "Only the user who runs the mesh may call this."
        given = headers.get("authorization", "").encode()
        if secrets.compare_digest(given, f"Bearer {access.token}".encode()):
            return None
        wanted = "MESH_TOKEN" if access.asks_everyone else f"what `{access.command}` prints"
        return 401, f"Send {wanted} as `Authorization: Bearer TOKEN`."


def _is_own_user(scope: Scope) -> bool:
    user = owner(scope["client"], scope["server"]) if scope["client"] else None
    return user is not None and user == os.geteuid()
