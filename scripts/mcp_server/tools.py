"""The base class and helpers of the MCP tools."""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager
from typing import Any

from mcp.server.mcpserver.exceptions import ToolError
from pydantic import ValidationError
from pydantic_core import to_jsonable_python

from mesh.errors import MeshError, explain
from mesh.message import Message
from scripts.runtime.session import database_in_use
from shared.config.home import Home
from shared.config.settings import Settings
from shared.names import MANAGER
from shared.protocol.manager import Answer
from shared.services.commands import Operator, join
from shared.store.database import Cache, Database

Json = dict[str, Any]
Work = Callable[[Callable[[Json], None]], Coroutine[Any, Any, Json]]
"""Work that calls its argument once it has started, and returns its final report."""
_MOST_ROWS = 100


class Tools:
    """The base of a set of tools. Each public method is one, and a model reads its docstring."""

    def __init__(self, home: Home, settings: Settings) -> None:
        self._home = home
        self._settings = settings
        self._cache: Cache = {}
        self._under_way: set[asyncio.Task[Json]] = set()

    async def _run_work(self, work: Work, wait: bool) -> Json:
        """Run work, and return its result or, without `wait`, its first report.

        Work that is not waited for goes on in a task, which keeps a temporary mesh up for it.
        """
        if wait:
            return await work(lambda _: None)
        begun: asyncio.Future[Json] = asyncio.Future()
        task = asyncio.create_task(work(begun.set_result))
        self._under_way.add(task)
        task.add_done_callback(self._under_way.discard)
        await asyncio.wait((begun, task), return_when=asyncio.FIRST_COMPLETED)
        return (begun if begun.done() else task).result()

    async def _ask(self, agent: str, message: Message) -> Json:
        if not self._home.runtime.is_running(agent):
            raise MeshError(f"The {agent} is not running; ask the operator to start Oddsmesh.")
        async with join(self._home, MANAGER).connected() as node:
            return (await Operator(node).request(agent, message, Answer, 60)).content

    @asynccontextmanager
    async def _store(self) -> AsyncIterator[Database]:
        async with (
            self._tool_errors(),
            Database.open(database_in_use(self._home, self._settings), self._cache) as database,
        ):
            yield database

    @asynccontextmanager
    async def _tool_errors(self) -> AsyncIterator[None]:
        try:
            yield
        except MeshError as error:
            raise ToolError(self._settings.redactor()(str(error))) from None
        except ValidationError as error:
            raise ToolError(explain(error)) from None


def to_json_object(content: object) -> Json:
    return dict(to_jsonable_python(content))


def clamp_limit(limit: int) -> int:
    return min(max(limit, 0), _MOST_ROWS)
