"""When to search and throw in a game that goes to whoever throws last."""

import math
import statistics
from collections import deque
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

from shared.collider.board import Game
from shared.collider.chain import GameSummary
from shared.collider.game_close import Stage, after_throw, in_blocks, latest_deadline

LEAST_SEARCH_S = 0.25
_STEPS_KEPT, _FRESH_STEPS = 30, 5
_LONGEST_GAP_S = 10.0
_DELAYS_KEPT, _DELAYS_TO_TRUST = 30, 10
_DELAYS_KEPT_FOR_S = 1800.0
"""Old delays are dropped, or a spell too slow for any throw would never be measured again."""
_CALLS_TO_THROW, _WORK_TO_THROW_S = 1.5, 0.25
"""The guess at a throw's delay: one round of reads, the way to the node, and the commit."""
_OVERDUE_BLOCKS = 2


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
        run_on = max(height + (at_s - s) / self.block_s for s, height in self._fresh)
        looked_s, highest = self._seen
        return max(highest, run_on) if at_s >= looked_s else run_on


class Delays:
    """How long the latest reads took, and the latest throws from search to chain."""

    def __init__(self) -> None:
        self._reads_s: deque[float] = deque(maxlen=_DELAYS_KEPT)
        self._throws: deque[tuple[float, float]] = deque(maxlen=_DELAYS_KEPT)

    @property
    def read_s(self) -> float:
        return statistics.median(self._reads_s or [0])

    def note_read(self, seconds: float) -> None:
        self._reads_s.append(seconds)

    def note_throw(self, seconds: float, at_s: float) -> None:
        self._throws.append((seconds, at_s))

    def of_throws(self, at_s: float) -> tuple[float, float]:
        """Return the usual delay of a throw, and the delay that nine throws in ten are within."""
        delays = [seconds for seconds, at in self._throws if at_s - at < _DELAYS_KEPT_FOR_S]
        if len(delays) < _DELAYS_TO_TRUST:
            delays.append(_CALLS_TO_THROW * self.read_s + _WORK_TO_THROW_S)
        return statistics.median_low(delays), sorted(delays)[len(delays) * 9 // 10]


@dataclass(frozen=True)
class Pace:
    block_s: float
    latency_s: float
    """The usual time from the end of a search until the chain has the throw."""
    search_s: float
    """The time that a whole search takes."""
    slow_latency_s: float = 0
    closed_blocks: int = 0
    """How many of a game's last blocks take no throw: 1 if the deadline's own does not."""

    @property
    def lead_s(self) -> float:
        """How long before the deadline a search must end.

        The usual throw arrives a block early. A slow one still has half a block, since the clock
        can be that far out.
        """
        return max(self.latency_s + self.block_s, self.slow_latency_s + self.block_s / 2)


class Turn(NamedTuple):
    """A go-ahead to search: the stage of the game, and the time allowed."""

    stage: Stage
    seconds: float
    is_quiet: bool = False
    """Whether the question is if the planner should help the game to start."""


def deadline_of(game: GameSummary, rules: Game, height: float | None, block_s: float) -> int | None:
    """Return the block that closes the game: the chain's, or a sooner one by its rules in seconds.

    A game that has outlived those rules evidently does not go by them.
    """
    listed, last = game.close_deadline_height, game.last_throw_height
    has_seconds = rules.idle_secs or rules.max_age_secs
    if not (has_seconds and block_s) or game.throws < rules.min_throws:
        return listed
    if height is None or last is None or game.created_height is None:
        return listed
    rules = in_blocks(rules, block_s)
    # The list does not count extensions, but there were enough to let the last throw in.
    overtime = last + 1 - game.created_height - rules.max_age_blocks
    extensions = math.ceil(max(overtime, 0) / max(rules.anti_snipe_window, 1))
    extensions = min(extensions, rules.max_extensions)
    timed = last + rules.idle_blocks
    if rules.max_age_blocks:
        timed = after_throw(rules, game.created_height, extensions, last).deadline
    if height > timed + _OVERDUE_BLOCKS:
        return listed
    return timed if listed is None else min(listed, timed)


def search_turn(
    game: GameSummary,
    rules: Game,
    height: float | None,
    pace: Pace,
    done_at: int | None,
    *,
    is_quiet: bool = False,
) -> Turn | str:
    """Return the turn to search now, or else the reason to wait.

    `done_at` is the number of throws with which nothing was left to do.
    """
    deadline = deadline_of(game, rules, height, pace.block_s)
    if deadline is None and game.throws < rules.min_throws and is_quiet:
        return Turn("idle", pace.search_s, is_quiet=True)
    if deadline is None and game.throws + 1 < rules.min_throws:
        return f"it cannot close until it has {rules.min_throws} throws"
    if game.throws == done_at:
        return "nothing is left to do unless somebody else throws"
    rules = in_blocks(rules, pace.block_s or 1)
    if deadline is None:
        # A longer search would too often be spoilt by a throw made meanwhile.
        idle_s = rules.idle_blocks * pace.block_s or math.inf
        return Turn("idle", min(pace.search_s, idle_s))
    if height is None:
        return "the length of a block is still being measured"
    left_s = (deadline - pace.closed_blocks - height) * pace.block_s
    if left_s - pace.lead_s > pace.search_s:
        return f"it closes at block {deadline}"
    if left_s - pace.block_s / 2 < LEAST_SEARCH_S + pace.latency_s:
        return f"a throw takes {pace.latency_s:.1f} s, too long for its close at block {deadline}"
    created = game.created_height
    is_final = created is not None and deadline >= latest_deadline(rules, created)
    return Turn("final" if is_final else "idle", max(left_s - pace.lead_s, LEAST_SEARCH_S))
