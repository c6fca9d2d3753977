"""Starting a module in a new process, without importing again what this one has imported.

Before it reads a setting or a key, a process may `keep` a standby: a fork of itself that only
waits. The next module that it would `launch` in a new interpreter runs in the standby instead.
"""

import gc
import json
import os
import socket
import subprocess
import sys
import traceback
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn, TypeAlias

from mesh.processes import fork

Process: TypeAlias = "subprocess.Popen[bytes] | fork.Fork"

NAME = "standby"
_kept: list[tuple[int, socket.socket]] = []


def keep() -> None:
    """Fork a standby, where forking is safe. One that is never used ends with this process."""
    if _kept or not fork.can_fork() or not fork.has_one_thread():
        return
    # A collection writes to every object, and each process would then need a copy of it.
    gc.freeze()
    ours, theirs = socket.socketpair()
    with theirs, suppress(OSError):
        if not (pid := os.fork()):
            ours.close()
            _stand_by(theirs)
        _kept.append((pid, ours))


def launch(
    name: str, command: Sequence[str], stdin: int | None = None, *, detached: bool = False
) -> Process:
    """Run a module with its arguments, in the standby if there is one.

    A `detached` process outlives the terminal.
    """
    if _kept:
        with suppress(OSError):
            return _hand_over(*_kept.pop(), [name, command, detached, dict(os.environ)], stdin)
    return spawn(command, stdin, detached=detached)


def spawn(
    command: Sequence[str], stdin: int | None = None, *, detached: bool = False
) -> "subprocess.Popen[bytes]":
    """Run a module with its arguments in a new interpreter."""
    return subprocess.Popen(
        [sys.executable, "-P", "-m", *command],
        stdin=subprocess.PIPE if stdin is None else stdin,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env={**os.environ, "PYTHONIOENCODING": "utf-8:replace"},
        start_new_session=detached,
        # A group of its own keeps Ctrl-C from it, so its parent decides when it stops.
        process_group=None if detached or sys.platform == "win32" else 0,
    )


def _hand_over(pid: int, standby: socket.socket, order: object, stdin: int | None) -> fork.Fork:
    their_stdin, our_end = os.pipe() if stdin is None else (os.dup(stdin), None)
    output, their_output = os.pipe()
    process = fork.Fork(pid, our_end, output)
    try:
        with standby:
            socket.send_fds(standby, [b"!"], [their_stdin, their_output])
            standby.sendall(json.dumps(order).encode())
    except OSError:
        process.kill()
        process.wait()
        raise
    finally:
        os.close(their_stdin)
        os.close(their_output)
    return process


def _stand_by(parent: socket.socket) -> NoReturn:
    """Run the parent's order and exit. It never returns, as the frames below are the parent's."""
    status = 1
    try:
        _run_order(parent)
        status = 0
    except SystemExit as ending:
        if isinstance(ending.code, int | None):
            status = ending.code or 0
        else:
            print(ending.code, file=sys.stderr)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(status)


def _run_order(parent: socket.socket) -> None:
    fork.set_process_name(NAME)
    nowhere = os.open(os.devnull, os.O_RDWR)
    fork.redirect_streams(nowhere, nowhere)
    os.closerange(3, parent.fileno())
    os.closerange(parent.fileno() + 1, os.sysconf("SC_OPEN_MAX"))
    sys.stdout, sys.stderr = (
        open(stream, "w", 1, "utf-8", "replace", closefd=False)  # noqa: SIM115
        for stream in (1, 2)
    )
    with parent, parent.makefile("rb") as rest:
        _, streams, _, _ = socket.recv_fds(parent, 1, 2)
        if not streams:
            return
        name, command, detached, environment = json.load(rest)
    fork.redirect_streams(*streams)
    for stream in streams:
        os.close(stream)
    os.environ.clear()
    os.environ.update(environment)
    if detached:
        os.setsid()
    else:
        os.setpgid(0, 0)
    fork.run_module(name, command)
