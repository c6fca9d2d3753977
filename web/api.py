"""Declaring a route. Its handler's annotations validate the request, and document it and the reply.

    @routes.get("/api/things", polled=True)
    async def things(services: Services, query: Page) -> Things:
        '''A line for the manual. Any further paragraph goes in the OpenAPI document alone.'''

The reply is a pydantic model, a list of one, or one that may be None. A write's reply also says
`ok: true`, which is added here, so that a read and a write can answer with the same model.
A handler that must send exact bytes returns `Annotated[Response, TheirModel]`.
"""

import hashlib
from collections import OrderedDict
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, TypeVar, get_args, get_origin, get_type_hints

from pydantic_core import to_json, to_jsonable_python
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from shared.collider.camel_models import Camel
from web.request_parsing import read_body, read_query
from web.services import Services

Handler = Callable[..., Awaitable[Any]]
"""Takes `services`, then any of `query`, `body` and the path's parameters."""
H = TypeVar("H", bound=Handler)

_ANSWERS_KEPT = 64
_OF_THE_BODY = ("content-length", "content-type")


@dataclass(frozen=True)
class Operation:
    method: str
    path: str
    handler: Handler
    polled: bool = False
    """Whether its answer can be cached, as it reads only what `Services.version` covers."""
    changes_nothing: bool = False

    @cached_property
    def hints(self) -> dict[str, Any]:
        return get_type_hints(self.handler, include_extras=True)

    @property
    def summary(self) -> str:
        """The first line of the handler's docstring, which is its line in docs/http-api.md."""
        return (self.handler.__doc__ or "").partition("\n")[0]

    @property
    def reply(self) -> Any:
        returned = self.hints["return"]
        return get_args(returned)[1] if get_origin(returned) is Annotated else returned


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


def with_etag(response: Response) -> Response:
    response.headers["ETag"] = f'"{hashlib.sha256(response.body).hexdigest()[:24]}"'
    return response


def unless_cached(request: Request, response: Response) -> Response:
    """Return the response, or a 304 if the caller already has its ETag."""
    if response.headers["ETag"] not in request.headers.get("if-none-match", ""):
        return response
    headers = {name: value for name, value in response.headers.items() if name not in _OF_THE_BODY}
    return Response(status_code=304, headers=headers)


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
        if operation.method == "GET":
            return reply(content)
        return reply({"ok": True, **to_jsonable_python(content)})

    async def _poll(self, operation: Operation, request: Request) -> Response:
        address, version = str(request.url), await self._services.version()
        kept_version, response = self._kept.pop(address, (None, Response()))
        if kept_version != version:
            response = with_etag(await self._call(operation, request))
        self._kept[address] = version, response
        if len(self._kept) > _ANSWERS_KEPT:
            self._kept.popitem(last=False)
        return unless_cached(request, response)
