"""Tells whether a request began to leave this machine. One that did not cannot be billed."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import httpx2


@dataclass
class _Tracker:
    has_sent: bool = False

    async def trace(self, event: str, info: dict[str, Any]) -> None:
        # A proxy's CONNECT is traced too, and holds nothing of the request.
        if event.endswith(".send_request_body.started") and info["request"].method != b"CONNECT":
            self.has_sent = True


_tracker = ContextVar[_Tracker]("tracker")


@contextmanager
def track_sending() -> Iterator[None]:
    """Follow this task's requests through any client that has `TRACKING_HOOKS`."""
    token = _tracker.set(_Tracker())
    try:
        yield
    finally:
        _tracker.reset(token)


def has_sent() -> bool:
    """Return whether any of a request's body has been sent within `track_sending`."""
    return _tracker.get(_Tracker()).has_sent


async def _attach(request: "httpx2.Request") -> None:
    request.extensions["trace"] = _tracker.get().trace


TRACKING_HOOKS = {"request": [_attach]}
