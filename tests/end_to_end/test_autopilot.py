"""The autopilot from each front end. tests/faults/month.py runs it for a month."""

import re
import shlex
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

import httpx2
import pytest

from oddsmesh import Client
from shared.clock import now, stamp
from tests.support.events import gamma_event
from tests.support.mcp_client import mcp_client
from tests.support.model_server import refusal
from tests.support.product import CLAUDE, MODEL_KEY, eventually
from tests.support.record import Scribe, unrelated_question
from tests.support.venues import gamma_market, hours_on

README = Path(__file__).parents[2] / "README.md"
RAIN = {"liquidity": "5000", "category": "Weather"}


@pytest.mark.usefixtures("one_day")
def test_one_key_and_the_readmes_two_commands_give_a_running_autopilot_and_a_digest(product):
    block = next(each for each in README.read_text("utf-8").split("```") if "autopilot on" in each)
    commands = [shlex.split(line, comments=True) for line in re.findall("uv run (.*)", block)]
    switch_on, digest = commands
    (product.home / ".env.local").write_text(f"ANTHROPIC_API_KEY={MODEL_KEY}\n")
    del product.env["MESH_RESEARCH"]
    product.gamma.markets = [gamma_market(**RAIN, endDate=hours_on(30))]

    product.model.upcoming = [refusal(401, "invalid x-api-key")]
    assert "ANTHROPIC_API_KEY" in product.refuses(*switch_on)
    assert product.processes() == []

    said = product.run(*switch_on)
    assert said.returncode == 0, said.stderr
    assert "up to $2.50 a day, which leaves $2.50" in said.stdout
    assert "reboot" in said.stdout
    eventually(lambda: product.sql("SELECT 1 FROM autopilot_picks WHERE status = 'done'"))
    eventually(lambda: product.sql("SELECT 1 FROM forecasts"))
    assert "Lisbon" in product.run(*digest).stdout
    status = product.run("mesh", "autopilot", "status").stdout
    assert "Events: 1 forecast, 0 counted, 1 still to end" in status
    assert re.search(r"Spent today: \$0\.\d\d of \$2\.50", status)
    assert "(formula)" not in status
    assert "Ends in 30 h, has $5,000 of liquidity" in status

    product.run("mesh", "stop")
    assert product.json("mesh", "autopilot", "status")["state"] == "waiting_for_a_mesh"
    assert product.json("mesh", "autopilot", "off")["state"] == "off"
    assert MODEL_KEY not in product.log()


def test_it_pays_nothing_to_one_worse_than_the_price_until_told_to_go_on(product):
    with Scribe(product.home) as scribe:
        for n in range(30):
            scribe.forecast(f"m{n}", 0.9, model="anthropic:bad", question=unrelated_question(n))
            scribe.resolve(f"m{n}", "No")
    product.gamma.markets = [gamma_market(**RAIN, endDate=hours_on(30))]
    env = CLAUDE | {"MESH_MODEL": "anthropic:bad", "MESH_WATCH_EVERY_S": "0.1"}

    def on(*options):
        return product.json("mesh", "autopilot", "on", *options, env=env)

    def served():
        """The command waits for the agents, and not for the gateway."""
        with suppress(httpx2.ConnectError):
            return product.get("/api/autopilot").json()

    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda options: on(*options), [("--budget", "2"), ("--formulas",)]))
    status = eventually(served)
    assert (status["budget"]["usd"], len(status["forecasters"])) == (2, 3)
    eventually(lambda: product.get("/api/autopilot").json()["pauses"])
    brief = product.get("/api/autopilot?progress=false").json()
    assert (brief["budget"], brief["forecasters"]) == (status["budget"], [])
    assert brief["paid_for"] == {brief["pauses"][0]["part"]: "anthropic:bad (quick)"}
    said = " ".join(product.run("mesh", "autopilot", "status").stdout.split())
    assert "Paused: anthropic:bad (quick)" in said
    assert "this formula scored worse than the price" in said
    assert product.model.calls == []

    product.run("mesh", "stop")
    advised = re.search("`mesh autopilot on (--keep-paying .*?)`", said)[1]
    assert on(*shlex.split(advised))["pauses"] == []
    eventually(lambda: product.sql("SELECT 1 FROM autopilot_picks WHERE status = 'done'"))


async def test_mcp_can_only_propose_it_and_with_no_key_the_formulas_run(product):
    ends, levels = now() + timedelta(days=7), range(60_000, 75_000, 1000)
    asks = f"Will the price of Bitcoin be above ${{:,}} on {ends:%B} {ends.day}?".format
    rungs = [(f"{level:,}", asks(level), round((76_000 - level) / 17_000, 2)) for level in levels]
    title = f"Bitcoin above ___ on {ends:%B} {ends.day}?"
    product.gamma.markets = []
    ref, rows = gamma_event(product, 70, title, rungs, endDate=stamp(ends))
    for row in rows:
        row["endDate"] = stamp(ends)
    product.start()
    async with mcp_client(product) as mcp:
        asked = {"why": "It is free.", "order": {"closes_within_s": 10**6}}
        proposal = (await mcp.call_tool("propose_autopilot", asked)).structured_content
        assert (await mcp.call_tool("get_autopilot", {})).structured_content["state"] == "off"
    assert "formulas only" in proposal["after"]["autopilot"]["runs"]
    assert product.post("/api/manager/llm/apply", actionId=proposal["id"]).is_success

    with Client(product.url) as client:
        eventually(lambda: len(client.record()) == len(rungs))
        assert client.stop_autopilot().state == "off"
        eventually(lambda: client.job("autopilot").status == "stopped")
        again = client.start_autopilot(venues=["polymarket"])
        assert (again.state, again.filters.venues) == ("on", ["polymarket"])
        assert [each.forecast for each in client.autopilot().forecasters] == [1, 0]
    forecasts = product.sql("SELECT forecaster, outcome FROM forecasts ORDER BY outcome")
    assert forecasts == [("crypto (formula)", label) for label, *_ in rungs]
    assert product.sql("SELECT market_id FROM followed_markets") == [(ref,)]
    assert (product.model.calls, product.sql("SELECT 1 FROM duels")) == ([], [])
