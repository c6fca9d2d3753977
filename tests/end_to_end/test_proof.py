"""Earning a stake, and failing to, through the real processes. Every call is right."""

import struct
from datetime import timedelta
from pathlib import Path

import pytest

from agents.moderator.moderator import MAX_RUNNING_DUELS
from shared.clock import now, stamp
from tests.support.product import LOCAL, eventually
from tests.support.record import unrelated_question
from tests.support.venues import gamma_market

CALLS = 120
DAY_S = 86_400
EVEN = {"outcomePrices": [0.5, 0.5], "bestBid": 0.49, "bestAsk": 0.51}


def market(id, question, days, event=None):
    about = {"id": str(id), "slug": str(id), "question": question, "events": [{"id": event or id}]}
    return gamma_market(**about, **EVEN, endDate=stamp(now() + timedelta(days=days)))


@pytest.mark.timeout(400)
def test_only_unrelated_calls_whose_time_has_come_earn_a_stake(product, tmp_path):
    (clock := tmp_path / "clock").write_bytes(struct.pack("q", 0))
    product.env |= LOCAL | {
        "PYTHONPATH": str(Path(__file__).parents[1] / "faults" / "clock"),
        "FAULT_CLOCK": str(clock),
        "DELPHI_DUEL_TURNS": "2",
    }
    subjects = ("Bitcoin", "Gold", "Oil", "Nasdaq")
    asked = {
        "local:wide": [market(1000 + n, unrelated_question(n), 1) for n in range(CALLS)],
        "local:early": [market(2000 + n, unrelated_question(n), 365) for n in range(CALLS)],
        # Two ladders are events at the venue, and two are known only by their wording.
        "local:ladders": [
            market(3000 + n, f"{subjects[n % 4]} above ${n},000?", 1, n % 4 < 2 and f"e{n % 4}")
            for n in range(CALLS)
        ],
    }
    product.gamma.markets = [row for rows in asked.values() for row in rows]
    product.model.script = lambda call: call.good_answer(probability=0.9)
    mesh = product.start()
    product.post("/api/duel-settings", auto_bet=False).raise_for_status()
    running = "SELECT 1 FROM duels WHERE status = 'running'"
    for model, rows in asked.items():
        eventually(lambda: len(product.sql(running)) + CALLS <= MAX_RUNNING_DUELS, 120)
        for row in rows:
            order = {"market_id": f"polymarket:{row['id']}", "model": model}
            product.post("/api/start-duel", **order).raise_for_status()

    def events(state):
        by_model = product.get("/api/record").json()["duels"]["by_model"]
        return [by_model[model]["trust"][state] for model in asked if model in by_model]

    eventually(lambda: product.sql("SELECT COUNT(*) FROM forecasts") == [(3 * CALLS,)], 120)
    assert events("open") == [CALLS, CALLS, 4]
    mesh.terminate()
    mesh.wait(60)

    clock.write_bytes(struct.pack("q", 2 * DAY_S))
    for row in product.gamma.markets:
        row |= {"closed": True, "umaResolutionStatus": "resolved", "outcomePrices": [1, 0]}
    product.gamma.markets.append(market(9000, "Will it be staked on?", 30))
    product.start()
    eventually(lambda: product.sql("SELECT COUNT(*) FROM resolutions") == [(3 * CALLS,)])
    assert (events("counted"), events("waiting")) == ([CALLS, 0, 4], [0, CALLS, 0])
    advice = [product.json("run-duel", "polymarket:9000", "--model", model) for model in asked]
    assert [each["stake_usd"] for each in advice] == [20, 0, 0]
    assert [each["assessment"]["buy_up_to"] is None for each in advice] == [False, True, True]
    assert [each["advice"]["action"] for each in advice] == ["buy", "pass", "pass"]
    listed = product.run("mesh", "duels", "list", "--limit", "3").stdout
    assert listed.count("Buy ") == listed.count("Buy Yes: $20.00 at up to") == 1
    assert advice[1]["fair_probability"] == 0.5

    shown = product.run("mesh", "record", "show").stdout
    assert shown.startswith("local:wide (quick): Proven\n")
    shown = product.run("mesh", "record", "show", "early").stdout
    assert shown.startswith("local:early (quick): Unproven\n")
    assert "0 of 100 events" in shown
    product.run("mesh", "record", "export", "all.jsonl").check_returncode()
    found = product.json("mesh", "record", "verify", "all.jsonl")["trust"]
    assert [(found[model]["proven"], found[model]["bar"]["wealth"]) for model in asked] == [
        (True, 60),
        (False, 60),
        (False, 60),
    ]
