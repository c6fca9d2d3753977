"""A market that cannot be traded gets no position, and every surface says why."""

import pytest

from shared.markets.tradable import REASONS
from tests.support.kalshi import kalshi_game
from tests.support.mcp_client import mcp_client
from tests.support.product import LOCAL, RESEARCH_IF_ASKED, Product, eventually
from tests.support.venues import gamma_market, hours_on

CHEAP = {"outcomePrices": [0.22, 0.78], "bestBid": 0.21, "bestAsk": 0.23}
EMPTY = {"outcomePrices": [0.5, 0.5], "bestBid": 0.01, "bestAsk": 0.99}
HALTS = {
    "polymarket:1": "in_play",
    "polymarket:2": "over",
    "polymarket:3": "disputed",
    "polymarket:4": "wide",
    "kalshi:KXCUPGAME-1-LIS": "in_play",
}


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with Product(tmp_path_factory.mktemp("untradable")) as product:
        product.env |= LOCAL | {"MESH_WATCH_EVERY_S": "0.1"}
        product.start(env=RESEARCH_IF_ASKED)
        yield product


@pytest.fixture
def mesh(running):
    running.reset()
    states = [
        {"gameStartTime": hours_on(-1)},
        {"gameStartTime": hours_on(-6), "endDate": hours_on(-3)},
        {"umaResolutionStatus": "disputed", "acceptingOrders": False},
        EMPTY,
        {},
    ]
    rows = [gamma_market(id=str(n), **CHEAP | state) for n, state in enumerate(states, 1)]
    running.gamma.markets = rows
    running.gamma.events = [{"id": row["id"], "title": "Rain", "markets": [row]} for row in rows]
    running.kalshi.add(kalshi_game(2, "KXCUPGAME-1-LIS"))
    running.kalshi.add(kalshi_game(9, "KXCUPGAME-2-LIS"))
    return running


async def test_no_position_is_advised_and_mcp_says_why(mesh):
    async with mcp_client(mesh) as client:
        for ref, halt in (HALTS | {"polymarket:5": None}).items():
            order = {"market": ref, "options": {"depth": "standard"}}
            duel = (await client.call_tool("run_duel", order)).structured_content
            advice = duel["assessment"]
            assert advice["untradable_reason"] == REASONS.get(halt), ref
            assert (advice["recommended_position"] == "neutral") == bool(halt), ref


@pytest.mark.parametrize(
    ("change", "halt"), [({"gameStartTime": "2026-01-01 12:00:00+00"}, "in_play"), (EMPTY, "wide")]
)
def test_the_card_names_what_happened_during_the_duel(mesh, change, halt):
    mesh.model.script = lambda _: mesh.gamma.markets[4].update(change)
    card = " ".join(mesh.run("run-duel", "polymarket:5").stdout.split())
    assert "─ Pass. " in card
    assert REASONS[halt].lower() in card.lower()


def test_search_and_show_say_why_and_a_listing_leaves_them_out(mesh):
    found = mesh.get("/api/markets/search?q=rain").json()["markets"]
    reasons = {each["id"]: each["untradable_reason"] for each in found if not each["tradable"]}
    assert reasons == {ref: REASONS[halt] for ref, halt in HALTS.items()}
    listed = mesh.get("/api/markets?refresh=1").json()["markets"]
    assert [each["id"] for each in listed] == ["polymarket:5", "kalshi:KXCUPGAME-2-LIS"]
    for words in (["search", "rain"], ["show", "polymarket:3"]):
        assert "traded: its result is disputed." in mesh.run("mesh", "markets", *words).stdout


def test_a_scan_finds_tonights_game_and_nothing_that_has_begun(mesh):
    for row in mesh.gamma.markets[:4]:
        row.setdefault("liquidity", "900")
    mesh.gamma.markets[2]["endDate"] = hours_on(5)
    filters = ("--closes-within", "36h", "--min-liquidity", "500")
    report = mesh.json("mesh", "markets", "scan", *filters)
    assert [row["market_id"] for row in report["results"]] == ["kalshi:KXCUPGAME-2-LIS"]


def test_a_watch_pays_for_no_duel_until_the_market_is_tradable(mesh):
    def trouble():
        return mesh.get("/api/watches").json()["watches"][0]["trouble"]

    mesh.post("/api/watches", market_id="polymarket:3").raise_for_status()
    assert eventually(trouble) == "It cannot be traded: its result is disputed."
    assert mesh.model.calls == []
    mesh.gamma.markets = [gamma_market(id="3")]
    eventually(lambda: mesh.model.calls)


def test_a_days_temperature_is_tradable_at_nine_on_its_own_day(mesh):
    times = {"gameStartTime": hours_on(-9), "endDate": hours_on(-1)}
    asked = "Will the highest temperature in New York City be 70°F on May 9?"
    mesh.gamma.markets = [gamma_market(id="70", question=asked, **times)]
    found = mesh.get("/api/market/polymarket:70").json()["market"]
    assert (found["tradable"], found["untradable_reason"]) == (True, None)
