"""One command, with no mesh running: it starts a temporary one and leaves nothing behind."""

import re
import signal
import threading

import pytest

from tests.support.model_server import refusal
from tests.support.product import CLAUDE, LOCAL, MODEL_KEY, eventually
from tests.support.venues import (
    DELPHI_KEY,
    LEGACY_GATEWAY,
    RAIN_LINK,
    gamma_market,
    hours_on,
    recording,
)

EXPLOIT = "0xc81b47c859a8b8290c3931d46562b547d283d3f4"
NBA = "0x3e43eee0ccb9ce348eb5d4d0eba29ef4a4e4572d"
WITH_DELPHI = {"DELPHI_API_ACCESS_KEY": DELPHI_KEY}
LATEST_TURNS = (
    "SELECT COUNT(*) FROM turns WHERE duel_id IN "
    "(SELECT duel_id FROM verdicts ORDER BY produced_at DESC LIMIT 1)"
)


def test_the_example_needs_no_key_and_no_network(product):
    narrow = {"COLUMNS": "80"}
    result = product.run("run-duel", "example", env=narrow)
    assert (result.returncode, result.stderr) == (0, "")
    assert len(re.findall(r"^(Bull|Bear) \(", result.stdout, re.MULTILINE)) == 4
    assert result.stdout.count("Pass. The duel gives Yes a 34% chance") == 1
    assert re.search("Price +Yes at 34.0%", result.stdout)
    assert "baseline, no model" in result.stdout
    assert "ANTHROPIC_API_KEY" in result.stdout
    assert result.stdout.count("trades at") == 1
    assert "`mesh duels show example`" in result.stdout
    bundled = product.run("mesh", "duels", "show", "example", env=narrow).stdout
    order = ("Worth a look at No.", "Turns on", "No at 59.0%", "Bull (Yes at 62.0%)")
    assert sorted(order, key=bundled.index) == list(order)
    assert "a language model wrote" in bundled
    for shown, most_rows in ((result.stdout, 20), (bundled, 48)):
        assert len(shown.splitlines()) <= most_rows
        assert max(map(len, shown.splitlines())) <= 80
        folded = r"(?i)fair prob|weight|lean|(?<!no\s)stake|shadow|review|too close"
        assert not re.search(folded, shown)
    assert "so it gets no stake." in " ".join(bundled.split())
    assert product.gamma.requests == product.model.requests == product.delphi.requests == []
    assert product.processes() == []


def test_a_polymarket_link_through_the_anthropic_sdk(product):
    product.gamma.markets = [raw := recording("polymarket/gamma-market-open-up-down.json")]
    raw |= {"eventStartTime": hours_on(20), "endDate": hours_on(21)}  # As when it was recorded.
    (product.home / ".env.local").write_text(f"ANTHROPIC_API_KEY={MODEL_KEY}\n")
    report = product.json("run-duel", f"https://polymarket.com/event/btc/{raw['slug']}")

    duel_id = report["duel_id"]
    assert product.sql(LATEST_TURNS) == [(4,)]
    assert product.sql(
        "SELECT winner, ROUND(confidence,2) FROM verdicts ORDER BY produced_at DESC LIMIT 1"
    ) == [("bull", 0.65)]
    assert product.sql(
        "SELECT DISTINCT duel_id FROM turns WHERE duel_id IN (SELECT duel_id FROM verdicts)"
    ) == [(duel_id,)]
    assert product.sql(
        "SELECT duel_id, winner, ROUND(confidence,2) FROM verdicts ORDER BY produced_at DESC"
    ) == [(duel_id, "bull", 0.65)]

    verdict = report["verdict"]
    assert (verdict["probability"], verdict["recommended_position"]) == (0.72, "neutral")
    assert report["assessment"]["shadow_side"] == "YES"
    assert (report["market_price"], report["fair_probability"]) == (0.505, 0.505)
    assert (report["stake_usd"], report["cost_usd"]) == (0, 0.02)
    assert [turn["is_final"] for turn in report["turns"]] == [False, False, True, True]
    assert set(report["prompt_hashes"]) == {"bull", "bear", "judge"}
    for call in product.model.calls:
        assert call.key == MODEL_KEY
        assert call.request.headers["user-agent"].startswith("AsyncAnthropic/")
        assert call.has_schema
        assert not {"temperature", "top_p", "top_k"} & call.body.keys()
    assert "mode: binary YES/NO — Up vs Down" in product.log()
    assert product.processes() == []


