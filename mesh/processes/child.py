"""One supervised process: keeping it running, and noticing when it dies, hangs or idles."""

import logging
import math
import os
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import IO

from mesh import code_changes
from mesh.log import relay
from mesh.processes.launcher import Launcher
from mesh.processes.pipes import HEARTBEAT, IDLE_STATUS
from mesh.processes.standby import Process
from mesh.runtime_folder import ChildState, ProcessState

log = logging.getLogger(__name__)

CRASH_LOOP_AFTER = 5
_STABLE_S = 10.0
_LONGEST_TICK_S = 1.0
_FIRST_DELAY_S = 0.1
_LONGEST_DELAY_S = 30.0
_REPLACED_RETRY_S = 5.0


@dataclass(frozen=True)
class ChildSpec:
    name: str
    command: Sequence[str]
    """A module and its arguments. The module has a `main`, which it also runs as a script."""
    stop_order: int = 0
    """Its rank in shutdown. Lower stops first, while those that store its results still run."""
    silent_s: float = 60.0
    """How long with no heartbeat means a hang. The first may take five times as long."""
    imports: Sequence[str] = ()
    """Modules that it will use, and that are safe to import before a fork. A name of the form
    `module:function` is also called.

    With none, it starts in an interpreter of its own.
    """
    may_idle: bool = False
    """Whether it may exit with `IDLE_STATUS`, to be started again when mail waits for it."""
    wakes: Sequence[str] = ()
    """The agents to wake with it, since they will be needed soon after."""
    secret: str | None = field(default=None, repr=False)
    """A secret for this child alone, which it must take with `pipes.read_secret`."""


class Child:
    def __init__(self, spec: ChildSpec, launcher: Launcher, on_change: Callable[[], None]) -> None:
        """Create a child. Another thread calls `on_change` when `tend` may have work."""
        self.spec = spec
        self.is_idle = False
        self.reported_idle: frozenset[str] = frozenset()
        """The agents named in its latest heartbeat. Only the router names any."""
        self._on_change = on_change
        self._launcher = launcher
        self._process: Process | None = None
        self._reader: threading.Thread | None = None
        self._started_at = 0.0
        self._start_after = 0.0
        self._restarts = 0
        self._quick_exits = 0
        self._last_line = ""
        self._tended_at = self._patience_s = 0.0
        self._has_hung = self._has_closed_output = self._needs_restart = False
        self._last_error: str | None = None

    @property
    def is_alive(self) -> bool:
        return self._process is not None and self._process.poll() is None

    @property
    def is_changing(self) -> bool:
        """Whether it is about to start, or to be found dead."""
        return self._has_closed_output if self._process else time.monotonic() >= self._start_after

    @property
    def status(self) -> ProcessState:
        if self._needs_restart:
            return "needs restart"
        if self.is_idle:
            return "idle"
        if self._quick_exits >= CRASH_LOOP_AFTER:
            return "crash loop"
        return "restarting" if self._process is None and self._quick_exits else "running"

    def state(self) -> ChildState:
        return ChildState(
            name=self.spec.name,
            pid=self._process.pid if self._process else None,
            state=self.status,
            restarts=self._restarts,
            last_error=self._last_error,
        )

    def tend(self) -> None:
        """Start the process if it is due, and notice if it has died."""
        now = time.monotonic()
        # Time that the supervisor itself spent frozen is not held against its children.
        self._patience_s -= min(now - self._tended_at, _LONGEST_TICK_S)
        self._tended_at = now
        if self._process is None:
            if now >= self._start_after and (not self.spec.imports or self._launcher.is_ready()):
                self._start()
        elif (code := self._process.poll()) is not None:
            self.reap()
            if code == IDLE_STATUS and self.spec.may_idle:
                self.is_idle, self._start_after, self._quick_exits = True, math.inf, 0
            else:
                self._schedule_restart(code)
        elif self._patience_s < 0:
            self._has_hung = True
            self._process.kill()
        elif now - self._started_at >= _STABLE_S:
            self._quick_exits = 0

    def wake(self, within_s: float = 0) -> None:
        if self.is_idle:
            self._start_after = min(self._start_after, time.monotonic() + within_s)

    def ask_to_stop(self) -> None:
        if self._process and self._process.stdin:
            self._process.stdin.close()

    def reap(self) -> None:
        """Kill the process if it is still there, and collect it."""
        if self._process and self._reader:
            self.ask_to_stop()
            self._process.kill()
            self._process.wait()
            self._reader.join(timeout=1)
        self._process, self.reported_idle = None, frozenset()

    def _start(self) -> None:
        spec, self.is_idle = self.spec, False
        # Crashes in a row may come of the replaced code, and a further try would then be no use.
        if not (self._quick_exits > 1 and code_changes.is_replaced()):
            self._process = self._launcher.start(
                spec.name, spec.command, may_fork=bool(spec.imports)
            )
        if self._process is None:
            if not self._needs_restart:
                log.error("%s cannot be started. %s", spec.name, code_changes.REPLACED)
            self._needs_restart, self._start_after = True, time.monotonic() + _REPLACED_RETRY_S
            return
        self._last_line, self._started_at = "", time.monotonic()
        self._patience_s = 5 * spec.silent_s
        self._has_hung = self._has_closed_output = self._needs_restart = False
        if spec.secret is not None and self._process.stdin:
            with suppress(BrokenPipeError):
                os.write(self._process.stdin.fileno(), spec.secret.encode() + b"\n")
        self._reader = threading.Thread(target=self._read, args=[self._process.stdout], daemon=True)
        self._reader.start()

    def _read(self, output: IO[bytes]) -> None:
        with output:
            for raw in output:
                # A heartbeat may follow text that was printed with no end of line.
                text, is_heartbeat, idle = raw.partition(HEARTBEAT)
                if line := text.decode(errors="replace").rstrip():
                    self._last_line = line
                    relay(self.spec.name, line)
                if is_heartbeat:
                    self._note_heartbeat(frozenset(idle.decode(errors="replace").split()))
        self._has_closed_output = True
        self._on_change()

    def _note_heartbeat(self, idle: frozenset[str]) -> None:
        self._patience_s = self.spec.silent_s
        if idle != self.reported_idle:
            self.reported_idle = idle
            self._on_change()

    def _schedule_restart(self, code: int) -> None:
        ending = f"was killed by signal {-code}" if code < 0 else f"exited with status {code}"
        ending = "hung, and was killed" if self._has_hung else ending
        self._last_error = (
            f"{ending}: {self._last_line}" if code > 0 and self._last_line else ending
        )
        self._restarts += 1
        self._quick_exits += 1
        delay_s = min(_FIRST_DELAY_S * 2 ** min(self._quick_exits - 1, 16), _LONGEST_DELAY_S)
        self._start_after = time.monotonic() + delay_s
        log.warning("%s %s; restarting it in %.1f s", self.spec.name, ending, delay_s)
        if self._quick_exits == CRASH_LOOP_AFTER:
            log.error("%s is in a crash loop: it %s", self.spec.name, self._last_error)
