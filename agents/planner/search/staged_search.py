"""The search: screen many throws, refine the promising ones, then race the best.

A throw that wins on today's board may not survive a slip in the queue or the rivals who follow it,
and only simulating those tells. So the last stage runs the finalists through the same sampled
futures, and drops the weaker ones as it goes.
"""

import math
import time
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from random import Random

from agents.planner.search.candidate import Candidate, Contender, Scenario
from agents.planner.search.samplers import fresh_controls, nudge, rival_scenarios
from agents.planner.search.simulator import Simulator, Valuer
from agents.planner.search.workers import Workers
from shared.collider.board import Board, Wager

EXPECTED = Scenario("expected", 1.0)

# Tuned on the practice engine, where the result was flat over a wide range of each.
_FRESH_SHARE = 0.8
"""The share of candidates that are sampled afresh. The rest are nudges of the most promising."""
_SURVIVAL_HALF_LIFE_FRAMES = 120
_LEAST_PARENTS = 4
_HEATS = 3
_FIRST_FIELD, _LAST_FIELD = 2.0, 0.4
"""The number of contenders, as a multiple of the square root of the simulations left."""


@dataclass(frozen=True)
class Budget:
    candidates: int
    """The most candidates to examine."""
    simulations: int
    """The most simulations. Those that screening leaves go on racing the finalists."""
    seconds: float = math.inf
    good_enough_e8: int | None = None
    """Screening ends early once a throw gains this much."""


@dataclass(frozen=True)
class SearchResult:
    finalists: list[Contender]
    """The best candidates. Each has been through the same scenarios, and any of its own."""
    examined: int
    simulations: int
    faults: int
    seconds: float
    stopped_by: str


