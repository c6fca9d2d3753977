"""Proof that the operator's engine is the chain's: it ends a settled game as the chain did."""

import asyncio
from pathlib import Path
from typing import NamedTuple

from mesh.errors import MeshError
from shared.collider.board import Board
from shared.collider.chain import RPC_ERROR, Chain, GameReport, GameStatus
from shared.collider.engines import Result, load_engine
from shared.collider.release import OTHER_ENGINE, Release

NOTHING_TO_REPLAY = "The chain has no settled game yet to check the engine against."
_GAMES_TO_TRY = 5


class Replayed(NamedTuple):
    game_id: str
    throws: int

    def __str__(self) -> str:
        return f"The engine reproduced all {self.throws} throws of game {self.game_id[:8]}."


async def replay_settled_game(chain: Chain, release: Release, wasm: Path | None) -> Replayed | None:
    """Replay a settled game, or return None if there is none. Raise if the outcomes differ."""
    settled = await chain.games(GameStatus.SETTLED.mask)
    settled.sort(key=lambda game: game.last_throw_height or 0, reverse=True)
    mismatch = None
    for game_id in [game.game_id for game in settled if game.throws][:_GAMES_TO_TRY]:
        try:
            await release.require_engine(game_id)
            if (found := await chain.report(game_id)) is None:
                continue
            board = await chain.board(game_id)
        except MeshError as error:
            if error.code == OTHER_ENGINE:
                mismatch = mismatch or error
            elif error.code != RPC_ERROR:  # Old games vanish.
                raise
            continue
        result = await asyncio.to_thread(load_engine(wasm).run, board)
        if wrong := _differing(board, result, found[0]):
            raise MeshError(
                f"This engine does not reproduce the chain: {wrong} of {len(board.throws)} throws "
                f"ended differently in game {game_id[:8]}. Get the chain's own sim_core.wasm."
            )
        return Replayed(game_id, len(board.throws))
    if mismatch:
        raise mismatch
    return None


def _differing(board: Board, result: Result, report: GameReport) -> int:
    # The frame of a ball still in flight at the end says only where each runner stopped.
    last = board.last_frame - 1
    ours = {id: (hole, min(frame, last)) for id, hole, frame, _ in result.per_throw}
    theirs = {
        id: (each.hole_type, min(each.end_frame or 0, last)) for id, each in report.landings.items()
    }
    return sum(ours.get(id) != theirs.get(id) for id in ours.keys() | theirs.keys())
