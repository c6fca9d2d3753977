"""Where simulations run: on this machine's threads, or on a Dask cluster."""

import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import Executor
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol


class WorkerPool(Protocol):
    @property
    def wasm(self) -> Path | None: ...

    def check(self) -> None:
        """Raise if the pool cannot be reached."""

    def engage(self, seconds: float) -> AbstractContextManager["Workers"]:
        """Lend workers for one search. Their futures finish or fail after about `seconds`."""

    def until(self, is_dropped: threading.Event) -> "WorkerPool":
        """Return a pool whose jobs end once the event is set, if they can be told of it."""


def _local_time() -> float:
    return time.time()


@dataclass(frozen=True)
class Workers:
    wasm: Path | None
    """The real engine's file, or None for the practice engine. It is each job's first argument."""
    executor: Executor
    count: int
    clock: Callable[[], float] = _local_time
    """Returns, inside a job, the time on the machine that set the deadline."""

    def check(self) -> None:
        """Do nothing, since threads are always available."""

    def engage(self, seconds: float) -> AbstractContextManager["Workers"]:
        return nullcontext(self)

    def until(self, is_dropped: threading.Event) -> "Workers":
        return replace(self, clock=lambda: math.inf if is_dropped.is_set() else self.clock())
