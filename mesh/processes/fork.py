"""Linux calls that make a forked process behave like one that was started on its own."""

import ctypes
import importlib
import os
import signal
import sys
import time
from collections.abc import Sequence
from pathlib import Path

_PR_SET_NAME, _PR_SET_CHILD_SUBREAPER = 15, 36


class Fork:
    """A forked child, with the part of `Popen` that its parent uses."""

    def __init__(self, pid: int, stdin: int | None, output: int) -> None:
        self.pid = pid
        self.stdin = None if stdin is None else os.fdopen(stdin, "wb")
        self.stdout = os.fdopen(output, "rb")
        self._code: int | None = None

    def poll(self) -> int | None:
        return self._collect(os.WNOHANG)

    def wait(self) -> int | None:
        return self._collect(0)

    def kill(self) -> None:
        if self.poll() is None:
            os.kill(self.pid, signal.SIGKILL)

    def _collect(self, options: int) -> int | None:
        if self._code is None:
            pid, status = os.waitpid(self.pid, options)
            self._code = os.waitstatus_to_exitcode(status) if pid else None
        return self._code


def can_fork() -> bool:
    # macOS's own libraries do not survive a fork, and Windows has none.
    return sys.platform == "linux" and adopt_orphans(False)


def adopt_orphans(wanted: bool) -> bool:
    """Become, or stop being, the parent of orphaned descendants. False if Linux refuses."""
    return _prctl(_PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(wanted))


def has_one_thread(within_s: float = 0) -> bool:
    """Whether only this thread is left. One that Python has joined may take a moment to end."""
    deadline = time.monotonic() + within_s
    while len(list(Path("/proc/self/task").iterdir())) > 1:
        if time.monotonic() >= deadline:
            return False
        time.sleep(0.005)
    return True


def open_file_count() -> int:
    return len(list(Path("/proc/self/fd").iterdir()))


def set_process_name(name: str) -> None:
    """Set the name that `ps` and `top` show, which would otherwise be the parent's command."""
    _prctl(_PR_SET_NAME, name.encode())
    # proc(5) gives where the command line lies as fields 48 and 49. Python works from a copy.
    start, end = map(int, Path("/proc/self/stat").read_bytes().rpartition(b")")[2].split()[45:47])
    if room := end - start:
        ctypes.memmove(start, f"oddsmesh\0{name}".encode()[: room - 1].ljust(room, b"\0"), room)


def redirect_streams(source: int, output: int) -> None:
    for standard, stream in enumerate((source, output, output)):
        os.dup2(stream, standard)


def run_module(name: str, command: Sequence[str]) -> None:
    """Call a module's `main`. If it has been imported already, its file is not read again."""
    set_process_name(name)
    module, *sys.argv[1:] = command
    importlib.import_module(module).main()


def _prctl(option: int, value: object) -> bool:
    return bool(ctypes.CDLL(None).prctl(option, value, *[ctypes.c_ulong(0)] * 3) == 0)