def test_delphi_binary_and_head_to_head(product):
    for market in recording("delphi/demo-markets.json")["markets"]:
        shares = range(len(market["outcomes"]) + 2, 2, -1)
        product.delphi.add(
            market["id"], market["question"], market["outcomes"], list(shares), LEGACY_GATEWAY
        )
    report = product.json("run-duel", EXPLOIT, env=LOCAL | WITH_DELPHI)
    assert product.sql(LATEST_TURNS) == [(4,)]
    assert product.sql("SELECT market_id FROM verdicts") == [(EXPLOIT,)]
    assert report["market_price"] == 0.64

    thunder, lakers = "Oklahoma City Thunder", "Los Angeles Lakers"
    sides = {"DELPHI_BULL_OUTCOME": thunder, "DELPHI_BEAR_OUTCOME": lakers}
    result = product.run("run-duel", NBA, "--depth", "standard", env=LOCAL | WITH_DELPHI | sides)
    line = f"mode: outcome head-to-head — {thunder} vs {lakers}\n"
    assert line in product.log()
    assert line in result.stdout
    assert f"Bear ({lakers} at 30.0%)" in result.stdout
    assert f"Worth a look at {thunder}." in result.stdout
    assert product.sql(
        "SELECT bull_outcome, bear_outcome, COUNT(*) FROM turns WHERE market_id = ?", NBA
    ) == [(thunder, lakers, 4)]
    judged = product.model.calls[-2].dossier
    assert len(judged["market"]["outcomes"]) == 17
    assert [turn["probability_is_for"] for turn in judged["turns"]] == [thunder, lakers] * 2


@pytest.mark.parametrize(
    ("args", "env", "complaint"),
    [
        (["polymarket:404"], CLAUDE, "Polymarket has no market 404."),
        (["0xc81b"], CLAUDE, "0x and 40 hex digits"),
        (["polymarket:2"], CLAUDE, "has already resolved to No"),
        ([RAIN_LINK, "--bull", "Yess", "--bear", "No"], CLAUDE, 'did you mean "Yes"?'),
        ([EXPLOIT], CLAUDE, "set DELPHI_API_ACCESS_KEY"),
        (["example"], {"MESH_MODEL": "anthropic"}, "set ANTHROPIC_API_KEY"),
        (["missing.toml"], {}, "Cannot read missing.toml"),
        (["--resume", "nope"], {}, 'There is no duel "nope"'),
    ],
)
def test_bad_input_gets_one_sentence_and_starts_nothing(product, args, env, complaint):
    product.gamma.markets.append(gamma_market(id="2", closed=True, outcomePrices=[0, 1]))
    assert complaint in product.refuses("run-duel", *args, env=env)
    assert product.model.requests == []
    assert not (product.home / "data" / "mesh.log").exists()


def test_a_wrong_key_stops_at_once_and_is_written_nowhere(product):
    product.model.script = lambda call: refusal(401, f"invalid x-api-key {MODEL_KEY}")
    result = product.run("run-duel", "example", env=CLAUDE)
    assert result.returncode == 1
    assert "Anthropic refused the key in ANTHROPIC_API_KEY (HTTP 401)." in result.stderr
    assert set(product.model.steps()) <= {0, 1}
    assert len(product.model.steps()) <= 2
    assert product.sql("SELECT SUM(cost_micro_usd) FROM model_calls") == [(0,)]
    assert product.sql("SELECT COUNT(*) FROM verdicts") == [(0,)]
    assert product.processes() == []
    assert MODEL_KEY not in result.stdout + result.stderr
    for path in filter(lambda path: path.is_file(), product.home.rglob("*")):
        assert MODEL_KEY.encode() not in path.read_bytes(), path


def test_a_key_that_only_the_judge_uses_is_tried_before_the_debate(product):
    product.model.upcoming = [refusal(401, "no")]
    args = ("run-duel", "example", "--judge-model", "anthropic")
    assert "refused the key in ANTHROPIC_API_KEY" in product.refuses(*args, env=LOCAL | CLAUDE)
    assert product.model.calls == []


