"""An agent's side of going idle: deciding that it may exit until mail comes."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress

from mesh.errors import MeshError
from mesh.node import Node

HasWork = Callable[[], Awaitable[bool]]
"""Whether an agent has work besides its messages, and so must not go idle."""

_RETRY_S = 1.0


async def until_idle(node: Node, after_s: float, checks: Iterable[HasWork] = ()) -> None:
    """Return once the node has had nothing to do for `after_s`, and the router lets it exit."""
    while True:
        await asyncio.sleep(max(after_s - node.idle_s, min(after_s, _RETRY_S)))
        with suppress(MeshError):  # A check that fails is tried again.
            has_work = any([await check() for check in checks])
            if not has_work and node.idle_s >= after_s and await node.go_idle():
                return
