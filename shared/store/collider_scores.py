"""Each settled throw's reveal and scores. Only the planner writes these tables."""

import json
from statistics import fmean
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
)
from shared.store.database import Transaction
from shared.store.stakes import Decision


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
    """By its CID or its SHA-256."""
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


async def performance(tx: Transaction, chain: str, control: Control) -> HonestPerformance:
    every = await tx.rows("SELECT * FROM collider_scores WHERE chain = ? ORDER BY throw_seq", chain)
    window = control.window
    in_window = [row for row in every if window and row["throw_seq"] > window.after_seq]
    in_window = in_window[: window.throws] if window else []
    rows = in_window if control.exclusive else every
    newest = rows[-HEATMAP_REVEALS:]
    return HonestPerformance(
        **dict(_means(rows)),
        counts=ScoreCounts(
            reveal_rows=len(rows),
            scored_rows=sum(row["headline"] is not None for row in rows),
            unique_games=len({row["game_id"] for row in rows}),
        ),
        baseline=baseline([row for row in rows if row["throw_seq"] > control.baseline_after_seq]),
        window=window
        and ScoredWindow(**dict(window), **dict(_means(in_window)), scored_rows=len(in_window)),
        heatmap=heatmap([json.loads(await artifact(tx, row["reveal_cid"])) for row in newest]),
    )


def _means(rows: list[dict[str, Any]]) -> MeanScores:
    def mean(name: str) -> float | None:
        known = [row[name] for row in rows if row[name] is not None]
        return fmean(known) if known else None

    return MeanScores(
        honest_score=mean("headline"),
        candidate_brier=mean("candidate_brier"),
        layers=LayerMeans(**{layer: mean(layer) for layer in LAYERS}),
    )