class Search:
    def __init__(
        self,
        workers: Workers,
        board: Board,
        valuer: Valuer,
        budget: Budget,
        seed: int | str,
        on_progress: Callable[[int], None] = lambda simulations: None,
    ) -> None:
        self._board = board
        self._budget = budget
        self._rng = Random(seed)
        self._simulator = Simulator(workers, board, valuer, on_progress)
        self._began = time.time()
        self._screened: list[Contender] = []
        self._examined = 0

    def run(self, wagers: Sequence[Wager], seeds: Sequence[Candidate] = ()) -> SearchResult:
        """Run the search.

        `seeds` are simulated before anything else. New throws carry one of `wagers`.
        """
        most = self._budget.candidates
        self._screen(list(dict.fromkeys(seeds))[:most], by_share=0.9)
        found_winner = False
        if wagers:
            fresh = fresh_controls(self._rng, self._board)
            while (
                not found_winner and (room := math.ceil(_FRESH_SHARE * most) - self._examined) > 0
            ):
                batch = [
                    Candidate(controls, wagers[number % len(wagers)])
                    for number, controls in enumerate(islice(fresh, min(room, self._stride)))
                ]
                if not self._screen(batch, by_share=0.35):
                    break
                found_winner = self._has_winner()
            for share in (0.5, 1.0) * (not found_winner):
                self._screen(self._nudges(round(share * (most - self._examined)), wagers), 0.5)
        finalists = self._race() if self._screened else []
        simulator = self._simulator
        is_cut_short = simulator.ran_out_of_time or not finalists
        return SearchResult(
            finalists=finalists,
            examined=self._examined,
            simulations=simulator.simulations,
            faults=simulator.faults,
            seconds=time.time() - self._began,
            stopped_by="search_budget_stop"
            if is_cut_short
            else "winner"
            if found_winner
            else "complete",
        )

    @property
    def _stride(self) -> int:
        return 24 if self._budget.good_enough_e8 is not None else 600

    def _deadline(self, share: float) -> float:
        return self._began + share * self._budget.seconds

    def _has_winner(self) -> bool:
        enough = self._budget.good_enough_e8
        return enough is not None and any(each.mean_gain_e8 >= enough for each in self._screened)

    def _screen(self, candidates: list[Candidate], by_share: float) -> bool:
        """Simulate the candidates once each, and return whether there was time for all."""
        if not candidates:
            return True
        simulator = self._simulator
        before = simulator.simulations + simulator.cost_of_passing(EXPECTED)
        trials = simulator.run([(EXPECTED, candidates)], self._deadline(by_share))
        ran = max(simulator.simulations - before, 0)
        self._examined += ran
        self._screened += [
            Contender(candidate, [trial]) for (_, candidate), trial in trials.items()
        ]
        return ran == len(candidates)

    def _nudges(self, count: int, wagers: Sequence[Wager]) -> list[Candidate]:
        parents = sorted(self._screened, key=_discounted_gain, reverse=True)[
            : max(_LEAST_PARENTS, count // 6)
        ]
        nudged = []
        for number in range(count if parents else 0):
            parent = parents[number % len(parents)].candidate
            # A ball's mass matters only in a collision, so a line often works at another stake.
            keeps_stake = parent.wager in wagers and self._rng.random() < 0.7
            nudged.append(
                Candidate(
                    nudge(self._rng, parent.controls, self._board.physics),
                    parent.wager if keeps_stake else self._rng.choice(wagers),
                    tags=("refined",),
                )
            )
        return nudged

    def _race(self) -> list[Contender]:
        simulator = self._simulator
        ranked = sorted(self._screened, key=_discounted_gain, reverse=True)
        invited = reserved_finalists(ranked)
        self._try(
            [(future, [each]) for each in invited for future in each.candidate.futures], invited
        )
        total = self._budget.simulations
        left = total - simulator.simulations
        last_size = max(2, round(_LAST_FIELD * math.sqrt(max(left, 0))))
        first_size = max(last_size, round(_FIRST_FIELD * math.sqrt(max(left, 0))))
        scenarios = rival_scenarios(self._rng, self._board, ranked[0].candidate.wager)
        field = ranked
        for heat in range(_HEATS):
            size = round(first_size * (last_size / first_size) ** (heat / (_HEATS - 1)))
            field = list(dict.fromkeys([*field[:size], *(g for g in invited if g in field)]))
            cost = len(field) + simulator.cost_of_passing(Scenario("another", 1.0))
            rounds = (total - simulator.simulations) // (_HEATS - heat) // max(cost, 1)
            field = self._try([(each, field) for each in islice(scenarios, max(rounds, 0))], field)
            field.sort(key=lambda each: each.mean_gain_e8, reverse=True)
        return field

    def _try(
        self, work: list[tuple[Scenario, list[Contender]]], field: list[Contender]
    ) -> list[Contender]:
        """Run the scenarios, and return the field less any that the engine could not run."""
        trials = self._simulator.run(
            [(scenario, [each.candidate for each in entrants]) for scenario, entrants in work],
            self._deadline(1.0),
        )
        is_late = time.time() >= self._deadline(1.0)
        fit = list(field)
        for scenario, entrants in work:
            results = {each: trials.get((scenario, each.candidate)) for each in entrants}
            # A scenario that the deadline cut short would favour whoever was run first.
            if not any(results.values()) or (is_late and not all(results.values())):
                continue
            for each, trial in results.items():
                if trial:
                    each.trials.append(trial)
                elif each in fit:
                    fit.remove(each)
        return fit


def _discounted_gain(contender: Contender) -> float:
    """Return the gain on today's board, discounted by how long the ball is in flight."""
    trial = contender.trials[0]
    survival = 0.5 ** (trial.flight_frames / _SURVIVAL_HALF_LIFE_FRAMES)
    return float(trial.gain_e8 * survival if trial.gain_e8 > 0 else trial.gain_e8)


def reserved_finalists(ranked: list[Contender]) -> list[Contender]:
    """Return the sure finalists: a manager's, and the best of each source, asset and hole.

    With these in the final, an overlay or a strategy has a real choice, and the search itself
    need know nothing of either.
    """
    best_of: dict[Hashable, Contender] = {}
    for each in ranked:
        candidate, trial = each.candidate, each.trials[0]
        kinds: Iterable[Hashable] = [candidate] if candidate.source == "manager" else []
        if trial.gain_e8 > 0:
            kinds = [*kinds, candidate.source, candidate.wager.asset, trial.hole]
        for kind in kinds:
            best_of.setdefault(kind, each)
    return list(dict.fromkeys(best_of.values()))
