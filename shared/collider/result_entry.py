"""The log's entry for a settled throw. What came from the chain keeps the chain's snake case."""

from pydantic import ConfigDict, Field, JsonValue

from shared.clock import Moment
from shared.collider.camel_models import Logged, Omissible, Verbatim
from shared.collider.chain import AssetMeta
from shared.collider.log_entries import (
    ArtifactReference,
    CommitCoverage,
    CommittedPrediction,
    Identified,
)

ByAsset = dict[str, str]
"""Each asset's amount in base units, as a string of digits."""


class _Snake(Logged):
    model_config = ConfigDict(alias_generator=None)


class SentThrow(_Snake):
    asset: str
    amount: str
    x: float
    y: float
    angle_rad: float
    vx: float
    vy: float
    ang_vel: float = Field(alias="angVel")


class Expected(Logged):
    prediction: CommittedPrediction
    payload: SentThrow


class LandedThrow(_Snake):
    throw_id: str
    accepted_at_height: int
    enter_frame: int
    asset: str
    amount: str
    value_usd_e8: str
    mass_usd: float
    hole_type: int | None
    hole_i: int | None
    end_frame: int | None = Field(alias="endFrame")
    returned_by_asset: ByAsset


class Takings(_Snake):
    stake_usd: float
    returned_usd: float
    pnl_usd: float


class PlayerTakings(Takings):
    user: str


class WholeGame(Takings):
    inputs_by_asset: ByAsset
    outputs_by_asset: ByAsset
    asset_meta: dict[str, AssetMeta]
    per_user_scoreboard: list[PlayerTakings]
    hole_type_counts: dict[str, int]
    user_hole_type_counts: dict[str, int]


class _Awarded(_Snake):
    user: str
    throw_id: str | None
    frame: int | None


class GamePayout(_Awarded):
    asset: str
    amount: str
    kind: str


class GameBonus(_Awarded):
    kind: str | dict[str, JsonValue]
    """The kind of bonus.

    One that carries a figure, such as a streak's length, is an object with one key.
    """
    points: float


class GamePayouts(_Snake):
    by_kind: dict[str, ByAsset]
    by_asset: ByAsset
    timeline: list[GamePayout]


class ExpectedAndActual(Logged):
    predicted_hole_type: int
    actual_hole_type: int | None
    predicted_pnl_usd: float
    actual_pnl_usd: float | None


class Actual(Logged):
    matched: bool
    user_hex: str
    throw_match: LandedThrow
    whole_game: WholeGame
    payouts: GamePayouts
    bonuses: list[GameBonus]
    bonus_timeline: list[GameBonus] = Field(alias="bonus_timeline")
    expectation_vs_actual: ExpectedAndActual


class _Counted(Logged):
    evaluated_throws: int
    predicted_throws: int


class RevealCoverage(CommitCoverage, _Counted):
    outcome_coverage_pct: float
    value_coverage_pct: float
    temporal_coverage_pct: float
    game_coverage_pct: float


class ThrowLayer(_Counted):
    score: float | None
    error: float | None


class GameLayer(Logged):
    score: float | None
    error: float | None
    predicted_final_frame: float
    predicted_bot_pnl_usd: float
    predicted_returned_usd_sum: float
    actual_final_frame: int
    actual_bot_pnl_usd: float
    actual_returned_usd_sum: float


class TemporalLayer(_Counted):
    score: float | None
    horizon_accuracy: float
    end_frame_mae: float | None
    dynamic_shift_error: float
    certainty_breach: float | None
    history_points: int
    dynamic_updates: int


class RevealLayers(Logged):
    outcome: ThrowLayer
    value: ThrowLayer
    game: GameLayer
    temporal: TemporalLayer


class ProperScore(Logged):
    candidate_brier: float | None
    mean_brier: float | None


class ThrowScore(Logged):
    format: str = Field(alias="schema")
    honest_score: float | None
    bce: float | None
    rps: float | None
    temporal_error: float | None
    coverage: RevealCoverage
    sharpness: dict[str, float | None]
    layers: RevealLayers
    proper_score: ProperScore


class ArtifactDocument(Verbatim, Identified):
    """A commit or a reveal."""

    format: str = Field(alias="schema")
    version: int
    created_at: str


class ScoredThrow(Identified):
    ts: Moment
    honest_score: ThrowScore
    prediction_commit: ArtifactReference
    prediction_reveal: ArtifactReference

    def alone(self) -> "ScoredThrow":
        return ScoredThrow(**{name: getattr(self, name) for name in ScoredThrow.model_fields})


class ResultEntry(ScoredThrow):
    expected: Expected
    actual: Actual
    commit_payload: Omissible[ArtifactDocument] = None
    reveal_payload: Omissible[ArtifactDocument] = None
