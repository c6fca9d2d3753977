"""From a duel to its score and its paper bet, through the commands."""

import json
import threading

import pytest

from shared.clock import now, stamp
from tests.support.model_server import refusal
from tests.support.product import LOCAL, Product, eventually
from tests.support.record import Scribe
from tests.support.venues import DELPHI_KEY, RAIN_LINK, gamma_market, hours_on

WATCHFUL = LOCAL | {"MESH_RESOLVE_EVERY_S": "0.2", "DELPHI_API_ACCESS_KEY": DELPHI_KEY}
CSV = "question,price,date,outcome,resolution_date\n" + "".join(
    f"<b>Past {n}</b>?,0.37,2020-01-0{n},{'yes' if n % 2 else 'no'},2020-0{n + 1}-15\n"
    for n in range(1, 7)
)


def position(product, duel_id):
    return product.get(f"/api/bet?duel_id={duel_id}").json()["bet"]["position"]


def test_run_duel_alone_leads_to_a_score_and_a_settled_bet(product):
    product.gamma.markets[0]["endDate"] = hours_on(240)  # So no count of days reads as `--mine`.
    product.gamma.books["11"] = [(0.9, 1000), (0.5, 1000), (0.447, 10)]
    card = product.run("run-duel", RAIN_LINK, "--mine", "0.3", env=LOCAL).stdout
    assert "buy up to" not in card
    assert ("Yes at 30.0%" in card.partition("Yours")[2], "shadow" in card) == (True, False)
    (duel,) = product.json("mesh", "duels", "list")["duels"]
    bet = duel["bet"]["position"]
    assert (bet["book"], bet["cost"], bet["priced_by"]) == ("shadow", 10, "the order book")
    assert round(bet["payout"], 2) == 21.06
    assert not any(
        "0.3," in call.user or "mine" in call.dossier
        for call in product.model.calls
        if call.step == 0
    )

    product.gamma.markets = [gamma_market(closed=True, outcomePrices=["1", "0"])]
    product.json("run-duel", "example")
    shown = product.json("mesh", "record", "show")
    scores = shown["duels"]["overall"]["scores"]
    assert (scores["judge"]["brier"], scores["mine"]["brier"]) == pytest.approx((0.28**2, 0.49))
    assert shown["books"]["shadow"]["realised_usd"] == 11.06
    assert shown["books"]["paper"]["staked_usd"] == 0
    assert product.sql("SELECT status, amount_usdc, paper FROM bets") == [
        ("placed", 10, 1),
        ("skipped", 0, 1),
    ]
    assert product.run("mesh", "record", "show").stdout.startswith(
        "local:scripted (quick): Unproven"
    )

    key = product.run("mesh", "record", "export", "out.jsonl").stdout.split()[-1].rstrip(".")
    nowhere = {"MESH_HOME": str(product.home / "nowhere")}
    found = product.json("mesh", "record", "verify", "out.jsonl", "--expect-key", key, env=nowhere)
    assert (found["entries"], found["brier"]["judge"]) == (4, pytest.approx(0.28**2))
    assert not (product.home / "nowhere").exists()
    assert "not an earlier export" in product.refuses("mesh", "record", "export", "data.db")


def test_a_question_is_resolved_by_hand_once_and_marked(product):
    product.json("run-duel", "Will it snow?", env=LOCAL)
    assert 'did you mean "Yes"' in product.refuses(
        "mesh", "markets", "resolve", "Will it snow?", "yess"
    )
    assert "No duel was run" in product.refuses("mesh", "markets", "resolve", "Will it hail?", "no")
    assert product.run("mesh", "markets", "resolve", "will it snow?", "no").returncode == 0
    assert "already" in product.refuses("mesh", "markets", "resolve", "Will it snow?", "yes")
    board = product.json("mesh", "record", "show")["duels"]
    assert (board["overall"]["n"], board["self_reported"]["scores"]["judge"]["brier"]) == (
        0,
        0.72**2,
    )


