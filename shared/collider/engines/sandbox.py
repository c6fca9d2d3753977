"""One instance of `sim_core.wasm`, and the calls and bytes that it speaks."""

import ctypes
import math
import struct
from typing import Any

import wasmtime

from shared.collider.board import Board
from shared.collider.engines import Ball, Capture, EngineFault, Frame, Result

_SHOWN = (
    *(f"balls_{name}" for name in ("throw_index", "x", "y", "ang", "radius")),
    *(f"flips_{name}" for name in ("x", "y", "ang")),
)
# Each call's number of arguments.
_RUN_CALLS = {
    "sim_core_alloc_viz": 1,
    "sim_core_free_viz": 2,
    "sim_core_last_len_viz": 0,
    "sim_begin_json": 2,
    "sim_step": 2,
    "sim_finalize": 1,
}
_POSITION_CALLS = {
    "sim_balls_count": 1,
    "sim_flips_count": 1,
    **{f"sim_{c}_ptr": 1 for c in _SHOWN},
}
_SINCE_0_2 = {"sim_status": 1, "sim_destroy": 1}
_RESULTS: dict[str, list[list[str]]] = {"sim_core_free_viz": [[]], "sim_destroy": [[], ["i32"]]}
_HEAP_START = 1024 * 1024
"""Where the heap begins. Below this is the stack, which is empty between calls."""
_MOST_MEMORY = 512 * 1024 * 1024
_STRIDE = 4
"""Frames between checks of whether the run is over."""
# A call from Python costs as much as several frames and holds the GIL, so the loop is in wasm too.
_LOOP = f"""
(module
  (import "" "step" (func $step (param i32 i32) (result i32)))
  (import "" "is_on" (func $is_on (param i32) (result i32)))
  (func (export "play_out") (param $game i32) (param $steps i32) (param $last i32)
    (local $left i32) (local $frame i32) (local $before i32)
    (loop $on
      (local.set $before (local.get $frame))
      (local.set $frame (call $step (local.get $game) (local.get $steps)))
      (local.set $left (i32.sub (local.get $last) (local.get $frame)))
      (local.set $steps
        (select (local.get $left) (i32.const {_STRIDE})
          (i32.lt_s (local.get $left) (i32.const {_STRIDE}))))
      (if (call $is_on (local.get $game))
        (then
          ;; An engine that stood still with balls in flight would keep this loop going for ever.
          (if (i32.le_s (local.get $frame) (local.get $before)) (then unreachable))
          (br_if $on (i32.gt_s (local.get $left) (i32.const 0))))))))
"""
# The beta's run is on while it has balls. Engine 0.2 says: 0 is invalid, 1 running and 2 finished.
_IS_RUNNING = """
(module
  (import "" "status" (func $status (param i32) (result i32)))
  (func (export "is_on") (param $game i32) (result i32)
    (local $status i32)
    (if (i32.eqz (local.tee $status (call $status (local.get $game)))) (then unreachable))
    (i32.ne (local.get $status) (i32.const 2))))
"""
_CAPTURE = struct.Struct("<32sHIH")


