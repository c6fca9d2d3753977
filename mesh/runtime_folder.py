"""The folder through which a mesh's processes find each other. It holds no lasting data.

Whether a process is alive is always read from a file lock, never from a pid: the system frees a
lock however its holder dies, so a crash leaves nothing to clean up.
"""

import sys
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from filelock import BaseFileLock, FileLock, Timeout
from pydantic import BaseModel, Field, ValidationError

from mesh import code_changes
from mesh.files import replace_file

ProcessState = Literal["running", "idle", "restarting", "crash loop", "needs restart"]
"""A process's state. With `needs restart`, it cannot start until the mesh runs the new code."""


class ChildState(BaseModel):
    name: str
    pid: int | None
    state: ProcessState
    restarts: int
    last_error: str | None


class Code(BaseModel):
    """The version, folder and hash of the code that a mesh is running."""

    version: str
    root: Path
    digest: str

    def is_replaced(self) -> bool:
        return code_changes.digest(self.root) != self.digest


class SupervisorState(BaseModel):
    pid: int
    temporary: bool
    started_at: datetime = Field(default_factory=lambda: datetime.fromtimestamp(time.time(), UTC))
    stopping: bool = False
    code: Code | None = None
    """The code that it runs. None for a release before 0.4.0."""
    facts: dict[str, str] = {}
    """What the application wants its commands to know about this run."""
    children: list[ChildState] = []


class Runtime:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._state = folder / "supervisor.json"
        self._users = folder / "users"
        self.stop_request = folder / "stop"

    def lock(self, name: str) -> BaseFileLock:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return FileLock(self.folder / f"{name}.lock")

    def gate(self) -> BaseFileLock:
        """Return the lock held briefly by whoever starts, joins, inspects or ends the mesh."""
        return self.lock("gate")

    def is_running(self, name: str) -> bool:
        """Whether a process is alive, or is idle and will be started for its mail."""
        return _is_held(self.lock(name)) or self.is_on_call(name)

    def on_call_lock(self, name: str) -> BaseFileLock:
        """Return the supervisor's lock for an agent that it starts whenever mail waits."""
        return self.lock(f"{name}.on-call")

    def is_on_call(self, name: str) -> bool:
        return _is_held(self.on_call_lock(name))

    def announce(self, name: str, endpoint: str) -> None:
        """Publish the endpoint of a process that listens on whatever port was free."""
        replace_file(self.folder / f"{name}.endpoint", endpoint.encode())

    def locate(self, name: str) -> str | None:
        # A dead process's port may since have gone to some other program.
        if not self.is_running(name):
            return None
        with suppress(FileNotFoundError):
            return (self.folder / f"{name}.endpoint").read_text("utf-8")
        return None

    def forget(self, name: str) -> None:
        (self.folder / f"{name}.endpoint").unlink(missing_ok=True)

    def publish(self, state: SupervisorState) -> None:
        replace_file(self._state, state.model_dump_json().encode())

    def published_version(self) -> tuple[int, int] | None:
        """Return a value that changes with each `publish`. Unlike a read, it takes no lock."""
        with suppress(FileNotFoundError):
            stat = self._state.stat()
            return stat.st_ino, stat.st_mtime_ns
        return None

    def supervisor(self) -> SupervisorState | None:
        """Return the state of the live supervisor, if there is one."""
        if not self._state.exists():
            return None
        with self.gate():
            if self.is_running("supervisor"):
                with suppress(FileNotFoundError, ValidationError):
                    return SupervisorState.model_validate_json(self._state.read_bytes())
        return None

    @contextmanager
    def using(self, agents: Iterable[str]) -> Iterator[None]:
        """Keep a temporary mesh, and these agents of it, up for the length of a block."""
        needs = self._users / f"{uuid.uuid4().hex}.needs"
        lock = FileLock(needs.with_suffix(".lock"))
        with self.gate():
            replace_file(needs, " ".join(agents).encode())
            lock.acquire()
        try:
            yield
        finally:
            lock.release()

    def needed(self) -> set[str]:
        """Return the agents that live commands are using. Call it inside the gate."""
        names: set[str] = set()
        for needs in self._users.glob("*.needs"):
            if _is_held(FileLock(needs.with_suffix(".lock"))):
                names.update(needs.read_text("utf-8").split())
            else:
                needs.unlink()
                needs.with_suffix(".lock").unlink(missing_ok=True)
        return names


def _is_held(lock: BaseFileLock) -> bool:
    """Whether a lock has a holder. It looks with a shared lock, so that a look is not a holder."""
    try:
        if sys.platform == "win32":  # It has no shared lock.
            lock.acquire(blocking=False)
            lock.release()
        else:
            import fcntl

            with Path(lock.lock_file).open("rb") as file:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except FileNotFoundError:
        return False
    except (Timeout, BlockingIOError):
        return True
    return False
