"""Ranks the finalists. Money decides which are worth making; goals and strategy order those.

The values of a ladder point, of certainty and of novelty are a judgement, not a measurement.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from agents.planner.choosing.overlay_scores import POINTS_PER_USD, apply_overlay
from agents.planner.choosing.strategies import Prospect, strategy_delta
from agents.planner.search.candidate import Candidate, Contender, Trial
from agents.planner.search.staged_search import Budget
from shared.collider.board import Board
from shared.collider.bonuses import award_bonuses
from shared.collider.doctrine import Profile, RiskMode
from shared.collider.overlays import Overlay
from shared.collider.rules import WIN
from shared.collider.search_results import OverlayEffect, Prediction, Score
from shared.collider.throws import Controls
from shared.collider.units import E8

WINNER_USD = 20
_USD_PER_LADDER_POINT = 0.01
_TASTE_SHARE = 0.05
"""At equal goal weights, full certainty or full novelty is worth this share of the stake."""
_LEAST_PROFIT_WEIGHT = 0.01
_KEPT_PREMIUM = 0.1
_WHOLLY_NEW = 600
"""The distance from every recent throw at which a line counts as entirely new."""


@dataclass(frozen=True)
class Risk:
    loss_aversion: float
    """Each dollar of expected loss counts this much extra."""
    least_edge: float
    """The least expected gain worth a throw, as a share of the stake."""
    simulations_per_candidate: float
    """Simulations budgeted for each candidate. All but one go on retesting the finalists."""

    def budget(self, candidates: int, seconds: float, stop_on_winner: bool = False) -> Budget:
        simulations = round(candidates * self.simulations_per_candidate)
        return Budget(candidates, simulations, seconds, WINNER_USD * E8 if stop_on_winner else None)


RISKS: dict[RiskMode, Risk] = {
    "defensive": Risk(1.0, 0.10, 2.5),
    "balanced": Risk(0.25, 0.02, 1.5),
    "aggressive": Risk(0.0, 0.005, 1.25),
}


@dataclass(frozen=True)
class Ranked:
    contender: Contender
    is_worthwhile: bool
    base_score: Score
    base_prediction: Prediction
    goal_delta: float
    strategy_delta: float
    overlay: OverlayEffect
    adjusted_prediction: Prediction

    @property
    def candidate(self) -> Candidate:
        return self.contender.candidate

    @property
    def adjusted_score(self) -> Score:
        return self.base_score.plus(
            self.goal_delta + self.strategy_delta + self.overlay.score_delta
        )

    def figures(self) -> dict[str, Any]:
        return {
            "candidateHash": self.candidate.hash,
            "worthwhile": self.is_worthwhile,
            "baseScore": self.base_score.as_json(),
            "adjustedScore": self.adjusted_score.as_json(),
            "goalDelta": self.goal_delta,
            "strategyDelta": self.strategy_delta,
            "basePrediction": self.base_prediction.as_json(),
            "managerAdjustedPrediction": self.adjusted_prediction.as_json(),
            "overlay": self.overlay.as_json(),
        }


@dataclass(frozen=True)
class Ranker:
    board: Board
    profile: Profile
    at: datetime
    overlay: Overlay | None = None
    recent: Sequence[Controls] = ()
    """The planner's own latest throws on this map."""

    def rank(self, finalists: Sequence[Contender]) -> list[Ranked]:
        ranked = map(self._weigh, finalists)
        return sorted(
            ranked, key=lambda each: (each.is_worthwhile, each.adjusted_score.final), reverse=True
        )

    def _weigh(self, contender: Contender) -> Ranked:
        candidate, risk = contender.candidate, RISKS[self.profile.effective.risk_mode]
        score, prediction = _score(contender, risk), self._predict(contender)
        effect, view = apply_overlay(
            self.overlay,
            self.at,
            prediction,
            candidate.wager.asset,
            candidate.source,
            candidate.hash,
        )
        prospect = Prospect(
            pnl=prediction.pnl_usd,
            best=prediction.best_pnl_usd,
            worst=prediction.worst_pnl_usd,
            hole=prediction.hole_type,
            distinct_holes=len(prediction.hole_type_counts),
            winner_pct=prediction.winner_value_pct,
            controls=candidate.controls,
            final_frames=[(t.scenario.weight, max(t.outcome.end_frames)) for t in contender.trials],
            reference_frame=self.board.reference_frame,
            frame_cap=self.board.game.frame_cap,
        )
        return Ranked(
            contender=contender,
            is_worthwhile=score.final > risk.least_edge * prediction.value_usd * POINTS_PER_USD,
            base_score=score,
            base_prediction=prediction,
            goal_delta=self._goal_delta(contender, prediction),
            strategy_delta=strategy_delta(self.profile.effective.custom_strategy, prospect),
            overlay=effect,
            adjusted_prediction=view,
        )

    def _predict(self, contender: Contender) -> Prediction:
        trials, wager = contender.trials, contender.candidate.wager
        chances = _hole_chances(trials)
        return Prediction(
            scenario_count=len(trials),
            winner_scenario_count=sum(trial.hole == WIN for trial in trials),
            pnl_usd=_mean(trials, lambda trial: trial.pnl_e8) / E8,
            best_pnl_usd=max(trial.pnl_e8 for trial in trials) / E8,
            worst_pnl_usd=min(trial.pnl_e8 for trial in trials) / E8,
            hole_type=max(sorted(chances), key=chances.__getitem__),
            hole_type_counts=Counter(str(trial.hole) for trial in trials),
            value_usd=wager.value_e8 / E8,
            value_usd_e8=str(wager.value_e8),
            mass_usd=self.board.mass_of(wager),
            winner_value_pct=100 * _mean(trials, lambda trial: trial.hole == WIN),
        )

    def _goal_delta(self, contender: Contender, prediction: Prediction) -> float:
        """Return the points for goals other than profit, each valued in dollars and weighted."""
        goals, trials = self.profile.goal_weights, contender.trials
        taste_usd = _TASTE_SHARE * prediction.value_usd
        others = (
            goals.ladder_maxing * _USD_PER_LADDER_POINT * _mean(trials, _ladder_points)
            + goals.self_awareness_maxing * taste_usd * max(_hole_chances(trials).values())
            + goals.discovery_mapping * taste_usd * self._novelty(contender.candidate.controls)
        )
        kept_usd = _KEPT_PREMIUM * _mean(trials, lambda trial: trial.kept_e8) / E8
        return POINTS_PER_USD * (others / max(goals.profit_maxing, _LEAST_PROFIT_WEIGHT) + kept_usd)

    def _novelty(self, controls: Controls) -> float:
        def distance(other: Controls) -> float:
            x, y, angle, speed, spin = (abs(a - b) for a, b in zip(controls, other, strict=True))
            return x + y + 4 * min(angle % 360, -angle % 360) + 3 * speed + 2 * spin

        return min([_WHOLLY_NEW, *map(distance, self.recent)]) / _WHOLLY_NEW


