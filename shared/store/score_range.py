"""The Honest Performance Score over a stretch of play that a reader picks."""

from datetime import datetime
from functools import partial

from shared.clock import Moment, stamp
from shared.collider.camel_models import Camel
from shared.collider.merged_scores import SCORES
from shared.collider.performance import LAYERS, LayerMeans, MeanScores, ScoreCounts
from shared.store.database import Transaction

MOST_POINTS = 100
_COLUMNS = f"throw_seq, scores.game_id, ts, {', '.join(SCORES)}"
_IN_RANGE = f"""
WITH dated AS (
    SELECT {_COLUMNS}, 1 AS throws, NULL AS games
    FROM collider_scores AS scores
        JOIN collider_throws INDEXED BY collider_throws_dated ON seq = throw_seq
    WHERE scores.chain = ?1 AND ts >= ?2 AND ts < ?3
    UNION ALL SELECT {_COLUMNS}, throws, games FROM collider_pruned_scores AS scores
    WHERE chain = ?1 AND ts >= ?2 AND ts < ?3 AND ?4 IS NULL
), picked AS (
    SELECT * FROM dated WHERE ?4 IS NULL OR game_id IN (
        SELECT game_id FROM dated GROUP BY game_id
        ORDER BY MAX(throw_seq) DESC LIMIT COALESCE(?4, 0)
    )
)
"""


class ScorePoint(Camel):
    ts: Moment
    honest_score: float | None
    predicted_pnl_usd: float | None
    actual_pnl_usd: float | None


class ScoreRange(MeanScores):
    counts: ScoreCounts
    points: list[ScorePoint]


async def cached_score_range(
    tx: Transaction, chain: str, since: datetime | None, until: datetime | None, games: int | None
) -> ScoreRange:
    """Return `score_range`, computed again only when a throw settles or old ones are pruned."""
    counts = await tx.tuples(
        "SELECT (SELECT COUNT(*) FROM collider_scores WHERE chain = ?1), COUNT(*), TOTAL(throws)"
        " FROM collider_pruned_scores WHERE chain = ?1",
        chain,
    )
    asked = chain, since, until, games
    return await tx.cached("score range", (asked, counts), partial(score_range, tx, *asked))


async def score_range(
    tx: Transaction, chain: str, since: datetime | None, until: datetime | None, games: int | None
) -> ScoreRange:
    """Return the means over all throws in the range, and the newest as points, oldest first."""
    bounds = (chain, stamp(since) if since else "", stamp(until) if until else "~", games)
    means = ", ".join(
        f"SUM({name} * throws) / SUM(({name} IS NOT NULL) * throws) AS {name}" for name in SCORES
    )
    (totals,) = await tx.rows(
        f"{_IN_RANGE} SELECT TOTAL(throws) AS reveal_rows,"
        " TOTAL((headline IS NOT NULL) * throws) AS scored_rows,"
        " COUNT(DISTINCT IIF(games IS NULL, game_id, NULL)) + TOTAL(games) AS unique_games,"
        f" {means} FROM picked",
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
    return ScoreRange(
        counts=ScoreCounts(**{name: totals[name] for name in ScoreCounts.model_fields}),
        honest_score=totals["headline"],
        candidate_brier=totals["candidate_brier"],
        layers=LayerMeans(**{layer: totals[layer] for layer in LAYERS}),
        points=[ScorePoint(**point) for point in points],
    )
