"""Whole games, block by block under the map's closing rules, against rivals that also wait.

The planner plays each game twice, with the default limits: as it does live, and as an eager player
that throws whenever its cooldown allows. Time is counted, not measured, so a seed fixes the result.

On a map that later throws do not rewrite, the two are the same player. Both have it easier than
they would live: every search gets all its simulations, on the board as it is when the search ends,
and the stop-loss starts afresh in each game.
"""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from random import Random
from typing import Any

from agents.planner.choosing.prices import Quote
from agents.planner.choosing.stake_limits import StakeLimits
from agents.planner.choosing.timing import Pace, Turn, search_turn
from agents.planner.offline.match import USER, Table, paired, planned
from agents.planner.search.simulator import Valuer
from agents.planner.search.throw_estimate import ThrowEstimate
from mesh.errors import MeshError
from shared.collider.board import Board, Wager
from shared.collider.chain import GameStatus, GameSummary
from shared.collider.engines import Engine, load_engine
from shared.collider.game_close import Attempt, Countdown, Stage, after_throw, in_blocks
from shared.collider.map_knowledge import MapKnowledge
from shared.collider.rivals import (
    OPENING_THROWS,
    RIVAL_TRIES,
    THROW_CHANCE,
    random_controls,
    random_wager,
    rival_id,
)
from shared.collider.settings import PlannerSettings
from shared.collider.throws import Launch
from shared.collider.units import E8

WAITING_RIVALS = 2
_PACE = Pace(block_s=1.0, latency_s=1.0, search_s=2.0)
_RIVAL_LEADS, _RIVAL_THROWS = (2, 3, 4), 2
"""How many blocks before the deadline a waiting rival looks, and how often it throws in a game."""
_MOST_BLOCKS = 2000
_SETTINGS = PlannerSettings()
_COOLDOWN_S = (_SETTINGS.min_millis_between_live_throws or 0) / 1000


@dataclass(frozen=True)
class Outcome:
    profit_e8: int
    staked_e8: int
    attempts: list[Attempt]
    """The planner's throws, newest first."""


@dataclass(frozen=True)
class PlayedWhole:
    planner: Outcome
    eager: Outcome


@dataclass
class _Game:
    engine: Engine
    table: Table
    seed: str
    board: Board
    height: int = 0
    countdown: Countdown | None = None
    sent: list[tuple[Wager, Launch]] = field(default_factory=list)
    """The throws that land in the next block, in any order."""

    def next_block(self) -> bool:
        """Advance one block, and return whether the game is still open."""
        self.height += 1
        if self.countdown and self.height >= self.countdown.deadline:
            return False
        if self.height > _MOST_BLOCKS:
            raise MeshError(f"A game on this map was still open after {_MOST_BLOCKS:,} blocks.")
        rng = Random(f"{self.seed} block {self.height}")
        for _ in range(OPENING_THROWS if self.height == 1 else rng.random() < THROW_CHANCE):
            wager = random_wager(rng, rival_id(f"blind {rng.randrange(6)}"), self.table.prices)
            self.sent.append((wager, self._any_launch(rng)))
        rng.shuffle(self.sent)
        while self.sent:
            self.board = self.board.plus(*self.sent.pop())
            if len(self.board.throws) >= self.board.game.min_throws:
                extensions = self.countdown.extensions if self.countdown else 0
                self.countdown = after_throw(in_blocks(self.board.game), 0, extensions, self.height)
        return True

    def let_rivals_wait(self) -> None:
        """Let each waiting rival that is not last send the best paid of a dozen throws."""
        for number in range(WAITING_RIVALS if self.countdown else 0):
            assert self.countdown is not None
            user, deadline = rival_id(f"waiting {number}"), self.countdown.deadline
            owners = [throw.user for throw in self.board.throws]
            rng = Random(f"{self.seed} waiting {number} {deadline} {owners.count(user)}")
            is_due = deadline - self.height == rng.choice(_RIVAL_LEADS)
            if is_due and owners[-1] != user and owners.count(user) < _RIVAL_THROWS:
                self.sent.append(self._best_paid(rng, random_wager(rng, user, self.table.prices)))

    def summary(self) -> GameSummary:
        return GameSummary(
            game_id=rival_id(self.seed),
            status=GameStatus.ARMED if self.countdown else GameStatus.OPEN,
            throws=len(self.board.throws),
            created_height=0,
            close_deadline_height=self.countdown.deadline if self.countdown else None,
        )

    def _best_paid(self, rng: Random, wager: Wager) -> tuple[Wager, Launch]:
        launches = [self._any_launch(rng) for _ in range(RIVAL_TRIES)]
        board, valuer = self.board.plus(wager, launches[0]), Valuer(wager.user, self.table.prices)
        outcomes = self.engine.vary(board, len(self.board.throws), launches)
        paid = [valuer.value(board, each.holes)[0] if each else -math.inf for each in outcomes]
        return wager, launches[paid.index(max(paid))]

    def _any_launch(self, rng: Random) -> Launch:
        return random_controls(rng, self.board.physics).launch(self.board.physics)


