"""One arena game and its life: open, armed, closed, finalised, settled."""

import hashlib
from typing import Any, Self

from pydantic import BaseModel

from shared.collider.board import Board, Game
from shared.collider.chain import GameStatus
from shared.collider.game_close import after_throw, in_blocks
from shared.collider.throws import Throw


class ArenaGame(BaseModel):
    game_id: str
    name: str
    status: GameStatus = GameStatus.OPEN
    setup: dict[str, Any]
    """The game's sim input without throws. A stored game keeps the map that it began on."""
    throws: list[Throw] = []
    created_height: int
    extensions: int = 0
    armed_at_height: int | None = None
    close_deadline_height: int | None = None
    finalised_height: int | None = None
    settled_height: int | None = None
    report: dict[str, Any] | None = None

    @classmethod
    def open(cls, name: str, setup: dict[str, Any], seed: int, height: int) -> Self:
        game_id = hashlib.sha256(f"{seed} {name} {height}".encode()).hexdigest()
        return cls(game_id=game_id, name=name, setup=setup, created_height=height)

    @property
    def params(self) -> dict[str, Any]:
        return dict(self.setup["game"])

    @property
    def is_live(self) -> bool:
        return self.status <= GameStatus.ARMED

    @property
    def last_throw_height(self) -> int:
        return self.throws[-1].accepted_at_height if self.throws else self.created_height

    def sim_input(self) -> dict[str, Any]:
        return self.setup | {"throws": [throw.wire() for throw in self.throws]}

    def board(self) -> Board:
        return Board.read(self.sim_input())

    def accept(self, throw: Throw, block_s: float) -> None:
        rules = in_blocks(Game.model_validate(self.params), block_s)
        height = throw.accepted_at_height
        self.throws.append(throw)
        if self.status is GameStatus.OPEN and len(self.throws) >= rules.min_throws:
            self.status, self.armed_at_height = GameStatus.ARMED, height
        if self.status is GameStatus.ARMED:
            self.close_deadline_height, self.extensions = after_throw(
                rules, self.created_height, self.extensions, height
            )

    def summary(self) -> dict[str, Any]:
        heights = {name: value for name, value in self if name.endswith("_height")}
        return heights | {
            "game_id": self.game_id,
            "status": int(self.status),
            "name": self.name,
            "map_id": map_id(self.name),
            "last_throw_height": self.last_throw_height,
            "throws": len(self.throws),
            "stake": str(sum(throw.value_usd_e8 for throw in self.throws)),
            "min_throws": self.params["min_throws"],
            "throw_min_value": self.params["throw_min_value"],
        }


def map_id(name: str) -> str:
    return hashlib.sha256(f"map {name}".encode()).hexdigest()
