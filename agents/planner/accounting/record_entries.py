"""Sends the commits and reveals that are not yet on the record to the bookkeeper."""

import json
from typing import Any

from agents.planner.context import PlannerContext
from mesh.errors import MeshError
from mesh.message import Done
from mesh.node import Node
from shared.collider.chain import RPC_ERROR
from shared.collider.reveal import abridged
from shared.names import BOOKKEEPER
from shared.protocol.record import Commit, Reveal
from shared.store import collider_scores, collider_throws

_COMMITTED, _REVEALED = 1, 2


async def publish(planner: PlannerContext, node: Node) -> None:
    """Send the unrecorded commits and reveals.

    Commits go before any reveal, since a reveal is scored against every commit in its game.
    """
    async with planner.database.reading() as tx:
        waiting = await collider_throws.unrecorded(tx, planner.mode.chain)
    commits = [(row, _COMMITTED) for row in waiting if row["recorded"] < _COMMITTED]
    for row, stage in commits + [(row, _REVEALED) for row in waiting if not row["is_open"]]:
        if entry := await _entry(planner, row, stage):
            await node.request(BOOKKEEPER, entry, Done, timeout_s=5, thread=row["game_id"])
            async with planner.database.writing() as tx:
                await collider_throws.mark_recorded(tx, row["data_commit"], stage)


async def _entry(
    planner: PlannerContext, row: dict[str, Any], stage: int
) -> Commit | Reveal | None:
    about = {name: row[name] for name in ("chain", "game_id", "data_commit")}
    if stage == _REVEALED and not row["reveal_cid"]:
        # Any reveal lets an export disclose the game's commits, even one for a throw never sent.
        return None if await _is_live(planner, row["game_id"]) else Reveal(**about, artifact=None)
    async with planner.database.reading() as tx:
        if stage == _COMMITTED:
            commit = await collider_scores.artifact(tx, row["data_commit"])
            return Commit(**about, artifact=commit.decode())
        reveal = await collider_scores.artifact(tx, row["reveal_cid"])
    return Reveal(**about, artifact=abridged(json.loads(reveal)))


async def _is_live(planner: PlannerContext, game_id: str) -> bool:
    try:
        return (await planner.chain.game(game_id)).is_live
    except MeshError as error:
        return error.code != RPC_ERROR
