"""Two physics engines behind one interface. Neither can predict the other.

A thousandth of a degree can send a ball to another hole. Both run until the board is empty, or to
frame `frame_cap` or 1,000, whichever is greater. A ball still in flight then goes to the nearest
hole, or to the type that the game prescribes. That a live chain does the same is inferred; the
replay that the planner makes before staking would show if it did not.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple, Protocol

from mesh.errors import MeshError
from shared.collider.board import Board
from shared.collider.settlement import NEVER_ENTERED
from shared.collider.throws import Launch

FORCED_HOLE = 65_535
"""The `hole_i` of a ball that was given a hole type without reaching a hole."""


class EngineFault(MeshError):
    """An input that the engine could not run. The engine can still run the next."""


class Capture(NamedTuple):
    throw_id: str
    hole_type: int
    end_frame: int
    hole_i: int


class Landings(NamedTuple):
    """Each throw's hole type and end frame, in the board's order."""

    holes: tuple[int, ...]
    end_frames: tuple[int, ...]


class Ball(NamedTuple):
    """A ball's position, in pixels and radians. `throw` is its index on the board."""

    throw: int
    x: float
    y: float
    angle: float
    radius: float


class Frame(NamedTuple):
    balls: list[Ball]
    flippers: list[tuple[float, float, float]]


@dataclass(frozen=True)
class Result:
    per_throw: list[Capture]
    """The captures, in order of capture. A throw that never entered is absent."""
    end_frame: int

    def outcome(self, board: Board) -> Landings:
        captures = {capture.throw_id: capture for capture in self.per_throw}
        found = [captures.get(throw.id) for throw in board.throws]
        return Landings(
            tuple(each.hole_type if each else NEVER_ENTERED for each in found),
            tuple(each.end_frame if each else 0 for each in found),
        )


class Engine(Protocol):
    """A physics engine. It is safe to share between threads, and runs without the GIL."""

    name: str
    sha256: str
    """The hash by which an RC1 game names its engine."""
    unforkable_maps: set[str]
    """The names of the maps on which `vary` takes no shortcut that could be inexact."""

    def run(self, board: Board) -> Result:
        """Run the board with no shortcut, until it is empty or reaches its last frame."""

    def frames(self, board: Board) -> Iterator[Frame]:
        """Run the board, and yield the positions after each frame."""

    def vary(
        self, board: Board, index: int, launches: Sequence[Launch]
    ) -> Iterator[Landings | None]:
        """Run the board once for each launch of one throw, by any shortcut that is exact.

        An engine fault costs only its own launch, which gives None.
        """

    def distrust_shortcuts(self, board: Board) -> None:
        """Stop taking shortcuts on this map, after one disagreed with a plain run."""


@cache
def load_engine(wasm: Path | None) -> Engine:
    """Load the real engine from its file, or else the practice one. Each is slow to import."""
    if wasm:
        from shared.collider.engines.real import RealEngine

        return RealEngine(wasm)
    from shared.collider.engines.practice import PracticeEngine

    return PracticeEngine()
