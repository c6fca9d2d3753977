"""Searches a board and picks a verified throw, for the cycle, `plan` and `match`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from random import Random

from agents.planner.choosing.ranking import Ranked, Ranker
from agents.planner.search.candidate import Candidate
from agents.planner.search.last_throw import LastThrowSearch
from agents.planner.search.simulator import Valuer
from agents.planner.search.staged_search import Budget, Search, SearchResult
from agents.planner.search.throw_estimate import ThrowEstimate
from agents.planner.search.workers import WorkerPool
from mesh.errors import MeshError
from shared.collider.board import Wager
from shared.collider.engines import load_engine


@dataclass(frozen=True)
class Shortlist:
    ranked: list[Ranked]
    searched: SearchResult

    @property
    def chosen(self) -> Ranked | None:
        """The throw to make, or None to pass."""
        return self.ranked[0] if self.ranked and self.ranked[0].is_worthwhile else None


def choose(
    pool: WorkerPool,
    ranker: Ranker,
    valuer: Valuer,
    wagers: Sequence[Wager],
    seeds: Sequence[Candidate],
    budget: Budget,
    seed: int | str,
    on_progress: Callable[[int], None] = lambda simulations: None,
    *,
    at_random: bool = False,
    estimate: ThrowEstimate | None = None,
) -> Shortlist:
    """Search and rank throws.

    The winner is run again with no shortcut, and if that differs, the search is redone.

    An `estimate` is given on a map where any later throw rewrites the game.
    """
    board, engine = ranker.board, load_engine(pool.wasm)
    for _ in range(2):
        with pool.engage(budget.seconds) as workers:
            terms = (workers, board, valuer, budget, seed, on_progress)
            search = LastThrowSearch(*terms, estimate) if estimate else Search(*terms)
            searched = search.run(wagers, seeds)
        choice = Shortlist(ranker.rank(searched.finalists), searched)
        if at_random and choice.chosen:
            # Still only among those worth making: a neutral baseline need not be a losing one.
            worthwhile = sum(each.is_worthwhile for each in choice.ranked)
            choice.ranked.insert(0, choice.ranked.pop(Random(seed).randrange(worthwhile)))
        if choice.chosen is None:
            return choice
        candidate = choice.chosen.candidate
        thrown = board.plus(candidate.wager, candidate.controls.launch(board.physics))
        if engine.run(thrown).outcome(thrown) == choice.chosen.contender.trials[0].outcome:
            return choice
        engine.distrust_shortcuts(board)
        budget = replace(budget, seconds=budget.seconds - searched.seconds)
    raise MeshError("The engine gives different results for the same throw, so it cannot be used.")
