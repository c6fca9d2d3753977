"""Reading the chain ahead of a close, so that a search which falls due waits for no call."""

import asyncio
import math
import time
from dataclasses import dataclass
from typing import Any

from agents.planner.context import PlannerContext
from shared.collider.board import Board
from shared.store.collider_throws import SessionTotals

_REREAD_AFTER_S, _USABLE_FOR_S = 2.0, 5.0


@dataclass(frozen=True)
class Funds:
    """The wallet's balances, with the chain's assets and prices."""

    balances: dict[str, int]
    assets: list[dict[str, Any]]
    oracle: dict[str, int] | None
    position: SessionTotals
    """The stakes just before the balances were read."""
    asked_at_s: float

    def is_usable(self, position: SessionTotals) -> bool:
        """Return whether this was read lately, with no stake made or confirmed since."""
        return (
            time.monotonic() - self.asked_at_s < _USABLE_FOR_S
            and position.last_throw_at == self.position.last_throw_at
            and position.unconfirmed == self.position.unconfirmed
        )


async def read_funds(planner: PlannerContext, user: str, position: SessionTotals) -> Funds:
    """Read the funds. Read `position` first, so that no stake landing in between is missed."""
    release, asked_at_s = await planner.connection.release(), time.monotonic()
    balances, assets, oracle = await asyncio.gather(
        planner.chain.balances(user), planner.chain.assets(), release.prices()
    )
    return Funds(balances, assets, oracle, position, asked_at_s)


class ReadAhead:
    """The funds, and the board of the game that closes next."""

    def __init__(self, planner: PlannerContext) -> None:
        self._planner = planner
        self._funds_asked_at_s = -math.inf
        self._board: tuple[str, Board] | None = None
        self.funds: Funds | None = None

    async def read_funds(self) -> None:
        if time.monotonic() - self._funds_asked_at_s >= _REREAD_AFTER_S:
            self._funds_asked_at_s = time.monotonic()
            user, (_, position) = (
                await self._planner.connection.user(),
                await self._planner.standing(),
            )
            self.funds = await read_funds(self._planner, user, position)

    async def read_board(self, game_id: str) -> None:
        board = await self._planner.chain.board(game_id)
        if not self.board(game_id, len(board.throws) + 1):  # A slow answer can be overtaken.
            self._board = game_id, board

    def board(self, game_id: str, throws: int) -> Board | None:
        """Return the game's board, if it has been read with at least this many throws."""
        if self._board and self._board[0] == game_id and len(self._board[1].throws) >= throws:
            return self._board[1]
        return None

    def forget(self) -> None:
        self.funds = self._board = None
