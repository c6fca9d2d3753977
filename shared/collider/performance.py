"""The Honest Performance Score over many throws: its baseline, lift and coverage."""

from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

LAYERS = ("outcome", "value", "game", "temporal")
HEATMAP_REVEALS = 24
_LEAST_ROWS, _MOST_ROWS, _COMPARED, _UNSTABLE_ROWS, _DRIFT = 4, 24, 3, 8, 2.5
_COLUMNS = ("Next", "0-2", "3-6", "7+")
_PREDICTED = {
    "Outcome": "predictedHoleType",
    "Value": "predictedReturnedUsd",
    "Temporal": "predictedEndFrame",
}

Json = dict[str, Any]


def baseline(rows: Sequence[Mapping[str, float | None]]) -> Json:
    """From each throw's `headline` and four layer scores, oldest first. Nulls are skipped."""
    scored = [row for row in rows if row["headline"] is not None]

    def measure(name: str, scale: float) -> Json:
        return _against_start([scale * value for row in scored if (value := row[name]) is not None])

    headline, layers = measure("headline", 1), {layer: measure(layer, 100) for layer in LAYERS}
    measures = [headline, *layers.values()]
    stable = [each["stableAt"] for each in measures if each["stabilized"]]
    status = "stabilized" if len(stable) == len(measures) else "stabilizing"
    return {
        "method": "agent_local_bootstrap_v2",
        "availableScoredRows": len(scored),
        "minWindow": _LEAST_ROWS,
        "maxWindow": _MOST_ROWS,
        "compareWindow": _COMPARED,
        "driftThresholdPct": _DRIFT,
        "calibration": {
            "status": "insufficient_rows" if len(scored) < _LEAST_ROWS else status,
            "rowsConsumed": max(each["sampleCountUsed"] for each in measures),
            "stableAt": max(stable) if status == "stabilized" else None,
            "stabilizedMetrics": len(stable),
            "totalMetrics": len(measures),
        },
        "headline": headline,
        "layers": layers,
        "notes": [
            "currentScorePct includes the baseline's own rows; sinceBaselineScorePct does not."
        ],
    }


def _against_start(scores: list[float]) -> Json:
    def has_settled(n: int) -> bool:
        return abs(fmean(scores[n - 3 : n]) - fmean(scores[n - 6 : n - 3])) <= _DRIFT

    stable_at = next(
        filter(has_settled, range(2 * _COMPARED, min(len(scores), _MOST_ROWS) + 1)), None
    )
    used = stable_at or min(len(scores), _UNSTABLE_ROWS)
    figures: Json = dict.fromkeys(("baselineScorePct", "currentScorePct", "deltaPct", "liftPct"))
    if scores:
        start, current = fmean(scores[:used]), fmean(scores)
        room = 100 - start if current >= start else start
        lift = 100 * (current - start) / max(1, room)
        figures = dict(zip(figures, (start, current, current - start, lift), strict=True))
    return figures | {
        "sinceBaselineScorePct": fmean(scores[used:]) if scores[used:] else None,
        "sampleCountUsed": used,
        "stableAt": stable_at,
        "stabilized": stable_at is not None,
    }


def heatmap(reveals: Sequence[Json]) -> Json:
    """Whether forecasts were made, not whether they were right."""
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

    def cell(count: int, out_of: int) -> Json:
        return {
            "covered": count,
            "possible": out_of,
            "pct": 100 * count / out_of if out_of else None,
        }

    totals = sum(reveal["coverage"]["predictedGameTotals"] for reveal in reveals)
    return {
        layer: {column: cell(covered[layer, column], possible[column]) for column in _COLUMNS}
        for layer in _PREDICTED
    } | {"Game": cell(totals, len(reveals))}
