"""Each approved change that the planner has made or undone. Only the planner writes this table."""

import json
from typing import Any

from pydantic import BaseModel, Json

from shared.store.database import Transaction


class StoredChange(BaseModel):
    snapshot: Json[dict[str, Any]]
    """All that a proposal can change, as it stood before this one."""
    before: Json[dict[str, Any]]
    after: Json[dict[str, Any]]
    is_done: bool


async def get(tx: Transaction, action_id: str, *, is_revert: bool) -> StoredChange | None:
    row = await tx.row(
        "SELECT * FROM collider_changes WHERE action_id = ? AND is_revert = ?", action_id, is_revert
    )
    return StoredChange.model_validate(row) if row else None


async def add(
    tx: Transaction,
    action_id: str,
    *,
    is_revert: bool,
    snapshot: dict[str, Any],
    before: dict[str, Any],
    after: dict[str, Any],
    is_done: bool,
) -> None:
    await tx.insert(
        "collider_changes",
        action_id=action_id,
        is_revert=is_revert,
        snapshot=json.dumps(snapshot),
        before=json.dumps(before),
        after=json.dumps(after),
        is_done=is_done,
    )


async def mark_done(tx: Transaction, action_id: str) -> None:
    await tx.rows("UPDATE collider_changes SET is_done = 1 WHERE action_id = ?", action_id)
