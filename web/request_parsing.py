"""Reading a request: its body, its query, and the types that many routes share."""

import math
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError
from pydantic_core import PydanticUseDefault, from_json
from starlette.exceptions import HTTPException
from starlette.requests import Request

from mesh.errors import explain
from shared.collider.camel_models import STRICT

MAX_DEPTH = 16
MAX_PAGE = 100

T = TypeVar("T", bound=BaseModel)


def _page_size(written: str) -> int:
    if not (written.isascii() and written.isdigit() and written.strip("0")):
        raise PydanticUseDefault
    return min(int(written.lstrip("0")[:9]), MAX_PAGE)


Limit = Annotated[int, BeforeValidator(_page_size), Field(description="At most 100.")]
Flag = Annotated[bool, BeforeValidator(lambda text: text.lower() in ("1", "true", "yes", "on"))]


class Query(BaseModel):
    """The base of every query. Unknown names are ignored, as clients add some to defeat caches."""

    model_config = ConfigDict(allow_inf_nan=False)


class Page(Query):
    limit: Limit = MAX_PAGE
    offset: int = Field(0, ge=0, le=10**9, description="How many of the newest to pass over.")


def read_query(request: Request, shape: type[T]) -> T:
    try:
        return shape.model_validate({k: v for k, v in request.query_params.items() if v})
    except ValidationError as error:
        raise HTTPException(400, f"The query is invalid ({explain(error)}).") from None


async def read_body(request: Request, shape: type[T]) -> T:
    # A browser sends this type to another site only after a CORS approval, which is never given.
    if request.headers.get("content-type", "").split(";")[0].strip().lower() != "application/json":
        raise HTTPException(415, "Send the body as application/json.")
    body = await request.body()
    try:
        document = from_json(body.decode("utf-8-sig").strip() or "{}")
    except UnicodeDecodeError:
        raise HTTPException(400, "The body is not UTF-8.") from None
    except ValueError as error:
        raise HTTPException(400, f"The body is not JSON ({error}).") from None
    _require_plain(document)
    try:
        return shape.model_validate(document, context=STRICT)
    except ValidationError as error:
        raise HTTPException(400, f"The body is invalid ({explain(error)}).") from None


def _require_plain(value: Any, path: tuple[object, ...] = ()) -> None:
    if len(path) > MAX_DEPTH:
        raise HTTPException(400, f"The body is nested more than {MAX_DEPTH} deep.")
    if isinstance(value, float) and not math.isfinite(value):
        raise HTTPException(400, f"{'.'.join(map(str, path))} must be a finite number.")
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            _require_plain(inner, (*path, key))
