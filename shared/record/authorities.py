"""Getting a stamp from the first outside authority that gives a sound one."""

import asyncio
from dataclasses import dataclass, field
from datetime import timedelta
from urllib.parse import urlsplit

import httpx2

from mesh.errors import MeshError
from shared.clock import now
from shared.config.settings import TIMESTAMP_URLS, Settings
from shared.http import http_client
from shared.record.timestamps import (
    LONGEST_REPLY,
    UNKNOWN_ROOT,
    BadStamp,
    Stamp,
    read_stamp,
    request_for,
    trusted_roots,
)

_HEADERS = {"content-type": "application/timestamp-query", "accept-encoding": "identity"}
_CLOCKS_MAY_DIFFER = timedelta(hours=1)


@dataclass
class Attempt:
    stamp: Stamp | None = None
    troubles: list[str] = field(default_factory=list)


class Authorities:
    def __init__(self, settings: Settings, timeout_s: float = 10, head_start_s: float = 1) -> None:
        own_roots = settings.mesh_timestamp_roots
        self._roots = trusted_roots([own_roots] if own_roots else [])
        self._urls = settings.mesh_timestamp_urls
        self._timeout_s = timeout_s
        self._head_start_s = head_start_s

    async def stamp(self, message: bytes) -> Attempt:
        """Ask the authorities for a stamp, each a little after the last, so none can block it."""
        attempt, unasked = Attempt(), list(self._urls)
        asking: set[asyncio.Task[Stamp]] = set()
        try:
            while (unasked or asking) and not (attempt.stamp and attempt.stamp.is_trusted):
                if unasked:
                    asking.add(asyncio.create_task(self.ask(unasked.pop(0), message)))
                answered, asking = await asyncio.wait(
                    asking,
                    timeout=self._head_start_s if unasked else None,
                    return_when=asyncio.FIRST_COMPLETED,
                )
                for task in answered:
                    try:
                        if task.result().is_trusted or attempt.stamp is None:
                            attempt.stamp = task.result()
                    except MeshError as error:
                        attempt.troubles.append(str(error))
        finally:
            for task in asking:
                task.cancel()
            await asyncio.gather(*asking, return_exceptions=True)
        return attempt

    async def ask(self, url: str, message: bytes) -> Stamp:
        name, request = host_of(url), request_for(message)
        try:
            async with asyncio.timeout(self._timeout_s):
                reply = await _post(url, request.as_bytes())
            stamp = read_stamp(reply, request.message_imprint.message, self._roots, request.nonce)
            # A verifier may have the root of the user's own authority. Ours have no other.
            if not stamp.is_trusted and url in TIMESTAMP_URLS:
                raise BadStamp(UNKNOWN_ROOT)
        except TimeoutError:
            raise MeshError(f"{name} did not answer in {self._timeout_s:g} s.") from None
        except httpx2.HTTPStatusError as error:
            raise MeshError(f"{name} answered with HTTP {error.response.status_code}.") from None
        except httpx2.HTTPError:
            raise MeshError(f"{name} could not be reached.") from None
        except BadStamp as fault:
            raise MeshError(f"The stamp from {name} is {fault}.") from None
        if abs(stamp.at - now()) > _CLOCKS_MAY_DIFFER:
            raise MeshError(
                f"{name} says that it is {stamp.at:%Y-%m-%d %H:%M} UTC; "
                "its clock or this machine's is wrong."
            )
        return stamp


def host_of(url: str) -> str:
    """Return an address's host alone, since the rest may hold a password."""
    return urlsplit(url).netloc.rpartition("@")[2]


async def _post(url: str, query: bytes) -> bytes:
    reply = b""
    async with (
        http_client(timeout=None) as client,
        client.stream("POST", url, content=query, headers=_HEADERS) as response,
    ):
        async for part in response.raise_for_status().aiter_raw():
            reply += part
            if len(reply) > LONGEST_REPLY:
                break
    return reply
