"""Declaring a route. Its handler's annotations both validate a request and document it."""

import hashlib
from collections import OrderedDict
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar, get_type_hints

from pydantic_core import to_json
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from shared.collider.schema import Camel
from web.reading import read_body, read_query
from web.services import Services

Handler = Callable[..., Awaitable[Any]]
"""Takes `services`, then any of `query`, `body` and the path's parameters."""
H = TypeVar("H", bound=Handler)

_ANSWERS_KEPT = 64


@dataclass(frozen=True)
class Operation:
    method: str
    path: str
    handler: Handler
    polled: bool = False
    """It reads only what `Services.version` covers, so its answer can be kept."""
    changes_nothing: bool = False

    @cached_property
    def hints(self) -> dict[str, Any]:
        return get_type_hints(self.handler)


class Routes(list[Operation]):
    def get(self, path: str, *, polled: bool = False) -> Callable[[H], H]:
        return self._declare("GET", path, polled=polled, changes_nothing=True)

    def post(self, path: str, *, changes_nothing: bool = False) -> Callable[[H], H]:
        return self._declare("POST", path, changes_nothing=changes_nothing)

    def delete(self, path: str) -> Callable[[H], H]:
        return self._declare("DELETE", path)

    def _declare(self, method: str, path: str, **options: bool) -> Callable[[H], H]:
        def declare(handler: H) -> H:
            self.append(Operation(method, path, handler, **options))
            return handler

        return declare


def reply(content: object, status: int = 200) -> Response:
    return Response(to_json(content), status, media_type="application/json")


class Dispatcher:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._kept: OrderedDict[str, tuple[object, Response]] = OrderedDict()

    async def answer(self, operation: Operation, request: Request) -> Response:
        if operation.polled:
            return await self._poll(operation, request)
        if self._services.settings.mesh_view_only and not operation.changes_nothing:
            raise HTTPException(503, "This gateway is view-only (MESH_VIEW_ONLY).")
        return await self._call(operation, request)

    async def _call(self, operation: Operation, request: Request) -> Response:
        arguments = dict(request.path_params)
        if "query" in operation.hints:
            arguments["query"] = read_query(request, operation.hints["query"])
        if "body" in operation.hints:
            arguments["body"] = await read_body(request, operation.hints["body"])
        elif operation.method == "POST":
            await read_body(request, Camel)
        content = await operation.handler(self._services, **arguments)
        if isinstance(content, Response):
            return content
        return reply(content if operation.method == "GET" else {"ok": True, **content})

    async def _poll(self, operation: Operation, request: Request) -> Response:
        address, version = str(request.url), await self._services.version()
        kept_version, response = self._kept.pop(address, (None, Response()))
        if kept_version != version:
            response = await self._call(operation, request)
            response.headers["ETag"] = f'"{hashlib.sha256(response.body).hexdigest()[:24]}"'
        self._kept[address] = version, response
        if len(self._kept) > _ANSWERS_KEPT:
            self._kept.popitem(last=False)
        tag = response.headers["ETag"]
        if tag in request.headers.get("if-none-match", ""):
            return Response(status_code=304, headers={"ETag": tag})
        return response
