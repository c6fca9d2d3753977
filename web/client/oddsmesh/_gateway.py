"""Calls to the gateway, and waiting on what it reports."""

import os
import time
from collections.abc import Callable
from typing import Any, Self, TypeVar

import httpx2
from pydantic import ValidationError
from pydantic_core import to_jsonable_python

from ._base import Model
from .errors import OddsmeshError, Refused, Unreachable
from .models import Error

M = TypeVar("M", bound=Model)

_POLL_S = 0.25
_RESTART_S = 30.0


class Gateway:
    def __init__(
        self, url: str | None = None, *, token: str | None = None, timeout_s: float = 60.0
    ) -> None:
        """Connect to `url`, with `token`. The defaults are local `MESH_PORT` and `MESH_TOKEN`."""
        self.url = url or f"http://127.0.0.1:{os.environ.get('MESH_PORT') or 8787}"
        token = (token or os.environ.get("MESH_TOKEN", "")).strip()
        if not (token.isascii() and token.isprintable()):
            raise ValueError("The token must be printable ASCII.")
        if not self.url.lower().startswith(("http://", "https://")):
            raise ValueError("The gateway's address must begin with http:// or https://.")
        self._http = httpx2.Client(
            base_url=self.url,
            headers={"Authorization": f"Bearer {token}"} if token else {},
            timeout=timeout_s,
            # A proxy named in the shell would see the token, and cannot reach this machine.
            trust_env=False,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

    def get(self, path: str, reply: type[M], /, **query: Any) -> M:
        """GET any route, with one of `oddsmesh.models` for its reply."""
        return self._call("GET", path, reply, params=_given(query))

    def post(self, path: str, reply: type[M], /, **body: Any) -> M:
        return self._call("POST", path, reply, json=to_jsonable_python(body))

    def delete(self, path: str, reply: type[M], /, **query: Any) -> M:
        return self._call("DELETE", path, reply, params=_given(query))

    def _call(self, method: str, path: str, reply: type[M], **content: Any) -> M:
        try:
            response = self._http.request(method, path, **content)
        except (httpx2.ConnectError, httpx2.ConnectTimeout):
            raise Unreachable(f"Nothing answers at {self.url}; is `mesh start` running?") from None
        except httpx2.RequestError as error:
            doubt = "" if method == "GET" else ", so this may or may not have been done"
            raise Unreachable(f"{self.url} did not answer{doubt}.") from error
        try:
            if not response.is_success:
                refusal = Error.model_validate_json(response.content)
                raise Refused(refusal.error, response.status_code, refusal.code)
            read = reply.model_validate_json(response.content)
        except ValidationError as error:
            raise OddsmeshError(
                f"The answer to {path} (HTTP {response.status_code}) is not what this client "
                f"expects. Is {self.url} an Oddsmesh gateway of the same version?"
            ) from error
        (read.model_extra or {}).pop("ok", None)
        return read


def wait(read: Callable[[], M], is_over: Callable[[M], bool], timeout_s: float | None) -> M:
    """Poll `read` until `is_over`. A short outage is tolerated, as work outlasts a restart."""
    began = answered = time.monotonic()
    while True:
        try:
            if is_over(found := read()):
                return found
            answered = time.monotonic()
        except Unreachable:
            if time.monotonic() - answered > _RESTART_S:
                raise
        if timeout_s is not None and time.monotonic() - began > timeout_s:
            raise TimeoutError(f"It had not ended after {timeout_s:g} s, and was left running.")
        time.sleep(_POLL_S)


def _given(query: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in query.items() if value is not None}
