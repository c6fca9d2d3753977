"""Each settled throw's reveal and scores. Only the planner writes these tables."""

import json
from typing import Any

from mesh.errors import NOT_FOUND, MeshError
from shared.collider.canonical import Artifact
from shared.collider.control import Control
from shared.collider.performance import (
    HEATMAP_REVEALS,
    LAYERS,
    HonestPerformance,
    LayerMeans,
    MeanScores,
    ScoreCounts,
    ScoredWindow,
    baseline,
    heatmap,
    mean_of,
    throws_in,
    windowed,
)
from shared.store.collider_throws import Decision
from shared.store.database import Transaction


async def add(
    tx: Transaction, decision: Decision, artifact: Artifact, reveal: dict[str, Any]
) -> None:
    await tx.insert(
        "collider_artifacts", cid=artifact.cid, sha256=artifact.sha256, content=artifact.content
    )
    (row,) = await tx.rows(
        "UPDATE collider_throws SET reveal_cid = ? WHERE decision_id = ? RETURNING seq",
        *(artifact.cid, decision.decision_id),
    )
    await tx.insert(
        "collider_scores",
        throw_seq=row["seq"],
        chain=decision.chain,
        game_id=decision.game_id,
        headline=reveal["headline"]["honestScore"],
        candidate_brier=reveal["properScore"]["candidateBrier"],
        reveal_cid=artifact.cid,
        **{layer: reveal["layers"][layer]["score"] for layer in LAYERS},
    )


async def artifact(tx: Transaction, name: str) -> bytes:
    """Return an artifact's content, by its CID or its SHA-256."""
    row = await tx.row("SELECT content FROM collider_artifacts WHERE cid = ?1 OR sha256 = ?1", name)
    if row is None:
        raise MeshError("No artifact has that CID.", NOT_FOUND)
    return bytes(row["content"])


async def newest_scored(tx: Transaction, chain: str) -> dict[str, Any] | None:
    row = await tx.row(
        "SELECT result FROM collider_scores JOIN collider_throws ON seq = throw_seq"
        " WHERE collider_scores.chain = ? AND headline IS NOT NULL ORDER BY throw_seq DESC LIMIT 1",
        chain,
    )
    return json.loads(row["result"]) if row else None


async def whole(tx: Transaction, chain: str) -> list[dict[str, Any]]:
    return await tx.rows(
        "SELECT *, 1 AS throws, NULL AS games FROM collider_scores WHERE chain = ?"
        " ORDER BY throw_seq",
        chain,
    )


async def pruned(tx: Transaction, chain: str) -> list[dict[str, Any]]:
    return await tx.rows(
        "SELECT * FROM collider_pruned_scores WHERE chain = ? ORDER BY throw_seq", chain
    )


async def count(tx: Transaction, chain: str) -> int:
    """Count every throw that was ever scored, pruned or not."""
    (row,) = await tx.rows(
        "SELECT (SELECT COUNT(*) FROM collider_scores WHERE chain = ?1) + TOTAL(throws) AS count"
        " FROM collider_pruned_scores WHERE chain = ?1",
        chain,
    )
    return int(row["count"])


async def score_revision(tx: Transaction, chain: str, control: Control) -> object:
    """Return a value that changes when a throw settles, or the window moves."""
    window = control.window, control.exclusive, control.baseline_after_seq
    return chain, window, await count(tx, chain)


async def cached_performance(tx: Transaction, chain: str, control: Control) -> HonestPerformance:
    revision = await score_revision(tx, chain, control)
    return await tx.cached(
        f"performance on {chain}", revision, lambda: performance(tx, chain, control)
    )


async def performance(tx: Transaction, chain: str, control: Control) -> HonestPerformance:
    every = await whole(tx, chain) + await pruned(tx, chain)
    every.sort(key=lambda row: row["throw_seq"])
    window = control.window
    in_window = windowed(every, window)
    rows = in_window if control.exclusive else every
    newest = [row for row in rows if "reveal_cid" in row][-HEATMAP_REVEALS:]
    named = {row["game_id"] for row in rows if row["games"] is None}
    return HonestPerformance(
        **dict(_means(rows)),
        counts=ScoreCounts(
            reveal_rows=throws_in(rows),
            scored_rows=throws_in([row for row in rows if row["headline"] is not None]),
            unique_games=len(named) + sum(row["games"] or 0 for row in rows),
        ),
        baseline=baseline([row for row in rows if row["throw_seq"] > control.baseline_after_seq]),
        window=window
        and ScoredWindow(
            **dict(window),
            **dict(_means(in_window)),
            scored_rows=throws_in(in_window),
            exclusive=control.exclusive,
        ),
        heatmap=heatmap([json.loads(await artifact(tx, row["reveal_cid"])) for row in newest]),
    )


def _means(rows: list[dict[str, Any]]) -> MeanScores:
    return MeanScores(
        honest_score=mean_of(rows, "headline"),
        candidate_brier=mean_of(rows, "candidate_brier"),
        layers=LayerMeans(**{layer: mean_of(rows, layer) for layer in LAYERS}),
    )