def _score(contender: Contender, risk: Risk) -> Score:
    scale, trials = POINTS_PER_USD / E8, contender.trials
    expected = scale * contender.mean_gain_e8
    penalty = scale * risk.loss_aversion * _mean(trials, lambda trial: max(-trial.gain_e8, 0))
    return Score(
        weighted_total=expected,
        worst_case_total=scale * min(trial.gain_e8 for trial in trials),
        best_case_total=scale * max(trial.gain_e8 for trial in trials),
        fragility_penalty=penalty,
        final=expected - penalty,
    )


def _mean(trials: Sequence[Trial], figure: Callable[[Trial], float]) -> float:
    total = sum(trial.scenario.weight for trial in trials)
    return sum(trial.scenario.weight * figure(trial) for trial in trials) / total


def _hole_chances(trials: Sequence[Trial]) -> dict[int, float]:
    total = sum(trial.scenario.weight for trial in trials)
    chances: dict[int, float] = defaultdict(float)
    for trial in trials:
        chances[trial.hole] += trial.scenario.weight / total
    return chances


def _ladder_points(trial: Trial) -> int:
    awards = award_bonuses(trial.board.throws, *trial.outcome, trial.board.physics.slammer_frames)
    return sum(award.points for award in awards if award.throw == trial.index)
