"""Makes one release's folder of stored files: `python -m tests.released.make FOLDER`.

Run it with the code of that release. Everything comes from the stand-ins, under throw-away keys.

Name the folder by the release's commit. It gets a home, its export, its backup, and what that
release showed of them.
"""

import gzip
import json
import shutil
import sqlite3
import sys
import tempfile
import threading
import zipfile
from contextlib import closing
from pathlib import Path

from tests.support.authority import Authority
from tests.support.manager import LLM, ok, proposing, write_settings
from tests.support.product import CLAUDE, Product, eventually
from tests.support.venues import DELPHI_KEY, gamma_market, hours_on

ENV = CLAUDE | {
    "COLLIDER_KEEP_PRACTICE": "1",
    "MESH_RESEARCH": "on",
    "MESH_RESOLVE_EVERY_S": "0.5",
    "MESH_WATCH_EVERY_S": "0.5",
    "MESH_ARENA_BLOCK_MS": "200",
    "MESH_ARENA_SEED": "3",
    "DELPHI_API_ACCESS_KEY": DELPHI_KEY,
}
RACE = "0x" + "d1" * 20
PAST = "question,price,date,outcome,resolution_date\nDid it snow?,0.37,2020-01-01,no,2020-02-15\n"
KEPT = ("data.db", "data/mailbox.db", "data/arena.db", "data/settings.json", "keys", "specialists")


def list_markets(product):
    product.gamma.markets = [
        gamma_market(id=str(n), slug=f"m{n}", question=f"Will it rain in Lisbon on day {n}?")
        for n in range(1, 5)
    ]
    product.delphi.add(RACE, "Who wins the race?", ["Ann", "Bo", "Cy"], [80, 48, 36])


def debate(product):
    list_markets(product)
    for model in ((), ("--model", "baseline")):
        for market in (["polymarket:1", "--mine", "0.3"], [RACE], [RACE, "--bull=Bo", "--bear=Cy"]):
            product.json("run-duel", *market, *model, env=ENV)
    product.json("run-duel", "Will it snow?", env=ENV)
    product.run("mesh", "markets", "resolve", "Will it snow?", "no").check_returncode()
    product.json("mesh", "markets", "scan", "--venue", "polymarket", "--limit", "2", env=ENV)
    product.json("mesh", "markets", "watch", "polymarket:2", "--every", "12h", env=ENV)
    (product.home / "past.csv").write_text(PAST)
    product.json("mesh", "duels", "backtest", "past.csv", "--yes", env=ENV)
    ((first,),) = product.sql("SELECT duel_id FROM duels ORDER BY rowid LIMIT 1")
    product.json("mesh", "duels", "rejudge", first, env=ENV)
    product.gamma.markets[0] |= {"closed": True, "outcomePrices": ["1", "0"]}
    eventually(lambda: product.sql("SELECT 1 FROM positions WHERE status = 'won'"))
    eventually(lambda: not product.sql("SELECT 1 FROM duels WHERE status = 'running'"))


def hold(product):
    holding = {"market_id": "polymarket:2", "outcome": "Yes", "shares": 200, "price": "40c"}
    product.post("/api/holdings", **holding).raise_for_status()
    eventually(lambda: product.get("/api/holdings").json()["holdings"][0]["advice"])


def run_the_autopilot(product):
    """Leaves it on, with one market debated."""
    about = {"id": "5", "slug": "m5", "question": "Will the ferry strike end?", "liquidity": "5000"}
    product.gamma.markets.append(gamma_market(**about, endDate=hours_on(30)))
    product.json("mesh", "autopilot", "on", "--venue", "polymarket", env=ENV)
    eventually(lambda: product.sql("SELECT 1 FROM autopilot_picks WHERE status = 'done'"))


def play(product):
    eventually(lambda: product.sql("SELECT 1 FROM record WHERE type = 'reveal'"), 240)
    product.run("mesh", "collider", "pause").check_returncode()
    product.processes("arena")[0].suspend()


def propose(product):
    product.model.script = proposing(("settings_patch", {"stopLossUsd": 500}))
    ok(product, f"{LLM}/chat", message="What now?")


def interrupt(product):
    """Leaves a request waiting for the bull, and the bear's answer waiting for the moderator."""
    gates = {2: threading.Event(), 3: threading.Event()}
    product.model.reset()
    product.model.script = lambda call: call.step in gates and gates[call.step].wait(90) and None
    product.post("/api/start-duel", market_id="polymarket:4", duel_id="unfinished")
    eventually(lambda: set(gates) <= set(product.model.steps()))
    product.processes("moderator")[0].suspend()
    gates[3].set()
    waiting = "SELECT 1 FROM mail WHERE state = 'waiting' AND recipient = 'moderator'"
    with closing(sqlite3.connect(product.home / "data" / "mailbox.db")) as db:
        eventually(lambda: db.execute(f"{waiting} AND signer = 'bear'").fetchall())


def shown(product):
    """What this release says of its own files."""
    done = product.sql("SELECT duel_id FROM duels WHERE status = 'done'")
    paths = ["/api/record", "/api/bets?include_skipped=1", "/api/scan", "/api/watches"]
    paths += ["/api/holdings", "/api/autopilot", "/api/league"]
    paths += [f"/api/duel?duel_id={id}" for (id,) in done]
    paths += [LLM, "/api/logs/throws", "/api/manager/games"]
    return {path: product.get(path).raise_for_status().json() for path in paths}


def pack(home, path):
    for name in KEPT[:3]:
        with closing(sqlite3.connect(home / name)) as db:
            db.execute("VACUUM")
    with zipfile.ZipFile(path, "w", zipfile.ZIP_LZMA) as archive:
        for place in (home / name for name in KEPT):
            for file in sorted(place.rglob("*")) if place.is_dir() else [place]:
                if file.is_file() and "__pycache__" not in file.parts:
                    archive.write(file, file.relative_to(home))


def make(folder, home):
    with Product(home) as product, Authority(home.parent / "authority") as authority:
        product.env |= authority.env
        write_settings(product, pollMs=200, maxCandidates=30, maxThrowsPerSession=2)
        product.run("mesh", "new-agent", "fine-print").check_returncode()
        product.start(only=None, env=ENV)
        debate(product)
        hold(product)
        run_the_autopilot(product)
        propose(product)
        play(product)
        seen = shown(product)
        product.run("mesh", "record", "export", "export.jsonl").check_returncode()
        seen["verify"] = product.json("mesh", "record", "verify", "export.jsonl")
        interrupt(product)
        product.run("mesh", "backup", "backup.zip").check_returncode()
    folder.mkdir()
    pack(home, folder / "home.zip")
    for name in ("export.jsonl", "backup.zip"):
        shutil.copyfile(home / name, folder / name)
    (folder / "shown.json.gz").write_bytes(gzip.compress(json.dumps(seen).encode()))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        make(Path(sys.argv[1]), Path(scratch) / "home")
