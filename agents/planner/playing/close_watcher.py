"""Watching the games that go to whoever throws last, for the moment to search each."""

import asyncio
import math
import statistics
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from agents.planner.choosing.timing import BlockClock, Pace, Turn, search_turn
from agents.planner.context import PlannerContext
from agents.planner.search.staged_search import SearchResult
from mesh.errors import MeshError
from shared.collider.board import Board, Game
from shared.collider.chain import LIVE, GameSummary
from shared.collider.eligibility import Eligibility
from shared.store import collider_throws

_TIMINGS_KEPT = 20
_CALLS_TO_THROW, _UNMEASURED_S = 4, 0.5
"""The guess at a throw's latency, until one has been timed."""
_POLL_EVERY_S = (0.25, 5.0)
_WATCH_ON_S = 60.0
"""How long to keep watching after the last such game closes, since another usually opens."""


@dataclass
class _Awaited:
    rules: Game
    done_at: int | None
    has_woken: bool = False


class CloseWatcher:
    def __init__(self, planner: PlannerContext) -> None:
        self._planner = planner
        self._clock = BlockClock()
        self._games: dict[str, GameSummary] = {}
        self._awaited: dict[str, _Awaited] = {}
        self._wanted_at = -math.inf
        self._reads_s = deque([0.0], _TIMINGS_KEPT)
        self._throws_s: list[float] = []
        self._search_s = self._most_search_s = math.inf

    def __contains__(self, game_id: str) -> bool:
        return game_id in self._awaited

    async def poll(self) -> list[GameSummary]:
        """Fetch and return the live games, and update the block clock."""
        began = time.monotonic()
        games = await self._planner.chain.games(LIVE)
        self._reads_s.append(time.monotonic() - began)
        self._games = {game.game_id: game for game in games}
        self._awaited = {id: each for id, each in self._awaited.items() if id in self._games}
        heights = [h for game in games for h in (game.created_height, game.last_throw_height)]
        if self._awaited:
            self._wanted_at = time.monotonic()
            heights.append(await (await self._planner.connection.release()).height())
        self._clock.see(max(filter(None, heights), default=0), (began + time.monotonic()) / 2)
        return games

    async def load_timings(self, most_search_s: float) -> None:
        self._most_search_s = most_search_s
        if self._is_wanted:
            async with self._planner.database.reading() as tx:
                timed = await collider_throws.acceptances(
                    tx, self._planner.mode.chain, _TIMINGS_KEPT
                )
            self._throws_s = [each.latency_s for each in timed if each.latency_s is not None]

    def admit(self, game_id: str, board: Board, user: str) -> None:
        is_last = bool(board.throws) and board.throws[-1].user == user
        done_at = len(board.throws) if is_last else None
        if game_id in self._games:
            self._awaited.setdefault(game_id, _Awaited(board.game, done_at))

    def turn(self, game_id: str) -> Turn | str:
        """Return the turn to search this game now, or else the reason to wait."""
        if game_id not in self._awaited:
            return "it has closed"
        awaited, height = self._awaited[game_id], self._clock.height(time.monotonic())
        turn = search_turn(
            self._games[game_id], awaited.rules, height, self._pace(), awaited.done_at
        )
        awaited.has_woken &= isinstance(turn, Turn)
        return turn

    async def turn_for_board(self, game_id: str, board: Board) -> Turn | str:
        if game_id in self._games and self._games[game_id].throws != len(board.throws):
            await self.poll()
        return self.turn(game_id)

    def mark_waiting(self, snapshot: Eligibility, target: str | None) -> None:
        for game_id in self._awaited:
            if game_id != target and isinstance(why := self.turn(game_id), str):
                note_waiting(snapshot, game_id, why)

    def note_done(self, game_id: str, throws: int) -> None:
        if game_id in self._awaited:
            self._awaited[game_id].done_at = throws

    def note_search(self, searched: SearchResult, candidates: int) -> None:
        if searched.examined:
            self._search_s = searched.seconds * candidates / searched.examined

    async def watch(self, wake: Callable[[], None]) -> None:
        """Poll between cycles, and call `wake` when a search is due or a new game opens."""
        least, most = _POLL_EVERY_S
        while True:
            await asyncio.sleep(min(max((self._clock.block_s or 1) / 2, least), most))
            if self._is_wanted:
                with suppress(MeshError):  # The next cycle will report it.
                    if await self._needs_cycle():
                        wake()

    @property
    def _is_wanted(self) -> bool:
        return bool(self._awaited) or time.monotonic() - self._wanted_at < _WATCH_ON_S

    async def _needs_cycle(self) -> bool:
        before = set(self._games)
        await self.poll()
        is_needed = not before.issuperset(self._games)
        for game_id, awaited in self._awaited.items():
            if isinstance(self.turn(game_id), Turn) and not awaited.has_woken:
                awaited.has_woken = is_needed = True
        return is_needed

    def _pace(self) -> Pace:
        read_s = statistics.median(self._reads_s)
        throws_s = sorted(self._throws_s) or [_CALLS_TO_THROW * read_s + _UNMEASURED_S]
        # The board is read once more before each throw. Nine throws in ten are this quick.
        latency_s = read_s + throws_s[len(throws_s) * 9 // 10]
        return Pace(self._clock.block_s or 0, latency_s, min(self._search_s, self._most_search_s))


def note_waiting(snapshot: Eligibility, game_id: str, why: str) -> None:
    snapshot.notes.append(f"Game {game_id[:8]} goes to whoever throws last, and {why}.")
    for game in snapshot.per_game:
        if game.game_id == game_id:
            game.eligible, game.reasons = False, [*game.reasons, "waiting_for_close"]