class Sandbox:
    """A wasm instance. Do not share it between threads, or use it again after a trap."""

    def __init__(self, runtime: wasmtime.Engine, module: wasmtime.Module) -> None:
        self._store = wasmtime.Store(runtime)
        self._store.set_limits(memory_size=_MOST_MEMORY)
        exports = wasmtime.Instance(self._store, module, []).exports(self._store)
        self._exports: dict[str, Any] = dict(exports)
        self._has_positions = _has_calls(module, _POSITION_CALLS)
        self._is_0_2 = "sim_status" in self._exports
        if self._is_0_2:
            self._link(runtime, _IS_RUNNING, "sim_status")
        self._link(runtime, _LOOP, "sim_step", "is_on" if self._is_0_2 else "sim_balls_count")
        self._memory: wasmtime.Memory = self._exports["memory"]

    def _link(self, runtime: wasmtime.Engine, text: str, *needs: str) -> None:
        imports = [self._exports[name] for name in needs]
        helper = wasmtime.Instance(self._store, wasmtime.Module(runtime, text), imports)
        self._exports |= helper.exports(self._store)

    def call(self, name: str, *arguments: int) -> int:
        return int(self._exports[name](self._store, *arguments) or 0) & 0xFFFF_FFFF

    @property
    def heap_size(self) -> int:
        return self._memory.data_len(self._store) - _HEAP_START

    def read_heap(self) -> bytearray:
        return self._read(_HEAP_START, self.heap_size)

    def write_heap(self, heap: bytearray) -> None:
        self._write(heap, _HEAP_START)

    def begin(self, sim_input: bytes) -> int:
        pointer = self.call("sim_core_alloc_viz", len(sim_input))
        self._write(bytearray(sim_input), pointer)
        handle = self.call("sim_begin_json", pointer, len(sim_input))
        self.call("sim_core_free_viz", pointer, len(sim_input))
        if self._is_0_2 and not handle:
            raise EngineFault("The engine rejected this sim input.")
        return handle

    def play_out(self, handle: int, frame: int, board: Board) -> bytes:
        """From `frame`, step until every throw has entered and the run is over, and finish."""
        if frame < board.last_frame:
            steps = min(max(board.reference_frame + 1 - frame, _STRIDE), board.last_frame - frame)
            self.call("play_out", handle, steps, board.last_frame)
        return self.finish(handle)

    def finish(self, handle: int) -> bytes:
        pointer = self.call("sim_finalize", handle)
        length = self.call("sim_core_last_len_viz")
        result = bytes(self._read(pointer, length))
        self.call("sim_core_free_viz", pointer, length)
        return result

    def abandon(self, handle: int) -> None:
        if self._is_0_2:
            self.call("sim_destroy", handle)
        else:
            self.finish(handle)

    def read_frame(self, handle: int, board: Board) -> Frame:
        if not self._has_positions:
            raise EngineFault("This engine gives results, but does not show where its balls are.")
        counts = {kind: self.call(f"sim_{kind}_count", handle) for kind in ("balls", "flips")}

        def column(kind: str, name: str, code: str = "f") -> tuple[Any, ...]:
            count = counts[kind]
            start = self.call(f"sim_{kind}_{name}_ptr", handle) if count else 0
            values = struct.unpack(f"<{count}{code}", self._read(start, 4 * count))
            if not all(map(math.isfinite, values)):
                raise EngineFault("The engine shows a position that is not a number.")
            return values

        def pixels(kind: str, name: str) -> list[float]:
            return [metres * board.physics.pixels_per_meter for metres in column(kind, name)]

        throws = column("balls", "throw_index", "I")
        if any(throw >= len(board.throws) for throw in throws):
            raise EngineFault("The engine shows a ball that nobody threw.")
        balls = map(
            Ball,
            throws,
            *(pixels("balls", "x"), pixels("balls", "y")),
            *(column("balls", "ang"), pixels("balls", "radius")),
        )
        poses = (pixels("flips", "x"), pixels("flips", "y"), column("flips", "ang"))
        return Frame(list(balls), list(zip(*poses, strict=True)))

    def _check_span(self, start: int, length: int) -> None:
        """Raise unless the span is inside the engine's memory.

        Pointers come from the engine, and wasmtime checks none that the host follows.
        """
        if not 0 <= length <= self._memory.data_len(self._store) - start:
            raise EngineFault("The engine pointed outside its own memory.")

    def _read(self, start: int, length: int) -> bytearray:
        self._check_span(start, length)
        return self._memory.read(self._store, start, start + length)

    def _write(self, content: bytearray, start: int) -> None:
        self._check_span(start, len(content))
        # `Memory.write` copies byte by byte, which would cost more than the simulation.
        window = self._memory.get_buffer_ptr(self._store, len(content), start)
        ctypes.memmove(window, (ctypes.c_ubyte * len(content)).from_buffer(content), len(content))


def fits(module: wasmtime.Module) -> bool:
    """Return whether the module has no imports, and the calls of the beta's engine or of 0.2."""
    kinds = {export.name: export.type for export in module.exports}
    has_memory = isinstance(kinds.get("memory"), wasmtime.MemoryType)
    needed = _RUN_CALLS | (_SINCE_0_2 if "sim_status" in kinds else _POSITION_CALLS)
    return not module.imports and has_memory and _has_calls(module, needed)


def _has_calls(module: wasmtime.Module, calls: dict[str, int]) -> bool:
    """Return whether the module exports these calls, on 32-bit integers alone."""
    kinds = {export.name: export.type for export in module.exports}

    def has_call(name: str, arguments: int) -> bool:
        kind = kinds.get(name)
        if not isinstance(kind, wasmtime.FuncType):
            return False
        takes, gives = [*map(str, kind.params)], [*map(str, kind.results)]
        return takes == ["i32"] * arguments and gives in _RESULTS.get(name, [["i32"]])

    return all(has_call(*call) for call in calls.items())


def decode(result: bytes, board: Board) -> Result:
    """Decode the engine's result.

    It is little-endian bincode: the captures first, and the end frame last.
    """
    count = int.from_bytes(result[:8], "little")
    end = 8 + count * _CAPTURE.size
    if len(result) < end + 8 + 8 + 32 + 4:
        raise EngineFault("The engine's result is cut short.")
    captures = [Capture(id.hex(), *rest) for id, *rest in _CAPTURE.iter_unpack(result[8:end])]
    end_frame = int.from_bytes(result[-4:], "little")
    # A throw that went unmatched would be settled as one that never entered, and handed back.
    if len({each.throw_id for each in captures} & {throw.id for throw in board.throws}) < count:
        raise EngineFault("The engine's result names a throw twice, or one not on the board.")
    if not max((each.end_frame for each in captures), default=0) <= end_frame <= board.last_frame:
        raise EngineFault("The engine's result has a frame after the end of the game.")
    return Result(captures, end_frame)
