"""A process that imports once what a mesh's children share, and forks each of them.

It reads no setting and no key. Each child is handed over to the supervisor as it is born, so the
template can die at any time and take nobody with it. The standard library's forkserver cannot do
that: it stays the parent, and once it has died its live children are reported as dead.
"""

import ctypes
import gc
import importlib
import json
import os
import runpy
import socket
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

NAME = "template"
READY = b"ready"
MAX_MESSAGE_BYTES = 65_536
_PR_SET_NAME, _PR_SET_CHILD_SUBREAPER = 15, 36


def adopt_orphans(wanted: bool) -> bool:
    """Whether Linux agreed that descendants who lose their parent become this process's."""
    return _prctl(_PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(wanted))


def _name_process(name: str) -> None:
    """For `ps` and `top`: a fork's command line is its template's."""
    _prctl(_PR_SET_NAME, name.encode())


def _prctl(option: int, value: object) -> bool:
    return bool(ctypes.CDLL(None).prctl(option, value, *[ctypes.c_ulong(0)] * 3) == 0)


def _count(kind: str) -> int:
    return len(list(Path("/proc/self", kind).iterdir()))


def _preload(modules: list[str]) -> None:
    open_files = _count("fd")
    # A collection would leave holes in shared pages, and each child would copy them to fill them.
    gc.disable()
    # Or numpy starts a thread for each core as it is imported, for matrices larger than any here.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    for module in modules:
        importlib.import_module(module)
    # A ZeroMQ context, a database connection and an event loop each show as one or the other.
    if _count("task") > 1 or _count("fd") > open_files:
        print("A library started a thread or kept a file open, so forking is unsafe.", flush=True)
        os._exit(1)
    gc.freeze()
    gc.enable()
    sys.stdout.flush()


def _fork_orphan(supervisor: socket.socket) -> bool:
    """True in the new process. The supervisor is sent its pid, and has adopted it on return."""
    if go_between := os.fork():
        if os.waitpid(go_between, 0)[1]:
            sys.exit("A process could not be forked.")
        return False
    try:
        if not (pid := os.fork()):
            return True
        supervisor.send(str(pid).encode())
    except OSError:
        os._exit(1)
    os._exit(0)


def _serve(supervisor: socket.socket) -> Any:
    """Returns its order in each child, and None in the template once the supervisor has gone."""
    with supervisor, suppress(ConnectionError):
        _preload(json.loads(supervisor.recv(MAX_MESSAGE_BYTES) or "[]"))
        while True:
            supervisor.send(READY)
            order, pipes, _, _ = socket.recv_fds(supervisor, MAX_MESSAGE_BYTES, 2)
            if not order:
                break
            lifeline, output = pipes
            if is_child := _fork_orphan(supervisor):
                for standard, pipe in enumerate((lifeline, output, output)):
                    os.dup2(pipe, standard)
            os.close(lifeline)
            os.close(output)
            if is_child:
                return json.loads(order)
    return None


def main() -> None:
    _name_process(NAME)
    if order := _serve(socket.socket(fileno=os.dup(0))):
        name, module, *sys.argv[1:] = order
        _name_process(name)
        os.setpgid(0, 0)
        # It runs again as `__main__`, just as under `python -m`.
        sys.modules.pop(module, None)
        runpy.run_module(module, run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    main()
