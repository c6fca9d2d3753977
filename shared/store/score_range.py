"""The Honest Performance Score over a stretch of play that a reader picks."""

from datetime import datetime
from typing import Any

from shared.clock import stamp
from shared.collider.performance import LAYERS
from shared.store.database import Transaction

MOST_POINTS = 100
_IN_RANGE = """
WITH dated AS (
    SELECT scores.*, ts FROM collider_scores AS scores JOIN collider_throws ON seq = throw_seq
    WHERE scores.chain = ?1 AND ts >= ?2 AND ts < ?3
), picked AS (
    SELECT * FROM dated WHERE ?4 IS NULL OR game_id IN (
        SELECT game_id FROM dated GROUP BY game_id
        ORDER BY MAX(throw_seq) DESC LIMIT COALESCE(?4, 0)
    )
)
"""


async def score_range(
    tx: Transaction, chain: str, since: datetime | None, until: datetime | None, games: int | None
) -> dict[str, Any]:
    """Means over every throw made in the range, and the newest of them as points, oldest first."""
    bounds = (chain, stamp(since) if since else "", stamp(until) if until else "~", games)
    means = ", ".join(f"AVG({layer}) AS {layer}" for layer in LAYERS)
    (totals,) = await tx.rows(
        f"{_IN_RANGE} SELECT COUNT(*) AS revealRows, COUNT(headline) AS scoredRows,"
        " COUNT(DISTINCT game_id) AS uniqueGames, AVG(headline) AS headline,"
        f" AVG(candidate_brier) AS brier, {means} FROM picked",
        *bounds,
    )
    points = await tx.rows(
        f"{_IN_RANGE} SELECT newest.ts, headline AS honestScore,"
        " json_extract(result, '$.actual.expectationVsActual.predictedPnlUsd') AS predictedPnlUsd,"
        " json_extract(result, '$.actual.expectationVsActual.actualPnlUsd') AS actualPnlUsd"
        " FROM (SELECT * FROM picked ORDER BY throw_seq DESC LIMIT ?5) AS newest"
        " JOIN collider_throws ON seq = throw_seq ORDER BY throw_seq",
        *(*bounds, MOST_POINTS),
    )
    return {
        "counts": {name: totals[name] for name in ("revealRows", "scoredRows", "uniqueGames")},
        "honestScore": totals["headline"],
        "candidateBrier": totals["brier"],
        "layers": {layer: totals[layer] for layer in LAYERS},
        "points": points,
    }
