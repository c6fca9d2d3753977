"""Where new throws to try come from, and the futures that they are tried against."""

import math
from collections.abc import Iterator, Sequence
from itertools import count
from random import Random

from agents.planner.search.candidate import SampledThrow, Scenario
from shared.collider.board import Board, Wager
from shared.collider.geometry import Hole, shapes_of
from shared.collider.rivals import SLIP_WEIGHTS, random_controls, rival_id
from shared.collider.rules import WIN
from shared.collider.throws import Controls, Launch, Limits

_MOST_FOLLOWERS = 5
_GOLDEN = (math.sqrt(5) - 1) / 2
_AIMED_SHARE = 0.9


def fresh_controls(rng: Random, board: Board) -> Iterator[Controls]:
    """Yield new throws: mostly shots at a winning hole, and the rest anywhere at all."""
    targets = [hole for hole in shapes_of(board)[1] if hole.type == WIN]
    while True:
        if targets and rng.random() < _AIMED_SHARE:
            yield _aim(rng, board, rng.choice(targets))
        else:
            yield random_controls(rng, board.physics)


def _aim(rng: Random, board: Board, hole: Hole) -> Controls:
    """Aim a throw at a hole, hard and straight.

    Such a short flight meets few of the balls that cannot be known yet.
    """
    physics = board.physics
    left, top, right, bottom = physics.input_bounds
    xs, ys = zip(*hole.points, strict=True)
    target_x, target_y = rng.uniform(min(xs) - hole.radius, max(xs) + hole.radius), min(ys)
    y = bottom - (bottom - top) * rng.random() ** 3
    x = min(max(rng.gauss(target_x, abs(target_y - y) / 2), left), right)
    speed = 1 - 0.4 * rng.random() ** 3
    most_vx, most_vy = (max(most, 1.0) for most in physics.vel_bounds[:2])
    gravity = physics.base_gravity_y * physics.pixels_per_meter
    fall = 0.0
    for _ in range(4):
        across, down = (target_x - x) / most_vx, (target_y - y - fall) / most_vy
        fall = gravity * min(math.hypot(across, down) / speed, 2.0) ** 2 / 2
    return Controls(x, y, math.degrees(math.atan2(down, across)), 100 * speed, rng.uniform(-60, 60))


def nudge(rng: Random, controls: Controls, limits: Limits) -> Controls:
    """Return the controls moved at random, by anything from a hair to a different line."""
    size = 10 ** rng.uniform(-1, 0)
    steps = (20 * size, 20 * size, 3 * size, 8 * size, 30 * size)
    moved = (value + rng.gauss(0, step) for value, step in zip(controls, steps, strict=True))
    return Controls(*moved).clamped(limits)


def rival_scenarios(rng: Random, board: Board, usual: Wager) -> Iterator[Scenario]:
    """Yield scenarios of rivals' throws.

    Slips come in their true proportions from the first few on, and not merely on average.
    """
    offset = rng.random()
    for number in count():
        share = (offset + number * _GOLDEN) % 1 * sum(SLIP_WEIGHTS)
        slip = sum(share >= sum(SLIP_WEIGHTS[:upto]) for upto in range(1, len(SLIP_WEIGHTS)))
        # A game cannot close short of its least number of throws.
        needed = board.game.min_throws - len(board.throws) - slip - 1
        followers = max(rng.randint(1, _MOST_FOLLOWERS), min(needed, 30))
        rivals = [_sample_rival(rng, board, usual, place) for place in range(slip + followers)]
        yield Scenario(f"rivals_{number}_slip_{slip}", 1.0, (*rivals[:slip],), (*rivals[slip:],))


def _sample_rival(rng: Random, board: Board, usual: Wager, place: int) -> SampledThrow:
    """Sample a rival's throw.

    It stakes like someone on the board, and half the time aims like them.
    """
    others: Sequence[tuple[Wager, Launch | None]] = [
        (Wager(throw.user, throw.asset, throw.amount, throw.value_usd_e8), throw.launch)
        for throw in board.throws
        if throw.user != usual.user
    ]
    like, launch = rng.choice(others or [(usual, None)])
    limits = board.physics
    if launch and rng.random() < 0.5:
        controls = nudge(rng, Controls.of(launch, limits), limits)
    else:
        controls = random_controls(rng, limits)
    wager = Wager(rival_id(f"imagined {place}"), like.asset, like.amount, like.value_e8)
    return SampledThrow(wager, controls.launch(limits))
