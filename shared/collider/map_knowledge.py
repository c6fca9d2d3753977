"""What simulating a map has shown: whether a later throw rewrites it, and where to throw."""

import hashlib
import json
from random import Random

from pydantic import BaseModel, ConfigDict

from shared.collider.board import Board
from shared.collider.rules import WIN
from shared.collider.throws import Controls

HoleCounts = dict[int, int]
"""How many balls ended in each type of hole."""


class Region(BaseModel):
    """A range of each of the five controls."""

    model_config = ConfigDict(frozen=True)

    low: Controls
    high: Controls

    def __contains__(self, controls: Controls) -> bool:
        spans = zip(self.low, controls, self.high, strict=True)
        return all(low <= value <= high for low, value, high in spans)

    def draw(self, rng: Random) -> Controls:
        return Controls(*map(rng.uniform, self.low, self.high))


class LearntRegion(Region):
    holes: HoleCounts


class MapKnowledge(BaseModel):
    model_config = ConfigDict(frozen=True)

    is_rewritten: bool
    """Whether a throw changes what happens before it enters."""
    holes: HoleCounts
    """Where throws made at random ended."""
    regions: list[LearntRegion] = []
    simulations: int
    is_complete: bool = False

    def holes_from(self, controls: Controls) -> HoleCounts:
        return next((each.holes for each in self.regions if controls in each), self.holes)

    def describe(self) -> str:
        def wins(holes: HoleCounts) -> str:
            return f"{holes.get(WIN, 0) / sum(holes.values()):.0%}"

        if not self.is_complete:
            return "where to throw has not been learnt yet."
        found = " and ".join(wins(region.holes) for region in self.regions)
        if not found:
            return f"{self.simulations:,} simulations found nowhere better to throw than anywhere."
        return (
            f"after {self.simulations:,} simulations, throws from the best launch "
            f"{'regions' if self.regions[1:] else 'region'} win {found}, "
            f"against {wins(self.holes)} at random."
        )


def map_key(board: Board, engine_id: str) -> str:
    """Return a hash of the map's content, since a map can be changed and keep its name."""
    game = board.game
    pace = (game.frame_dt_ms, game.entry_gap_frames, game.last_frame_teleport, game.mass_scale)
    content = json.dumps([engine_id, board.document["map"], board.last_frame, pace], sort_keys=True)
    return hashlib.sha256(content.encode()).hexdigest()
