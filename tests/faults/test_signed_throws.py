"""Killing the planner at each step of a signed throw. SIGNED_THROW_KILLS=100 is the long form."""

import json
import os
import threading
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from random import Random

import psutil
import pytest

from agents.arena import intents
from shared.config.home import Home
from tests.support.collider import PRICES, ChainServer
from tests.support.product import eventually
from tests.support.rc1 import PASSPHRASE, USER, needs_wallet, write_keystore
from tests.support.server import HANG_UP

MOMENTS = ("prepared", "storing", "lost", "received", "included", "delayed", "watching")
KILLS = int(os.environ.get("SIGNED_THROW_KILLS", len(MOMENTS)))
PATIENCE_S = 120 + 20 * KILLS


class Node(ChainServer):
    def receive(self, request):
        """A kill can fall between a request's head and its body."""
        return super().receive(request) if request.body else HANG_UP


class Killer:
    """The chain's script. Blocks come as the planner asks, so the test waits on no clock."""

    def __init__(self, chain):
        self.chain, self.parent, self.kills = chain, None, 0
        self._previous, self._delayed, self._rng = None, [], Random(0)
        self._lock = threading.Lock()

    def __call__(self, method, serve):
        with self._lock:
            previous = self._previous
            if method.endswith("Intent") or method == "getAuthContext":
                self._previous = method
            moment = MOMENTS[self.kills % len(MOMENTS)] if self.kills < KILLS else None
            if method == "submitSignedIntent" and moment in MOMENTS[2:6]:
                if moment == "delayed":
                    self._delayed.append(serve)
                elif moment != "lost":
                    serve()
                    self.chain.add_blocks(moment == "included")
                return self._kill()
            if method == "getAuthContext":
                return self._on_context(moment, previous, serve)
            if (method, moment) == ("prepareSignedIntent", "prepared"):
                return self._kill()
            if method == "listGames":
                self.chain.add_blocks(1)
            return serve()

    def _on_context(self, moment, previous, serve):
        if previous == "prepareSignedIntent":
            if moment == "storing":
                threading.Thread(target=self._kill_soon).start()
            return serve()
        if (previous, moment) == ("submitSignedIntent", "watching") and not self._delayed:
            return self._kill()
        reply = serve()
        # It arrives only after the planner that followed has looked and seen nothing.
        if self._delayed and "user" in reply.body["result"]:
            self._delayed.pop()()
        self.chain.add_blocks(1)
        return reply

    def _kill_soon(self):
        """Somewhere in checking, storing, signing and sending. No call is answered meanwhile."""
        with self._lock:
            time.sleep(self._rng.uniform(0, 0.05))
            self._kill()

    def _kill(self):
        (planner,) = self.parent.children()
        planner.kill()
        self.kills, self._previous = self.kills + 1, None
        return HANG_UP


@needs_wallet
@pytest.mark.timeout(PATIENCE_S + 120)
def test_kills_around_signed_throws_double_none_and_lose_none(product, tmp_path, monkeypatch):
    monkeypatch.setattr(intents, "_LONGEST_LIFE", 6)
    home = Home(product.home)
    write_keystore(home.wallet)
    (tmp_path / "passphrase").write_text(PASSPHRASE, "utf-8")
    brisk = {"pollMs": 100, "minMillisBetweenLiveThrows": 0, "maxCandidates": 20}
    (home.data / "settings.json").write_text(json.dumps(brisk | {"stopLossUsd": None}))
    with Node(product.home, is_signed=True) as chain, home.runtime.lock("arena"):
        home.runtime.announce("arena", chain.url)
        product.start("--without", "arena", "--without", "planner", "--no-monitor", only="collider")
        chain.script = killer = Killer(chain)
        env = {"COLLIDER_PASSPHRASE_FILE": str(tmp_path / "passphrase"), "COLLIDER_WORKERS": "1"}
        parent = product.spawn("python", "-P", Path(__file__).with_name("respawn.py"), env=env)
        killer.parent = psutil.Process(parent.pid)
        try:
            eventually(lambda: killer.kills >= KILLS or parent.poll() is not None, PATIENCE_S)
            assert killer.kills >= KILLS, parent.output()
            eventually(lambda: product.run("mesh", "collider", "pause").returncode == 0)
            unsettled = "SELECT 1 FROM collider_throws WHERE is_open OR pending_on IS NOT NULL"
            eventually(lambda: chain.add_blocks(1) or product.sql(unsettled) == [])
        finally:
            planners = killer.parent.children() if parent.poll() is None else []
            for process in (parent, *planners):
                with suppress(psutil.NoSuchProcess):
                    process.kill()

        sent = [each.body["params"][0]["op_b64"] for each in chain.calls_of("submitSignedIntent")]
        assert len(sent) == len(set(sent))
        fates = dict(product.sql("SELECT data_commit, fate FROM collider_throws"))
        placed = [commit for commit, fate in fates.items() if fate == "placed"]
        assert sorted(throw.data_commit for throw in chain.throws_by(USER)) == sorted(placed)
        assert set(fates.values()) == {"placed", "void"}
        held = chain.call("getBalances", USER)
        wallet_usd = sum(int(amount) * PRICES[asset] for asset, amount in held.items()) / 10**8
        session = product.json("mesh", "collider", "status")["session"]
        assert session["throws"] == len(placed)
        assert session["realisedUsd"] == pytest.approx(float(wallet_usd) - 1000, abs=1e-4)
        print(f"{KILLS} kills, {len(sent)} intents sent, fates {dict(Counter(fates.values()))}")
