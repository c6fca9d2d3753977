"""Making one call of each kind, and reading the CPU time that it took."""

import resource
import shlex
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

from benchmarks.year.bench import Bench
from tests.support.browser import Visit

Job = Literal["read", "write", "whole"]
"""A `whole` job goes through all that the home holds, so it may grow with it."""
Made = tuple[Callable[[], object], Callable[[], float]]
"""The call, ready to be made, and the CPU clock of all but the mesh's other processes."""


class Failed(Exception):
    pass


def cpu_s(pids: list[int]) -> float:
    """Linux gives each process a clock, which is far finer than the ticks in /proc."""
    total = 0.0
    for pid in pids:
        with suppress(OSError):
            total += time.clock_gettime(~pid << 3 | 2)
    return total


@dataclass(frozen=True)
class Call:
    kind: ClassVar[str]
    tries: ClassVar[int] = 4
    """Of a read. The least is taken, since whatever else the process does can only add."""

    text: str
    given: Any = field(default_factory=dict)
    job: Job = "read"

    @property
    def label(self) -> str:
        return f"{self.kind} {self.text}"

    def ready(self, bench: Bench) -> Made:
        raise NotImplementedError

    def seconds(self, bench: Bench) -> float:
        """A write is followed to its end, in every process of the mesh."""
        if self.job != "write":
            tries = self.tries if self.job == "read" else 1
            return min(self._once(bench, bench.gateway, bench.touch) for _ in range(tries))
        try:
            return self._once(bench, bench.mesh, bench.settle)
        finally:
            bench.settle()

    def _once(self, bench: Bench, pids: list[int], afterwards: Callable[[], None]) -> float:
        make, clock = self.ready(bench)
        began = clock() + cpu_s(pids)
        make()
        afterwards()
        return clock() + cpu_s(pids) - began


class Command(Call):
    kind, tries = "command", 1

    def ready(self, bench: Bench) -> Made:
        words = bench.filled(shlex.split(self.text))

        def make() -> None:
            ended = bench.product.run(*words, timeout_s=3600)
            if ended.returncode:
                raise Failed(ended.stderr or ended.stdout)

        return make, lambda: sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


class Route(Call):
    kind = "route"

    def ready(self, bench: Bench) -> Made:
        method, address = bench.filled(self.text).split(" ", 1)
        body = bench.filled(self.given) if method == "POST" else None

        def make() -> None:
            reply = bench.product.http.request(method, address, json=body, timeout=600)
            if reply.is_error:
                raise Failed(reply.text)

        return make, float


class RouteAfterForecast(Route):
    """The first read after the record has grown, when less can be answered from memory."""

    tries = 2

    @property
    def label(self) -> str:
        return f"{super().label} after a forecast"

    def ready(self, bench: Bench) -> Made:
        make, clock = super().ready(bench)
        make()
        bench.client.forecast(bench.rain, 0.62, name="bot")
        return make, clock


class Method(Call):
    kind = "client"

    def ready(self, bench: Bench) -> Made:
        method, given = getattr(bench.client, self.text), bench.filled(self.given)
        return lambda: method(**given), time.thread_time


class Tool(Call):
    kind = "tool"

    def ready(self, bench: Bench) -> Made:
        (call_tool, server), given = bench.mcp, bench.filled(self.given)

        def make() -> None:
            if (result := call_tool(self.text, given)).is_error:
                raise Failed(result.content[0].text)

        return make, lambda: cpu_s([server])


class Page(Call):
    """Opened in a new profile. Its time is the gateway's, and that of the tab's main thread."""

    kind, tries = "page", 1

    def ready(self, bench: Bench) -> Made:
        place, browser, spent = bench.filled(self.text), bench.browser, []

        def make() -> None:
            with Visit(browser, bench.product.url) as visit:
                session = visit.context.new_cdp_session(visit.page)
                session.send("Performance.enable")
                visit.open(place)
                metrics = session.send("Performance.getMetrics")["metrics"]
                spent.extend(each["value"] for each in metrics if each["name"] == "ThreadTime")
                if visit.faults:
                    raise Failed(visit.faults[0])

        return make, lambda: sum(spent)
