"""Starting a supervisor's children: as forks of a template, or else in new interpreters."""

import json
import logging
import os
import select
import socket
import threading
import time
from collections.abc import Iterable, Sequence
from typing import IO

from mesh import code_changes
from mesh.log import relay
from mesh.processes import fork, template
from mesh.processes.standby import Process, launch, spawn

log = logging.getLogger(__name__)

_IMPORT_S = 60.0
_FORK_S = 5.0


class Launcher:
    def __init__(self) -> None:
        self._imports: dict[str, None] = {}
        self._template: _Template | None = None
        self._may_fork = fork.can_fork()

    def expect(self, imports: Iterable[str]) -> None:
        """Add imports for the next template. A child imports whatever its template lacks.

        A name given again moves to the end, so what every child lists last is done last.
        """
        for name in imports:
            self._imports.pop(name, None)
            self._imports[name] = None

    def tend(self) -> None:
        """Replace a template that has died, before an idle agent has to wait for that."""
        if self._template:
            self.is_ready()

    def is_ready(self) -> bool:
        """Whether there is no template to wait for, or it has finished importing."""
        if self._template and self._template.has_died:
            self.close()
        if not self._may_fork or (self._template is None and code_changes.is_replaced()):
            return True
        try:
            self._template = self._template or _Template(list(self._imports))
            return self._template.is_ready()
        except OSError:
            log.warning("the template did not start, so each process will import for itself")
            self._may_fork = code_changes.is_replaced()  # If that was the cause, it may be undone.
            self.close()
            return True

    def start(self, name: str, command: Sequence[str], *, may_fork: bool) -> "Process | None":
        """Start a child. None if it would have to import code that has been replaced."""
        if self._template and may_fork:
            try:
                return self._template.fork(name, command)
            except OSError:
                log.warning("the template did not answer, so %s will import for itself", name)
                self.close()
        return None if code_changes.is_replaced() else spawn(command)

    def close(self) -> None:
        if self._template:
            self._template.close()
        self._template = None


class _Template:
    """The supervisor's end of the template. Whatever goes wrong with it is an OSError."""

    def __init__(self, imports: Sequence[str]) -> None:
        self._socket, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._socket.settimeout(_FORK_S)
        self._socket.send(json.dumps(imports).encode())
        with theirs:
            self._process = launch(template.NAME, [template.__name__], theirs.fileno())
        self._ready_by = time.monotonic() + _IMPORT_S
        self._has_imported = False
        self._reader = threading.Thread(target=_relay, args=[self._process.stdout], daemon=True)
        self._reader.start()

    @property
    def has_died(self) -> bool:
        return self._has_imported and self._process.poll() is not None

    def is_ready(self) -> bool:
        if not self._has_imported:
            if select.select([self._socket], [], [], 0)[0]:
                if self._receive() != code_changes.digest_at_start().encode():
                    raise OSError("The code was replaced while it was being imported.")
                self._has_imported = True
            elif time.monotonic() > self._ready_by:
                raise TimeoutError
        return self._has_imported

    def fork(self, name: str, command: Sequence[str]) -> fork.Fork:
        (their_stdin, stdin), (output, their_output) = os.pipe(), os.pipe()
        # Only for this moment: an agent's own orphans are not the supervisor's to collect.
        fork.adopt_orphans(True)
        try:
            order = json.dumps([name, *command]).encode()
            socket.send_fds(self._socket, [order], [their_stdin, their_output])
            pid = int(self._receive())
            self._receive()
        except OSError:
            # If it was forked after all, it sees its stdin closed and leaves.
            os.close(stdin)
            os.close(output)
            raise
        finally:
            fork.adopt_orphans(False)
            os.close(their_stdin)
            os.close(their_output)
        return fork.Fork(pid, stdin, output)

    def close(self) -> None:
        self._socket.close()
        self._process.kill()
        self._process.wait()
        self._reader.join(timeout=1)

    def _receive(self) -> bytes:
        if message := self._socket.recv(template.MAX_MESSAGE_BYTES):
            return message
        # Its last output says why, and may still be on its way.
        self._reader.join(_FORK_S)
        raise ConnectionResetError


def _relay(output: IO[bytes]) -> None:
    with output:
        for line in output:
            relay(template.NAME, line.decode(errors="replace").rstrip())
