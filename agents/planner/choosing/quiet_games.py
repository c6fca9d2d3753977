"""Whether to help start a game that lacks its least number of throws, and that nobody joins."""

from dataclasses import dataclass
from random import Random

from agents.planner.search.study import all_launches
from shared.collider.board import Board, Wager
from shared.collider.map_knowledge import MapKnowledge, Region
from shared.collider.units import E8

_LOCK_UP_COST = 0.1
"""The share of a stake that is charged for leaving it in a game not yet started. A judgement."""


def with_fillers(board: Board, filler: Wager, count: int, known: MapKnowledge, seed: str) -> Board:
    """Return the board as it might be after `count` throws that only make up the number."""
    rng = Random(seed)
    regions: list[Region] = [*known.regions] or [all_launches(board.physics)]
    for _ in range(count):
        board = board.plus(filler, rng.choice(regions).draw(rng).launch(board.physics))
    return board


@dataclass(frozen=True)
class StartPlan:
    """Making up a game's number at the least stake, and then searching for its last throw."""

    throws: int
    fillers_e8: int
    """The stakes of all the throws but the last. They are locked up until the game starts."""
    last_e8: int
    locked_e8: int
    """What the planner has in the game already, which starting it would free."""
    profit_e8: float
    """The planner's expected profit on the whole game."""

    @property
    def gain_e8(self) -> float:
        return self.profit_e8 - _LOCK_UP_COST * (self.fillers_e8 - self.locked_e8)

    def is_worthwhile(self, least_edge: float) -> bool:
        return self.gain_e8 > least_edge * (self.fillers_e8 + self.last_e8)

    def describe(self) -> str:
        return (
            f"staking ${(self.fillers_e8 + self.last_e8) / E8:.2f} in {self.throws} "
            f"{'throw' if self.throws == 1 else 'throws'} is expected to gain "
            f"{self.gain_e8 / E8:+.2f} USD, counting the stake that may be locked up"
        )
