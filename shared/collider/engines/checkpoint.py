"""Skipping the frames before a throw enters, which are the same however it is launched.

The engine cannot add a throw to a running world. So the world is built with a placeholder whose
six launch numbers are easy to spot, stepped up to its entry, and copied. Each real launch is then
written over those numbers in the copy. That leans on the engine's memory layout, so a fork is
never believed until it has matched a plain run.
"""

import struct
from dataclasses import dataclass
from typing import Self

from shared.collider.board import Board
from shared.collider.engines.sandbox import Sandbox
from shared.collider.throws import Launch

_PLACEHOLDER = Launch(123.456787, 134.567886, 0.7654321, 145.678909, 156.789017, 1.6789012)
_F32 = struct.Struct("<f")


def can_fork(board: Board, index: int) -> bool:
    """Return whether the frames before this throw are independent of its launch.

    A black hole takes its places from the first three throws and the heaviest so far.
    """
    if not board.physics.black_hole_mode:
        return True
    return index >= 3 and board.throws[index].mass_usd < max(
        throw.mass_usd for throw in board.throws[:index]
    )


@dataclass(frozen=True)
class EngineCheckpoint:
    sandbox: Sandbox
    board: Board
    handle: int
    frame: int
    heap: bytearray
    places: list[list[int]]
    """For each of a launch's six numbers, where it lies in the heap."""

    @classmethod
    def take(cls, sandbox: Sandbox, board: Board, index: int) -> Self:
        handle = sandbox.begin(board.to_json(index, _PLACEHOLDER))
        frame = min(board.throws[index].enter_frame, board.last_frame)
        if frame:
            sandbox.call("sim_step", handle, frame)
        heap = sandbox.read_heap()
        sandbox.abandon(handle)
        places = [_aligned_matches(heap, _F32.pack(number)) for number in _PLACEHOLDER]
        return cls(sandbox, board, handle, frame, heap, places)

    @property
    def is_stale(self) -> bool:
        """Whether the heap has grown since the copy, which would leak memory on every run."""
        return self.sandbox.heap_size != len(self.heap)

    def run(self, launch: Launch) -> bytes:
        for number, places in zip(launch, self.places, strict=True):
            for place in places:
                _F32.pack_into(self.heap, place, number)
        self.sandbox.write_heap(self.heap)
        return self.sandbox.play_out(self.handle, self.frame, self.board)


def _aligned_matches(heap: bytearray, pattern: bytes) -> list[int]:
    places, place = [], -1
    while (place := heap.find(pattern, place + 1)) >= 0:
        if place % 4 == 0:
            places.append(place)
    return places
