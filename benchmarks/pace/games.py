"""The planner's own loops against the arena's own rules, in one process on a virtual clock."""

import asyncio
import hashlib
import json
import statistics
import threading
from collections import Counter
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, asynccontextmanager
from itertools import count
from pathlib import Path
from random import Random
from types import SimpleNamespace
from unittest.mock import patch

import httpx2
from pydantic import SecretStr

from agents.arena.chain import Arena
from agents.arena.games import ArenaGame
from agents.arena.intents import Intents
from agents.arena.ledger import Ledger
from agents.arena.rpc import Rpc
from agents.planner.agent import Loops
from agents.planner.context import PlannerContext
from agents.planner.search.study import probe_map
from agents.planner.search.workers import Workers
from mesh.errors import MeshError
from mesh.loop import alongside
from shared.collider.board import Board
from shared.collider.chain import Chain, GameStatus
from shared.collider.connection import Connection
from shared.collider.engines import load_engine
from shared.collider.map_knowledge import LearntRegion, map_key
from shared.collider.play_mode import PlayMode
from shared.collider.rivals import THROW_CHANCE
from shared.collider.throws import Controls
from shared.config.home import Home
from shared.config.settings import Settings
from shared.store import collider_maps, planner_state
from shared.store.database import Database
from tests.support.collider import DATA, ME, WASM
from tests.support.rc1 import PASSPHRASE, USER, write_keystore

CLOSING = {"min_throws": 10, "idle_blocks": 4, "anti_snipe_window": 4, "max_extensions": 200}
"""The rules of the game in upstream's RC1 test vectors."""
SLOW_DROP = {"low": Controls(1100, 420, 90, 0, 0), "high": Controls(1250, 420, 90, 15, 0)}
"""Where it pays to throw on V1 Classic. It stands in for the planner's study of the map."""


def classic() -> Board:
    document = json.loads((DATA / "live" / "v1-classic.input.json").read_text("utf-8"))
    return Board.read(document | {"game": document["game"] | CLOSING})


def call_s(rng: Random) -> float:
    """Draw the length of a call, as upstream reports it on a warm connection."""
    return 1.0 if rng.random() < 1 / 20 else 0.32


class CountingArena(Arena):
    """An arena whose rivals keep to each game's own timetable, and which counts late throws."""

    is_strict = False
    """Whether to turn down a throw in the deadline's own block, as the arena does not."""

    def __init__(self, *arguments) -> None:
        super().__init__(*arguments)
        self.counts: dict[str, Counter[str]] = {}
        self.settled: asyncio.Queue[ArenaGame] = asyncio.Queue()

    def place_throw(self, order):
        counts = self.counts.setdefault(order.game_id, Counter())
        deadline = self.ledger.game(order.game_id).close_deadline_height
        counts["throws"] += 1
        try:
            if self.is_strict and self.ledger.height + 1 == deadline:
                raise MeshError("the game is not taking throws")
            placed = super().place_throw(order)
        except MeshError:
            counts["late"] += 1
            raise
        counts["in_deadline_block"] += self.ledger.height + 1 == deadline
        return placed

    def _advance(self, game, height) -> None:
        super()._advance(game, height)
        rng = Random(f"{game.game_id} {height - game.created_height}")
        if game.is_live and rng.random() < THROW_CHANCE:
            self._rival_throws(game, height)
            self.ledger.save(game)
        elif game.status is GameStatus.SETTLED:
            self.settled.put_nowait(game)


async def learn_classic(database: Database, board: Board) -> None:
    engine = load_engine(WASM)
    known = probe_map(engine, board)
    learnt = {"regions": [LearntRegion(**SLOW_DROP, holes=known.holes)], "is_complete": True}
    async with database.writing() as tx:
        await collider_maps.keep(tx, map_key(board, engine.sha256), known.model_copy(update=learnt))


async def play(
    folder: Path, seed: int, slowdown: float, *, is_delayed: bool
) -> AsyncIterator[dict]:
    """Yield what came of each game. A seed gives the same games, whatever the planner does."""
    engine, numbers, plain_open = load_engine(WASM), count(), ArenaGame.open

    def numbered(*arguments) -> ArenaGame:
        game_id = hashlib.sha256(f"{seed} game {next(numbers)}".encode()).hexdigest()
        return plain_open(*arguments).model_copy(update={"game_id": game_id})

    arena = CountingArena(Ledger(folder / "arena.db", seed), engine, classic())
    rpc, rng = Rpc(arena, Intents(arena, engine.sha256)), Random(seed)

    async def answer(request: httpx2.Request) -> httpx2.Response:
        each_way_s = call_s(rng) / 2 if is_delayed else 0
        await asyncio.sleep(each_way_s)
        reply = rpc.answer(request.content)
        await asyncio.sleep(each_way_s)
        return httpx2.Response(200, json=reply)

    async def add_blocks() -> None:
        loop = asyncio.get_running_loop()
        for at_s in count(loop.time()):
            await asyncio.sleep(at_s - loop.time())
            rpc.add_block()

    with patch("agents.arena.chain.THROW_CHANCE", 0), patch.object(ArenaGame, "open", numbered):
        board = Board.read(next(iter(arena.setups.values())))
        async with _planner(folder, answer, board, slowdown) as planner, alongside(add_blocks()):
            while True:
                game = await arena.settled.get()
                profits = dict(zip(game.report["user_order"], game.report["pnl_usd"], strict=True))
                yield dict(arena.counts.get(game.game_id, {})) | {
                    "profit": profits.get(USER, 0),
                    "simulations": await _simulations(planner, game.game_id),
                }


async def _simulations(planner: PlannerContext, game_id: str) -> float | None:
    """Return the mean number of simulations behind the throws that were sent to this game."""
    async with planner.database.reading() as tx:
        runs = await planner_state.newest_runs(tx, planner.mode.chain, 20)
    sent = [run for run in runs if run["gameId"] == game_id and "decisionId" in run]
    return statistics.fmean(run["search"]["simulations"] for run in sent) if sent else None


@asynccontextmanager
async def _planner(
    folder: Path, answer, board: Board, slowdown: float
) -> AsyncIterator[PlannerContext]:
    home, environment = Home(folder), Settings()
    write_keystore(home.wallet)
    settings = {"user": ME, "wasm": str(WASM), "stopLossUsd": None}
    (folder / "data" / "settings.json").write_text(json.dumps(settings))
    mode, url = PlayMode.of(home, environment), "http://127.0.0.1/never-dialled"
    async with AsyncExitStack() as stack:
        pool = Workers(WASM, stack.enter_context(ThreadPoolExecutor(1)), 1)
        database = await stack.enter_async_context(Database.open(folder / "store.db"))
        clock = asyncio.get_running_loop()
        clock.is_store_busy = database._turn.locked
        clock.slow_down(pool.executor.submit(threading.get_ident).result(), slowdown)
        stack.callback(clock.restore_speed)
        async with database.writing() as tx:
            await planner_state.note_playing(tx, mode.chain, is_pruned=True)
        await learn_classic(database, board)
        client = httpx2.AsyncClient(transport=httpx2.MockTransport(answer))
        chain = Chain(client, lambda: url, mode.redact)
        connection = Connection(chain, mode, ME, SecretStr(PASSPHRASE))
        planner = PlannerContext(mode, environment, database, chain, connection, pool)
        loops = Loops(planner, SimpleNamespace(supervisor=lambda: None, locate=lambda _: url), None)
        for loop in (loops.play, loops.settle, loops.watch):
            await stack.enter_async_context(alongside(loop()))
        yield planner
