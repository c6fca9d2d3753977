"""Boards to test on, and the real arena served as a chain that can be made to misbehave."""

import json
import os
import threading
from pathlib import Path
from random import Random

import pytest

from agents.arena.chain import Arena
from agents.arena.intents import Intents
from agents.arena.ledger import Ledger
from agents.arena.rpc import Rpc
from shared.collider.board import Board
from shared.collider.chain import LIVE
from shared.collider.engines import load_engine
from shared.collider.maps import TOKENS, empty_board
from shared.collider.rivals import random_controls, random_wager, rival_id
from tests.support.server import Reply, StandIn

DATA = Path(__file__).parents[3] / "shared" / "data" / "collider"
WASM = Path(path).resolve() if (path := os.environ.get("COLLIDER_SIM_WASM")) else None
needs_wasm = pytest.mark.skipif(not WASM, reason="set COLLIDER_SIM_WASM to the real engine's file")
EACH_ENGINE = pytest.mark.parametrize(
    "wasm", [None, pytest.param(WASM, marks=needs_wasm)], ids=["practice", "real"]
)
PRICES = {token.id: token.unit_price for token in TOKENS.values()}
ME = "aa" * 32


def data(name):
    if not (DATA / name).exists():
        pytest.skip(f"{name} is not in ../shared/data/collider")
    return json.loads((DATA / name).read_text("utf-8"))


def crowded(name="Orchard", throws=8, seed=0):
    rng, board = Random(seed), Board.read(empty_board(name))
    for number in range(throws):
        launch = random_controls(rng, board.physics).launch(board.physics)
        board = board.plus(random_wager(rng, rival_id(number), PRICES), launch)
    return Board.read(json.loads(board.to_json()))


class ChainServer(StandIn):
    """`script(method, serve)` answers in the arena's place; `serve()` gives the arena's answer."""

    def __init__(self, folder, wasm=None, seed=3, *, is_signed=False):
        super().__init__()
        self.ledger = Ledger(folder / "chain.db", seed)
        self.arena = Arena(self.ledger, load_engine(wasm))
        intents = Intents(self.arena, load_engine(wasm).sha256) if is_signed else None
        self._rpc, self._lock = Rpc(self.arena, intents), threading.Lock()
        self.script = lambda method, serve: serve()
        self.add_blocks(1)

    def __exit__(self, *error):
        super().__exit__(*error)
        self.ledger.db.close()

    def answer(self, request):
        method = request.body["method"].removeprefix("colliderV2.")
        return self.script(method, lambda: Reply(self._serve(request.body)))

    def _serve(self, body):
        with self._lock:
            return self._rpc.answer(json.dumps(body).encode())

    def call(self, method, *params):
        answer = self._serve({"id": 1, "method": f"colliderV2.{method}", "params": params})
        return answer.get("result", answer.get("error"))

    def add_blocks(self, count):
        with self._lock:
            for _ in range(count):
                self._rpc.add_block()

    def settle_all(self):
        self.add_blocks(40)

    def live_games(self):
        return [game["game_id"] for game in self.call("listGames", LIVE)]

    def throws_by(self, user):
        boards = [
            Board.read(self.call("getSimInput", g["game_id"])) for g in self.call("listGames")
        ]
        return [throw for board in boards for throw in board.throws if throw.user == user]

    def calls_of(self, method):
        return [each for each in self.requests if each.body["method"] == f"colliderV2.{method}"]


def rpc_error(message):
    return Reply({"jsonrpc": "2.0", "id": 1, "error": {"code": -32000, "message": message}})