def test_an_abandoned_duel_costs_nothing_during_later_commands(product):
    release = threading.Event()
    product.model.script = lambda call: release.wait(90) and None
    abandoned = product.spawn("run-duel", "Left behind?", env=LOCAL)
    eventually(lambda: len(product.model.calls) == 2)
    abandoned.kill()
    eventually(lambda: product.processes() == [])
    assert product.run("mesh", "ping", env=LOCAL).returncode == 0
    product.json("run-duel", "example", "--model", "baseline", env=LOCAL)
    release.set()
    assert len(product.model.calls) == len(product.sql("SELECT 1 FROM model_calls")) == 2
    assert product.sql("SELECT status FROM duels ORDER BY rowid") == [("cancelled",), ("done",)]


def test_ctrl_c_ends_everything_and_the_duel_can_be_resumed(product):
    release = threading.Event()
    product.model.script = lambda call: call.step in (2, 3) and release.wait(60) and None
    duel = product.spawn("run-duel", "example", env=LOCAL | {"DELPHI_DUEL_ID": "mine"})
    eventually(lambda: len(product.model.calls) == 4 and duel.output().count("public-") == 2)
    duel.send_signal(signal.SIGINT)
    assert duel.wait(30) == 130
    assert "2 of 4 turns are saved; go on with `run-duel --resume mine`" in duel.output()
    assert product.processes() == []

    release.set()
    report = product.json("run-duel", "--resume", "mi", env=LOCAL)
    assert (report["status"], len(report["turns"])) == ("done", 4)
    assert sorted(map(str, product.model.steps())) == ["0", "1", "2", "2", "3", "3", "verdict"]


def test_a_temporary_mesh_outlives_its_starter_but_not_its_last_user(product):
    holds = {"first?": threading.Event(), "second?": threading.Event()}
    product.model.script = lambda call: holds[call.dossier["market"]["question"]].wait(60) and None
    first = product.spawn("run-duel", "first?", env=LOCAL)
    eventually(lambda: len(product.model.calls) == 2)
    second = product.spawn("run-duel", "second?", env=LOCAL)
    eventually(lambda: len(product.model.calls) == 4)
    first.kill()
    for hold in holds.values():
        hold.set()
    assert second.wait(60) == 0
    # It is not the supervisor's parent, so it waits for the lock and not for the exit.
    eventually(lambda: product.processes() == [])


def test_ping_runs_only_the_agents_it_needs(product):
    result = product.run("mesh", "ping")
    assert result.stdout == "PASS — bull → bear ping over /send + /recv works\n"
    assert set(re.findall(r"^\S+ (\w+)", product.log(), re.MULTILINE)) == {
        "router",
        "bull",
        "bear",
        "supervisor",
    }


def test_with_no_market_it_offers_open_ones(product):
    product.gamma.markets.append(gamma_market(id="2", outcomes="broken"))
    unanswered = product.run("run-duel")
    assert unanswered.returncode == 2
    assert "Skipped: Polymarket sent a market that cannot be read" in unanswered.stderr
    assert "Will it rain in Lisbon" in unanswered.stderr
    chosen = product.run("run-duel", input="1\n")
    assert chosen.returncode == 0
    assert product.sql("SELECT market_id FROM verdicts") == [("polymarket:1",)]


def test_markets_show(product):
    shown = product.json("mesh", "markets", "show", RAIN_LINK)
    assert (shown["venue"], shown["id"], shown["status"]) == ("polymarket", "1", "open")
    assert [(each["name"], each["price"]) for each in shown["outcomes"]] == [
        ("Yes", 0.437),
        ("No", 0.563),
    ]
    assert re.search("Yes +unknown", product.run("mesh", "markets", "show", "Snow?").stdout)


def test_doctor_says_what_to_change(product):
    assert product.json("mesh", "doctor", "--online", env=CLAUDE)["ok"]
    assert product.model.calls == []
    product.model.upcoming = [refusal(401, "no")]
    (product.home / "keys" / "bull.pem").write_text("no key")
    checks = product.json("mesh", "doctor", "--online", env=CLAUDE, status=1)["checks"]
    assert [each["check"] for each in checks if each["level"] == "fail"] == ["keys", "providers"]
    assert len(product.json("mesh", "keys")["judge"]["pubkey"]) == 64
