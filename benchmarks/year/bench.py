"""A running mesh on a copy of a home, with the things that a call may need to be about."""

import json
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

import psutil
from anyio.from_thread import start_blocking_portal

import oddsmesh
from benchmarks.year import homes
from shared.duel.forecaster import Forecaster
from tests.support.browser import chromium
from tests.support.events import gamma_event
from tests.support.manager import EXAMPLE_CANDIDATES, EXAMPLE_OVERLAY, LLM, ok
from tests.support.mcp_client import mcp_client
from tests.support.product import Product
from tests.support.venues import RAIN_LINK

ACCOUNT = "0x" + "5a" * 20
EXPORT, BACKUP = "all.jsonl", "all.zip"
_UNFINISHED = """SELECT 1 FROM duels WHERE status = 'running'
    UNION ALL SELECT 1 FROM duels WHERE NOT is_recorded AND status = 'done'
    UNION ALL SELECT 1 FROM jobs WHERE ended_at IS NULL AND kind != 'autopilot'"""
_PATIENCE_S = 300


class Bench:
    """In a call, `{name}` stands for that attribute, and `{name[3]}` for one of that size."""

    def __init__(self, product: Product, stack: ExitStack) -> None:
        self.product, self._stack, self._numbers = product, stack, count(1)
        self._model_may_answer = threading.Event()
        self._model_may_answer.set()
        product.model.script = lambda _: self._model_may_answer.wait(_PATIENCE_S) and None
        product.gamma.wallets[ACCOUNT] = ACCOUNT

    @classmethod
    @contextmanager
    def on(cls, home: Path) -> Iterator["Bench"]:
        with TemporaryDirectory() as folder, Product(folder) as product, ExitStack() as stack:
            homes.copy(home, product.home)
            homes.list_markets(product)
            product.env |= homes.ENVIRONMENT | {"MESH_ARENA_BLOCK_MS": "60000"}
            product.env["COLLIDER_PASSPHRASE_FILE"] = "passphrase"
            (product.home / "passphrase").touch(0o600)
            (product.home / "passphrase").write_text("of no wallet that holds anything")
            product.start(only=None, timeout_s=_PATIENCE_S)
            yield cls(product, stack)

    def filled(self, template):
        if isinstance(template, dict):
            return {name: self.filled(value) for name, value in template.items()}
        if isinstance(template, list | tuple):
            return [*map(self.filled, template)]
        return template.format_map(self) if isinstance(template, str) else template

    def __getitem__(self, name: str):
        found = getattr(self, name)
        return _BySize(found) if callable(found) else found

    def touch(self) -> None:
        """A write of no meaning, so that the gateway cannot repeat its last answer."""
        self.product.sql("UPDATE book_settings SET settings = settings || ' '")

    def settle(self) -> None:
        """Until the mesh has finished all that it was asked. A watch never would."""
        self._model_may_answer.set()
        for (market,) in self.product.sql("SELECT market_id FROM watches"):
            self.product.http.delete("/api/watches", params={"market_id": market})
        deadline = time.monotonic() + _PATIENCE_S
        while self.product.sql(_UNFINISHED) and time.monotonic() < deadline:
            time.sleep(0.1)

    @cached_property
    def gateway(self) -> list[int]:
        return [each.pid for each in self.product.processes("gateway")]

    @cached_property
    def mesh(self) -> list[int]:
        return [each.pid for each in self.product.processes()]

    @cached_property
    def client(self) -> oddsmesh.Client:
        return self._stack.enter_context(oddsmesh.Client(self.product.url))

    @cached_property
    def browser(self):
        return self._stack.enter_context(chromium())

    @cached_property
    def mcp(self):
        """A way to call a tool, and the server's process."""
        portal = self._stack.enter_context(start_blocking_portal())
        connecting = portal.wrap_async_context_manager(mcp_client(self.product))
        client = self._stack.enter_context(connecting)
        (server,) = (e for e in psutil.Process().children() if e.cmdline()[-1:] == ["mcp"])
        return lambda *call: portal.call(client.call_tool, *call), server.pid

    rain, account, formula = RAIN_LINK, ACCOUNT, quote(Forecaster.formula("crypto").id)

    @cached_property
    def copied_duel(self) -> str:
        return self._one("SELECT duel_id FROM autopilot_picks ORDER BY rowid DESC")

    @cached_property
    def scan(self) -> str:
        return self._one("SELECT scan_id FROM scans")

    @cached_property
    def last_page(self) -> int:
        return self._one("SELECT MAX(seq) - 500 FROM record")

    @cached_property
    def day(self) -> str:
        return self._one("SELECT MAX(day) FROM digests")

    @cached_property
    def game(self) -> str:
        return self._one("SELECT game_id FROM collider_scores")

    @cached_property
    def cid(self) -> str:
        return self._one("SELECT reveal_cid FROM collider_scores")

    @cached_property
    def board(self) -> str:
        reply = self.product.get(f"/api/chain/sim-input?gameId={self.game}").json()
        return self._file("json", json.dumps(reply.get("simInput", reply)))

    @cached_property
    def overlay(self) -> str:
        return self._file("json", json.dumps(EXAMPLE_OVERLAY))

    @cached_property
    def candidates(self) -> str:
        return self._file("json", json.dumps(EXAMPLE_CANDIDATES))

    @cached_property
    def private_key(self) -> str:
        return self._file("key", "0x" + "11" * 32)

    @property
    def export(self) -> str:
        return self._made_by("record", "export", EXPORT)

    @property
    def backup(self) -> str:
        return self._made_by("backup", BACKUP)

    @property
    def folder(self) -> str:
        """Another home, which is empty."""
        folder = Path(self._stack.enter_context(TemporaryDirectory()))
        (folder / "passphrase").touch(0o600)
        (folder / "passphrase").write_text((self.product.home / "passphrase").read_text())
        return str(folder)

    @property
    def wallet_home(self) -> str:
        self.product.run("mesh", "wallet", "create", "--home", folder := self.folder)
        return folder

    @property
    def running_duel(self) -> str:
        self._model_may_answer.clear()
        return ok(self.product, "/api/start-duel", market_id=RAIN_LINK, depth="quick")["duel_id"]

    @property
    def cancelled_duel(self) -> str:
        ok(self.product, "/api/cancel-duel", duel_id=(duel_id := self.running_duel))
        self.settle()
        return duel_id

    @property
    def judged_question(self) -> str:
        question = f"Will the harbour freeze in week {next(self._numbers)}?"
        self.product.run("run-duel", question, "--depth=quick")
        return question

    @property
    def running_job(self) -> str:
        return ok(self.product, "/api/watches", market_id=RAIN_LINK, depth="quick")["job_id"]

    @property
    def watched(self) -> str:
        return self.running_job and RAIN_LINK

    @property
    def held(self) -> str:
        ok(self.product, "/api/holdings", market_id=RAIN_LINK, outcome="Yes", shares=5)
        return RAIN_LINK

    @property
    def proposal(self) -> str:
        change = {"kind": "settings_patch", "payload": {"maxCandidates": 70 + next(self._numbers)}}
        return ok(self.product, f"{LLM}/propose", title="More", **change)["action"]["id"]

    @property
    def applied_proposal(self) -> str:
        ok(self.product, f"{LLM}/apply", actionId=(proposal := self.proposal))
        return proposal

    def words(self, size: int) -> str:
        return ("the harbour at Bergen froze in 1942 and has not since " * size)[:size]

    def market_file(self, size: int) -> str:
        market = {"question": "Will it freeze?", "price": 0.4, "rules": self.words(size)}
        return self._file("json", json.dumps(market))

    def event(self, outcomes: int) -> str:
        levels = range(outcomes)
        parts = [(f"{n}", f"Above {n}?", round(0.95 - 0.9 * n / outcomes, 3)) for n in levels]
        return gamma_event(self.product, 7000 + next(self._numbers), "How high?", parts)[0]

    def holdings_text(self, rows: int) -> str:
        return homes.holdings_csv(rows)

    def holdings_file(self, rows: int) -> str:
        return self._file("csv", self.holdings_text(rows))

    def log_text(self, rows: int) -> str:
        lines = (f"0.{n % 9 + 1},0.5,{n % 2}" for n in range(rows))
        return "\n".join(["probability,price,result", *lines])

    def log_file(self, rows: int) -> str:
        return self._file("csv", self.log_text(rows))

    def backtest_text(self, rows: int) -> str:
        batch = next(self._numbers)
        lines = (f"Will {batch}/{n} rise?,0.4,2026-10-01,yes,2026-11-01" for n in range(rows))
        return "\n".join(["question,price,date,outcome,resolved_at", *lines])

    def backtest_file(self, rows: int) -> str:
        return self._file("csv", self.backtest_text(rows))

    def _made_by(self, *words: str) -> str:
        """The file that a command ends with. An earlier call may have made it."""
        if not (self.product.home / words[-1]).exists():
            self.product.run("mesh", *words, timeout_s=3600)
        return words[-1]

    def _one(self, query: str):
        return self.product.sql(f"{query} LIMIT 1")[0][0]

    def _file(self, suffix: str, text: str) -> str:
        path = self.product.home / f"input-{next(self._numbers)}.{suffix}"
        path.write_text(text)
        return str(path)


class _BySize:
    def __init__(self, make) -> None:
        self._make = make

    def __getitem__(self, size: int) -> str:
        return self._make(size)
