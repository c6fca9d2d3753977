"""Dropping old practice, and keeping what it added up to. Only the planner writes these tables.

A practice throw takes tens of kilobytes and a planner makes thousands a day, so practice stays off
the record, from which nothing can be deleted. Totals, the stop-loss and the honest score are the
same as if nothing had been dropped. What an earlier release stored is never dropped.
"""

import json
from datetime import datetime

from shared.clock import now, stamp
from shared.collider.merged_scores import SCORES, merged
from shared.store import collider_games, collider_scores, planner_state
from shared.store.collider_throws import IS_AT_STAKE
from shared.store.database import Transaction

KEPT = 500
"""How many throws, plans, cycle logs and games without a throw of ours are kept."""
_GAMES_AT_A_TIME = 50
_OF_GAME = "WHERE chain = ?1 AND game_id = ?2"
_THROWS = f"FROM collider_throws INDEXED BY collider_throws_by_game {_OF_GAME}"
_PRUNABLE = "FROM collider_throws INDEXED BY collider_throws_prunable WHERE is_prunable"


async def prune(tx: Transaction, chain: str, before: datetime, kept: int = KEPT) -> None:
    """Prune old practice. A game goes whole, since each reveal is scored against all commits."""
    if not await tx.row(f"SELECT 1 WHERE {planner_state.IS_PRUNED}", chain):
        return
    control = (await planner_state.get(tx, chain)).control
    over = await tx.rows(
        f"SELECT game_id {_PRUNABLE} GROUP BY game_id HAVING NOT MAX(is_open) AND MAX(ts) < ?1"
        f" AND MAX(seq) <= (SELECT seq {_PRUNABLE} ORDER BY seq DESC LIMIT 1 OFFSET ?2)"
        # A window is counted in settled throws, so none goes while an earlier one is open.
        f" AND MAX(seq) < (SELECT COALESCE(MIN(seq), 9e999) {_PRUNABLE} AND is_open)"
        " ORDER BY MAX(seq) LIMIT ?3",
        *(stamp(before), kept, _GAMES_AT_A_TIME),
    )
    for game in over:
        await _keep_sums(tx, chain, game["game_id"])
        await _drop_game(tx, chain, game["game_id"])
    if over:
        pruned, whole = (
            await collider_scores.pruned(tx, chain),
            await collider_scores.whole(tx, chain),
        )
        rows = merged(pruned, whole, control, now())
        await _replace_scores(tx, pruned, rows)
    await tx.rows(
        "DELETE FROM collider_runs WHERE seq IN (SELECT seq FROM (SELECT seq, ts FROM collider_runs"
        " WHERE is_prunable ORDER BY seq DESC LIMIT -1 OFFSET ?) WHERE ts < ?)",
        *(kept, stamp(before)),
    )
    await prune_games_seen(tx, chain, kept)


async def prune_games_seen(tx: Transaction, chain: str, kept: int = KEPT) -> None:
    """Prune old games without a throw or a plan of ours. They stay counted."""
    old = (
        "rowid IN (SELECT rowid FROM collider_seen_games INDEXED BY collider_seen_games_prunable"
        " WHERE is_prunable AND chain = ?1 ORDER BY seen_at DESC LIMIT -1 OFFSET ?2)"
    )
    ours = (
        "SELECT 1 FROM collider_throws INDEXED BY collider_throws_by_game"
        " WHERE game_id = collider_seen_games.game_id"
    )
    # One with a throw that is kept for ever is kept too, and need not be looked at again.
    await tx.rows(
        f"UPDATE collider_seen_games SET is_prunable = 0 WHERE {old}"
        f" AND EXISTS ({ours} AND NOT is_prunable AND NOT is_passing_plan)",
        *(chain, kept),
    )
    if gone := await tx.rows(
        f"DELETE FROM collider_seen_games WHERE {old} AND NOT is_live"
        f" AND NOT EXISTS ({ours}) RETURNING 1",
        *(chain, kept),
    ):
        session_id = (await planner_state.get(tx, chain)).control.session_id
        await _add(tx, chain, session_id, games_seen=len(gone))


async def prune_plans(tx: Transaction, before: datetime, kept: int = KEPT) -> None:
    """Prune old plans that were made on an outside chain without staking."""
    for plan in await tx.rows(
        "DELETE FROM collider_throws WHERE seq IN (SELECT seq FROM (SELECT seq, ts"
        " FROM collider_throws WHERE is_passing_plan ORDER BY seq DESC LIMIT -1 OFFSET ?)"
        " WHERE ts < ?) RETURNING data_commit",
        *(kept, stamp(before)),
    ):
        await tx.rows("DELETE FROM collider_artifacts WHERE sha256 = ?", plan["data_commit"])


async def _keep_sums(tx: Transaction, chain: str, game_id: str) -> None:
    """Add a game to the pruned totals: throws by the session that made them, money by its own."""
    for made in await tx.rows(
        f"SELECT session_id, COUNT(*) AS throws {_THROWS} AND {IS_AT_STAKE} GROUP BY session_id",
        *(chain, game_id),
    ):
        await _add(tx, chain, **made)
    for game in await tx.rows(
        f"SELECT session_id, pnl_e8 FROM collider_games {_OF_GAME}", chain, game_id
    ):
        await _add(tx, chain, games_settled=1, **game)
        flows = await collider_games.settled_flows(tx, game["session_id"], game_id)
        await tx.rows(
            "UPDATE collider_pruned SET flows = ? WHERE session_id = ?",
            *(json.dumps(flows), game["session_id"]),
        )
    await tx.rows(
        "INSERT INTO collider_pruned_scores SELECT throw_seq, chain, game_id, ts, 1, NULL,"
        f" {', '.join(SCORES)} FROM (SELECT seq, ts {_THROWS})"
        " JOIN collider_scores ON throw_seq = seq",
        *(chain, game_id),
    )


async def _add(tx: Transaction, chain: str, session_id: str, **counts: int) -> None:
    await tx.rows(
        "INSERT OR IGNORE INTO collider_pruned (session_id, chain) VALUES (?, ?)", session_id, chain
    )
    sums = ", ".join(f"{name} = {name} + ?" for name in counts)
    await tx.rows(
        f"UPDATE collider_pruned SET {sums} WHERE session_id = ?", *counts.values(), session_id
    )


async def _drop_game(tx: Transaction, chain: str, game_id: str) -> None:
    for rows in (
        f"FROM collider_artifacts WHERE sha256 IN (SELECT data_commit {_THROWS})",
        f"FROM collider_artifacts WHERE cid IN (SELECT reveal_cid {_THROWS})",
        f"FROM collider_scores WHERE throw_seq IN (SELECT seq {_THROWS})",
        f"FROM collider_games {_OF_GAME}",
        _THROWS,
    ):
        await tx.rows(f"DELETE {rows}", chain, game_id)


async def _replace_scores(
    tx: Transaction, old: list[dict[str, object]], new: list[dict[str, object]]
) -> None:
    """Rewrite the pruned scores that differ."""
    was, now_is = ({row["throw_seq"]: row for row in rows} for rows in (old, new))
    for seq, row in was.items():
        if now_is.get(seq) != row:
            await tx.rows("DELETE FROM collider_pruned_scores WHERE throw_seq = ?", seq)
            if seq in now_is:
                await tx.insert("collider_pruned_scores", **now_is[seq])
