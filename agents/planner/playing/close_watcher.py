"""Watching the games that go to whoever throws last, for the moment to search each.

The list of games is read about twice a block, which gives the chain's height and a block's length.
Near a close the board and the funds are read ahead too: about eight calls a second with 1 s blocks.
"""

import asyncio
import logging
import math
import threading
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import timedelta

from agents.planner.choosing.timing import (
    BlockClock,
    Delays,
    Pace,
    Turn,
    deadline_of,
    search_turn,
)
from agents.planner.context import PlannerContext
from agents.planner.playing.read_ahead import ReadAhead
from agents.planner.search.staged_search import SearchResult
from mesh.errors import MeshError
from shared.clock import now
from shared.collider.board import Board, Game
from shared.collider.chain import LIVE, GameSummary
from shared.collider.eligibility import Eligibility

log = logging.getLogger(__name__)

_POLL_EVERY_S = (0.25, 5.0)
_MOST_POLLS_AT_ONCE = 3
_FRESH_FOR_S = 1.5
"""For how long a cycle may go by the watcher's list of games, and not ask for its own."""
_WATCH_ON_S = 60.0
"""How long to keep watching after the last such game closes, since another usually opens."""
_QUIET_AFTER_S, _RECONSIDER_AFTER_S = 60.0, 300.0


@dataclass
class _Awaited:
    rules: Game
    done_at: int | None
    has_woken: bool = False
    quiet_at_s: float = field(default_factory=lambda: time.monotonic() + _QUIET_AFTER_S)
    helped_to: int | None = None
    """The number of throws that the planner's last help to start the game brought it to."""
    quiet_decision: str | None = None


