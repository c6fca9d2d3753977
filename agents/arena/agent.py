"""The arena's process. One thread does all its work, so calls and blocks never interleave."""

import asyncio
import json
import logging
import socket
import time
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, closing
from typing import Any, TypeVar

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from agents.arena.chain import Arena
from agents.arena.intents import Intents
from agents.arena.ledger import Ledger
from agents.arena.rpc import Rpc
from mesh.agent import Handlers
from mesh.errors import MeshError
from mesh.loop import alongside
from shared.collider.engines import load_engine
from shared.collider.maps import read_board
from shared.collider.play_mode import PlayMode
from shared.context import Context
from shared.loopback import Access, serving
from shared.names import ARENA

log = logging.getLogger(__name__)

_PATH = "/ext/bc/practice/collider_v2"
_MOST_BODY_BYTES = 64 * 1024
_SLEEPS_AFTER_S = 60.0

T = TypeVar("T")


class Host:
    def __init__(self, rpc: Rpc, thread: ThreadPoolExecutor) -> None:
        self._rpc = rpc
        self._thread = thread
        self._called_at = time.monotonic()

    async def call(self, request: Request) -> Response:
        self._called_at = time.monotonic()
        answer = await self._run_on_thread(self._rpc.answer, await request.body())
        return Response(json.dumps(answer), media_type="application/json")

    async def add_block(self) -> None:
        await self._run_on_thread(self._rpc.add_block)

    async def add_blocks(self, block_s: float) -> None:
        """Add a block every `block_s`, unless no call has come in the last minute."""
        while True:
            await asyncio.sleep(block_s)
            if time.monotonic() - self._called_at < _SLEEPS_AFTER_S:
                await self.add_block()

    async def _run_on_thread(self, job: Callable[..., T], *arguments: Any) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, job, *arguments)


@asynccontextmanager
async def open_agent(context: Context) -> AsyncIterator[Handlers]:
    home, settings = context.home, context.settings
    engine = load_engine(PlayMode.of(home, settings).wasm)
    only = read_board(settings.mesh_arena_map.expanduser()) if settings.mesh_arena_map else None
    ledger = Ledger(home.arena, settings.mesh_arena_seed)
    try:
        listener = socket.create_server(("127.0.0.1", settings.mesh_arena_port))
    except OSError:
        raise MeshError(f"MESH_ARENA_PORT, {settings.mesh_arena_port}, cannot be used.") from None
    with listener, closing(ledger.db), ThreadPoolExecutor(1, "arena") as thread:
        block_s = settings.mesh_arena_block_ms / 1000
        is_signed = settings.mesh_arena_protocol == "rc1"
        arena = Arena(ledger, engine, only, block_s)
        host = Host(Rpc(arena, Intents(arena, engine.sha256) if is_signed else None), thread)
        await host.add_block()
        app = Starlette(routes=[Route(_PATH, host.call, methods=["POST"])])
        async with (
            serving(app, listener, Access(), _MOST_BODY_BYTES),
            alongside(host.add_blocks(block_s)),
        ):
            url = f"http://127.0.0.1:{listener.getsockname()[1]}{_PATH}"
            home.runtime.announce(ARENA, url)
            log.info("practice chain at %s, on the %s engine", url, engine.name)
            yield {}
