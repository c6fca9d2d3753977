"""The formulas' HTTP client: configured addresses only, rate-limited, and briefly cached."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Self, TypeVar

import httpx2
from pydantic import TypeAdapter, ValidationError

from mesh.errors import MeshError
from shared.clock import now
from shared.config.settings import Settings
from shared.http import http_client, user_agent
from shared.json_service import SERVICE_FAILED, JsonService
from shared.rate_limit import RateLimiter

T = TypeVar("T")

_kept: dict[tuple[object, ...], tuple[float, Any]] = {}


@dataclass(frozen=True)
class Feed:
    name: str
    url: str
    per_s: float


@dataclass(frozen=True)
class Feeds:
    settings: Settings
    client: httpx2.AsyncClient
    at: datetime
    """The moment of the forecast. Nothing later may be read."""
    is_replay: bool

    @classmethod
    @asynccontextmanager
    async def open(cls, settings: Settings, replayed_at: datetime | None) -> AsyncIterator[Self]:
        headers = {"User-Agent": user_agent(settings.mesh_contact)}
        async with http_client(headers=headers, timeout=None) as client:
            yield cls(settings, client, replayed_at or now(), replayed_at is not None)

    async def get(
        self, feed: Feed, path: str, shape: TypeAdapter[T], keep_s: float = 0, **params: str | int
    ) -> T:
        """Fetch and validate a reply, and cache it for `keep_s` for an event's other markets."""
        key = (feed, path, *params.items())
        for old in [each for each, (until, _) in _kept.items() if until < time.monotonic()]:
            del _kept[old]
        if key in _kept:
            return shape.validate_python(_kept[key][1])
        service = JsonService(
            feed.name, self.client, feed.url, pace=RateLimiter.of(feed.url, feed.per_s)
        )
        within_s = self.settings.mesh_source_timeout_s
        try:
            reply = await asyncio.wait_for(service.get(path, **params), within_s)
            found = shape.validate_python(reply)
        except TimeoutError:
            raise MeshError(f"{feed.name} took over {within_s:g} s.", SERVICE_FAILED) from None
        except ValidationError:
            raise MeshError(f"{feed.name} sent nothing that can be read.", SERVICE_FAILED) from None
        if keep_s:
            _kept[key] = (time.monotonic() + keep_s, reply)
        return found


async def or_error(reading: Awaitable[T]) -> T | MeshError:
    """Return the result or its `MeshError`, so that one failed source does not fail a `gather`."""
    try:
        return await reading
    except MeshError as error:
        return error
