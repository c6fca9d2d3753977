"""The search for a map on which any later throw rewrites the game.

There, simulating one future says nothing of another, so every simulation goes on the board as it
stands. What a throw is worth if somebody follows needs no physics: every ball's hole is then as
good as drawn afresh.

On V1 Classic the flippers' mass depends on the whole pot, which is why. There, if the last ball's
mass is wrong by one part in a million, half of the balls end in another type of hole. So after the
chain gives a throw an unpredicted mass, the planner goes by the odds alone for a time.
"""

import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, cycle, islice
from random import Random

from agents.planner.search.candidate import Candidate, Contender, Scenario, Trial
from agents.planner.search.samplers import rival_scenarios
from agents.planner.search.simulator import Simulator, Valuer
from agents.planner.search.staged_search import EXPECTED, Budget, SearchResult, reserved_finalists
from agents.planner.search.study import all_launches
from agents.planner.search.throw_estimate import ThrowEstimate
from agents.planner.search.workers import Workers
from shared.collider.board import Board, Wager
from shared.collider.engines import Landings
from shared.collider.map_knowledge import Region

_FINALISTS_PER_STAKE = 3
_DRAWS = 32
_LEAST_STRIDE = 6


class LastThrowSearch:
    def __init__(
        self,
        workers: Workers,
        board: Board,
        valuer: Valuer,
        budget: Budget,
        seed: int | str,
        on_progress: Callable[[int], None],
        estimate: ThrowEstimate,
    ) -> None:
        self._board = board
        self._valuer = valuer
        self._budget = budget
        self._seed = seed
        self._estimate = estimate
        self._simulator = Simulator(workers, board, valuer, on_progress)
        self._if_followed: dict[Wager, dict[int, Trial]] = {}

    def run(self, wagers: Sequence[Wager], seeds: Sequence[Candidate] = ()) -> SearchResult:
        began, budget, simulator = time.time(), self._budget, self._simulator
        self._if_followed = {wager: self._sample_if_followed(wager) for wager in wagers}
        # With no faith in the simulation, the best of many throws is no better than any other.
        few = len(seeds) + len(wagers) * _FINALISTS_PER_STAKE
        most = budget.candidates if self._estimate.exact_chance else min(budget.candidates, few)
        queue = islice(chain(dict.fromkeys(seeds), self._fresh(wagers)), most)
        # On a slow machine the random draws alone could use up a search made at the last moment.
        deadline = max(began + budget.seconds, time.time() + budget.seconds / 2)
        stride, stopped_by = _LEAST_STRIDE, "complete"
        screened: list[Contender] = []
        passing = simulator.cost_of_passing(EXPECTED)
        while stopped_by == "complete" and (batch := list(islice(queue, stride))):
            trials = simulator.run([(EXPECTED, batch)], deadline)
            screened += [Contender(each, [trial]) for (_, each), trial in trials.items()]
            enough = budget.good_enough_e8
            if simulator.ran_out_of_time:
                stopped_by = "search_budget_stop"
            elif enough is not None and any(each.gain_e8 >= enough for each in trials.values()):
                stopped_by = "winner"
            # Stakes are run one after another, so a batch cut short would leave some untried.
            time_left = (deadline - time.time()) / max(time.time() - began, 1e-6)
            fits = simulator.simulations * time_left / 2
            stride = (
                _LEAST_STRIDE if enough is not None else int(min(max(fits, _LEAST_STRIDE), most))
            )
        return SearchResult(
            finalists=[self._weighed(each) for each in _finalists(screened)],
            examined=max(simulator.simulations - passing, 0),
            simulations=simulator.simulations,
            faults=simulator.faults,
            seconds=time.time() - began,
            stopped_by=stopped_by if screened else "search_budget_stop",
        )

    def _fresh(self, wagers: Sequence[Wager]) -> Iterator[Candidate]:
        rng, learnt = Random(self._seed), self._estimate.known.regions
        regions: Sequence[Region] = learnt or [all_launches(self._board.physics)]
        tags = ("learnt-region",) if learnt else ()
        for wager in cycle(wagers):
            yield Candidate(rng.choice(regions).draw(rng), wager, tags=tags)

    def _weighed(self, contender: Contender) -> Contender:
        candidate, exact, chance = (
            contender.candidate,
            contender.trials[0],
            self._estimate.exact_chance,
        )
        if candidate.wager not in self._if_followed:
            self._if_followed[candidate.wager] = self._sample_if_followed(candidate.wager)
        by_hole = self._if_followed[candidate.wager]
        followed = [
            replace(
                by_hole[hole], scenario=Scenario(f"rewritten_hole_{hole}", (1 - chance) * share)
            )
            for hole, share in self._estimate.own_holes(candidate.controls).items()
            if hole in by_hole
        ]
        return Contender(candidate, [replace(exact, scenario=Scenario("last", chance)), *followed])

    def _sample_if_followed(self, wager: Wager) -> dict[int, Trial]:
        """Return the throw's mean result for each hole it may end in, if a rival follows.

        Every stake is tried against the same random draws.
        """
        rng, value = Random(f"{self._seed} lots"), self._valuer.value
        usual, last = self._estimate.known.holes, self._estimate.last_holes()
        launch = all_launches(self._board.physics).draw(rng).launch(self._board.physics)
        results: dict[int, list[tuple[int, int, int]]] = {hole: [] for hole in usual}
        index = len(self._board.throws)
        for future in islice(rival_scenarios(rng, self._board, wager), _DRAWS):
            scenario = Scenario("followed", 1.0, after=future.after)
            passed, thrown = (scenario.board(self._board, own) for own in (None, (wager, launch)))
            others = rng.choices(list(usual), list(usual.values()), k=len(passed.throws) - 1)
            others += rng.choices(list(last), list(last.values()))
            if_passed = value(passed, others)[0]
            for hole, each in results.items():
                pnl, kept = value(thrown, [*others[:index], hole, *others[index:]])
                each.append((pnl, pnl - if_passed, kept))
        ends = (self._board.last_frame,) * len(thrown.throws)
        return {
            hole: Trial(
                *(
                    scenario,
                    thrown,
                    index,
                    Landings((*others[:index], hole, *others[index:]), ends),
                ),
                *(round(statistics.fmean(column)) for column in zip(*each, strict=True)),
            )
            for hole, each in results.items()
        }


def _finalists(screened: list[Contender]) -> list[Contender]:
    """Return the best of each stake, since the best stake depends on the chance of being last."""
    by_gain = sorted(screened, key=lambda each: each.mean_gain_e8, reverse=True)
    by_stake: dict[Wager, list[Contender]] = {}
    for each in by_gain:
        by_stake.setdefault(each.candidate.wager, []).append(each)
    best = (each for alike in by_stake.values() for each in alike[:_FINALISTS_PER_STAKE])
    return list(dict.fromkeys([*best, *reserved_finalists(by_gain)]))
