"""The Honest Performance Score over many throws: its baseline, lift and coverage."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from statistics import fmean
from typing import Any, Literal

from pydantic import Field

from shared.collider.camel_models import Camel
from shared.collider.control import Window

LAYERS = ("outcome", "value", "game", "temporal")
HEATMAP_REVEALS = 24
MOST_BASELINE_ROWS = 24
_LEAST_ROWS, _COMPARED, _UNSTABLE_ROWS, _DRIFT = 4, 3, 8, 2.5
_COLUMNS = ("Next", "0-2", "3-6", "7+")
_PREDICTED = {
    "Outcome": "predictedHoleType",
    "Value": "predictedReturnedUsd",
    "Temporal": "predictedEndFrame",
}

Json = dict[str, Any]


class ScoreCounts(Camel):
    reveal_rows: int
    scored_rows: int
    unique_games: int


class LayerMeans(Camel):
    outcome: float | None
    value: float | None
    game: float | None
    temporal: float | None


class MeanScores(Camel):
    honest_score: float | None
    candidate_brier: float | None
    layers: LayerMeans


class ScoredWindow(MeanScores, Window):
    scored_rows: int
    exclusive: bool = False
    """Whether the overall score counts only this window's throws."""


class Lift(Camel):
    """One score now, against what it was over the first throws."""

    baseline_score_pct: float | None = None
    current_score_pct: float | None = None
    delta_pct: float | None = None
    lift_pct: float | None = None
    since_baseline_score_pct: float | None = None
    sample_count_used: int = 0
    stable_at: int | None = None
    stabilized: bool = False


class LayerLifts(Camel):
    outcome: Lift
    value: Lift
    game: Lift
    temporal: Lift


class BaselineProgress(Camel):
    status: Literal["insufficient_rows", "stabilizing", "stabilized"]
    rows_consumed: int
    stable_at: int | None
    stabilized_metrics: int
    total_metrics: int


class ScoreBaseline(Camel):
    method: str = "agent_local_bootstrap_v2"
    available_scored_rows: int
    min_window: int = _LEAST_ROWS
    max_window: int = MOST_BASELINE_ROWS
    compare_window: int = _COMPARED
    drift_threshold_pct: float = _DRIFT
    calibration: BaselineProgress
    headline: Lift
    layers: LayerLifts
    notes: list[str] = [
        "currentScorePct includes the baseline's own rows; sinceBaselineScorePct does not."
    ]


class HeatmapCell(Camel):
    covered: int
    possible: int
    pct: float | None


class Heatmap(Camel):
    """How many forecasts were made, whether or not they were right."""

    outcome: dict[str, HeatmapCell] = Field(alias="Outcome")
    value: dict[str, HeatmapCell] = Field(alias="Value")
    temporal: dict[str, HeatmapCell] = Field(alias="Temporal")
    game: HeatmapCell = Field(alias="Game")


class HonestPerformance(MeanScores):
    counts: ScoreCounts
    baseline: ScoreBaseline
    window: ScoredWindow | None
    heatmap: Heatmap


def throws_in(rows: Sequence[Json]) -> int:
    """Count the throws behind these rows.

    A row of scores is one throw's, unless it holds the means of so many `throws`.
    """
    return sum(row.get("throws", 1) for row in rows)


def mean_of(rows: Sequence[Json], name: str) -> float | None:
    known = [row for row in rows if row[name] is not None]
    weights = [row.get("throws", 1) for row in known]
    return fmean([row[name] for row in known], weights) if known else None


def windowed(rows: Sequence[Json], window: Window | None) -> list[Json]:
    if window is None:
        return []
    later = [row for row in rows if row["throw_seq"] > window.after_seq]
    so_far = accumulate(row["throws"] for row in later)
    return [row for row, throws in zip(later, so_far, strict=True) if throws <= window.throws]


def baseline(rows: Sequence[Json]) -> ScoreBaseline:
    """Return the baseline, from each throw's `headline` and four layer scores, oldest first.

    It is the mean of the first 6 scores, and of more until the last three average within 2.5 points
    of the three before. If the 24th has not levelled off, the first 8 are used. Nulls are skipped.
    """
    scored = [row for row in rows if row["headline"] is not None]

    def measure(name: str, scale: float) -> Lift:
        known = [row for row in scored if row[name] is not None]
        return _against_start(
            [scale * row[name] for row in known], [row.get("throws", 1) for row in known]
        )

    headline, layers = measure("headline", 1), {layer: measure(layer, 100) for layer in LAYERS}
    measures = [headline, *layers.values()]
    stable = [each.stable_at for each in measures if each.stable_at]
    is_stable = len(stable) == len(measures)
    progress = BaselineProgress(
        status="stabilized" if is_stable else "stabilizing",
        rows_consumed=max(each.sample_count_used for each in measures),
        stable_at=max(stable) if is_stable else None,
        stabilized_metrics=len(stable),
        total_metrics=len(measures),
    )
    if throws_in(scored) < _LEAST_ROWS:
        progress.status = "insufficient_rows"
    return ScoreBaseline(
        available_scored_rows=throws_in(scored),
        calibration=progress,
        headline=headline,
        layers=LayerLifts(**layers),
    )


def _against_start(scores: list[float], weights: list[int]) -> Lift:
    def has_settled(n: int) -> bool:
        return abs(fmean(scores[n - 3 : n]) - fmean(scores[n - 6 : n - 3])) <= _DRIFT

    if not scores:
        return Lift()
    stable_at = next(
        filter(has_settled, range(2 * _COMPARED, min(len(scores), MOST_BASELINE_ROWS) + 1)), None
    )
    used = stable_at or min(len(scores), _UNSTABLE_ROWS)
    start, current = fmean(scores[:used]), fmean(scores, weights)
    room = 100 - start if current >= start else start
    return Lift(
        baseline_score_pct=start,
        current_score_pct=current,
        delta_pct=current - start,
        lift_pct=100 * (current - start) / max(1, room),
        since_baseline_score_pct=fmean(scores[used:], weights[used:]) if scores[used:] else None,
        sample_count_used=used,
        stable_at=stable_at,
        stabilized=stable_at is not None,
    )


def heatmap(reveals: Sequence[Json]) -> Heatmap:
    possible: Counter[str] = Counter()
    covered: Counter[tuple[str, str]] = Counter()
    for reveal in reveals:
        rows = {row["actualThrowId"]: row for row in reveal["evaluations"]["throws"]}
        own = reveal["actualContext"]["matchedThrowId"]
        # The candidate, then the throws that were on the board when it was made, latest first.
        ids = [throw["throwId"] for throw in reveal["actual"]["throws"]]
        known = ids[: reveal["coverage"]["knownExistingThrowsTotal"]]
        for later, id in enumerate([own, *reversed(known)], -1):
            column = _COLUMNS[(later >= 0) + (later >= 3) + (later >= 7)]
            possible[column] += 1
            for layer, field in _PREDICTED.items():
                covered[layer, column] += rows.get(id, {}).get(field) is not None

    def cell(count: int, out_of: int) -> HeatmapCell:
        pct = 100 * count / out_of if out_of else None
        return HeatmapCell(covered=count, possible=out_of, pct=pct)

    def row(layer: str) -> dict[str, HeatmapCell]:
        return {column: cell(covered[layer, column], possible[column]) for column in _COLUMNS}

    totals = sum(reveal["coverage"]["predictedGameTotals"] for reveal in reveals)
    return Heatmap(
        outcome=row("Outcome"),
        value=row("Value"),
        temporal=row("Temporal"),
        game=cell(totals, len(reveals)),
    )
