"""What an export reads of the store."""

from collections.abc import AsyncIterator
from typing import Any

from shared.collider.play_mode import PRACTICE
from shared.store.database import Transaction

_PAGE = 500
_IS_PRACTICE = f"game GLOB '{PRACTICE} *'"


async def entries(tx: Transaction) -> AsyncIterator[dict[str, Any]]:
    """Yield each entry in order, with what came of it and any timestamp."""
    seq = 0
    while page := await tx.rows(
        "SELECT *, type = 'commit' AND NOT EXISTS (SELECT 1 FROM record AS later"
        " WHERE later.game = record.game AND later.type = 'reveal') AS is_secret,"
        f" COALESCE({_IS_PRACTICE}, 0) AS is_practice,"
        " (SELECT json_group_object(outcome, happened) FROM scored_forecasts"
        " WHERE seq = record.seq) AS happened,"
        " (SELECT reply FROM stamps WHERE seq = record.seq) AS stamp"
        " FROM record WHERE seq > ? ORDER BY seq LIMIT ?",
        *(seq, _PAGE),
    ):
        for row in page:
            yield row
        seq = page[-1]["seq"]


async def practice_throws(tx: Transaction) -> list[dict[str, Any]]:
    """Return the scored throws that are off the record."""
    return await tx.rows(
        "SELECT game_id, data_commit, reveal_cid FROM collider_throws"
        " WHERE is_prunable AND reveal_cid IS NOT NULL ORDER BY seq"
    )