@dataclass
class _Player:
    """The planner in a simulated game.

    It waits for the close only if `known` says that later throws rewrite the map.
    """

    wasm: Path | None
    game: _Game
    simulations: int
    known: MapKnowledge | None
    at: datetime
    past: Sequence[Attempt]
    free_at: int = 0
    done_at: int | None = None
    search: tuple[Board, Stage, int] | None = None
    """The board being searched, and the block in which the search ends."""
    made: list[tuple[Stage, Board]] = field(default_factory=list)

    def act(self) -> None:
        game = self.game
        if self.search and self.search[0] is not game.board and self.search[1] != "early":
            self.search = None
        if not self.search and game.height >= self.free_at and isinstance(t := self._turn(), Turn):
            self.search = game.board, t.stage, game.height + int(t.seconds / _PACE.block_s)
        if self.search and game.height >= self.search[2]:
            stage, self.search = self.search[1], None
            self._throw(stage)

    def outcome(self) -> Outcome:
        board = self.game.board
        holes = self.game.engine.run(board).outcome(board).holes
        own = [index for index, throw in enumerate(board.throws) if throw.user == USER]
        attempts = [
            Attempt(
                ts=self.at,
                stage=stage,
                has_predicted_mass=True,
                was_last=len(board.throws) == len(searched.throws) + 1,
                hole=holes[index],
                last_hole=None if board.throws[-1].user == USER else holes[-1],
            )
            for index, (stage, searched) in zip(own, self.made, strict=False)
        ]
        profit_e8 = Valuer(USER, self.game.table.prices).value(board, holes)[0]
        return Outcome(profit_e8, sum(board.throws[i].value_usd_e8 for i in own), attempts[::-1])

    def _turn(self) -> Turn | str:
        game = self.game
        if self.known and self.known.is_rewritten:
            return search_turn(game.summary(), game.board.game, game.height, _PACE, self.done_at)
        return Turn("early", _PACE.search_s)

    def _throw(self, stage: Stage) -> None:
        game, board, prices = self.game, self.game.board, self.game.table.prices
        asset = next(iter(prices))
        staked_e8 = sum(throw.value_usd_e8 for throw in board.throws if throw.user == USER)
        limits = StakeLimits(
            _SETTINGS.model_copy(update={"asset": asset, "allowed_assets": [asset]}),
            *(USER, {asset: 2**127}, {asset: Quote(prices[asset], "board")}),
            *(board.game.throw_min_value, staked_e8, {asset: staked_e8}),
        )
        estimate = None
        if self.known and self.known.is_rewritten:
            estimate = ThrowEstimate(self.known, stage, self.at, self.past)
        wagers, seed = limits.allowed_stakes().wagers, f"{game.seed} planner {len(board.throws)}"
        chosen = planned(self.wasm, board, prices, wagers, self.simulations, seed, estimate).chosen
        self.done_at = len(board.throws) + bool(chosen)
        if chosen or not estimate:
            self.free_at = game.height + math.ceil(_COOLDOWN_S / _PACE.block_s)
        if chosen:
            candidate = chosen.candidate
            game.sent.append((candidate.wager, candidate.controls.launch(board.physics)))
            self.made.append((stage, board))


def play_whole_game(
    wasm: Path | None,
    table: Table,
    seed: str,
    simulations: int,
    at: datetime,
    past: Sequence[Attempt],
) -> PlayedWhole:
    def play(known: MapKnowledge | None) -> Outcome:
        game = _Game(load_engine(wasm), table, seed, table.board)
        # It comes upon the game at any point of its polling.
        arrives = Random(seed).randrange(math.ceil(_SETTINGS.poll_ms / 1000 / _PACE.block_s))
        player = _Player(wasm, game, simulations, known, at, past, free_at=arrives)
        while game.next_block():
            game.let_rivals_wait()
            player.act()
        return player.outcome()

    eager = play(None)
    return PlayedWhole(play(table.known) if table.known.is_rewritten else eager, eager)


def summarise(games: Sequence[PlayedWhole]) -> dict[str, Any]:
    def figures(outcomes: list[Outcome]) -> dict[str, float]:
        return {
            "profit": statistics.fmean(each.profit_e8 / E8 for each in outcomes),
            "staked": statistics.fmean(each.staked_e8 / E8 for each in outcomes),
            "throws": statistics.fmean(len(each.attempts) for each in outcomes),
            "last": statistics.fmean(any(a.was_last for a in each.attempts) for each in outcomes),
        }

    return {
        "games": len(games),
        "per_game": {
            "planner": figures([game.planner for game in games]),
            "eager": figures([game.eager for game in games]),
        },
        "paired_gain": paired([game.planner.profit_e8 - game.eager.profit_e8 for game in games]),
    }
