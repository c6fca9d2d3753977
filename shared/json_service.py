"""Reading JSON from an outside service. Errors name it, and never its URL, which may hold a key."""

import asyncio
import json
import logging
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import httpx2
import stamina

from mesh.errors import MeshError
from shared.retry_after import retry_after_s

log = logging.getLogger(__name__)
stamina.instrumentation.set_on_retry_hooks([])

# The `code` of a `MeshError`.
SERVICE_FAILED = "service_failed"
NEEDS_KEY = "needs_key"

DEADLINE_S = 25.0
MAX_REPLY_BYTES = 32_000_000
_ATTEMPTS = 4


class _Passing(Exception):
    def __init__(self, reason: str, wait_s: float | None = None) -> None:
        super().__init__(reason)
        self.wait_s = wait_s


def _retry_policy(error: BaseException) -> bool | float:
    if not isinstance(error, _Passing) or (error.wait_s or 0) >= DEADLINE_S:
        return False
    if error.wait_s:
        log.warning("%s; waiting %.0f s, as it asks", error, error.wait_s)
    return error.wait_s or True


@dataclass(frozen=True)
class JsonService:
    name: str
    client: httpx2.AsyncClient
    base_url: str = field(repr=False)
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    key_setting: str | None = None

    async def get(self, path: str, **params: str | int | None) -> Any:
        """The parsed reply, or None if the service knows no such thing. None is not sent."""
        url = httpx2.URL(self.base_url)
        given = {name: value for name, value in params.items() if value is not None}
        return await self._read(
            "GET", url.copy_with(path=url.path.rstrip("/") + path).copy_merge_params(given)
        )

    async def post(self, body: object) -> Any:
        """For reads that are spelt as a POST, since it may be repeated."""
        return await self._read("POST", httpx2.URL(self.base_url), body)

    async def _read(self, method: str, url: httpx2.URL, body: object = None) -> Any:
        reason = f"{self.name} did not answer within {DEADLINE_S:.0f} s"
        try:
            async with asyncio.timeout(DEADLINE_S):
                async for attempt in stamina.retry_context(
                    on=_retry_policy, attempts=_ATTEMPTS, timeout=None, wait_jitter=0.2
                ):
                    with attempt:
                        return await self._attempt(method, url, body)
        except _Passing as error:
            reason = str(error)
        except TimeoutError:
            pass
        raise MeshError(f"{reason}; try again later.", SERVICE_FAILED)

    async def _attempt(self, method: str, url: httpx2.URL, body: object) -> Any:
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
            raise _Passing(f"{self.name} cannot be reached ({type(error).__name__})") from None
        except (ValueError, RecursionError):
            raise MeshError(f"{self.name} did not answer with JSON.", SERVICE_FAILED) from None

    def _check_status(self, response: httpx2.Response) -> None:
        status = response.status_code
        answered = f"{self.name} answered HTTP {status} {httpx2.codes.get_reason_phrase(status)}"
        if status in (408, 429) or status >= 500:
            raise _Passing(answered.strip(), retry_after_s(response.headers))
        if status in (401, 403) and self.key_setting:
            raise MeshError(f"{self.name} refused the key in {self.key_setting}.", NEEDS_KEY)
        if not response.is_success:
            raise MeshError(f"{answered}.", SERVICE_FAILED)
