"""Forecasts from outside, through each way in, and on to their results."""

import re
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count

import httpx2
import pytest

from oddsmesh import Refused
from tests.support.events import polymarket_ladder
from tests.support.install import ROOT
from tests.support.kalshi import kalshi_market
from tests.support.mcp_client import mcp_client
from tests.support.product import eventually
from tests.support.venues import gamma_market

FEES = {"feesEnabled": True, "feeSchedule": {"rate": 0.05, "exponent": 1}}


@pytest.fixture
def mesh(mesh_on_a_new_market):
    return mesh_on_a_new_market


def on_record(mesh):
    query = "SELECT forecaster, final FROM forecasts WHERE market_id = ? ORDER BY seq"
    return mesh.sql(query, mesh.market)


def test_with_no_mesh_and_no_key_a_forecast_gets_its_result_and_a_page(product, authority):
    product.env |= authority.env
    product.gamma.markets = [gamma_market(**FEES)]
    given = ("polymarket:1", "38%", "--outcome", "no", "--note", "<b>Early</b> front")
    said = " ".join(product.run("mesh", "forecast", *given).stdout.split())
    # 0.447 + 0.05 * 0.447 * 0.553 is 0.4594, and 0.608 + 0.05 * 0.608 * 0.392 is 0.62.
    assert "45.9¢ after fees. On your number, Yes is worth buying below a quoted 60.8¢." in said
    assert "Recorded for me (own forecasts). " in said
    assert "Only your first forecast" in product.run("mesh", "forecast", "--help").stdout
    assert not re.search("stake|bankroll|this name", said)
    assert "rest on your own number" in said

    product.gamma.markets = [gamma_market(closed=True, outcomePrices=["1", "0"])]
    shown = product.json("mesh", "record", "show")
    said = " ".join(product.run("mesh", "record", "show").stdout.split())
    assert "It gave yes 62.0%, at a price of 43.7%: it happened." in said
    assert said.startswith("me (own forecasts): Unproven")
    assert shown["duels"]["forecaster"] == "me (outside)"
    assert shown["duels"]["overall"]["scores"]["final"]["brier"] == pytest.approx(0.38**2)
    assert (product.sql("SELECT seq FROM stamps"), product.model.calls) == ([(1,)], [])
    product.run("mesh", "record", "export", "--html", "me.html")
    assert "note: &lt;b&gt;Early" in (product.home / "me.html").read_text("utf-8")
    found = product.json("mesh", "record", "verify", "me.html")
    assert found["trust"]["me (outside)"]["bar"]["wealth"] == 40
    assert found["brier_by_forecaster"]["me (outside)"]["judge"] == pytest.approx(0.38**2)
    assert found["brier"]["markets"] == 0


def test_the_manuals_five_lines_make_a_forecast(mesh):
    page = (ROOT / "docs" / "score-anyone.md").read_text("utf-8")
    example = re.findall(r"```python\n(.*?)```", page, re.DOTALL)[0]
    assert len(example.splitlines()) == 5
    mesh.kalshi.add(kalshi_market())
    env = mesh.environment({"PYTHONPATH": str(ROOT / "web" / "client")})
    said = subprocess.check_output([sys.executable, "-c", example], env=env, encoding="utf-8")
    assert said.startswith("You give Yes 62%")
    assert mesh.sql("SELECT final FROM forecasts WHERE forecaster = 'my-bot (outside)'") == [
        (0.62,)
    ]


def test_a_repeat_is_one_forecast_and_a_second_one_is_not_scored(mesh, client):
    def send(chance=0.3, **more):
        return client.forecast(mesh.market, chance, **{"client_id": mesh.market[-4:]} | more)

    def already_forecast():
        return mesh.get(f"/api/market/{mesh.market}").json()["already_forecast"]

    assert already_forecast() == []
    with ThreadPoolExecutor(4) as pool:
        (seq,) = {each.seq for each in pool.map(send, [0.3] * 4)}
    (second,) = send(0.9, client_id=None).outcomes
    assert (second.side, second.is_scored) == ("Yes", False)
    assert second.sentence.startswith("Not scored")
    assert "Yes" in already_forecast()
    shown = " ".join(mesh.run("mesh", "record", "show", "me (own").stdout.split())
    assert re.search("yes 90.0%[^:]*: a repeat, so not scored.*yes 30.0%[^:]*: no result", shown)
    assert send(name="Other").outcomes[0].is_scored
    mesh.gamma.markets[0]["closed"] = True
    again = send()
    (first,) = again.outcomes
    assert (again.seq, again.is_new, first.side, first.is_scored) == (seq, False, "No", True)
    assert (first.cost, first.kelly_share) == pytest.approx((0.573, 0.127 / 0.427), abs=1e-6)
    for changes, refusal in (
        ({}, (409, "forecast_exists")),
        ({"client_id": "b"}, (400, "bad_market")),
    ):
        with pytest.raises(Refused) as refused:
            send(0.31, **changes)
        assert (refused.value.status, refused.value.code) == refusal
    assert on_record(mesh) == [
        ("me (outside)", 0.3),
        ("me (outside)", 0.9),
        ("other (outside)", 0.3),
    ]


