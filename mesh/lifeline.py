"""A child's two ties to its supervisor.

Its stdin is its lifeline. At most one line is written to it, as the child starts. It closes when
the supervisor asks the child to stop, and equally when the supervisor is killed, so no orphan is
left. Its pulse is an empty line on stdout, written by the loop that does its work, so a hang is
noticed.
"""

import asyncio
import os
import threading
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass

from mesh.loop import alongside

GRACE_S = 4.0
_PULSE_S = 5.0


def read_confidence() -> str:
    """That line. Unlike a variable or an argument, it passes through no other process."""
    with open(0, "rb", buffering=0, closefd=False) as lifeline:
        return lifeline.readline().decode().removesuffix("\n")


def follow_lifeline(stop: Callable[[], None]) -> None:
    """Call `stop` when the supervisor lets go, and exit if that does not work."""

    def watch() -> None:
        os.read(0, 1)
        try:
            stop()
            time.sleep(GRACE_S)
        finally:
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@dataclass(frozen=True)
class Pulse:
    is_heard: bool

    def beat(self) -> None:
        if self.is_heard:
            with suppress(BrokenPipeError):
                os.write(1, b"\n")

    async def during(self, work: Awaitable[None]) -> None:
        async def keep_beating() -> None:
            while True:
                self.beat()
                await asyncio.sleep(_PULSE_S)

        async with alongside(keep_beating()):
            await work
