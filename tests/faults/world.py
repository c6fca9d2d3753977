"""The whole product at work, with every outside service able to misbehave."""

import json
import math
import os
import re
import struct
import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress
from decimal import Decimal
from functools import partial
from pathlib import Path
from random import Random

import httpx2

from mesh.files import replace_file
from mesh.roster import enrol
from tests.faults.extras import PRICED
from tests.faults.witness import Searches, Webhook
from tests.support.authority import Authority
from tests.support.manager import write_settings
from tests.support.product import CLAUDE, LOCAL
from tests.support.record import unrelated_question
from tests.support.server import HANG_UP, Reply, StandIn
from tests.support.venues import gamma_market, hours_on, polymarket_position

ROOT = Path(__file__).parents[2]
USER = "aa" * 32
USD_PER_MILLION = 100
PILOTED = "piloted"
"""The category of the markets that only the autopilot debates."""
_SEARCHER, _WALLET = "anthropic:searcher", "0x" + "bb" * 20
_MOST_RUNNING = 6
_AUTOPILOT = {"venues": ["polymarket"], "category": PILOTED}
_SWITCH_ON_EVERY_S = 8
_SCAN = {
    "venues": ["polymarket"],
    "category": "scanned",
    "limit": 3,
    "budget_tokens": 60_000,
    "new": True,
}
_CHANCE_OF_A_STOP = 0.03
_COMINGS_AND_GOINGS = re.compile(r"^\S+ (\S+) +- +(idle|ready|listening)\b", re.MULTILINE)


class ChainProxy(StandIn):
    """Stands between the planner and the arena, by taking the arena's announced address."""

    def __init__(self, announcement):
        super().__init__()
        self._announcement, self._arena = announcement, None
        self._client = httpx2.Client(timeout=30)

    def __exit__(self, *error):
        super().__exit__(*error)
        self._client.close()

    def step_in(self):
        with suppress(FileNotFoundError):
            if (announced := self._announcement.read_text()) != self.url:
                self._arena = announced
                replace_file(self._announcement, self.url.encode())

    def answer(self, request):
        try:
            reply = self._client.post(self._arena, json=request.body)
        except httpx2.RequestError:
            return HANG_UP
        return Reply(reply.content, reply.status_code)


