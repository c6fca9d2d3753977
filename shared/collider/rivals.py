"""Other players, as the arena and a match play them and as the planner imagines them."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from random import Random

from shared.collider.board import Board, Wager
from shared.collider.engines import Engine
from shared.collider.rules import WIN
from shared.collider.settlement import Prices
from shared.collider.throws import Controls, Launch, Limits
from shared.collider.units import E8

SLIP_WEIGHTS = (1.0, 0.35, 0.12)
"""How likely it is that 0, 1 or 2 other throws reach the queue first."""
RIVAL_TRIES = 12
OPENING_THROWS = 5
"""How many rivals' throws a game opens with, so that there is something to play for."""
THROW_CHANCE = 0.2
"""The chance that some rival throws in a block, with no thought of when the game will close."""
_RIVAL_PATIENCE_FRAMES = 150


def rival_id(name: object) -> str:
    return hashlib.sha256(f"rival {name}".encode()).hexdigest()


def random_controls(rng: Random, limits: Limits) -> Controls:
    left, top, right, bottom = limits.input_bounds
    return Controls(
        rng.uniform(left, right),
        rng.uniform(top, bottom),
        rng.uniform(-180, 180),
        rng.uniform(10, 100),
        rng.uniform(-100, 100),
    )


def random_wager(rng: Random, user: str, prices: Prices) -> Wager:
    """Return a stake of $2 to $10, in any of the assets."""
    asset = rng.choice(sorted(prices))
    amount = max(round(rng.randint(2, 10) * E8 / prices[asset]), 1)
    return Wager(user, asset, amount, int(amount * prices[asset]))


def rival_launch(rng: Random, board: Board, wager: Wager, engine: Engine | None) -> Launch:
    """Return a rival's launch: random with no engine, or the quickest winner of a dozen."""
    limits = board.physics
    if engine is None:
        return random_controls(rng, limits).launch(limits)
    launches = [
        random_controls(rng, limits)
        ._replace(angle_deg=rng.uniform(30, 150), speed_pct=rng.uniform(60, 100))
        .launch(limits)
        for _ in range(RIVAL_TRIES)
    ]
    return _quickest_winner(engine, board.plus(wager, launches[0]), launches)


def _quickest_winner(engine: Engine, board: Board, launches: Sequence[Launch]) -> Launch:
    give_up = min(board.throws[-1].enter_frame + _RIVAL_PATIENCE_FRAMES, board.last_frame)
    outcomes = engine.vary(replace(board, last_frame=give_up), len(board.throws) - 1, launches)
    wins = [
        (outcome.end_frames[-1], launch)
        for launch, outcome in zip(launches, outcomes, strict=True)
        if outcome and outcome.holes[-1] == WIN and outcome.end_frames[-1] < give_up
    ]
    return min(wins)[1] if wins else launches[0]
