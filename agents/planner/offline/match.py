"""Seeded games that set the planner against the reference search and against random throws.

All three meet the same board, the same slip in the queue and the same rivals, with the same stake.
None is told what the rivals will do, nor how many will follow.
"""

import math
import statistics
from collections.abc import Sequence
from concurrent.futures import Executor, Future
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path
from random import Random
from typing import Any

from agents.planner.choosing.choice import Shortlist, choose
from agents.planner.choosing.ranking import RISKS, Ranker
from agents.planner.search.reference import reference_launch
from agents.planner.search.simulator import Valuer
from agents.planner.search.throw_estimate import ThrowEstimate
from agents.planner.search.workers import Workers
from shared.clock import now
from shared.collider.board import Board, Wager
from shared.collider.engines import load_engine
from shared.collider.map_knowledge import MapKnowledge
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
FOLLOWERS = 3
_EARLIER_THROWS, _RIVALS = (5, 10, 20), 8
USER = rival_id("the player")


@dataclass(frozen=True)
class Table:
    board: Board
    """The board, with no throws."""
    prices: dict[str, Fraction]
    """Each asset's unit price. The players stake the first asset."""
    known: MapKnowledge


@dataclass(frozen=True)
class Played:
    profit_e8: dict[str, int]
    simulations: int
    """The number of simulations that the planner ran."""
    passed: bool


class _Inline(Executor):
    """An executor that runs each job at once, since the games already run in parallel."""

    def submit(self, job: Any, /, *args: Any, **kwargs: Any) -> Future[Any]:
        future: Future[Any] = Future()
        future.set_result(job(*args, **kwargs))
        return future


def planned(
    wasm: Path | None,
    board: Board,
    prices: dict[str, Fraction],
    wagers: Sequence[Wager],
    simulations: int,
    seed: str,
    estimate: ThrowEstimate | None,
) -> Shortlist:
    """Return the planner's choice with the default settings, and this many simulations."""
    profile = PlannerSettings().profile
    risk = RISKS[profile.effective.risk_mode]
    budget = risk.budget(int(simulations / risk.simulations_per_candidate), math.inf)
    if estimate:
        budget = replace(budget, candidates=simulations)
    workers, ranker = Workers(wasm, _Inline(), 1), Ranker(board, profile, now())
    return choose(
        workers, ranker, Valuer(USER, prices), wagers, [], budget, seed, estimate=estimate
    )


def play_game(
    wasm: Path | None,
    table: Table,
    seed: str,
    simulations: int,
    rivals_search: bool,
    followers: int = FOLLOWERS,
) -> Played:
    """Play one seeded game with each player.

    With no followers nobody slips in ahead either: the throw is last, on the board as seen.
    """
    engine, prices = load_engine(wasm), table.prices
    asset = next(iter(prices))
    amount = max(round(STAKE_USD * E8 / prices[asset]), 1)
    wager, valuer = Wager(USER, asset, amount, int(amount * prices[asset])), Valuer(USER, prices)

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
    slips = rng.choices(range(len(SLIP_WEIGHTS)), SLIP_WEIGHTS)[0]
    slipped = with_rivals(seen, "slip", slips if followers else 0)

    estimate = ThrowEstimate(table.known, "idle", now()) if table.known.is_rewritten else None
    choice = planned(wasm, seen, prices, [wager], simulations, f"{seed} planner", estimate)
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
        board = with_rivals(slipped.plus(wager, launch), "later", followers)
        return valuer.value(board, engine.run(board).outcome(board).holes)[0]

    profits = {player: profit(launch) for player, launch in launches.items()}
    return Played(profits, choice.searched.simulations, passed=choice.chosen is None)


def paired(gains_e8: Sequence[int]) -> dict[str, Any]:
    gains = [gain / E8 for gain in gains_e8]
    gain, interval = statistics.fmean(gains), None
    # The normal approximation says nothing useful of a handful of games.
    if len(gains) >= 30:
        margin = 1.96 * statistics.stdev(gains) / math.sqrt(len(gains))
        interval = [gain - margin, gain + margin]
    return {"usd": gain, "interval_95": interval}


def summarise(games: Sequence[Played]) -> dict[str, Any]:
    def gain_over(player: str) -> dict[str, Any]:
        return paired([game.profit_e8["planner"] - game.profit_e8[player] for game in games])

    means = {p: statistics.fmean(game.profit_e8[p] / E8 for game in games) for p in PLAYERS}
    gain = gain_over("reference")
    share = gain["usd"] / abs(means["reference"]) if means["reference"] else None
    return {
        "games": len(games),
        "profit_per_game": means,
        "paired_gain": gain | {"share_of_reference": share},
        "gain_over_random": gain_over("random"),
        "planner_simulations": statistics.fmean(game.simulations for game in games),
        "planner_passes": sum(game.passed for game in games),
    }
