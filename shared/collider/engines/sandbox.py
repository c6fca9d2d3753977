"""One instance of `sim_core.wasm`, and the calls and bytes that it speaks."""

import ctypes
import struct
from typing import Any

import wasmtime

from shared.collider.board import Board
from shared.collider.engines import Ball, Capture, EngineFault, Frame, Result

EXPORTS = (
    "sim_core_alloc_viz",
    "sim_core_free_viz",
    "sim_core_last_len_viz",
    "sim_begin_json",
    "sim_step",
    "sim_finalize",
    "sim_balls_count",
    "memory",
)
_HEAP_START = 1024 * 1024
"""Below this is the stack, which is empty between calls."""
_MOST_MEMORY = 512 * 1024 * 1024
_STRIDE = 4
"""Frames between looks at the board."""
# A call from Python costs as much as several frames and holds the GIL, so the loop is in wasm too.
_LOOP = f"""
(module
  (import "" "step" (func $step (param i32 i32) (result i32)))
  (import "" "balls" (func $balls (param i32) (result i32)))
  (func (export "play_out") (param $game i32) (param $steps i32) (param $last i32) (local $left i32)
    (loop $on
      (local.set $left
        (i32.sub (local.get $last) (call $step (local.get $game) (local.get $steps))))
      (local.set $steps
        (select (local.get $left) (i32.const {_STRIDE})
          (i32.lt_s (local.get $left) (i32.const {_STRIDE}))))
      (if (call $balls (local.get $game))
        (then (br_if $on (i32.gt_s (local.get $left) (i32.const 0))))))))
"""
_CAPTURE = struct.Struct("<32sHIH")


class Sandbox:
    """Not safe to share between threads, and never to be used again after a trap."""

    def __init__(self, runtime: wasmtime.Engine, module: wasmtime.Module) -> None:
        self._store = wasmtime.Store(runtime)
        self._store.set_limits(memory_size=_MOST_MEMORY)
        exports = wasmtime.Instance(self._store, module, []).exports(self._store)
        self._exports: dict[str, Any] = dict(exports)
        needs = [exports["sim_step"], exports["sim_balls_count"]]
        loop = wasmtime.Instance(self._store, wasmtime.Module(runtime, _LOOP), needs)
        self._exports |= loop.exports(self._store)
        self._memory: wasmtime.Memory = self._exports["memory"]

    def call(self, name: str, *arguments: int) -> int:
        return int(self._exports[name](self._store, *arguments) or 0) & 0xFFFF_FFFF

    @property
    def heap_size(self) -> int:
        return self._memory.data_len(self._store) - _HEAP_START

    def read_heap(self) -> bytearray:
        return self._memory.read(self._store, _HEAP_START)

    def write_heap(self, heap: bytearray) -> None:
        self._write(heap, _HEAP_START)

    def begin(self, sim_input: bytes) -> int:
        pointer = self.call("sim_core_alloc_viz", len(sim_input))
        self._write(bytearray(sim_input), pointer)
        handle = self.call("sim_begin_json", pointer, len(sim_input))
        self.call("sim_core_free_viz", pointer, len(sim_input))
        return handle

    def play_out(self, handle: int, frame: int, board: Board) -> bytes:
        """From `frame`, step until every throw has entered and none is left, and finish."""
        if frame < board.last_frame:
            steps = min(max(board.reference_frame + 1 - frame, _STRIDE), board.last_frame - frame)
            self.call("play_out", handle, steps, board.last_frame)
        return self.finish(handle)

    def finish(self, handle: int) -> bytes:
        pointer = self.call("sim_finalize", handle)
        length = self.call("sim_core_last_len_viz")
        result = bytes(self._memory.read(self._store, pointer, pointer + length))
        self.call("sim_core_free_viz", pointer, length)
        return result

    def look(self, handle: int, pixels_per_meter: float) -> Frame:
        def column(kind: str, name: str, code: str = "f") -> tuple[Any, ...]:
            count = self.call(f"sim_{kind}_count", handle)
            start = self.call(f"sim_{kind}_{name}_ptr", handle) if count else 0
            return struct.unpack(
                f"<{count}{code}", self._memory.read(self._store, start, start + 4 * count)
            )

        def pixels(kind: str, name: str) -> list[float]:
            return [metres * pixels_per_meter for metres in column(kind, name)]

        balls = map(
            Ball,
            column("balls", "throw_index", "I"),
            *(pixels("balls", "x"), pixels("balls", "y")),
            *(column("balls", "ang"), pixels("balls", "radius")),
        )
        poses = (pixels("flips", "x"), pixels("flips", "y"), column("flips", "ang"))
        return Frame(list(balls), list(zip(*poses, strict=True)))

    def _write(self, content: bytearray, start: int) -> None:
        # `Memory.write` copies byte by byte, which would cost more than the simulation.
        window = self._memory.get_buffer_ptr(self._store, len(content), start)
        ctypes.memmove(window, (ctypes.c_ubyte * len(content)).from_buffer(content), len(content))


def decode(result: bytes) -> Result:
    """Little-endian bincode: the captures first, and the end frame last."""
    count = int.from_bytes(result[:8], "little")
    end = 8 + count * _CAPTURE.size
    if len(result) < end + 8 + 8 + 32 + 4:
        raise EngineFault("The engine's result is cut short.")
    captures = [Capture(id.hex(), *rest) for id, *rest in _CAPTURE.iter_unpack(result[8:end])]
    return Result(captures, int.from_bytes(result[-4:], "little"))
