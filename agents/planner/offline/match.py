"""Seeded games that set the planner against the reference search and against random throws.

All three meet the same board, the same slip in the queue and the same rivals, with the same stake.
None is told what the rivals will do.
"""

import math
import statistics
from collections.abc import Sequence
from concurrent.futures import Executor, Future
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from random import Random
from typing import Any

from agents.planner.choosing.choice import choose
from agents.planner.choosing.ranking import RISKS, Ranker
from agents.planner.search.reference import reference_launch
from agents.planner.search.simulator import Valuer
from agents.planner.search.workers import Workers
from shared.clock import now
from shared.collider.board import Board, Wager
from shared.collider.engines import load_engine
from shared.collider.rivals import (
    SLIP_WEIGHTS,
    random_controls,
    random_wager,
    rival_id,
    rival_launch,
)
from shared.collider.settings import PlannerSettings
from shared.collider.throws import Launch
from shared.collider.units import E8

PLAYERS = ("planner", "reference", "random")
STAKE_USD = 5
_EARLIER_THROWS, _LATER_THROWS, _RIVALS = (5, 10, 20), 3, 8
_USER = rival_id("the player")


@dataclass(frozen=True)
class Table:
    board: Board
    """With no throws."""
    prices: dict[str, Fraction]
    """The players stake the first asset."""


@dataclass(frozen=True)
class Played:
    profit_e8: dict[str, int]
    simulations: int
    """The planner's. The reference always uses its whole allowance."""
    passed: bool


class _Inline(Executor):
    """Games run side by side, so the search within each needs no workers of its own."""

    def submit(self, job: Any, /, *args: Any, **kwargs: Any) -> Future[Any]:
        future: Future[Any] = Future()
        future.set_result(job(*args, **kwargs))
        return future


def play_game(
    wasm: Path | None, table: Table, seed: str, simulations: int, rivals_search: bool
) -> Played:
    engine, prices = load_engine(wasm), table.prices
    asset = next(iter(prices))
    amount = max(round(STAKE_USD * E8 / prices[asset]), 1)
    wager, valuer = Wager(_USER, asset, amount, int(amount * prices[asset])), Valuer(_USER, prices)

    def with_rivals(board: Board, stage: str, count: int) -> Board:
        for number in range(count):
            rng = Random(f"{seed} {stage} {number}")
            rival = rng.randrange(_RIVALS)
            stake = random_wager(rng, rival_id(rival), prices)
            searches = rivals_search and rival % 2
            board = board.plus(stake, rival_launch(rng, board, stake, engine if searches else None))
        return board

    rng = Random(seed)
    seen = with_rivals(table.board, "earlier", rng.choice(_EARLIER_THROWS))
    slipped = with_rivals(seen, "slip", rng.choices(range(len(SLIP_WEIGHTS)), SLIP_WEIGHTS)[0])

    profile = PlannerSettings().profile
    risk = RISKS[profile.effective.risk_mode]
    budget = risk.budget(int(simulations / risk.simulations_per_candidate), math.inf)
    workers, ranker = Workers(wasm, _Inline(), 1), Ranker(seen, profile, now())
    choice = choose(workers, ranker, valuer, [wager], [], budget, f"{seed} planner")
    launches = {
        "planner": choice.chosen.candidate.controls.launch(seen.physics) if choice.chosen else None,
        "reference": reference_launch(
            Random(f"{seed} reference"), engine, seen, wager, simulations
        ),
        "random": random_controls(rng, seen.physics).launch(seen.physics),
    }

    def profit(launch: Launch | None) -> int:
        if launch is None:
            return 0
        board = with_rivals(slipped.plus(wager, launch), "later", _LATER_THROWS)
        return valuer.value(board, engine.run(board).outcome(board).holes)[0]

    profits = {player: profit(launch) for player, launch in launches.items()}
    return Played(profits, choice.searched.simulations, passed=choice.chosen is None)


def summarise(games: Sequence[Played]) -> dict[str, Any]:
    means = {p: statistics.fmean(game.profit_e8[p] / E8 for game in games) for p in PLAYERS}
    gains = [(game.profit_e8["planner"] - game.profit_e8["reference"]) / E8 for game in games]
    gain, interval = statistics.fmean(gains), None
    # The normal approximation says nothing useful of a handful of games.
    if len(gains) >= 30:
        margin = 1.96 * statistics.stdev(gains) / math.sqrt(len(gains))
        interval = [gain - margin, gain + margin]
    return {
        "games": len(games),
        "profit_per_game": means,
        "paired_gain": {
            "usd": gain,
            "interval_95": interval,
            "share_of_reference": gain / abs(means["reference"]) if means["reference"] else None,
        },
        "planner_simulations": statistics.fmean(game.simulations for game in games),
        "planner_passes": sum(game.passed for game in games),
    }
