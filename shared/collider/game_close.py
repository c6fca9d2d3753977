"""When a game stops taking throws, and what came of the planner's throws near that time."""

import math
import struct
from typing import Literal, NamedTuple

from pydantic import BaseModel

from shared.clock import Moment
from shared.collider.board import Game

REMEMBERED_ATTEMPTS = 100
"""How many attempts are remembered on each map."""

Stage = Literal["early", "idle", "final"]
"""When a throw is made: with time to spare, as an idle game is about to close (which the throw
puts off), or just before a deadline that nothing can move."""


class Countdown(NamedTuple):
    deadline: int
    """The first block in which no throw is taken."""
    extensions: int


def in_blocks(game: Game, block_s: float = 1.0) -> Game:
    """Return the rules with those in seconds turned into blocks. The shorter of a pair holds."""
    pairs = {
        "idle_blocks": (game.idle_blocks, game.idle_secs),
        "anti_snipe_window": (game.anti_snipe_window, game.anti_snipe_secs),
        "max_age_blocks": (game.max_age_blocks, game.max_age_secs),
    }
    return game.model_copy(
        update={
            name: min(blocks or math.inf, max(round(seconds / block_s), 1))
            for name, (blocks, seconds) in pairs.items()
            if seconds
        }
    )


def after_throw(game: Game, created: int, extensions: int, height: int) -> Countdown:
    """Return the countdown after a throw at `height`.

    An armed game closes when idle or old, but a late throw buys others time to answer.
    """
    oldest = created + game.max_age_blocks + extensions * game.anti_snipe_window
    if oldest - height <= game.anti_snipe_window and extensions < game.max_extensions:
        extensions, oldest = extensions + 1, oldest + game.anti_snipe_window
    return Countdown(min(height + game.idle_blocks, oldest), extensions)


def latest_deadline(game: Game, created: int) -> int:
    return created + game.max_age_blocks + game.max_extensions * game.anti_snipe_window


def is_same_mass(predicted: float, given: float) -> bool:
    """Return whether two masses are equal in 32 bits, whose last can change a game."""
    return struct.pack("f", min(predicted, 1e38)) == struct.pack("f", min(given, 1e38))


class Attempt(BaseModel):
    """One of the planner's throws. What is not known yet is None."""

    ts: Moment
    stage: Stage
    has_predicted_mass: bool | None = None
    was_last: bool | None = None
    """Whether the game ended with just the throws that were searched, and this one."""
    hole: int | None = None
    last_hole: int | None = None
    """The hole of the game's last throw, if that was a rival's."""
