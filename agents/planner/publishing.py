"""Putting commits and reveals on the record. The store says what is still to go."""

from agents.planner.desk import Desk
from mesh.message import Done
from mesh.node import Node
from shared.protocol.names import BOOKKEEPER
from shared.protocol.record import Commit, Reveal
from shared.store import collider_scores, stakes

_COMMITTED, _REVEALED = 1, 2


async def publish(desk: Desk, node: Node) -> None:
    """Commits go before any reveal, since a reveal is scored against every commit in its game."""
    async with desk.database.reading() as tx:
        waiting = await stakes.unrecorded(tx, desk.seat.chain)
    commits = [(row, _COMMITTED) for row in waiting if row["recorded"] < _COMMITTED]
    for row, stage in commits + [(row, _REVEALED) for row in waiting if not row["is_open"]]:
        name = row["data_commit"] if stage == _COMMITTED else row["reveal_cid"]
        async with desk.database.reading() as tx:
            artifact = name and (await collider_scores.artifact(tx, name)).decode()
        entry = (Commit if stage == _COMMITTED else Reveal)(
            chain=desk.seat.chain,
            game_id=row["game_id"],
            data_commit=row["data_commit"],
            artifact=artifact,
        )
        await node.request(BOOKKEEPER, entry, Done, timeout_s=5, thread=row["game_id"])
        async with desk.database.writing() as tx:
            await stakes.mark_recorded(tx, row["data_commit"], stage)
