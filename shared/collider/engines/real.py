"""The game's own engine: the operator's `sim_core.wasm`, under wasmtime."""

import hashlib
import logging
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import wasmtime

from mesh.errors import MeshError
from shared.collider.board import Board
from shared.collider.engines import EngineFault, Frame, Landings, Result
from shared.collider.engines.checkpoint import EngineCheckpoint, can_fork
from shared.collider.engines.sandbox import Sandbox, decode, fits
from shared.collider.throws import Launch

log = logging.getLogger(__name__)

_MOST_FILE_BYTES = 64 * 1024 * 1024
_LEAST_TO_FORK = 3
"""The fewest launches worth a fork.

Taking a fork and checking it costs about as much as it saves on two runs.
"""


class RealEngine:
    name = "real"

    def __init__(self, path: Path) -> None:
        config = wasmtime.Config()
        config.cache = True
        self._runtime = wasmtime.Engine(config)
        content = _read(path)
        self.sha256 = hashlib.sha256(content).hexdigest()
        self._module = _compile(self._runtime, path, content)
        self._local = threading.local()
        self.unforkable_maps: set[str] = set()

    def run(self, board: Board) -> Result:
        with self._sandbox() as sandbox:
            result = decode(sandbox.play_out(sandbox.begin(board.to_json()), 0, board), board)
        if len(result.per_throw) < len(board.throws):
            return result
        # It steps in strides, so it may have run a few frames past the last capture.
        last_capture = max((capture.end_frame for capture in result.per_throw), default=0)
        return Result(result.per_throw, min(last_capture + 1, result.end_frame))

    def frames(self, board: Board) -> Iterator[Frame]:
        end_frame = self.run(board).end_frame
        with _traps_as_faults():
            sandbox = Sandbox(self._runtime, self._module)
            handle = sandbox.begin(board.to_json())
            for _ in range(end_frame):
                sandbox.call("sim_step", handle, 1)
                yield sandbox.read_frame(handle, board)

    def vary(
        self, board: Board, index: int, launches: Sequence[Launch]
    ) -> Iterator[Landings | None]:
        may_fork = len(launches) >= _LEAST_TO_FORK and can_fork(board, index)
        fork: EngineCheckpoint | None = None
        for launch in launches:
            is_plain = True
            try:
                with self._sandbox() as sandbox:
                    if fork and not fork.is_stale:
                        is_plain, result = False, decode(fork.run(launch), board)
                    else:
                        handle = sandbox.begin(board.to_json(index, launch))
                        result = decode(sandbox.play_out(handle, 0, board), board)
            except EngineFault:
                fork = None
                yield None
                continue
            if is_plain and may_fork and board.name not in self.unforkable_maps:
                fork = self._checked_fork(board, index, launch, result)
            yield result.outcome(board)

    def distrust_shortcuts(self, board: Board) -> None:
        log.warning("the memory fork is not exact on %s; searching it the slow way", board.name)
        self.unforkable_maps.add(board.name)

    def _checked_fork(
        self, board: Board, index: int, launch: Launch, plain: Result
    ) -> EngineCheckpoint | None:
        # An engine whose memory is laid out another way may trap, where it does not just differ.
        with suppress(EngineFault), self._sandbox() as sandbox:
            fork = EngineCheckpoint.take(sandbox, board, index)
            if decode(fork.run(launch), board).per_throw == plain.per_throw:
                return fork
        self.distrust_shortcuts(board)
        return None

    @contextmanager
    def _sandbox(self) -> Iterator[Sandbox]:
        """Yield this thread's instance. A trap can leave one broken for good, so it is dropped."""
        try:
            with _traps_as_faults():
                if getattr(self._local, "sandbox", None) is None:
                    self._local.sandbox = Sandbox(self._runtime, self._module)
                yield self._local.sandbox
        except EngineFault:
            self._local.sandbox = None
            raise


@contextmanager
def _traps_as_faults() -> Iterator[None]:
    try:
        yield
    except (wasmtime.Trap, wasmtime.WasmtimeError):
        raise EngineFault(
            "The engine trapped on this sim input: a field is missing or of the wrong type, "
            "or a shape is degenerate."
        ) from None


def _read(path: Path) -> bytes:
    try:
        if path.stat().st_size > _MOST_FILE_BYTES:
            raise MeshError(f"{path} is far too large to be sim_core.wasm.")
        return path.read_bytes()
    except OSError as error:
        raise MeshError(f"Cannot read the engine {path}: {error.strerror}.") from None


def _compile(runtime: wasmtime.Engine, path: Path, content: bytes) -> wasmtime.Module:
    try:
        module = wasmtime.Module(runtime, content)
    except wasmtime.WasmtimeError:
        raise MeshError(f"{path} is not a WebAssembly file; see docs/search.md.") from None
    if not fits(module):
        raise MeshError(f"{path} is not Collider's sim_core.wasm; see docs/search.md.")
    try:
        Sandbox(runtime, module)
    except (wasmtime.Trap, wasmtime.WasmtimeError):
        raise MeshError(f"{path} fails as it starts, or asks for too much memory.") from None
    return module
