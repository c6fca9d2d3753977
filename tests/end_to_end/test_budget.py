"""Limits on spending, through `run-duel`."""

import threading

import pytest

from tests.support.model_server import refusal
from tests.support.product import CLAUDE, LOCAL, eventually
from tests.support.server import HANG_UP

# Only output is priced, so a call reserves $0.03 (3,000 tokens) and then costs $0.002 (200).
PRICES = """max_output_tokens = 3000
[prices."local:scripted"]
input_usd_per_million = 0
output_usd_per_million = 10
"""


def spent(product):
    return product.sql("SELECT SUM(cost_micro_usd) FROM model_calls")[0][0]


@pytest.mark.usefixtures("one_day")
def test_the_budget_stops_a_duel_survives_a_restart_and_renews_next_day(product):
    (product.home / "mesh.toml").write_text(f"daily_budget_usd = 0.035\n{PRICES}")
    stopped = product.run("run-duel", "example", env=LOCAL)
    assert stopped.returncode == 1
    assert "$0.0060 of $0.0350 used; the next call may take $0.03" in stopped.stderr
    assert "raise MESH_DAILY_BUDGET_USD" in stopped.stderr
    assert "3 of 4 turns are saved" in stopped.stderr

    assert "budget has no room" in product.json("run-duel", "example", env=LOCAL, status=1)["error"]
    assert (len(product.model.calls), product.model.most_at_once) == (3, 1)

    product.sql("UPDATE model_calls SET reserved_at = '2000-01-01T23:59:59.999Z'")
    (duel_id,) = product.sql("SELECT duel_id FROM turns")[0]
    assert product.json("run-duel", "--resume", duel_id, env=LOCAL)["cost_usd"] == 0.01


@pytest.mark.usefixtures("one_day")
def test_many_duels_at_once_share_one_cap(product):
    (product.home / "mesh.toml").write_text(f"daily_budget_usd = 0.07\n{PRICES}")
    product.model.delay_s, together = 0.1, threading.Barrier(2, timeout=60)
    # The first two calls both fit, so each is held until the other has come.
    product.model.script = lambda call: call in product.model.calls[:2] and together.wait() and None
    product.start(env=LOCAL)
    for number in range(8):
        product.post("/api/start-duel", market_id=f"Question {number}?")
    eventually(lambda: product.sql("SELECT 1 FROM duels WHERE status = 'running'") == [])
    # The 21st call is the last whose worst case fits: 20 * $0.002 + $0.03. Duels take turns, so
    # that those calls buy four verdicts and not eight half-debates.
    assert product.sql("SELECT COUNT(*) FROM verdicts") == [(4,)]
    assert (len(product.model.calls), product.model.most_at_once) == (21, 2)
    assert eventually(lambda: spent(product) == 42_000)


@pytest.mark.usefixtures("one_day")
def test_a_spell_of_dropped_connections_costs_four_calls_which_are_shown_apart(product):
    (product.home / "mesh.toml").write_text(PRICES)
    product.model.script = lambda call: HANG_UP
    product.start(env=LOCAL)
    for _ in range(3):
        report = product.json("run-duel", "example", env=LOCAL, status=1)
        assert report["failure_code"] == "model_unavailable"
    assert "none is sent for 1 min" in report["error"]
    # The openings go together unless the first is lost before the second is sent.
    assert len(product.model.calls) in (3, 4)
    (spend,) = product.get("/api/spend").json()["models"].values()
    assert spend["unreported_usd"] == spend["priced_usd"] == 3 * len(product.model.calls) / 100
    duels = product.json("mesh", "duels", "list", env=LOCAL)["duels"]
    assert any(duel["cost_usd"] for duel in duels)
    assert all(duel["spend"]["unreported_usd"] == duel["cost_usd"] for duel in duels)
    for command in ("doctor", "digest"):
        said = " ".join(product.run("mesh", command, env=LOCAL).stdout.split())
        assert f"${spend['priced_usd']} is assumed for calls that reported no cost" in said


def test_an_unpriced_model_is_bounded_by_tokens(product):
    report = product.json(
        "run-duel", "example", env=LOCAL | {"MESH_DAILY_BUDGET_TOKENS": "100"}, status=1
    )
    assert "raise MESH_DAILY_BUDGET_TOKENS" in report["error"]
    assert product.model.calls == []


def test_with_no_dollars_no_hosted_model_is_called(product):
    keys = dict.fromkeys(["VENICE_API_KEY", "HF_TOKEN", "OPENROUTER_API_KEY"], "a-key")
    env = keys | {"MESH_DAILY_BUDGET_USD": "0", "OLLAMA_BASE_URL": product.model.url}
    product.start(env=env)
    for model in ("venice", "huggingface:new/model", "openrouter:x/auto", "ollama:big:1t-cloud"):
        report = product.json("run-duel", "example", "--model", model, env=env, status=1)
        assert "raise MESH_DAILY_BUDGET_USD" in report["error"]
    assert product.model.calls == []
    assert product.json("run-duel", "example", "--model", "ollama", env=env)["verdict"]


def test_five_dollars_admit_a_days_duels_begun_at_once(product):
    product.start(env=CLAUDE)
    for number in range(30):
        product.post("/api/start-duel", market_id=f"Question {number}?")
    eventually(lambda: product.sql("SELECT 1 FROM duels WHERE status = 'running'") == [], 180)
    assert product.sql("SELECT COUNT(*) FROM verdicts") == [(30,)]


def test_calls_at_once_are_limited(product):
    product.model.delay_s = 0.2
    product.start(env=LOCAL | {"MESH_MAX_CONCURRENT_CALLS": "1"})
    for _ in range(5):
        product.post("/api/start-duel", market_id="example")
    eventually(lambda: product.sql("SELECT COUNT(*) FROM verdicts") == [(5,)])
    assert product.model.most_at_once <= 3


@pytest.mark.parametrize("model", [CLAUDE, LOCAL], ids=["anthropic", "openai"])
def test_a_rejected_setting_is_named_and_not_retried(product, model):
    product.model.script = lambda call: refusal(400, "`temperature` is deprecated for this model.")
    report = product.json("run-duel", "example", env=model | {"MESH_TEMPERATURE": "0.3"}, status=1)
    assert f"{report['models']['bull']} rejects the temperature setting" in report["error"]
    assert {call.body["temperature"] for call in product.model.calls} == {0.3}
    assert len(set(product.model.steps())) == len(product.model.calls)
