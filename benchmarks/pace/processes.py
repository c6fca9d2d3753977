"""The same play in real time, through real processes and a loopback proxy that delays each call."""

import asyncio
import json
import threading
import time
from pathlib import Path
from random import Random

import httpx2

from benchmarks.pace.games import call_s, classic, learn_classic
from shared.collider.board import Board
from shared.collider.maps import practice_board
from shared.config.home import Home
from shared.store.database import Database
from tests.support.collider import WASM
from tests.support.product import Product, eventually
from tests.support.rc1 import PASSPHRASE, write_keystore
from tests.support.server import Reply, StandIn

_NEW_CONNECTION_S = 1.0


class DelayingProxy(StandIn):
    def __init__(self, node_url: str) -> None:
        super().__init__()
        self._node_url, self._rng = node_url, Random(0)
        self._client = httpx2.Client(trust_env=False, timeout=60)
        self._connection = threading.local()  # The server gives each connection a thread.

    def answer(self, request):
        each_way_s = call_s(self._rng) / 2
        time.sleep(each_way_s + _NEW_CONNECTION_S * (not hasattr(self._connection, "is_warm")))
        self._connection.is_warm = True
        reply = self._client.post(self._node_url, json=request.body).json()
        time.sleep(each_way_s)
        return Reply(reply)


async def _learn(path: Path) -> None:
    async with Database.open(path) as database:
        await learn_classic(database, Board.read(practice_board(classic())))


def play(folder: Path, seed: int, seconds: float) -> dict[str, int]:
    """Return how many of the planner's throws met each fate."""
    (folder / "map.json").write_text(json.dumps(classic().document))
    (folder / "passphrase").write_text(PASSPHRASE, "utf-8")
    engine = {"COLLIDER_SIM_WASM": str(WASM)}
    arena = {"MESH_ARENA_MAP": str(folder / "map.json"), "MESH_ARENA_PROTOCOL": "rc1"}
    planner = {"COLLIDER_PASSPHRASE_FILE": str(folder / "passphrase"), "COLLIDER_WORKERS": "1"}
    with Product(folder / "node") as node, Product(folder / "player") as player:
        home, node_runtime = Home(player.home), Home(node.home).runtime
        write_keystore(home.wallet)
        (home.data / "settings.json").write_text(json.dumps({"stopLossUsd": None}))
        asyncio.run(_learn(player.home / "data.db"))
        arena |= engine | {"MESH_ARENA_SEED": str(seed)}
        node.start("--without", "planner", "--no-monitor", only="collider", env=arena)
        node_url = eventually(lambda: node_runtime.locate("arena"))
        with DelayingProxy(node_url) as proxy, home.runtime.lock("arena"):
            home.runtime.announce("arena", proxy.url)
            player.start(
                "--without", "arena", "--no-monitor", only="collider", env=engine | planner
            )
            time.sleep(seconds)
            return dict(player.sql("SELECT fate, COUNT(*) FROM collider_throws GROUP BY fate"))
