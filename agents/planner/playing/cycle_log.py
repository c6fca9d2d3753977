"""The log of a cycle: the same evidence that a manager sees."""

from typing import Any

from agents.planner.choosing.choice import Shortlist
from agents.planner.choosing.overlay_scores import POINTS_PER_USD
from agents.planner.playing.game_evaluation import GameEvaluation
from agents.planner.playing.inputs import CycleInputs
from shared.clock import stamp
from shared.collider.eligibility import Eligibility, label
from shared.collider.throws import CONTROL_KEYS

_DECISION_FIELDS = (
    "decisionId",
    "prediction",
    "basePrediction",
    "managerAdjustedPrediction",
    "baseScore",
    "adjustedScore",
    "goalDelta",
    "strategyDelta",
    "overlay",
    "predictionCommit",
)


def run_entry(
    inputs: CycleInputs,
    snapshot: Eligibility,
    evaluation: GameEvaluation | None,
    decided: dict[str, Any] | None,
    is_staking: bool,
) -> dict[str, Any]:
    choice, eligibility = evaluation.choice if evaluation else None, snapshot.as_json()
    game = next(
        (g for g in eligibility["perGame"] if g["gameId"] == snapshot.selected_game_id), None
    )
    ranked = listed(choice) if choice else []
    entry = {
        "ts": stamp(snapshot.ts),
        "sessionId": inputs.state.control.session_id,
        "gameId": snapshot.selected_game_id,
        "botUser": inputs.user,
        "mode": "live" if is_staking else "dry-run",
        "submitted": bool(decided and decided["submitted"]),
        "stoppedBy": stopped_by(snapshot, choice),
        "eligibilityCode": label(snapshot),
        "game": game and {key: game[key] for key in ("throws", "stake", "minThrowValue", "status")},
        "eligibility": {
            k: eligibility[k] for k in ("globalReasons", "perGame", "assetPlanning", "notes")
        },
        "search": _search(evaluation, choice, eligibility["candidateFilterSummary"])
        if evaluation
        else None,
        "top": [
            {"rank": row["rank"], **row["adjustedScore"]}
            | {k: row["candidate"][k] for k in CONTROL_KEYS}
            for row in ranked[:5]
        ],
        "topDetailed": [
            row["candidate"] | {key: value for key, value in row.items() if key != "candidate"}
            for row in ranked
        ],
    }
    if decided:
        entry |= {key: decided[key] for key in _DECISION_FIELDS}
        entry["chosenPayload"] = decided["payload"]
    return entry


def listed(choice: Shortlist) -> list[dict[str, Any]]:
    """Return the best ten candidates, and a manager's own whatever their rank."""
    return [
        {
            "rank": rank,
            "candidate": each.candidate.as_json() | {"tags": list(each.candidate.tags)},
            **each.figures(),
            "adjustedPrediction": each.adjusted_prediction.as_json(),
        }
        for rank, each in enumerate(choice.ranked, 1)
        if rank <= 10 or each.candidate.source == "manager"
    ]


def stopped_by(snapshot: Eligibility, choice: Shortlist | None) -> str:
    if choice:
        return choice.searched.stopped_by
    by_label = {
        "MAX/S": "max_throws_per_session",
        "MAX/G": "max_throws_per_game",
        "NO-CAND/MIN": "candidate_min_limits",
        "NO-CAND/RISK": "candidate_risk_limits",
    }
    return by_label.get(label(snapshot)) or next(iter(snapshot.global_reasons), "empty")


def narrate(
    where: str, snapshot: Eligibility, evaluation: GameEvaluation | None, is_staking: bool
) -> str:
    heading = f"[{where}] {label(snapshot)}"
    choice = evaluation.choice if evaluation else None
    if not (evaluation and choice and snapshot.finding):
        return " ".join([f"{heading}:", ", ".join(snapshot.global_reasons), *snapshot.notes])
    best, searched = choice.ranked[0], choice.searched
    prediction, gain = best.base_prediction, best.base_score.weighted_total / POINTS_PER_USD
    verb = "would throw" if choice.chosen else "passed; the best was"
    if choice.chosen and is_staking:
        is_placed = evaluation.sending and evaluation.sending.height is not None
        verb = "threw" if is_placed else "sent, but has yet to see on the board,"
    return (
        f"{heading} on {evaluation.board.name}: {verb} ${prediction.value_usd:.2f}. "
        f"In simulation it gained {gain:+.2f} USD and won {prediction.winner_value_pct:.0f}% of "
        f"the time ({searched.simulations} simulations in {searched.seconds:.1f} s)"
        + (f". {evaluation.estimate.describe()}" if evaluation.estimate else "")
        + (f" {evaluation.quiet_decision}" if evaluation.quiet_decision else "")
    )


def _search(
    evaluation: GameEvaluation, choice: Shortlist | None, summary: dict[str, Any]
) -> dict[str, Any]:
    settings = evaluation.inputs.settings
    return {
        "generatedCandidates": summary["totalRawCandidates"],
        "eligibleCandidates": summary["totalEligibleCandidates"],
        "limitedCandidates": summary["limitedCandidates"],
        "plannedCandidates": summary["plannedCandidates"],
        "examinedCount": choice.searched.examined if choice else 0,
        "simulations": choice.searched.simulations if choice else 0,
        "seconds": choice.searched.seconds if choice else 0,
        "seed": evaluation.seed,
        "maxCandidates": settings.max_candidates,
        "maxMillis": settings.max_ms,
        "includeSlip1": True,
        "candidateFilterSummary": summary,
    }
