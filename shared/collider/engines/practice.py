"""Our own engine, for the arena and for tests. It never chooses a throw on an outside chain.

The black hole's radii and pull are our own figures. Results are the same bit for bit on one
machine; other processors are untested.
"""

import hashlib
import json
from collections.abc import Iterator, Sequence
from functools import lru_cache

from shared.collider.board import Board
from shared.collider.engines import FORCED_HOLE, Ball, Capture, Frame, Landings, Result, kernel
from shared.collider.engines.kernel import END_FRAME, FLYING, HOLE, WAITING, Floats, advance
from shared.collider.engines.world import Stage, set_launch
from shared.collider.settlement import NEVER_ENTERED
from shared.collider.throws import Launch

_SHOWN = [kernel.X, kernel.Y, kernel.ANGLE, kernel.RADIUS]


class PracticeEngine:
    name = "practice"
    sha256 = hashlib.sha256(b"Oddsmesh's practice engine").hexdigest()

    def __init__(self) -> None:
        self.unforkable_maps: set[str] = set()

    def run(self, board: Board) -> Result:
        stage = _stage(board)
        balls = stage.balls(board)
        end_frame = advance(stage.world, balls, 0, board.last_frame)
        captures = [
            Capture(throw.id, *ending)
            for throw, ending in zip(board.throws, _endings(stage, board, balls), strict=True)
            if ending[0] != NEVER_ENTERED
        ]
        return Result(sorted(captures, key=lambda capture: capture.end_frame), end_frame)

    def frames(self, board: Board) -> Iterator[Frame]:
        stage = _stage(board)
        balls = stage.balls(board)
        for frame in range(board.last_frame):
            if advance(stage.world, balls, frame, frame + 1) == frame:
                return
            flying = (index for index, ball in enumerate(balls) if ball[HOLE] == FLYING)
            yield Frame([Ball(index, *balls[index, _SHOWN].tolist()) for index in flying], [])

    def vary(
        self, board: Board, index: int, launches: Sequence[Launch]
    ) -> Iterator[Landings | None]:
        stage = _stage(board)
        start = stage.balls(board)
        entry = min(board.throws[index].enter_frame, board.last_frame)
        advance(stage.world, start, 0, entry)
        for launch in launches:
            balls = start.copy()
            set_launch(balls[index], launch)
            advance(stage.world, balls, entry, board.last_frame)
            holes, end_frames, _ = zip(*_endings(stage, board, balls), strict=True)
            yield Landings(holes, end_frames)

    def distrust_shortcuts(self, board: Board) -> None:
        """Do nothing. Its fork is a copy of its whole state, so there is nothing to distrust."""


def _endings(stage: Stage, board: Board, balls: Floats) -> Iterator[tuple[int, int, int]]:
    """Yield each ball's hole type, end frame and hole index, with the last-frame rule applied."""
    forced = board.game.last_frame_teleport
    for index, (hole, end_frame) in enumerate(balls[:, HOLE : END_FRAME + 1].astype(int).tolist()):
        if hole == WAITING:
            yield NEVER_ENTERED, 0, FORCED_HOLE
        elif hole != FLYING:
            yield stage.hole_types[hole], end_frame, hole
        elif not forced and (nearest := stage.nearest_hole(*balls[index, :2])):
            yield nearest.type, board.last_frame, nearest.index
        else:
            yield forced, board.last_frame, FORCED_HOLE


class _SameMap:
    """Boards as cache keys: equal when only their throws differ."""

    def __init__(self, board: Board) -> None:
        self.board = board
        self._text = json.dumps([board.document[part] for part in ("game", "map", "assets")])

    def __hash__(self) -> int:
        return hash(self._text)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _SameMap) and self._text == other._text


@lru_cache(maxsize=16)
def _stage_of(key: _SameMap) -> Stage:
    return Stage(key.board)


def _stage(board: Board) -> Stage:
    return _stage_of(_SameMap(board))
