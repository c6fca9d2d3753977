"""A clock that counts this process's CPU time, and jumps whenever nothing is left to compute.

Code that runs on it meets a machine with one core to itself, however busy the real one is.
"""

import asyncio
import selectors
import time
from collections.abc import Callable
from unittest.mock import patch


class VirtualLoop(asyncio.SelectorEventLoop):
    def __init__(self) -> None:
        self.is_store_busy: Callable[[], bool] = lambda: False
        self._charge, self._search_cpu_s = 1.0, lambda: 0.0
        self._jobs = 0
        self._skipped_s = 0.0
        selector = selectors.DefaultSelector()
        self._select, selector.select = selector.select, self._select_or_jump
        super().__init__(selector)

    def time(self) -> float:
        return time.process_time() + (self._charge - 1) * self._search_cpu_s() + self._skipped_s

    def slow_down(self, thread_id: int, times: float) -> None:
        """Charge this thread's work so many times over, which makes a run that much cheaper."""
        clock = time.pthread_getcpuclockid(thread_id)
        self._charge, self._search_cpu_s = times, lambda: time.clock_gettime(clock)

    def restore_speed(self) -> None:
        """Stop reading the slowed thread's clock, before that thread ends."""
        self._skipped_s += (self._charge - 1) * self._search_cpu_s()
        self._charge, self._search_cpu_s = 1.0, lambda: 0.0

    def run_in_executor(self, executor, job, *arguments):
        future = super().run_in_executor(executor, job, *arguments)
        self._jobs += 1
        future.add_done_callback(self._end_job)
        return future

    def _end_job(self, _) -> None:
        self._jobs -= 1

    def _select_or_jump(self, timeout_s):
        if timeout_s is None or self._jobs or self.is_store_busy():
            return self._select(timeout_s and timeout_s / self._charge)
        self._skipped_s += timeout_s
        return self._select(0)


def run(main):
    """Run a coroutine, with the `time` module's clocks replaced by the loop's."""
    with asyncio.Runner(loop_factory=VirtualLoop) as runner:
        clock, began = runner.get_loop().time, time.time()
        with patch.multiple(
            time,
            monotonic=clock,
            time=lambda: began + clock(),
            time_ns=lambda: int((began + clock()) * 1e9),
        ):
            return runner.run(main)
