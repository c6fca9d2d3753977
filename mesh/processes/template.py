"""A process that imports once what a mesh's children share, and forks each of them.

It opens no settings file and no key. Each child is handed to the supervisor as it is born, so the
template can die at any time and take nobody with it. The standard library's forkserver cannot do
that: it stays the parent, and once it has died its live children are reported as dead.
"""

import gc
import json
import os
import pkgutil
import socket
import sys
from contextlib import suppress
from typing import Any

from mesh import code_changes
from mesh.processes import fork

NAME = "template"
MAX_MESSAGE_BYTES = 65_536


def _preload(names: list[str]) -> None:
    open_files = fork.open_file_count()
    # What an import throws away dies young, so collecting the older generations is wasted.
    usual = gc.get_threshold()
    gc.set_threshold(20_000, 2**31 - 1)
    for name in names:
        if callable(found := pkgutil.resolve_name(name)):
            found()
    # A ZeroMQ context, a database connection and an event loop each show as one or the other.
    if not fork.has_one_thread(within_s=0.5) or fork.open_file_count() > open_files:
        print("A library started a thread or kept a file open, so forking is unsafe.", flush=True)
        os._exit(1)
    # A collection writes to every object, and each child would then need a copy of it.
    gc.freeze()
    gc.set_threshold(*usual)
    sys.stdout.flush()


def _fork_orphan(supervisor: socket.socket) -> bool:
    """Fork a process for the supervisor to adopt, and send its pid. True in the new process."""
    if intermediate := os.fork():
        if os.waitpid(intermediate, 0)[1]:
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
    """Fork on request. Return the order in each child, and None once the supervisor has gone."""
    with supervisor, suppress(ConnectionError):
        _preload(json.loads(supervisor.recv(MAX_MESSAGE_BYTES) or "[]"))
        # It says that it is ready by naming the code that it holds.
        ready = code_changes.digest_at_start().encode()
        while True:
            supervisor.send(ready)
            order, pipes, _, _ = socket.recv_fds(supervisor, MAX_MESSAGE_BYTES, 2)
            if not order:
                break
            stdin, output = pipes
            if is_child := _fork_orphan(supervisor):
                fork.redirect_streams(stdin, output)
            os.close(stdin)
            os.close(output)
            if is_child:
                return json.loads(order)
    return None


def main() -> None:
    fork.set_process_name(NAME)
    if order := _serve(socket.socket(fileno=os.dup(0))):
        name, *command = order
        os.setpgid(0, 0)
        fork.run_module(name, command)


if __name__ == "__main__":
    main()
