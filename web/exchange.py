"""Reading a request and writing a reply. Every error is `{"error": "a sentence"}`."""

from typing import TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import to_json
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from mesh.errors import explain
from shared.duel.report import UNKNOWN_DUEL
from shared.json_service import SERVICE_FAILED
from shared.markets.market import BAD_MARKET, UNKNOWN_MARKET
from shared.protocol.duel import DUEL_EXISTS, TOO_MANY_DUELS

MAX_BODY_BYTES = 64 * 1024
STATUS_BY_CODE = {
    BAD_MARKET: 400,
    UNKNOWN_MARKET: 404,
    UNKNOWN_DUEL: 404,
    DUEL_EXISTS: 409,
    TOO_MANY_DUELS: 429,
    SERVICE_FAILED: 502,
}
"""Any other failure is the mesh's own, such as a missing key or a silent agent: 503."""

T = TypeVar("T", bound=BaseModel)


def reply(content: object, status: int = 200) -> Response:
    return Response(to_json(content), status, media_type="application/json")


def required(request: Request, name: str) -> str:
    value = request.query_params.get(name)
    if not value:
        raise HTTPException(400, f"The query needs {name}.")
    return value


async def read_body(request: Request, shape: type[T]) -> T:
    # A browser sends this type to another site only with its leave, which is never given.
    if request.headers.get("content-type", "").split(";")[0].strip().lower() != "application/json":
        raise HTTPException(415, "Send the body as application/json.")
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            raise HTTPException(413, f"The body is larger than {MAX_BODY_BYTES:,} bytes.")
    try:
        return shape.model_validate_json(body.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise HTTPException(400, "The body is not UTF-8.") from None
    except ValidationError as error:
        raise HTTPException(400, f"The body is invalid ({explain(error)}).") from None
