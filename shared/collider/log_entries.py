"""The planner's logs of cycles and throws, in the form that Collider's own agent writes them."""

from typing import Literal

from pydantic import Field

from shared.clock import Moment
from shared.collider.camel_models import Logged, Omissible
from shared.collider.eligibility import AssetPlan, FilterSummary, GameEligibility, Reason
from shared.collider.search_results import (
    Aim,
    CandidateFigures,
    CandidateThrow,
    OverlayEffect,
    Placing,
    Prediction,
    Score,
)
from shared.collider.throws import Order


class ArtifactReference(Logged):
    format: str = Field(alias="schema")
    sha256_hex: str
    cid: str
    ipfs_uri: str
    bytes: int


class CommitCoverage(Logged):
    """How much of the game a commit forecasts."""

    known_existing_throws_total: int
    predicted_tracked_throws_total: int
    predicted_users_total: int
    snapshot_count: int
    predicted_game_totals: bool
    predicted_temporal: bool
    predicted_dynamic_updates: int
    known_future_unknown_throws_mode: str


class CommittedPrediction(Prediction):
    prediction_commit: ArtifactReference
    coverage: CommitCoverage


class Identified(Logged):
    session_id: str
    decision_id: str
    game_id: str
    bot_user: str


class ThrowEntry(CandidateFigures, Identified):
    ts: Moment
    dry_run: bool
    eligibility_code: str
    candidate: CandidateThrow
    payload: Order
    score: Score
    prediction: CommittedPrediction
    base_prediction: CommittedPrediction
    prediction_commit: ArtifactReference
    fate: str
    fate_detail: str | None
    throw_id: str | None
    submitted: bool


class ExaminedGame(Logged):
    throws: int
    stake: str
    min_throw_value: str
    status: int


class RunEligibility(Logged):
    global_reasons: list[Reason]
    per_game: list[GameEligibility]
    asset_planning: list[AssetPlan]
    notes: list[str]


class SearchEffort(Logged):
    generated_candidates: int
    eligible_candidates: int
    limited_candidates: int
    planned_candidates: int
    examined_count: int
    simulations: int
    seconds: float
    seed: str
    max_candidates: int
    max_millis: int
    include_slip1: bool
    candidate_filter_summary: FilterSummary


class Leader(Aim, Score):
    rank: int


class DetailedLeader(CandidateThrow, Placing):
    pass


class RunEntry(Logged):
    """One look at one game. The fields from `decisionId` on are there if it chose a throw."""

    ts: Moment
    session_id: str
    game_id: str | None
    bot_user: str
    mode: Literal["live", "dry-run"]
    submitted: bool
    stopped_by: str
    eligibility_code: str
    game: ExaminedGame | None
    eligibility: RunEligibility
    search: SearchEffort | None
    top: list[Leader]
    top_detailed: list[DetailedLeader]
    decision_id: Omissible[str] = None
    prediction: Omissible[CommittedPrediction] = None
    base_prediction: Omissible[CommittedPrediction] = None
    manager_adjusted_prediction: Omissible[Prediction] = None
    base_score: Omissible[Score] = None
    adjusted_score: Omissible[Score] = None
    goal_delta: Omissible[float] = None
    strategy_delta: Omissible[float] = None
    overlay: Omissible[OverlayEffect] = None
    prediction_commit: Omissible[ArtifactReference] = None
    chosen_payload: Omissible[Order] = None
