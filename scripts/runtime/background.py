"""Leaving a mesh running after the command that needed it has ended."""

import asyncio
import subprocess
import sys
import time
from pathlib import Path

from mesh.errors import MeshError
from shared.config.home import Home

_START_S = 90.0
_POLL_S = 0.05


async def ensure_mesh_running(home: Home, chosen: Path | None) -> bool:
    """Start a background mesh unless one is running, and return whether it did.

    `chosen` is the command's own --home, which confers trust.
    """
    deadline, started = time.monotonic() + _START_S, None
    try:
        while time.monotonic() < deadline:
            state = home.runtime.supervisor()
            if state and not (state.temporary or state.stopping):
                if started is None or state.children:
                    return started is not None
            elif started and started.poll() is not None:
                complaint = started.communicate()[1].strip().rpartition("\n")[2]
                raise MeshError(complaint or "The mesh died as it started.")
            elif state is None and started is None:
                started = _start(chosen)
            await asyncio.sleep(_POLL_S)
    finally:
        if started and started.stderr:
            started.stderr.close()  # From here on, its log file is all that it writes.
    if started:
        raise MeshError(f"After {_START_S:.0f} s the mesh is not up; see {home.log}.")
    raise MeshError("Another command's temporary mesh is still running; try again once it ends.")


def _start(chosen: Path | None) -> subprocess.Popen[str]:
    arguments = ["start", "--only", "duel", *(["--home", str(chosen)] if chosen else [])]
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "scripts.mesh_cli", *arguments],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        errors="replace",
        start_new_session=True,
    )