def test_a_listed_quote_that_lags_its_book_is_not_what_a_forecast_pays(mesh, client):
    """It is listed at 42.7 to 44.7 cents."""
    mesh.gamma.books |= {"11": [(0.647, 100)], "22": []}
    (up,) = client.forecast(mesh.market, 0.64).outcomes
    (down,) = client.forecast(mesh.market, 0.2, name="other").outcomes
    assert (up.price, up.cost, up.kelly_share) == pytest.approx((0.637, 0.647, 0))
    assert not down.is_scored


def test_several_outcomes_are_one_entry(mesh):
    event, _ = polymarket_ladder(mesh)
    receipt = mesh.json("mesh", "forecast", event, "60,000=95%", "72,000=0.1", "--as", "other")
    assert [each["side"] for each in receipt["outcomes"]] == ["60,000", "Not 72,000"]
    assert mesh.sql("SELECT final FROM forecasts WHERE seq = ?", receipt["seq"]) == [
        (0.95,),
        (0.1,),
    ]
    assert "Name the outcome" in mesh.post("/api/forecasts", market_id=event, probability=0.5).text


@pytest.mark.parametrize(
    "changes",
    [
        *({"name": name} for name in ("baseline", "Crypto", "local:a", "a (deep)", "m\u0435", "")),
        *({"probability": chance} for chance in (62, -0.1, True, None)),
        *({field: "2020-01-01T00:00:00Z"} for field in ("made_at", "price", "outcome")),
        *({"market_id": market} for market in ("example", "Will it snow?", "mine.toml")),
        {"probabilities": {"Yes": 0.5}},
        {"probability": None, "probabilities": {"Yes": 0.5, "yes": 0.5}},
        {"probability": None, "probabilities": {"Yes": 0.6, "No": 0.6}},
        {"probability": None, "probabilities": {"Yes": 0.3, "No": 0.3}},
        {"note": "x" * 501},
    ],
    ids=lambda changes: str(changes)[:50],
)
def test_what_cannot_be_a_forecast_is_refused(mesh, changes):
    reply = mesh.post("/api/forecasts", **{"market_id": mesh.market, "probability": 0.6} | changes)
    assert (reply.status_code, on_record(mesh)) == (400, [])


async def test_mine_counts_for_me_once_but_never_over_mcp(mesh, client):
    async with mcp_client(mesh) as mcp:
        order = {"market": mesh.market, "probability": 0.2}
        refusal = await mcp.call_tool("forecast", order | {"name": "Me"})
        assert "Only the operator" in refusal.content[0].text
        await mcp.call_tool("forecast", order)
        await mcp.call_tool("run_duel", {"market": mesh.market, "mine": 0.1})
    go_on = threading.Event()
    mesh.model.script = lambda call: go_on.wait(60) and None
    duel_id = client.start_duel(mesh.market, mine=0.3).duel_id
    client.cancel_duel(duel_id)
    eventually(lambda: ("me (outside)", 0.3) in on_record(mesh))
    go_on.set()
    client.resume_duel(duel_id)
    assert client.wait_for_duel(duel_id).recorded
    outside = [each for each in on_record(mesh) if "outside" in each[0]]
    assert outside == [("assistant (outside)", 0.2), ("me (outside)", 0.3)]


def test_kills_lose_and_double_none_and_the_export_verifies(mesh):
    """Each agent is killed while four bots are sending, which repeat what is not answered."""
    numbers, answered, is_over = count(), {}, threading.Event()

    def try_once(number):
        order = {"market_id": mesh.market, "probability": number / 1000, "name": "killed"}
        with suppress(httpx2.RequestError):
            reply = mesh.post("/api/forecasts", **order, client_id=str(number))
            return reply.is_success and reply.json()["seq"]

    def keep_sending():
        while not is_over.is_set() and (number := next(numbers)) < 250:
            answered[number / 1000] = eventually(lambda: try_once(number))

    with ThreadPoolExecutor(4) as pool:
        bots = [pool.submit(keep_sending) for _ in range(4)]
        try:
            for name in ("bookkeeper", "moderator", "router", None):
                goal = len(answered) + 8
                eventually(lambda goal=goal: len(answered) >= goal)
                if name:
                    mesh.processes(name)[0].kill()
        finally:
            is_over.set()
    assert [bot.result() for bot in bots] == [None] * 4
    found = mesh.sql("SELECT final, seq FROM forecasts WHERE forecaster = 'killed (outside)'")
    assert sorted(found) == sorted(answered.items())
    mesh.run("mesh", "record", "export", "record.jsonl")
    assert "killed (outside)" in mesh.json("mesh", "record", "verify", "record.jsonl")["trust"]
