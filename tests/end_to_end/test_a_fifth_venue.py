"""AGENTS.md's recipe for a venue, followed in a copy of the source."""

import shutil
from pathlib import Path

from tests.support.product import LOCAL, eventually
from tests.support.server import NOT_FOUND, Reply, StandIn
from tests.support.venues import hours_on

ROOT = Path(__file__).parents[2]
REGISTRY = "shared/config/venues.py"


class Acme(StandIn):
    def __init__(self):
        super().__init__()
        self.row = {"id": "rain", "question": "Will it rain?", "bid": "0.39", "ask": "0.41"}
        self.row["ends"] = hours_on(30)

    def answer(self, request):
        if request.path == "/markets":
            return Reply({"markets": [self.row]})
        return Reply(self.row) if request.query.get("id") == self.row["id"] else NOT_FOUND


def test_one_package_and_one_line_can_be_scanned_duelled_held_and_settled(product, tmp_path):
    source = tmp_path / "source"
    # Another worker may be writing bytecode, which has such a name for a moment.
    shutil.copytree(ROOT / "shared", source / "shared", ignore=shutil.ignore_patterns("*.pyc.*"))
    shutil.copytree(ROOT / "tests/support/fifth_venue", source / "shared/venues/acme")
    registry = source / REGISTRY
    registry.write_text(registry.read_text().replace('"delphi",\n', '"delphi",\n    "acme",\n'))
    product.model.script = lambda call: call.good_answer(
        **{"probability": 0.8} if call.role in ("judge", "reviewer") else {}
    )
    with Acme() as acme:
        (product.home / ".env.local").write_text(f"ACME_API_URL={acme.url}\n")
        product.env |= LOCAL | {"PYTHONPATH": str(source), "MESH_RESOLVE_EVERY_S": "0.2"}
        product.start()
        assert product.get("/api/venues").json()["venues"][-1]["title"] == "Acme"

        scan = product.json("mesh", "markets", "scan", "--venue", "acme")
        assert [row["market_id"] for row in scan["results"]] == ["acme:rain"]
        duel = product.json("run-duel", "https://acme.example/m/rain")
        assert (duel["market_id"], duel["recorded"]) == ("acme:rain", True)
        product.json("mesh", "holdings", "add", "acme:rain", "Yes", "100", "--price", "30c")
        assert held(product)["worth"] == 39

        acme.row["paid"] = "1"
        eventually(lambda: held(product)["worth"] == 100)
        eventually(lambda: product.sql("SELECT DISTINCT status FROM positions") == [("won",)])
        (panel,) = product.get("/api/record").json()["duels"]["by_model"].values()
        trust = panel["trust"]
        assert trust["counted"] + trust["waiting"] == 1
        assert [each for each in product.json("mesh", "status")["agents"] if each["restarts"]] == []


def held(product):
    (line,) = product.get("/api/holdings").json()["holdings"]
    return line
