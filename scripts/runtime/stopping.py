"""Turning a signal, or word from another thread, into an orderly stop."""

import asyncio
import signal
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from mesh.loop import alongside


class StopFlag(threading.Event):
    """Set by Ctrl-C, by a request to terminate, or by the terminal closing."""

    def __init__(self) -> None:
        super().__init__()
        self.signal: int | None = None
        # `loop.add_signal_handler` does not exist on Windows, and neither does SIGHUP.
        numbers = [signal.SIGINT, signal.SIGTERM]
        hangup = getattr(signal, "SIGHUP", None)
        if hangup and signal.getsignal(hangup) != signal.SIG_IGN:
            numbers.append(hangup)
        for number in numbers:
            signal.signal(number, self._on_signal)

    def _on_signal(self, number: int, _frame: object) -> None:
        self.signal = number
        self.set()

    def in_loop(self) -> asyncio.Event:
        """The running loop's view of the flag."""
        event, loop = asyncio.Event(), asyncio.get_running_loop()

        def pass_on() -> None:
            self.wait()
            with suppress(RuntimeError):  # The loop may have ended first.
                loop.call_soon_threadsafe(event.set)

        threading.Thread(target=pass_on, daemon=True).start()
        return event


class Interrupted(Exception):
    """The command should end with status 130."""


@asynccontextmanager
async def interruptible() -> AsyncIterator[None]:
    """A stop signal cancels the block, so that it can tidy up."""

    async def watch(stop: asyncio.Event) -> None:
        await stop.wait()
        raise Interrupted

    async with alongside(watch(StopFlag().in_loop())):
        yield
