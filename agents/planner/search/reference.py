"""The baseline for a match: the reference agent's search, told to prefer the winning hole.

It samples a fixed grid that aims only rightwards, runs each point in the expected slot and in the
next one, and takes the earliest capture. This is our reconstruction from its documented method.
"""

from itertools import product
from random import Random

from shared.collider.board import Board, Wager
from shared.collider.engines import Engine, Landings
from shared.collider.rules import WIN
from shared.collider.throws import Controls, Launch

_SLIP_WEIGHT = 0.35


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

    def run(tried: list[Launch], frame: int) -> dict[Launch, Landings | None]:
        outcomes = engine.vary(board.plus(wager, tried[0], frame), len(board.throws), tried)
        return dict(zip(tried, outcomes, strict=True))

    on_time = run(launches, board.next_frame)
    # Its bonus for the winning hole outweighs all else, so the others need no second run.
    winners = [launch for launch, each in on_time.items() if each and each.holes[-1] == WIN]
    slipped = run(winners or launches, board.next_frame + board.game.entry_gap_frames)

    def score(launch: Launch) -> float:
        first, second = (
            max(0, 5000 - outcome.end_frames[-1]) if outcome else -1_050_000
            for outcome in (on_time[launch], slipped[launch])
        )
        return (first + _SLIP_WEIGHT * second) / (1 + _SLIP_WEIGHT) - 0.25 * abs(first - second)

    return max(slipped, key=score)
