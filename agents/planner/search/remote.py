"""What runs on a Dask worker, whose files, clock and code may all differ from the planner's."""

import asyncio
import hashlib
import pickle
import sys
import time
from importlib.metadata import version
from pathlib import Path
from typing import Any

from distributed import Worker, WorkerPlugin, get_worker

from mesh.errors import MeshError
from shared.collider.board import Board
from shared.collider.engines import load_engine
from shared.collider.maps import MAP_NAMES, empty_board

_ROOT = Path(__file__).parents[3]
_FOLDERS = ("agents/planner", "mesh", "shared")
_LIBRARIES = ("numba", "numpy", "wasmtime")


def _fingerprint() -> str:
    digest = hashlib.sha256(repr([sys.version_info[:2], *map(version, _LIBRARIES)]).encode())
    sources = (path for folder in _FOLDERS for path in (_ROOT / folder).rglob("*.py"))
    for name in sorted(path.relative_to(_ROOT).as_posix() for path in sources):
        digest.update(f"{name}\0{(_ROOT / name).read_text('utf-8')}\0".encode())
    return digest.hexdigest()


CODE = _fingerprint()
"""A hash of the code and libraries.

It is taken on import, so that a worker upgraded without a restart still counts as the old one.
"""


class UnfitWorker(MeshError):
    """A worker that would not give the same results as the planner's own machine."""


class EngineCopy(WorkerPlugin):
    """The engine's file, which Dask gives to every worker, including those that join later."""

    idempotent = True

    def __init__(self, wasm: Path | None) -> None:
        self._content = wasm.read_bytes() if wasm else b""
        self.file_name = f"{hashlib.sha256(self._content).hexdigest()}.wasm" if wasm else None
        self.name = f"oddsmesh-{self.file_name or 'practice'}"

    async def setup(self, worker: Worker) -> None:
        if path := _path_on(worker, self.file_name):
            path.write_bytes(self._content)
        board = Board.read(empty_board(MAP_NAMES[0]))
        # Compiling takes seconds, which should not come out of a search's time.
        await asyncio.to_thread(lambda: load_engine(path).run(board))


def run_job(code: str, file_name: str | None, unforkable_maps: set[str], call: bytes) -> Any:
    """Run a pickled call on a worker.

    The call stays pickled until the code is known to match, as other code could misread it.
    """
    worker = get_worker()
    if code != CODE:
        raise UnfitWorker(
            f"The Dask worker at {worker.address} has another version of Oddsmesh, Python, "
            f"{', '.join(_LIBRARIES[:-1])} or {_LIBRARIES[-1]}; install the same and restart it."
        )
    wasm = _path_on(worker, file_name)
    try:
        load_engine(wasm).unforkable_maps.update(unforkable_maps)
    except MeshError as error:
        raise UnfitWorker(f"The Dask worker at {worker.address} has no engine. {error}") from None
    job, args, kwargs = pickle.loads(call)
    return job(wasm, *args, **kwargs)


def planner_time(ahead_of_scheduler_s: float) -> float:
    """Return the planner's time, as seen from a worker.

    Each heartbeat tells a worker how its own clock differs from the scheduler's.
    """
    return time.time() + get_worker().scheduler_delay + ahead_of_scheduler_s


def _path_on(worker: Worker, file_name: str | None) -> Path | None:
    return Path(worker.local_directory) / file_name if file_name else None