class World:
    def __init__(self, product, seed, budget_usd):
        self.product, self.budget_usd = product, Decimal(budget_usd)
        self.chain = ChainProxy(product.home / "data" / "run" / "arena.endpoint")
        self.authority, self.webhook = Authority(product.home / "authority"), Webhook(product)
        self.searches = product.model.script = Searches(product)
        self.notices_by_the_calm, self._switched_on_at = 0, -math.inf
        self.is_stormy, self.accepted_duels, self.accepted_jobs = True, [], []
        self.accepted_forecasts, self._bots_market = {}, None
        self.supervisor, self.extras = None, dict.fromkeys(("sender", "receiver", "spender"))
        self._rng, self._clock = Random(seed), product.home / "clock"
        self._clock.write_bytes(bytes(8))
        price = dict.fromkeys(("input_usd_per_million", "output_usd_per_million"), USD_PER_MILLION)
        self.env = {
            **CLAUDE,
            **LOCAL,
            "PYTHONPATH": os.pathsep.join([str(Path(__file__).with_name("clock")), str(ROOT)]),
            "FAULT_CLOCK": str(self._clock),
            "MESH_RESEARCH": "on",
            **self.authority.env,
            "MESH_WEB_SEARCH_MODEL": _SEARCHER,
            "MESH_WEBHOOK_URL": self.webhook.url,
            "MESH_WATCH_EVERY_S": "1",
            "MESH_IDLE_AGENT_S": "0.5",
            "MESH_DIGEST_AT": "00:00",
            "MESH_PRICES": json.dumps({PRICED: price, _SEARCHER: dict.fromkeys(price, 0)}),
            "MESH_DAILY_BUDGET_USD": str(budget_usd),
            "MESH_DAILY_BUDGET_TOKENS": str(10**11),
            "MESH_CALL_TIMEOUT_S": "5",
            "MESH_TURN_TIMEOUT_S": "40",
            "MESH_RESOLVE_EVERY_S": "5",
            "MESH_ARENA_BLOCK_MS": "300",
            "MESH_ARENA_SEED": str(seed),
            "COLLIDER_KEEP_PRACTICE": "1",
            "COLLIDER_WORKERS": "1",
        }
        write_settings(product, user=USER, pollMs=300, maxCandidates=30, stopLossUsd=None)
        enrol(product.home / "keys", ["router", "operator", "sender", "receiver"])
        product.gamma.markets = []
        product.gamma.wallets[_WALLET] = _WALLET
        outside = (product.model, product.gamma, product.news, self.authority, self.webhook)
        for service in (*outside, self.chain):
            service.receive = self._unreliable(service.answer)

    def _unreliable(self, answer):
        def receive(request):
            luck = self._rng.random() if self.is_stormy else 1
            if luck < 0.02:
                return Reply({"error": {"message": "Overloaded."}}, 503)
            reply = answer(request)
            if luck < 0.03:
                time.sleep(7)
            return HANG_UP if luck < 0.05 else reply

        return receive

    def shift_clock(self, seconds):
        with self._clock.open("r+b") as file:
            file.write(struct.pack("q", seconds))

    def tend(self):
        """Start again what was killed, as systemd would. A supervisor never ends by itself."""
        if self.supervisor is None or self.supervisor.poll() is not None:
            assert not self.supervisor or self.supervisor.returncode < 0, self.supervisor.output()
            if not self.product.processes("gateway"):  # The last one holds the port until it ends.
                self.supervisor = self.product.spawn("mesh", "start", env=self.env)
        for role, process in self.extras.items():
            if process is None or process.poll() is not None:
                self.extras[role] = subprocess.Popen(
                    [sys.executable, "-m", "tests.faults.extras", role, str(self.product.home)],
                    env=self.product.environment(self.env),
                    stderr=subprocess.DEVNULL,
                )
        self.chain.step_in()

    def stop(self):
        """Stop the mesh, until it is next tended."""
        self.product.run("mesh", "stop")
        if self.supervisor:
            self.supervisor.wait(60)
        self.supervisor = None

    def dismiss(self, *roles):
        for role in roles:
            if process := self.extras.pop(role, None):
                process.kill()
                process.wait()

    def trade(self):
        """Start a duel on a new market that is held, resolve old ones, and keep jobs going."""
        for keep_going in (self._scan, self._pilot, self._follow, self.forecast):
            with suppress(httpx2.RequestError):
                keep_going()
        if self.count("duels WHERE status = 'running'") >= _MOST_RUNNING:
            return
        market, markets = self._list_market(), self.product.gamma.markets
        held = self.product.gamma.positions.setdefault(_WALLET, [])
        held[:] = [*held[-_MOST_RUNNING:], polymarket_position(market, 1, 10)]
        for old in markets[:-20]:
            if not old["category"]:
                old |= {"closed": True, "outcomePrices": ["1", "0"]}
        with suppress(httpx2.RequestError):
            body = {"market_id": f"polymarket:{market['id']}"}
            reply = self.product.http.post("/api/start-duel", json=body, timeout=3)
            if reply.is_success:
                self.accepted_duels.append(reply.json()["duel_id"])

    def _list_market(self, category=None):
        markets = self.product.gamma.markets
        number = len(markets) + 1
        markets.append(
            gamma_market(
                id=str(number),
                slug=f"m{number}",
                conditionId=f"0x{number:064x}",
                clobTokenIds=f'["{number}1", "{number}2"]',
                question=unrelated_question(number),
                category=category,
                liquidity="5000",
                endDate=hours_on(48),
            )
        )
        return markets[-1]

    def forecast(self):
        """Send one from outside, and again under the same id until it is answered."""
        if not self._bots_market:
            self._bots_market = f"polymarket:{self._list_market('outside')['id']}"
        number = len(self.accepted_forecasts)
        body = {"market_id": self._bots_market, "probability": 0.6, "name": "bot"}
        body |= {"client_id": str(number), "note": str(number)}
        reply = self.product.http.post("/api/forecasts", json=body, timeout=1)
        if reply.is_success:
            self.accepted_forecasts[str(number)] = reply.json()["seq"]

    def _pilot(self):
        """Left alone it takes an event a quarter of an hour, but each start takes one at once."""
        if time.monotonic() - self._switched_on_at >= _SWITCH_ON_EVERY_S:
            self._switched_on_at = time.monotonic()
            self._list_market(PILOTED)
            self.product.http.post("/api/autopilot", json=_AUTOPILOT, timeout=3)

    def _follow(self):
        """The advice on what the account holds is what gives notices."""
        if not self.count("holding_sources"):
            self.product.http.post("/api/holdings/follow", json={"account": _WALLET}, timeout=3)

    def _scan(self):
        """The first is left to finish. Any later one may be stopped."""
        post = partial(self.product.http.post, timeout=3)
        if not self.count("jobs WHERE kind = 'scan' AND ended_at IS NULL"):
            if not self.count("verdicts"):
                return
            self._list_market("scanned")
            self._list_market("scanned")
            if (reply := post("/api/scan", json=_SCAN)).is_success:
                self.accepted_jobs.append(reply.json()["job_id"])
        elif len(self.accepted_jobs) > 1 and self._rng.random() < _CHANCE_OF_A_STOP:
            post("/api/stop-job", json={"job_id": self.accepted_jobs[-1]})

    def log(self):
        """The whole of it, with its older files first."""
        paths = sorted((self.product.home / "data").glob("mesh.log*"), reverse=True)
        return "".join(path.read_text("utf-8", "replace") for path in paths)

    def wakings(self):
        """How often each agent has come back from being idle, under one router."""
        idle, woken = set(), Counter()
        for name, event in _COMINGS_AND_GOINGS.findall(self.log()):
            if event == "listening":  # A new router has every agent started, mail or no mail.
                idle.clear()
            elif event == "idle":
                idle.add(name)
            elif name in idle:
                idle.remove(name)
                woken[name] += 1
        return woken

    def count(self, what):
        return self.product.sql(f"SELECT COUNT(*) FROM {what}")[0][0]
