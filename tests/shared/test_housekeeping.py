"""What the store drops with age, keeps in reach, and does when the clock is put back."""

from datetime import timedelta

import pytest

from mesh.errors import MeshError
from shared.clock import now, stamp
from shared.manager.proposal import Proposal
from shared.store import manager, planner_state
from shared.store.database import Database


@pytest.fixture
async def tx(tmp_path):
    async with Database.open(tmp_path / "data.db") as database, database.writing() as tx:
        yield tx


def proposal(number, status="open"):
    words = {"kind": "overlay", "title": "t", "why": "w", "payload": {}}
    return Proposal(id=f"p{number}", proposed_by="manager", status=status, **words)


async def test_cycle_logs_go_after_a_week(tx):
    for days in (8, 6, 0):
        entry = {"ts": stamp(now() - timedelta(days=days)), "days": days}
        await planner_state.log_run(tx, "practice", entry, ends_cycle=True)
    kept = await tx.rows("SELECT json_extract(entry, '$.days') AS days FROM collider_runs")
    assert [row["days"] for row in kept] == [6, 0]


async def test_every_open_proposal_is_listed_up_to_the_limit(tx):
    for number in range(50):
        await manager.require_room(tx)
        await manager.save(tx, proposal(number))
    assert len((await manager.conversation(tx, running=True)).pending_actions) == 50
    with pytest.raises(MeshError, match="the limit"):
        await manager.require_room(tx)


async def test_a_reset_empties_the_queue_and_leaves_an_applied_proposal_revertible(tx):
    for each in (proposal(1), proposal(2, "applied")):
        await manager.save(tx, each)
    await manager.empty_queue(tx)
    assert (await manager.conversation(tx, running=True)).pending_actions == []
    audited = [(row.action_id, row.event) for row in await manager.audit(tx, 9, 0)]
    assert audited == [("p2", "hidden"), ("p1", "rejected")]
    (await manager.existing(tx, "p2")).require_able_to("revert")
