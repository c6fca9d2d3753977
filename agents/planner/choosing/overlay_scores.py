"""An overlay's effect on a candidate's figures. One dollar is 1,000 points."""

from datetime import datetime

from shared.collider.overlays import Overlay, Source
from shared.collider.search_results import Adjustment, OverlayEffect, Prediction
from shared.collider.throws import clamp

POINTS_PER_USD = 1000


def apply_overlay(
    overlay: Overlay | None,
    at: datetime,
    prediction: Prediction,
    asset: str,
    source: Source,
    candidate_hash: str,
) -> tuple[OverlayEffect, Prediction]:
    """Return an overlay's effect on the score, and the adjusted prediction.

    That prediction is a view. Nothing is ranked, filtered or committed on it.
    """
    if overlay is None or not overlay.is_active(at):
        return OverlayEffect(), prediction
    hole = prediction.hole_type
    terms = [
        (
            "preferredHoleTypes",
            hole,
            overlay.preferred_hole_type_bonus * (hole in overlay.preferred_hole_types),
        ),
        (
            "blockedHoleTypes",
            hole,
            overlay.blocked_hole_type_penalty * (hole in overlay.blocked_hole_types),
        ),
        ("holeTypeScoreDeltas", hole, overlay.hole_type_score_deltas.get(hole, 0)),
        ("assetScoreDeltas", asset, overlay.asset_score_deltas.get(asset, 0)),
        (
            "candidateSourceScoreDeltas",
            source,
            overlay.candidate_source_score_deltas.get(source, 0),
        ),
        (
            "candidateScoreDeltas",
            candidate_hash,
            overlay.candidate_score_deltas.get(candidate_hash, 0),
        ),
    ]
    biases = {
        "pnlBiasUsd": overlay.pnl_bias_usd,
        "winnerValuePctBias": overlay.winner_value_pct_bias,
    }
    effect = OverlayEffect(
        active=True,
        score_delta=sum(delta for _, _, delta in terms),
        adjustments=[
            *(
                Adjustment(kind=kind, key=str(key), delta=delta)
                for kind, key, delta in terms
                if delta
            ),
            *(Adjustment(kind=kind, delta=delta) for kind, delta in biases.items() if delta),
        ],
    )
    view = {
        name: getattr(prediction, name) + overlay.pnl_bias_usd
        for name in ("pnl_usd", "best_pnl_usd", "worst_pnl_usd")
    }
    view["winner_value_pct"] = clamp(
        prediction.winner_value_pct + overlay.winner_value_pct_bias, 0, 100
    )
    return effect, prediction.model_copy(update=view)
