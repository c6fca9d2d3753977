"""Calls a source at its configured address, within limits, and follows no link."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any
from xml.etree.ElementTree import ParseError

import httpx2

from mesh.errors import MeshError

_MOST_BYTES = 3_000_000
_UNREADABLE = (ValueError, LookupError, TypeError, AttributeError, RecursionError, ParseError)


class SourceRefused(MeshError):
    def __init__(self, status: int) -> None:
        super().__init__(f"answered HTTP {status}")
        self.status = status


class SourceUnreachable(MeshError):
    """No connection was made, so nothing can have been billed."""


@asynccontextmanager
async def explained(within_s: float) -> AsyncIterator[None]:
    """Time a source out, and turn any failure of it into a `MeshError` that says how."""
    try:
        async with asyncio.timeout(within_s):
            yield
    except TimeoutError:
        raise MeshError(f"took over {within_s:g} s") from None
    except httpx2.ConnectError:
        raise SourceUnreachable("cannot be reached") from None
    except httpx2.RequestError:
        raise MeshError("cannot be reached") from None
    except _UNREADABLE:
        raise MeshError("answered in a form that cannot be read") from None


async def read(client: httpx2.AsyncClient, request: httpx2.Request) -> bytes:
    content = bytearray()
    response = await client.send(request, stream=True)
    try:
        if not response.is_success:
            raise SourceRefused(response.status_code)
        async for chunk in response.aiter_bytes():
            content += chunk
            if len(content) > _MOST_BYTES:
                raise MeshError("sent too much")
    finally:
        await response.aclose()
    return bytes(content)


def as_json(content: bytes) -> Any:
    return json.loads(content.decode(errors="replace"), strict=False)
