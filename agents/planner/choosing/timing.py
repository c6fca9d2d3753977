"""When to search and throw in a game that goes to whoever throws last."""

import statistics
from collections import deque
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

from shared.collider.board import Game
from shared.collider.chain import GameSummary
from shared.collider.game_close import Stage, latest_deadline

LEAST_SEARCH_S = 0.25
_STEPS_KEPT, _FRESH_STEPS = 30, 5
_LONGEST_GAP_S = 10.0


class BlockClock:
    """The chain's height, and the length of a block, from when new heights came into view.

    A list of games shows only the heights at which something happened, so the clock runs on
    between them.
    """

    def __init__(self) -> None:
        self._steps: deque[tuple[float, int]] = deque(maxlen=_STEPS_KEPT)
        self._fresh: deque[tuple[float, int]] = deque(maxlen=_FRESH_STEPS)
        self._seen: tuple[float, int] | None = None
        self.block_s: float | None = None

    def see(self, height: int, at_s: float) -> None:
        looked_s, highest = self._seen or (at_s, height)
        self._seen = at_s, max(height, highest)
        if at_s - looked_s > _LONGEST_GAP_S:
            # Run on from before a long gap, the clock could be ahead by a whole countdown.
            self._fresh.clear()
        elif height > highest:
            step = (looked_s + at_s) / 2, height
            self._steps.append(step)
            self._fresh.append(step)
            lengths = [(b[0] - a[0]) / (b[1] - a[1]) for a, b in combinations(self._steps, 2)]
            self.block_s = statistics.median(lengths) if lengths else None

    def height(self, at_s: float) -> float | None:
        """Estimate the chain's height, or return None if it is not yet measured.

        The estimate errs high, since a throw that is early costs little and one that is late is
        lost.
        """
        if not (self.block_s and self._seen and self._fresh):
            return None
        run_on = (height + (at_s - s) / self.block_s for s, height in self._fresh)
        return max(self._seen[1], *run_on)


@dataclass(frozen=True)
class Pace:
    block_s: float
    latency_s: float
    """The time from the end of a search until the chain has the throw."""
    search_s: float
    """The time that a whole search takes."""


class Turn(NamedTuple):
    """A go-ahead to search: the stage of the game, and the time allowed."""

    stage: Stage
    seconds: float


def search_turn(
    game: GameSummary, rules: Game, height: float | None, pace: Pace, done_at: int | None
) -> Turn | str:
    """Return the turn to search now, or else the reason to wait.

    `done_at` is the number of throws with which nothing was left to do.
    """
    deadline = game.close_deadline_height
    if game.throws == done_at:
        return "nothing is left to do unless somebody else throws"
    if deadline is None:
        if game.throws + 1 >= rules.min_throws:
            return Turn("idle", pace.search_s)
        return f"it cannot close until it has {rules.min_throws} throws"
    if height is None:
        return "the length of a block is still being measured"
    # One block is spare, since the clock can be that far out.
    spare_s = (deadline - height - 1) * pace.block_s - pace.latency_s
    # A longer search would too often be spoilt by a throw made meanwhile.
    if spare_s > min(pace.search_s, max(rules.idle_blocks, 1) * pace.block_s / 2):
        return f"it closes at block {deadline}"
    created = game.created_height
    is_final = created is not None and deadline >= latest_deadline(rules, created)
    return Turn("final" if is_final else "idle", max(spare_s, LEAST_SEARCH_S))
