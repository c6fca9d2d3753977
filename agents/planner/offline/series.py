"""A match's games, spread over the workers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from agents.planner.offline import match, whole_game
from agents.planner.search.workers import Workers
from shared.clock import now
from shared.collider.game_close import REMEMBERED_ATTEMPTS, Attempt

_GAMES_AT_ONCE = 8
"""Whole games that are played before the planner learns from them, on any number of workers."""


@dataclass(frozen=True)
class Series:
    workers: Workers
    tables: Sequence[match.Table]
    games: int
    seed: int
    simulations: int

    def single_throws(
        self, kinds: Sequence[str], followers: int, on_progress: Callable[[int], None]
    ) -> dict[str, Any]:
        submit = self.workers.executor.submit
        jobs = [
            (kind, submit(match.play_game, *self._terms(kind, n), kind == "searching", followers))
            for kind in kinds
            for n in range(self.games)
        ]
        played: dict[str, list[match.Played]] = {kind: [] for kind in kinds}
        for done, (kind, job) in enumerate(jobs, 1):
            played[kind].append(job.result())
            on_progress(done)
        overall = match.summarise([game for each in played.values() for game in each])
        by_rivals = {kind: match.summarise(each) for kind, each in played.items()}
        return {"followers": followers} | overall | {"by_rivals": by_rivals}

    def whole_games(self, on_progress: Callable[[int], None]) -> dict[str, Any]:
        submit, at = self.workers.executor.submit, now()
        played: list[whole_game.PlayedWhole] = []
        past: list[Attempt] = []
        for first in range(0, self.games, _GAMES_AT_ONCE):
            jobs = [
                submit(whole_game.play_whole_game, *self._terms("whole", number), at, past)
                for number in range(first, min(first + _GAMES_AT_ONCE, self.games))
            ]
            for job in jobs:
                played.append(job.result())
                past = [*played[-1].planner.attempts, *past][:REMEMBERED_ATTEMPTS]
                on_progress(len(played))
        return whole_game.summarise(played)

    def _terms(self, kind: str, number: int) -> tuple[Path | None, match.Table, str, int]:
        table = self.tables[number % len(self.tables)]
        return self.workers.wasm, table, f"{self.seed} {kind} {number}", self.simulations