class CloseWatcher:
    def __init__(self, planner: PlannerContext) -> None:
        self._planner = planner
        self._clock = BlockClock()
        self._delays = Delays()
        self._games: dict[str, GameSummary] = {}
        self._awaited: dict[str, _Awaited] = {}
        self._searched: tuple[str, int, threading.Event] | None = None
        self._wanted_at = self._listed_at_s = -math.inf
        self._search_s = self.most_search_s = math.inf
        self.closed_blocks = 0
        self.ahead = ReadAhead(planner)

    def __contains__(self, game_id: str) -> bool:
        return game_id in self._awaited

    async def poll(self) -> list[GameSummary]:
        """Fetch and return the live games, and update the block clock."""
        began = time.monotonic()
        games, height = await asyncio.gather(self._planner.chain.games(LIVE), self._read_height())
        self._delays.note_read(time.monotonic() - began)
        if began >= self._listed_at_s:  # A slow answer can be overtaken.
            self._listed_at_s = began
            self._take_list(games)
            heights = [h for game in games for h in (game.created_height, game.last_throw_height)]
            highest = max(filter(None, [height, *heights]), default=0)
            self._clock.see(highest, (began + time.monotonic()) / 2)
        return list(self._games.values())

    def games_read_ahead(self) -> list[GameSummary] | None:
        """Return the live games, if a close is near and they have only just been read."""
        is_fresh = time.monotonic() - self._listed_at_s < _FRESH_FOR_S
        is_ready = is_fresh and self.ahead.funds and self._next_to_close()
        return list(self._games.values()) if is_ready else None

    def board_read_ahead(self, game_id: str) -> Board | None:
        game = self._games.get(game_id)
        return self.ahead.board(game_id, game.throws) if game else None

    def admit(self, game_id: str, board: Board, user: str) -> None:
        is_last = bool(board.throws) and board.throws[-1].user == user
        done_at = len(board.throws) if is_last else None
        if game_id in self._games:
            self._awaited.setdefault(game_id, _Awaited(board.game, done_at))

    def turn(self, game_id: str) -> Turn | str:
        """Return the turn to search this game now, or else the reason to wait."""
        if game_id not in self._awaited:
            return "it has closed"
        game, awaited, at_s = self._games[game_id], self._awaited[game_id], time.monotonic()
        is_quiet = at_s >= awaited.quiet_at_s or game.throws == awaited.helped_to
        height, pace = self._clock.height(at_s), self._pace()
        turn = search_turn(game, awaited.rules, height, pace, awaited.done_at, is_quiet=is_quiet)
        awaited.has_woken &= isinstance(turn, Turn)
        return turn

    async def turn_for_board(self, game_id: str, board: Board) -> Turn | str:
        if game_id in self._games and self._games[game_id].throws < len(board.throws):
            await self.poll()
        return self.turn(game_id)

    @contextmanager
    def searching(self, game_id: str, board: Board) -> Iterator[threading.Event]:
        """Yield an event that is set once this board is seen to be out of date."""
        self._searched = game_id, len(board.throws), (is_outdated := threading.Event())
        try:
            self._drop_outdated_search()
            yield is_outdated
        finally:
            self._searched = None

    def mark_waiting(self, snapshot: Eligibility, target: str | None) -> None:
        for game_id in self._awaited:
            if game_id != target and isinstance(why := self.turn(game_id), str):
                self.note_waiting(snapshot, game_id, why)

    def note_waiting(self, snapshot: Eligibility, game_id: str, why: str) -> None:
        snapshot.notes.append(f"Game {game_id[:8]} goes to whoever throws last, and {why}.")
        if game_id in self._awaited and (decision := self._awaited[game_id].quiet_decision):
            snapshot.notes.append(decision)
        for game in snapshot.per_game:
            if game.game_id == game_id:
                game.eligible, game.reasons = False, [*game.reasons, "waiting_for_close"]

    def describe_closes(self, snapshot: Eligibility) -> None:
        """Fill in when each game may close, and what was decided about any that is quiet."""
        height, block_s = self._clock.height(time.monotonic()), self._clock.block_s
        for shown in snapshot.per_game:
            if not (game := self._games.get(shown.game_id)):
                continue
            deadline, least = game.close_deadline_height, game.min_throws
            if awaited := self._awaited.get(game.game_id):
                deadline, least = self.deadline(game.game_id), awaited.rules.min_throws
                shown.quiet_decision = awaited.quiet_decision
            shown.close_deadline_height = deadline
            shown.throws_to_start = max(least - game.throws, 0)
            if deadline is not None and height is not None and block_s:
                with suppress(OverflowError):
                    shown.closes_at = now() + timedelta(seconds=max(deadline - height, 0) * block_s)

    def note_done(self, game_id: str, throws: int) -> None:
        if game_id in self._awaited:
            self._awaited[game_id].done_at = throws

    def note_quiet_decision(self, game_id: str, throws: int, decision: str) -> None:
        """Keep what was decided about a quiet game, and leave the question alone for a while."""
        if (awaited := self._awaited.get(game_id)) and self._games[game_id].throws == throws:
            awaited.quiet_decision, awaited.helped_to = decision, None
            awaited.quiet_at_s = time.monotonic() + _RECONSIDER_AFTER_S

    def note_helped(self, game_id: str, throws: int, decision: str) -> None:
        """Note a throw that was made to start a quiet game, so that the next need not wait."""
        if awaited := self._awaited.get(game_id):
            awaited.helped_to, awaited.quiet_decision, awaited.has_woken = throws, decision, False

    def note_search(self, searched: SearchResult, candidates: int) -> None:
        if searched.examined:
            self._search_s = searched.seconds * candidates / searched.examined

    def note_throw(self, ready_at_s: float, answered_at_s: float, missed: int | None) -> None:
        """Measure the delay from the end of a search until the chain had its throw.

        `missed` is the last block that is known to have been made without the throw.
        """
        delay_s = answered_at_s - ready_at_s - self._delays.read_s / 2
        height, block_s = self._clock.height(ready_at_s), self._clock.block_s
        if missed is not None and height is not None and block_s:
            delay_s = max(delay_s, (missed - height) * block_s)
        self._delays.note_throw(delay_s, time.monotonic())

    def note_refusal(self, deadline: int, answered_at_s: float) -> None:
        """Aim a block sooner from here on, if a refused throw was in time for the last block.

        Collider's client does not show whether a node takes a throw in that block.
        """
        arrived = self._clock.height(answered_at_s - self._delays.read_s / 2)
        if arrived is not None and deadline - 1 <= arrived < deadline and not self.closed_blocks:
            self.closed_blocks = 1
            log.info("the chain refused a throw in a game's last block, so throws go sooner")

    async def watch(self, wake: Callable[[], None]) -> None:
        """Poll, and call `wake` when a search is due or a new game opens.

        Polls overlap, so that one slow call does not hide a throw.
        """
        least, most = _POLL_EVERY_S
        polls: set[asyncio.Task[None]] = set()
        try:
            async with asyncio.TaskGroup() as group:
                while True:
                    await asyncio.sleep(min(max((self._clock.block_s or 1) / 2, least), most))
                    polls = {each for each in polls if not each.done()}
                    if self._is_wanted and len(polls) < _MOST_POLLS_AT_ONCE:
                        polls.add(group.create_task(self._look(wake)))
        finally:
            self.ahead.forget()

    @property
    def _is_wanted(self) -> bool:
        return bool(self._awaited) or time.monotonic() - self._wanted_at < _WATCH_ON_S

    async def _look(self, wake: Callable[[], None]) -> None:
        reads = [self._wake_if_due(wake)]
        if game_id := self._next_to_close():
            reads += [self.ahead.read_board(game_id), self.ahead.read_funds()]
        await asyncio.gather(*map(_ignoring_failure, reads))

    async def _wake_if_due(self, wake: Callable[[], None]) -> None:
        before = set(self._games)
        await self.poll()
        is_needed = not before.issuperset(self._games)
        for game_id, awaited in self._awaited.items():
            if isinstance(self.turn(game_id), Turn) and not awaited.has_woken:
                awaited.has_woken = is_needed = True
        if is_needed:
            wake()

    async def _read_height(self) -> int | None:
        release = await self._planner.connection.release()
        return await release.height() if self._is_wanted else None

    def _take_list(self, games: list[GameSummary]) -> None:
        before, self._games = self._games, {game.game_id: game for game in games}
        self._awaited = {id: each for id, each in self._awaited.items() if id in self._games}
        for game_id, awaited in self._awaited.items():
            self._wanted_at = time.monotonic()
            if (throws := self._games[game_id].throws) != before[game_id].throws:
                awaited.has_woken, awaited.quiet_at_s = False, time.monotonic() + _QUIET_AFTER_S
                if throws != awaited.helped_to:
                    awaited.quiet_decision = None
        self._drop_outdated_search()

    def _drop_outdated_search(self) -> None:
        if self._searched:
            game_id, throws, is_outdated = self._searched
            if game_id not in self._games or self._games[game_id].throws > throws:
                is_outdated.set()

    def _next_to_close(self) -> str | None:
        """Return the game that closes first, of those whose countdown has begun or is about to."""
        near = [
            game_id
            for game_id, awaited in self._awaited.items()
            if self._games[game_id].throws + 1 >= awaited.rules.min_throws
        ]
        return min(near, key=lambda game_id: self.deadline(game_id) or math.inf, default=None)

    def deadline(self, game_id: str) -> int | None:
        """Return the block that closes an awaited game, if its countdown has begun."""
        height, rules = self._clock.height(time.monotonic()), self._awaited[game_id].rules
        return deadline_of(self._games[game_id], rules, height, self._clock.block_s or 0)

    def _pace(self) -> Pace:
        usual_s, slow_s = self._delays.of_throws(time.monotonic())
        search_s = min(self._search_s, self.most_search_s)
        return Pace(self._clock.block_s or 0, usual_s, search_s, slow_s, self.closed_blocks)


async def _ignoring_failure(read: Awaitable[None]) -> None:
    with suppress(MeshError):  # The next cycle will report it.
        await read
