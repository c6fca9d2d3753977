"""Turning a signal, or word from another thread, into an orderly stop."""

import asyncio
import os
import signal
import threading
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from mesh.errors import Interrupted
from mesh.loop import alongside
from mesh.processes.pipes import GRACE_S
from mesh.runtime_folder import Runtime, SupervisorState

STOP_S = 3 * GRACE_S + 2


def end_mesh(runtime: Runtime, state: SupervisorState) -> None:
    """Ask a running mesh to stop, wait until it has, and kill it if that takes too long."""
    try:
        runtime.stop_request.touch()
    except OSError:  # Such as a disk with no room for a file.
        os.kill(state.pid, signal.SIGTERM)
    deadline = time.monotonic() + STOP_S
    while (current := runtime.supervisor()) and current.pid == state.pid:
        if time.monotonic() > deadline:
            # Its children see their pipes close, and follow.
            with suppress(ProcessLookupError):
                os.kill(state.pid, getattr(signal, "SIGKILL", signal.SIGTERM))
        time.sleep(0.05)


class StopFlag(threading.Event):
    """An event that is set by Ctrl-C, by a request to terminate, or by the terminal closing."""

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
        """Return an asyncio event that is set when this flag is."""
        event, loop = asyncio.Event(), asyncio.get_running_loop()

        def pass_on() -> None:
            self.wait()
            with suppress(RuntimeError):  # The loop may have ended first.
                loop.call_soon_threadsafe(event.set)

        threading.Thread(target=pass_on, daemon=True).start()
        return event


@asynccontextmanager
async def interruptible() -> AsyncIterator[None]:
    """Cancel the block on a stop signal, so that it can tidy up, then raise `Interrupted`."""

    async def watch(stop: asyncio.Event) -> None:
        await stop.wait()
        raise Interrupted

    async with alongside(watch(StopFlag().in_loop())):
        yield
