"""Joining what was played on one network through different addresses. Only the planner does.

Rows are kept under a name that is read from the node's URL, since it is needed before the node has
answered. Once the node has named its network, that network's rows move to the name in use.
"""

import re

from shared.collider.play_mode import PRACTICE
from shared.store import planner_state
from shared.store.database import Transaction

_TABLES = (
    *("collider_runs", "collider_throws", "collider_games", "collider_scores"),
    *("collider_seen_games", "collider_pruned", "collider_attempts"),
)
_CHAIN_ID = re.compile(r"[1-9A-HJ-NP-Za-km-z]{40,}")
"""An Avalanche chain's own id, as opposed to a host or an alias."""


async def other_names(tx: Transaction, chain: str, domain: str | None) -> list[str]:
    """Return the other names under which stakes were made on the network with this domain.

    A beta node has no domain. Two are taken for one network, unless their URLs name two chain ids.
    """
    rows = await tx.rows(
        "SELECT chain FROM collider_state AS state WHERE chain NOT IN (?, ?) AND EXISTS"
        " (SELECT 1 FROM collider_throws WHERE chain = state.chain AND fate != 'dry-run'"
        " AND json_extract(intent, '$.network_domain') IS ?) ORDER BY seen_at",
        *(chain, PRACTICE, domain),
    )
    names = [row["chain"] for row in rows]
    if domain is None and _CHAIN_ID.fullmatch(chain):
        return [name for name in names if not _CHAIN_ID.fullmatch(name)]
    return names


async def merge_into(tx: Transaction, chain: str, other: str) -> None:
    """Move another name's rows to `chain`, and make one session of the two. A pause holds."""
    here, there = await planner_state.get(tx, chain), await planner_state.get(tx, other)
    control = here.control if here.control.state == "paused" else there.control
    # The record pairs each reveal with its commit by this name.
    await tx.rows(
        "UPDATE collider_throws SET recorded_chain = IFNULL(recorded_chain, chain)"
        " WHERE chain IN (?, ?)",
        *(chain, other),
    )
    for table in _TABLES:
        await tx.rows(f"UPDATE OR REPLACE {table} SET chain = ? WHERE chain = ?", chain, other)
    for session_id in {here.control.session_id, there.control.session_id} - {control.session_id}:
        await _join_sessions(tx, control.session_id, session_id)
    await planner_state.save(
        tx,
        chain,
        control=control,
        overlay=here.overlay or there.overlay,
        candidate_set=here.candidate_set or there.candidate_set,
        faucet_user=here.faucet_user or there.faucet_user,
    )
    await tx.rows("DELETE FROM collider_state WHERE chain = ?", other)


async def _join_sessions(tx: Transaction, kept: str, ended: str) -> None:
    for table in ("collider_throws", "collider_games"):
        await tx.rows(f"UPDATE {table} SET session_id = ? WHERE session_id = ?", kept, ended)
    await tx.rows(
        "INSERT INTO collider_asset_profits SELECT ?, asset, pnl_e8 FROM collider_asset_profits"
        " WHERE session_id = ? ON CONFLICT DO UPDATE SET pnl_e8 = pnl_e8 + excluded.pnl_e8",
        *(kept, ended),
    )
