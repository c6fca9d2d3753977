"""What the manual takes a reader to have: markets, an account, files and a Collider chain."""

import csv
import json
import re
from contextlib import ExitStack
from datetime import timedelta
from random import Random

from shared.clock import now
from tests.manual.steps import ROOT
from tests.support.bridge import PublicNetwork
from tests.support.collider import WASM, ChainServer
from tests.support.events import gamma_event, polymarket_ladder
from tests.support.holdings import WALLET
from tests.support.kalshi import kalshi_market
from tests.support.product import CLAUDE, MODEL_KEY, Product, free_port
from tests.support.rc1 import PASSPHRASE
from tests.support.venues import RAIN_LINK, gamma_market, hours_on, polymarket_position

MARKET = "polymarket:1557558"
_WITH_NO_KEY = ("README.md", "start.md")
"""These pages promise to work before any model is connected."""
_FIXED_PORTS = ("7878", "8786", "9032")
_ENGINE_FILES = ("sim_core.wasm", "sim_core-0.2.1.wasm")


def _compare_rules(call):
    if "contracts" in call.dossier:
        return json.dumps({"differences": [], "verdict": "same"})
    return None


class World(ExitStack):
    """A new home for one page. Every outside address leads to a stand-in."""

    def __init__(self, folder, page):
        super().__init__()
        self.folder = folder
        self.product = product = self.enter_context(Product(folder / "home"))
        product.env |= {"HOME": str(folder), "MESH_RESEARCH": "on", "MESH_GDELT_TIMEOUT_S": "1"}
        product.env |= {} if page.name in _WITH_NO_KEY else CLAUDE
        self.values = {
            "https://polymarket.com/event/EVENT/MARKET": RAIN_LINK,
            "MARKET": MARKET,
            "OTHER": "kalshi:KXRAIN-99-LIS",
            "WALLET": WALLET,
            "0xYOUR_WALLET": WALLET,
            "your-key": MODEL_KEY,
            "8787": str(product.port),
            **{port: str(free_port()) for port in _FIXED_PORTS},
        }
        product.model.script = _compare_rules
        self._list_markets()
        self._write_files()
        text = page.read_text("utf-8")
        if re.search(r"^mesh wallet ", text, re.MULTILINE):
            self._serve_rc1()
        elif re.search(r"(--rpc|curl) URL", text):
            chain = self.enter_context(ChainServer(folder, WASM))
            chain.add_blocks(3)
            self.values |= {"URL": chain.url, "GAME": chain.live_games()[0]}

    def filled(self, text):
        """Put a value in each placeholder, and a free port in place of each fixed one."""
        newest = {
            "DUEL": "SELECT duel_id FROM duels ORDER BY rowid DESC",
            "JOB": "SELECT job_id FROM jobs ORDER BY rowid DESC",
        }
        text = text.replace("dask scheduler", "dask scheduler --port 8786")
        names = "|".join(map(re.escape, [*self.values, *newest]))

        def value_of(found):
            return self.values.get(found[0]) or self.product.sql(newest[found[0]])[0][0][:8]

        return re.sub(rf"(?<![\w-])({names})(?![\w-])", value_of, text)

    def _list_markets(self):
        gamma = self.product.gamma
        soon = {"endDate": hours_on(72), "liquidity": "50000"}
        rain = gamma_market(
            id=MARKET.partition(":")[2], conditionId="0x" + "cd" * 32, events=[{"id": "5"}], **soon
        )
        gamma.markets = [rain]
        gamma.events = [
            {"id": "5", "slug": "weather", "title": rain["question"], "markets": [rain]}
        ]
        teams = {"Brazil": 0.2, "Spain": 0.45, "France": 0.35}
        parts = [(team, f"Will {team} win the World Cup?", price) for team, price in teams.items()]
        cup, _ = gamma_event(
            self.product, 6, "World Cup winner", parts, slug="world-cup-winner", negRisk=True
        )
        cut = [("Cut", "Will there be a Fed rate cut in March?", 0.3)]
        gamma_event(self.product, 8, "Fed rate cut in March?", cut)
        self.values |= {"EVENT": cup, "LADDER": polymarket_ladder(self.product)[0]}
        gamma.wallets[WALLET], gamma.positions[WALLET] = WALLET, [polymarket_position(rain, 0, 50)]
        self.product.kalshi.add(kalshi_market(title=rain["question"], close_time=soon["endDate"]))

    def _write_files(self):
        home, rng = self.product.home, Random(1)
        past = [
            {
                "question": f"Will it rain in town {town}?",
                "date": f"{now() - timedelta(days=30):%Y-%m-%d}",
                "resolution_date": f"{now() - timedelta(days=20):%Y-%m-%d}",
                "price": round(rng.uniform(0.2, 0.8), 2),
                "outcome": rng.choice(["yes", "no"]),
            }
            for town in "ABC"
        ]
        log = [
            {"probability": 0.6, "price": row["price"], "result": row["outcome"]} for row in past
        ]
        for name, rows in {"markets.csv": past, "bot.csv": log, "bot-log.csv": log}.items():
            with (home / name).open("w", newline="") as file:
                writer = csv.DictWriter(file, rows[0])
                writer.writeheader()
                writer.writerows(rows)
        journal = {"est_prob": 0.6, "price": 0.5, "status": "won"}
        (home / "journal.jsonl").write_text(json.dumps(journal))
        (home / "new-judge.md").write_text("You are the judge. Start from the base rate.")
        (home / "docs").symlink_to(ROOT / "docs")
        # Or curl would exit with 0 on a refusal.
        (self.folder / ".curlrc").write_text("fail-with-body\nsilent\nshow-error\n")
        for name in _ENGINE_FILES if WASM else ():
            (home / name).symlink_to(WASM)

    def _serve_rc1(self):
        network = self.enter_context(PublicNetwork(self.folder, WASM))
        (passphrase := self.folder / "passphrase").write_text(PASSPHRASE, "utf-8")
        passphrase.chmod(0o600)
        self.product.env |= network.env | {"COLLIDER_PASSPHRASE_FILE": str(passphrase)}
