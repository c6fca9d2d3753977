"""A child's ends of its two pipes to the supervisor.

At most one line, a secret, is written to its stdin as it starts. Stdin closes when the supervisor
asks the child to stop, and equally when the supervisor is killed, so no orphan is left. On stdout
goes its log, and a heartbeat from the loop that does its work, so that a hang is noticed.
"""

import asyncio
import os
import threading
import time
from collections.abc import Awaitable, Callable, Collection
from contextlib import suppress
from dataclasses import dataclass

from mesh.loop import alongside

GRACE_S = 4.0
IDLE_STATUS = 75
"""What an agent exits with when it has nothing to do."""
HEARTBEAT = b"\x06"
"""The byte that opens a line that is no part of the log.

The router's goes on to name the idle agents.
"""
_HEARTBEAT_S = 5.0


def read_secret() -> str:
    """Read the secret. Unlike a variable or an argument, it passes through no other process."""
    with open(0, "rb", buffering=0, closefd=False) as stdin:
        return stdin.readline().decode().removesuffix("\n")


def stop_with_supervisor(stop: Callable[[], None]) -> None:
    """Call `stop` when stdin closes, and exit if that does not work."""

    def watch() -> None:
        os.read(0, 1)
        try:
            stop()
            time.sleep(GRACE_S)
        finally:
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@dataclass(frozen=True)
class Heartbeat:
    is_supervised: bool

    def beat(self, idle: Collection[str] = ()) -> None:
        if self.is_supervised:
            with suppress(BrokenPipeError):
                os.write(1, HEARTBEAT + " ".join(idle).encode() + b"\n")

    async def during(self, work: Awaitable[None]) -> None:
        async def keep_beating() -> None:
            while True:
                self.beat()
                await asyncio.sleep(_HEARTBEAT_S)

        async with alongside(keep_beating()):
            await work
