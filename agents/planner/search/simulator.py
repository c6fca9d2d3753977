"""Running candidates on workers, and pricing what comes back."""

import math
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path

from agents.planner.search.candidate import Candidate, Scenario, Trial
from agents.planner.search.workers import Workers
from mesh.errors import MeshError
from shared.collider.board import Board, Wager
from shared.collider.engines import EngineFault, Landings, load_engine
from shared.collider.settlement import NEVER_ENTERED, TO_PLAYERS, Prices, settle
from shared.collider.throws import Launch

_SMALLEST_BATCH, _LARGEST_BATCH = 4, 100


@dataclass(frozen=True)
class Valuer:
    user: str
    prices: Prices
    kept_assets: Collection[str] = ()

    def value(self, board: Board, holes: Sequence[int]) -> tuple[int, int]:
        """Return the user's profit on the whole game in USD e8, and the part in kept assets."""
        flows: dict[str, int] = defaultdict(int)
        for throw in board.throws:
            if throw.user == self.user:
                flows[throw.asset] -= throw.amount
        for payout in settle(board.throws, holes, board.rules, board.game.no_winner_policy):
            if payout.kind in TO_PLAYERS and board.throws[payout.throw].user == self.user:
                flows[payout.asset] += payout.amount
        worth = {asset: int(flow * self.prices[asset]) for asset, flow in flows.items()}
        return sum(worth.values()), sum(worth.get(asset, 0) for asset in set(self.kept_assets))


def run_batch(
    wasm: Path | None,
    board: Board,
    index: int,
    launches: list[Launch],
    deadline: float,
    clock: Callable[[], float],
) -> list[Landings | None]:
    """Simulate each launch on a worker, stopping at the deadline."""
    outcomes: list[Landings | None] = []
    runs = load_engine(wasm).vary(board, index, launches)
    while len(outcomes) < len(launches) and clock() < deadline:
        outcomes.append(next(runs))
    return outcomes


def run_plainly(wasm: Path | None, board: Board) -> Landings | None:
    try:
        return load_engine(wasm).run(board).outcome(board)
    except EngineFault:
        return None


@dataclass
class _Batch:
    scenario: Scenario
    board: Board
    index: int
    candidates: list[Candidate]
    outcomes: Future[list[Landings | None]]


class Simulator:
    def __init__(
        self, workers: Workers, board: Board, valuer: Valuer, on_progress: Callable[[int], None]
    ) -> None:
        self._workers = workers
        self._board = board
        self._valuer = valuer
        self._on_progress = on_progress
        self._if_passed: dict[Scenario, int | None] = {}
        self.simulations = 0
        self.faults = 0
        self.ran_out_of_time = False

    def cost_of_passing(self, scenario: Scenario) -> int:
        """Return the simulations, 0 or 1, still needed to value a pass.

        Passing takes a simulation to value only if the planner has something in the game.
        """
        owners = [throw.user for throw in self._board.throws]
        owners += [imagined.wager.user for imagined in scenario.after]
        return int(self._valuer.user in owners and scenario not in self._if_passed)

    def run(
        self, work: Sequence[tuple[Scenario, Sequence[Candidate]]], deadline: float
    ) -> dict[tuple[Scenario, Candidate], Trial]:
        """Simulate each candidate in its scenario.

        A pair is missing from the answer if time ran out, or the engine could not run it.
        """
        executor, wasm = self._workers.executor, self._workers.wasm
        passes, batches = {}, []
        size = math.ceil(sum(len(candidates) for _, candidates in work) / self._workers.count)
        size = min(max(size, _SMALLEST_BATCH), _LARGEST_BATCH)
        for scenario, candidates in work:
            if time.time() >= deadline:
                self.ran_out_of_time = True
                break
            if self.cost_of_passing(scenario):
                board = scenario.board(self._board, None)
                passes[scenario] = board, executor.submit(run_plainly, wasm, board)
            batches += self._submit(scenario, candidates, size, deadline)
        for scenario, (board, future) in passes.items():
            self.simulations += 1
            values = self._value(board, future.result())
            self._if_passed[scenario] = values[0] if values else None
        return {pair: trial for batch in batches for pair, trial in self._collect(batch).items()}

    def _submit(
        self, scenario: Scenario, candidates: Sequence[Candidate], size: int, deadline: float
    ) -> list[_Batch]:
        by_wager: dict[Wager, list[Candidate]] = defaultdict(list)
        for candidate in candidates:
            by_wager[candidate.wager].append(candidate)
        batches = []
        index = len(self._board.throws) + len(scenario.before)
        for wager, alike in by_wager.items():
            launches = [each.controls.launch(self._board.physics) for each in alike]
            board = scenario.board(self._board, (wager, launches[0]))
            for start in range(0, len(alike), size):
                job = (self._workers.wasm, board, index, launches[start : start + size])
                future = self._workers.executor.submit(
                    run_batch, *job, deadline, self._workers.clock
                )
                batches.append(_Batch(scenario, board, index, alike[start : start + size], future))
        return batches

    def _collect(self, batch: _Batch) -> dict[tuple[Scenario, Candidate], Trial]:
        outcomes = batch.outcomes.result()
        self.simulations += len(outcomes)
        self.ran_out_of_time |= len(outcomes) < len(batch.candidates)
        self._on_progress(self.simulations)
        if_passed = self._if_passed.get(batch.scenario, 0)
        trials = {}
        for candidate, outcome in zip(batch.candidates, outcomes, strict=False):
            values = self._value(batch.board, outcome)
            if outcome and values and if_passed is not None:
                if outcome.holes[batch.index] != NEVER_ENTERED:
                    trials[batch.scenario, candidate] = Trial(
                        *(batch.scenario, batch.board, batch.index, outcome),
                        pnl_e8=values[0],
                        gain_e8=values[0] - if_passed,
                        kept_e8=values[1],
                    )
            else:
                self.faults += 1
        return trials

    def _value(self, board: Board, outcome: Landings | None) -> tuple[int, int] | None:
        try:
            return self._valuer.value(board, outcome.holes) if outcome else None
        except MeshError:
            return None
