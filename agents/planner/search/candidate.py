"""A throw that might be made, and what simulating it has shown."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from shared.collider.board import Board, Wager
from shared.collider.canonical import compact_json
from shared.collider.engines import Landings
from shared.collider.overlays import Source
from shared.collider.throws import CONTROL_KEYS, Controls, Launch


class SampledThrow(NamedTuple):
    wager: Wager
    launch: Launch
    frames_after: int | None = None
    """Frames after the candidate's entry; None for the next slot."""


@dataclass(frozen=True)
class Scenario:
    """One guess at the throws that will come just before and after the candidate."""

    name: str
    weight: float
    before: tuple[SampledThrow, ...] = ()
    after: tuple[SampledThrow, ...] = ()

    def board(self, board: Board, own: tuple[Wager, Launch] | None) -> Board:
        """Return the board with this scenario's throws, and the planner's `own` if given."""
        for wager, launch, _ in self.before:
            board = board.plus(wager, launch)
        entry = board.next_frame
        if own:
            board = board.plus(*own)
        for wager, launch, frames_after in self.after:
            board = board.plus(
                wager, launch, None if frames_after is None else entry + frames_after
            )
        return board


@dataclass(frozen=True)
class Candidate:
    controls: Controls
    wager: Wager
    source: Source = "grid"
    tags: tuple[str, ...] = ()
    futures: tuple[Scenario, ...] = ()
    """A manager's own scenarios, for this candidate alone."""

    def as_json(self) -> dict[str, Any]:
        return dict(zip(CONTROL_KEYS, self.controls, strict=True)) | {
            "asset": self.wager.asset,
            "amount": str(self.wager.amount),
            "source": self.source,
        }

    @cached_property
    def hash(self) -> str:
        return hashlib.sha256(compact_json(self.as_json()).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Trial:
    """One candidate in one scenario."""

    scenario: Scenario
    board: Board
    index: int
    outcome: Landings
    pnl_e8: int
    """The planner's profit on the whole game."""
    gain_e8: int
    """How much better that is than passing."""
    kept_e8: int
    """The part of the profit that is paid in assets the operator wants to keep."""

    @property
    def hole(self) -> int:
        return self.outcome.holes[self.index]

    @property
    def flight_frames(self) -> int:
        return self.outcome.end_frames[self.index] - self.board.throws[self.index].enter_frame


@dataclass(eq=False)
class Contender:
    candidate: Candidate
    trials: list[Trial] = field(default_factory=list)
    """Its simulations. The first is always the expected slot with nobody else throwing."""

    @property
    def mean_gain_e8(self) -> float:
        total = sum(trial.scenario.weight for trial in self.trials)
        return sum(trial.scenario.weight * trial.gain_e8 for trial in self.trials) / total