class TestOnAWarmMesh:
    @pytest.fixture(scope="class")
    @staticmethod
    def warm(tmp_path_factory):
        with Product(tmp_path_factory.mktemp("home")) as product:
            with Scribe(product.home) as scribe:
                scribe.history(100)
            product.start(env=WATCHFUL)
            yield product

    def duel(self, mesh, id, *args, **changes):
        mesh.gamma.markets.append(gamma_market(id=id, **changes))
        return mesh.json("run-duel", f"polymarket:{id}", *args)

    @pytest.mark.usefixtures("one_day")
    def test_a_proven_model_stakes_to_one_target_within_its_caps(self, mesh):
        event = {"events": [{"id": "e"}]}
        first = self.duel(mesh, "20", **event)
        assert (first["stake_usd"], first["verdict"]["recommended_position"]) == (20, "strong YES")
        assert 0.437 < first["fair_probability"] < 0.72
        assert (first["bet"]["position"]["book"], first["bet"]["amount_usdc"]) == ("paper", 20)
        assert "already holds its target" in self.duel(mesh, "20")["bet"]["error"]

        assert (
            mesh.post("/api/duel-settings", max_event_usd=25).json()["settings"]["max_event_usd"]
            == 25
        )
        assert self.duel(mesh, "21", **event)["bet"]["amount_usdc"] == 5
        assert "cap for this event" in self.duel(mesh, "22", **event)["bet"]["error"]
        mesh.post("/api/duel-settings", max_event_usd=None, max_day_usd=26)
        assert self.duel(mesh, "23")["bet"]["amount_usdc"] == 1

        mesh.model.script = lambda call: call.good_answer(probability=0.1)
        assert "cap for today" in self.duel(mesh, "20")["bet"]["error"]
        assert position(mesh, first["duel_id"])["status"] == "open"
        mesh.post("/api/duel-settings", max_day_usd=None)
        turned = self.duel(mesh, "20")
        assert (turned["bet"]["position"]["outcome"], turned["bet"]["outcome_index"]) == ("No", 1)
        sold = position(mesh, first["duel_id"])
        assert (sold["status"], sold["worth"]) == ("sold", pytest.approx(20 * 0.427 / 0.447))
        listed = mesh.get("/api/bets").json()
        assert (listed["network"], listed["bets"][0]["winner"]) == ("paper", "bull")
        assert len(listed["bets"]) < len(mesh.get("/api/bets?include_skipped=1").json()["bets"])

    def test_a_thin_book_is_bought_once(self, mesh):
        mesh.gamma.books["11"] = [(0.447, 10)]
        assert self.duel(mesh, "25")["bet"]["amount_usdc"] == 4.47
        assert "nothing is on offer" in self.duel(mesh, "25")["bet"]["error"]

    def test_bets_on_a_file_are_summed_apart(self, mesh):
        (mesh.home / "own.toml").write_text('question = "Mine?"\nprice = 0.15')
        before = mesh.json("mesh", "record", "show")["books"]["paper"]["realised_usd"]
        mesh.json("run-duel", "own.toml")
        assert mesh.run("mesh", "markets", "resolve", "own.toml", "yes").returncode == 0
        books = mesh.json("mesh", "record", "show")["books"]
        assert (books["paper"]["realised_usd"], books["self-reported"]["won"]) == (before, 1)

    def test_a_new_model_starts_again_and_a_split_is_left_out(self, mesh):
        report = self.duel(mesh, "30", "--model", "local:new")
        assert (report["stake_usd"], report["fair_probability"]) == (0, 0.437)
        mesh.gamma.markets = [
            gamma_market(id="30", outcomePrices=[0.5, 0.5], bestBid=0.49, bestAsk=0.51)
        ]
        eventually(lambda: position(mesh, report["duel_id"])["worth"] > 10)
        due = "UPDATE later_prices SET due_at = ?1, try_at = ?1 WHERE forecaster = 'local:new'"
        mesh.sql(due, stamp(now()))
        eventually(lambda: mesh.sql("SELECT 1 FROM later_prices WHERE read_from = 'quote'"))
        mesh.gamma.markets[0]["closed"] = True
        eventually(lambda: position(mesh, report["duel_id"])["status"] == "split")
        assert position(mesh, report["duel_id"])["worth"] == pytest.approx(5 / 0.447)
        shown = mesh.json("mesh", "record", "show")
        assert (shown["forecasts"]["split"], shown["duels"]["by_model"]["local:new"]["n"]) == (1, 0)
        (later,) = (each for each in shown["later_prices"] if each["id"] == "local:new")
        assert (later["events"], later["points"]) == (1, pytest.approx(50 - 44.7))

    def test_opposing_a_delphi_champion_follows_the_curve_and_pays_if_another_wins(self, mesh):
        address = "0x" + "d1" * 20
        mesh.delphi.add(address, "Who?", ["A", "B", "C"], [80, 48, 36])
        mesh.model.script = lambda call: call.good_answer(probability=0.1)
        report = mesh.json(
            "run-duel", address, "--champion", "A", env={"DELPHI_API_ACCESS_KEY": DELPHI_KEY}
        )
        held = report["bet"]["position"]
        assert (held["outcome"], held["backs"], held["priced_by"]) == (
            "A",
            False,
            "the pool's curve",
        )
        assert held["cost"] / held["payout"] > 0.36 / 0.98 + 0.05
        mesh.delphi.markets[address] |= {"status": "settled", "winningOutcomeIdx": "2"}
        eventually(lambda: position(mesh, report["duel_id"])["status"] == "won")

    def test_a_bookkeeper_killed_in_mid_bet_records_and_bets_once(self, mesh):
        reached, release, answer = threading.Event(), threading.Event(), mesh.gamma.answer

        def slow_book(request):
            if request.path == "/book" and not reached.is_set():
                reached.set()
                release.wait(30)
            return answer(request)

        mesh.gamma.answer = slow_book
        mesh.gamma.markets.append(gamma_market(id="40"))
        mesh.post("/api/start-duel", market_id="polymarket:40", duel_id="once")
        assert reached.wait(60)
        mesh.processes("bookkeeper")[0].kill()
        release.set()
        eventually(lambda: mesh.get("/api/duel?duel_id=once").json()["recorded"])
        assert mesh.sql("SELECT COUNT(*) FROM record WHERE subject = 'once'") == [(1,)]
        assert mesh.sql("SELECT SUM(cost) FROM positions WHERE market_id = 'polymarket:40'") == [
            (20_000_000,)
        ]

    @pytest.mark.parametrize(
        "body",
        [
            {"bet_size_usdc": 11},
            {"auto_bet": "yes"},
            {"min_confidence": 0.5},
            {"x": 1},
            {"max_day_usd": 999999999.9999999},
        ],
    )
    def test_bad_book_settings_are_refused(self, mesh, body):
        assert mesh.post("/api/duel-settings", **body).status_code == 400

    def test_rejudging_shows_flips_and_brier_and_changes_nothing(self, mesh):
        duel_id = self.duel(mesh, "50")["duel_id"]
        mesh.gamma.markets = [gamma_market(id="50", closed=True, outcomePrices=[0, 1])]
        eventually(lambda: position(mesh, duel_id)["status"] == "lost")
        before = [mesh.sql(f"SELECT * FROM {table}") for table in ("verdicts", "bets", "positions")]
        mesh.model.reset()
        mesh.model.script = lambda call: call.good_answer(winner="bear", probability=0.2)
        (mesh.home / "stern.md").write_text("Be stern.")
        again = mesh.json(
            "mesh", "duels", "rejudge", duel_id[:8], "--prompt", "stern.md", env=LOCAL
        )
        assert (again["flips"], again["brier"]["change"]) == (1, pytest.approx(0.04 - 0.72**2))
        assert mesh.model.calls[0].body["messages"][0]["content"] == "Be stern."
        assert [
            mesh.sql(f"SELECT * FROM {table}") for table in ("verdicts", "bets", "positions")
        ] == before

        examples = mesh.json("mesh", "duels", "rejudge", "--examples", env=LOCAL)
        assert (examples["n"], examples["flips"]) == (7, 4)
        assert mesh.json("mesh", "record", "show")["forecasts"]["rejudge"] == 8
        mesh.run("mesh", "record", "export", "all.jsonl")
        assert mesh.run("mesh", "record", "verify", "all.jsonl").returncode == 0

    def test_a_backtest_asks_first_hides_outcomes_resumes_and_stays_apart(self, mesh):
        (mesh.home / "past.csv").write_text(CSV + "Broken?,,2020-01-01,no,2020-02-01\n")
        command = ("mesh", "duels", "backtest", "past.csv")
        declined = mesh.run(*command, env=LOCAL)
        assert (declined.returncode, mesh.model.calls) == (1, [])
        assert "Skipped line 8: it has no price" in declined.stderr
        assert "6 of 6 duels to run" in declined.stderr
        live = mesh.json("mesh", "record", "show")["duels"]

        mesh.model.script = lambda call: (
            call.role == "judge" and "Past 4" in call.user and refusal(400, "No")
        )
        assert "1 of 6 duels did not finish" in mesh.run(*command, "--yes", env=LOCAL).stderr
        mesh.model.script = lambda call: None
        result = mesh.json(*command, "--yes", "--cutoff", "2020-03-31", env=LOCAL)
        assert (result["n"], len(mesh.model.calls)) == (6, 31)
        assert result["brier"]["judge"] == pytest.approx((0.28**2 + 0.72**2) / 2)
        assert {name: each["n"] for name, each in result["by_cutoff"].items()} == {
            "contaminated": 2,
            "after_cutoff": 4,
        }
        for call in mesh.model.calls:
            assert "2020-01-0" in call.dossier["today"]
            assert not any(leak in json.dumps(call.dossier["market"]) for leak in ("0.37", "-15"))
        assert mesh.json("mesh", "record", "show")["duels"] == live
        assert mesh.sql("SELECT 1 FROM bets WHERE market_id LIKE 'backtest:%'") == []
        report = (mesh.home / "data" / "reports" / "past.html").read_text("utf-8")
        assert ("&lt;b&gt;Past 1" in report, "<b>" in report, "<svg" in report) == (
            True,
            False,
            True,
        )
