"""Keeps a home's processes running, and stops them in order. One per home.

An idle agent exits only with the router's leave, given when no mail waits for it. The router's
heartbeat names the idle agents that have no mail, and any other idle one is started. So mail that
arrives during an exit either prevents it or wakes the agent.
"""

import asyncio
import logging
import os
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

from filelock import BaseFileLock, Timeout

from mesh import code_changes
from mesh.errors import MeshError
from mesh.identity import ROUTER
from mesh.processes.child import Child, ChildSpec
from mesh.processes.launcher import Launcher
from mesh.processes.pipes import GRACE_S
from mesh.runtime_folder import Code, Runtime, SupervisorState
from mesh.text import Redactor

log = logging.getLogger(__name__)

ALREADY_RUNNING = "already_running"
_TICK_S, _TEMPORARY_TICK_S, _STARTING_TICK_S = 0.2, 0.05, 0.005
_HEAD_START_S = 0.3
"""How much sooner an agent with mail starts than those that are woken along with it."""


class Supervisor:
    def __init__(
        self,
        runtime: Runtime,
        specs: Sequence[ChildSpec],
        *,
        temporary: bool,
        version: str,
        facts: Mapping[str, str],
        redact: Redactor,
    ) -> None:
        """Create a supervisor. A temporary one runs only what commands use, and ends with them."""
        self._runtime = runtime
        self._specs = specs
        self._redact = redact
        self._children: dict[str, Child] = {}
        self._launcher = Launcher()
        self._on_call: dict[str, BaseFileLock] = {}
        code = Code(version=version, root=code_changes.ROOT, digest=code_changes.digest_at_start())
        self._state = SupervisorState(
            pid=os.getpid(), temporary=temporary, code=code, facts=dict(facts)
        )
        self.facts = dict(facts)
        """Facts about this run. The application may replace them, and each tick publishes them."""

    @contextmanager
    def claim(self) -> Iterator[None]:
        """Be this home's one supervisor for the length of a block."""
        lock = self._runtime.lock("supervisor")
        with self._runtime.gate():
            try:
                lock.acquire(timeout=0.1)  # A command may be looking at the lock.
            except Timeout:
                raise MeshError(
                    "A mesh is already running in this home; see `mesh status`, "
                    "or end it with `mesh stop`.",
                    ALREADY_RUNNING,
                ) from None
            self._runtime.stop_request.unlink(missing_ok=True)
            self._runtime.publish(self._state)
        try:
            yield
        finally:
            lock.release()

    async def run(self, stop: asyncio.Event) -> None:
        loop, changed = asyncio.get_running_loop(), asyncio.Event()

        def on_change() -> None:
            with suppress(RuntimeError):  # The loop may have ended first.
                loop.call_soon_threadsafe(changed.set)

        try:
            while not stop.is_set() and (wanted := self._wanted()):
                changed.clear()
                for spec in wanted:
                    if spec.name not in self._children:
                        self._launcher.expect(spec.imports)
                        self._children[spec.name] = Child(spec, self._launcher, on_change)
                self._tend()
                self._publish()
                with suppress(TimeoutError):
                    async with asyncio.timeout(self._tick_s()):
                        await changed.wait()
        finally:
            self._stop_children()

    def _tend(self) -> None:
        self._launcher.tend()
        self._wake_those_needed()
        for child in self._children.values():
            child.tend()
            if child.spec.may_idle:
                self._mark_on_call(child.spec.name, child.status in ("running", "idle"))
        self._wake_those_needed()

    def _wake_those_needed(self) -> None:
        """Wake each idle agent, unless a live router says that no mail waits for it."""
        router = self._children.get(ROUTER)
        for name, child in self._children.items():
            if child.is_idle and not (router and name in router.reported_idle):
                child.wake()
                for other in self._children.keys() & child.spec.wakes:
                    self._children[other].wake(_HEAD_START_S)

    def _mark_on_call(self, name: str, is_on_call: bool) -> None:
        if is_on_call and name not in self._on_call:
            with suppress(OSError):  # Someone is looking at the lock. The next tick tries again.
                lock = self._runtime.on_call_lock(name)
                lock.acquire(blocking=False)
                self._on_call[name] = lock
        elif not is_on_call and name in self._on_call:
            self._on_call.pop(name).release()

    def _tick_s(self) -> float:
        if any(child.is_changing for child in self._children.values()):
            return _STARTING_TICK_S
        return _TEMPORARY_TICK_S if self._state.temporary else _TICK_S

    def _wanted(self) -> Sequence[ChildSpec]:
        if self._runtime.stop_request.exists():
            return []
        if not self._state.temporary:
            return self._specs
        # Inside the gate, a command either joins in time or sees that this mesh is ending.
        with self._runtime.gate():
            needed = self._runtime.needed()
            if not needed:
                self._publish(stopping=True)
        return [spec for spec in self._specs if spec.name in needed]

    def _publish(self, stopping: bool = False) -> None:
        children = [child.state() for child in self._children.values()]
        for child in children:
            child.last_error = child.last_error and self._redact(child.last_error)
        state = self._state.model_copy(
            update={"children": children, "stopping": stopping, "facts": self.facts}
        )
        if state != self._state:
            # A full disk must not end the mesh. The next tick tries again.
            with suppress(OSError):
                self._runtime.publish(state)
                self._state = state

    def _stop_children(self) -> None:
        try:
            self._publish(stopping=True)
        finally:
            for order in sorted({child.spec.stop_order for child in self._children.values()}):
                _stop_together([c for c in self._children.values() if c.spec.stop_order == order])
            self._launcher.close()
            for lock in self._on_call.values():
                lock.release()
            log.info("stopped")


def _stop_together(children: Sequence[Child]) -> None:
    for child in children:
        child.ask_to_stop()
    deadline = time.monotonic() + GRACE_S
    while any(child.is_alive for child in children) and time.monotonic() < deadline:
        time.sleep(_STARTING_TICK_S)
    for child in children:
        child.reap()
