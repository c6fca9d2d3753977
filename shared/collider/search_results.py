"""What a search says of a candidate."""

from typing import Self

from shared.clock import Moment
from shared.collider.camel_models import Camel, Logged, Omissible
from shared.collider.overlays import CandidateSet, Overlay, Source


class Score(Camel):
    """The gain over passing."""

    weighted_total: float
    worst_case_total: float
    best_case_total: float
    fragility_penalty: float
    final: float

    def plus(self, delta: float) -> Self:
        moved = {name: points + delta for name, points in self if name != "fragility_penalty"}
        return self.model_copy(update=moved)


class Prediction(Camel):
    """A candidate's result in the simulations that ranked it.

    Profit is the planner's on the whole game. Holes are the candidate's own. The best candidate is
    partly the luckiest, so its figures overstate what it will make.
    """

    scenario_count: int
    winner_scenario_count: int
    pnl_usd: float
    best_pnl_usd: float
    worst_pnl_usd: float
    hole_type: int
    hole_type_counts: dict[str, int]
    value_usd: float
    value_usd_e8: str
    mass_usd: float
    winner_value_pct: float


class Adjustment(Camel):
    kind: str
    """The overlay's field that it came from."""
    key: Omissible[str] = None
    delta: float


class OverlayEffect(Camel):
    active: bool = False
    score_delta: float = 0
    adjustments: list[Adjustment] = []


class Aim(Logged):
    x: float
    y: float
    angle_deg: float
    speed_pct: float
    spin_pct: float


class CandidateThrow(Aim):
    asset: str
    amount: str
    source: Source
    tags: Omissible[list[str]] = None


class CandidateFigures(Logged):
    candidate_hash: str
    worthwhile: bool
    base_score: Score
    adjusted_score: Score
    goal_delta: float
    strategy_delta: float
    base_prediction: Prediction
    manager_adjusted_prediction: Prediction
    overlay: OverlayEffect


class Placing(CandidateFigures):
    rank: int
    adjusted_prediction: Prediction


class RankedCandidate(Placing):
    candidate: CandidateThrow


class LatestSearch(Logged):
    ts: Moment
    game_id: str
    stopped_by: str
    winner_candidate_hash: str | None
    overlay: Overlay | None
    manager_candidate_set: CandidateSet | None
    candidates: list[RankedCandidate]
    """The best ten, and a manager's own wherever they came."""
