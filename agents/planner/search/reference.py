"""The yardstick for a match: the reference agent's search, told to prefer the winning hole.

It samples a fixed grid that aims only rightwards, runs each point in the expected slot and in the
next one, and takes the earliest capture. This is our reconstruction from its documented method.
"""

from itertools import product
from random import Random

from shared.collider.board import Board, Wager
from shared.collider.engines import Engine
from shared.collider.rules import WIN
from shared.collider.throws import Controls, Launch

_SLIP_WEIGHT = 0.35
_PREFERRED_HOLE_BONUS = 25_000


def reference_launch(
    rng: Random, engine: Engine, board: Board, wager: Wager, simulations: int
) -> Launch:
    left, top, right, bottom = board.physics.input_bounds
    grid = list(
        product(
            (left, (left + right) / 2, right),
            (top, bottom),
            range(-75, 76, 15),
            (35, 50, 65, 80, 95),
            (-50, -25, 0, 25, 50),
        )
    )
    points = rng.sample(grid, min(simulations // 2, len(grid)))
    launches = [Controls(*point).launch(board.physics) for point in points]
    on_time, slipped = (
        list(engine.vary(board.plus(wager, launches[0], frame), len(board.throws), launches))
        for frame in (board.next_frame, board.next_frame + board.game.entry_gap_frames)
    )

    def score(number: int) -> float:
        first, second = (
            max(0, 5000 - outcome.end_frames[-1]) if outcome else -1_050_000
            for outcome in (on_time[number], slipped[number])
        )
        mean = (first + _SLIP_WEIGHT * second) / (1 + _SLIP_WEIGHT)
        expected = on_time[number]
        wins = expected is not None and expected.holes[-1] == WIN
        return mean - 0.25 * abs(first - second) + _PREFERRED_HOLE_BONUS * wins

    return launches[max(range(len(launches)), key=score)]
