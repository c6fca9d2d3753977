"""Reading JSON from an outside service. Errors name it, and never its URL, which may hold a key."""

import asyncio
import json
import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import httpx2
import tenacity

from mesh.errors import MeshError
from shared.rate_limit import RateLimiter
from shared.retry_after import retry_after_s

log = logging.getLogger(__name__)

# The `code` of a `MeshError`.
SERVICE_FAILED = "service_failed"
NEEDS_KEY = "needs_key"

DEADLINE_S = 25.0
MAX_REPLY_BYTES = 32_000_000
_ATTEMPTS = 4
_LONGEST_PAUSE_S = 3600.0
_UNSTATED_PAUSE_S = 30.0
"""The pause for a service that keeps answering 429 with no `Retry-After`."""


class _TransientError(Exception):
    def __init__(self, reason: str, status: int | None = None) -> None:
        super().__init__(reason)
        self.status = status


@dataclass(frozen=True)
class JsonService:
    name: str
    client: httpx2.AsyncClient
    base_url: str = field(repr=False)
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    key_setting: str | None = None
    pace: RateLimiter = field(default_factory=RateLimiter, repr=False)

    async def get(self, path: str, **params: str | int | Sequence[str] | None) -> Any:
        """Return the parsed reply, or None if not found. A parameter of None is not sent."""
        url = httpx2.URL(self.base_url)
        given = {name: value for name, value in params.items() if value is not None}
        return await self._read(
            "GET", url.copy_with(path=url.path.rstrip("/") + path).copy_merge_params(given)
        )

    async def post(self, body: object) -> Any:
        """Send a read-only POST, and return the parsed reply. It may be retried."""
        return await self._read("POST", httpx2.URL(self.base_url), body)

    async def _read(self, method: str, url: httpx2.URL, body: object = None) -> Any:
        reason = f"{self.name} did not answer within {DEADLINE_S:.0f} s"
        try:
            async with asyncio.timeout(DEADLINE_S):
                async for attempt in tenacity.AsyncRetrying(
                    retry=tenacity.retry_if_exception_type(_TransientError),
                    stop=tenacity.stop_after_attempt(_ATTEMPTS),
                    wait=tenacity.wait_exponential(0.1) + tenacity.wait_random(0, 0.2),
                    reraise=True,
                ):
                    with attempt:
                        return await self._attempt(method, url, body)
        except _TransientError as error:
            reason = str(error)
            if error.status == 429 and not self.pace.paused_s:
                self.pace.pause(_UNSTATED_PAUSE_S, reason)
        except TimeoutError:
            pass
        raise MeshError(f"{reason}; try again later.", SERVICE_FAILED)

    async def _attempt(self, method: str, url: httpx2.URL, body: object) -> Any:
        if not await self.pace.take_turn(DEADLINE_S):
            raise self._paused()
        content = bytearray()
        try:
            async with self.client.stream(method, url, json=body, headers=self.headers) as response:
                if response.status_code in (404, 422):
                    return None
                self._check_status(response)
                async for chunk in response.aiter_bytes():
                    content += chunk
                    if len(content) > MAX_REPLY_BYTES:
                        raise MeshError(f"{self.name} sent over 32 MB.", SERVICE_FAILED)
            return json.loads(content)
        except httpx2.RequestError as error:
            raise _TransientError(
                f"{self.name} cannot be reached ({type(error).__name__})"
            ) from None
        except (ValueError, RecursionError):
            raise MeshError(f"{self.name} did not answer with JSON.", SERVICE_FAILED) from None

    def _paused(self) -> MeshError:
        wait_s = self.pace.paused_s
        return MeshError(f"{self.pace.paused_by}; try again in {wait_s:.0f} s.", SERVICE_FAILED)

    def heed_retry_after(self, response: httpx2.Response) -> float | None:
        """Pause for as long as `Retry-After` asks, and return that many seconds."""
        if wait_s := retry_after_s(response.headers):
            self.pace.pause(min(wait_s, _LONGEST_PAUSE_S), self._answered(response))
        return wait_s

    def _answered(self, response: httpx2.Response) -> str:
        status = response.status_code
        return (
            f"{self.name} answered HTTP {status} {httpx2.codes.get_reason_phrase(status)}".strip()
        )

    def _check_status(self, response: httpx2.Response) -> None:
        status, answered = response.status_code, self._answered(response)
        if status in (408, 429) or status >= 500:
            if wait_s := self.heed_retry_after(response):
                if wait_s >= DEADLINE_S:
                    raise self._paused()
                log.warning("%s; waiting %.0f s, as it asks", answered, wait_s)
            raise _TransientError(answered, status)
        if status in (401, 403) and self.key_setting:
            raise MeshError(f"{self.name} refused the key in {self.key_setting}.", NEEDS_KEY)
        if not response.is_success:
            raise MeshError(f"{answered}.", SERVICE_FAILED)
