"""Four common markets with research, formulas and the review all on: what each role is told."""

import re
from datetime import timedelta
from zoneinfo import ZoneInfo

import pytest

from shared.clock import now, stamp
from tests.support.events import gamma_event
from tests.support.product import CLAUDE, Product, eventually
from tests.support.rule_texts import station_readings
from tests.support.venues import gamma_market, recording
from tests.support.web_search import Hit, searched

ENV = CLAUDE | {"MESH_RESEARCH": "on", "MESH_DAILY_BUDGET_USD": "100"}
NEW_YORK = ZoneInfo("America/New_York")
FACT, LINE = "Officials spoke about it on Tuesday afternoon.", "Traders see a 7-in-10 likelihood."
NEWS = Hit("https://news.example/a", "The latest", f"{FACT} {LINE}", f"{now():%F}")
NOTE = "I was there on Monday.\nThe line is Notre Dame -24.5."
ODDS = re.compile(r"7-in-10|-24\.5|0\.705|70\.5|0\.437|43\.7|\"(price|spread|volume_usd)\"")


@pytest.fixture(scope="module")
def warm(tmp_path_factory):
    with Product(tmp_path_factory.mktemp("home")) as mesh:
        mesh.start(env=ENV)
        yield mesh
        mesh.run("mesh", "record", "export", "all.jsonl").check_returncode()
        mesh.json("mesh", "record", "verify", "all.jsonl")


def duel(mesh, market, chances=None, **options):
    """Its report, and the last dossier of each role. The sifter is the careless kind."""

    def script(call):
        if "look_for" in call.dossier:
            return searched(call, [NEWS])
        return chances and call.role == "judge" and call.good_answer(probabilities=chances)

    mesh.model.reset()
    mesh.model.script = script
    started = mesh.post("/api/start-duel", market_id=market, note=NOTE, **options)
    path = f"/api/duel?duel_id={started.raise_for_status().json()['duel_id']}"
    eventually(lambda: (found := mesh.get(path).json())["recorded"] or found["error"], 120)
    report = mesh.get(path).json()
    assert (report["error"], report["missing"]) == (None, [])
    for call in mesh.model.calls:
        assert call.dossier["today"].split()[1] in (report["started_at"][:10], f"{now():%F}")
        assert call.dossier["market"]["rules"]
        if call.role not in ("reviewer", "researcher"):
            assert not ODDS.search(call.user), call.role
            assert (FACT, NEWS.date) in [
                (e.get("text"), e["date"]) for e in call.dossier["evidence"]
            ]
    told = {call.role: call.dossier for call in mesh.model.calls}
    assert re.search(r"-24\.5.*7-in-10", str(told["reviewer"]["evidence_that_quotes_odds"]))
    assert (report["assessment"]["buy_up_to"], report["stake_usd"]) == (None, 0)
    return report, told


def advice(report):
    return report["verdict"]["outcome"], report["verdict"]["recommended_position"]


def formula_rows(mesh, report):
    query = (
        "SELECT outcome, final FROM forecasts WHERE market_id = ? AND forecaster LIKE '%formula)'"
    )
    return dict(eventually(lambda: mesh.sql(query, report["market_id"])))


def fed_event(mesh):
    ends = stamp(now() + timedelta(days=60))  # So no count of days reads as a price.
    dates = dict.fromkeys(("close_time", "expected_expiration_time"), ends)
    rows = [row | dates for row in recording("kalshi/markets-fed-decision.json")["markets"]]
    sources = [{"name": "Federal Reserve", "url": "https://www.federalreserve.gov/"}]
    mesh.kalshi.add(*rows, mutually_exclusive=True, title="Fed decision in September")
    mesh.kalshi.series["KXFEDDECISION"]["settlement_sources"] = sources
    return "kalshi:KXFEDDECISION-26SEP"


def bitcoin_ladder(mesh, id):
    """It has more rungs than one duel prices."""
    ends = now() + timedelta(days=7)
    day = f"{ends:%B} {ends.day}"
    parts = [
        (f"{k},000", f"Will the price of Bitcoin be above ${k},000 on {day}?", (80.926 - k) / 30)
        for k in range(52, 80, 2)
    ]
    parts = [(label, question, round(price, 3)) for label, question, price in parts]
    market, rows = gamma_event(mesh, id, f"Bitcoin above ___ on {day}?", parts, endDate=stamp(ends))
    for row in rows:
        row["endDate"] = stamp(ends)
    return market


def temperature_range(mesh):
    """Today's, whose coldest range is out already."""
    today = now().astimezone(NEW_YORK)
    day = f"{today:%B} {today.day}"
    prices = {"47°F or below": 0.01, "48-49°F": 0.1, "50-51°F": 0.437, "52°F or higher": 0.463}
    asks = f"Will the highest temperature in New York City be {{}} on {day}?".format
    parts = [(label, asks(label), price) for label, price in prices.items()]
    market, rows = gamma_event(
        mesh, 82, f"Highest temperature in NYC on {day}?", parts, negRisk=True
    )
    for row in rows:
        row["description"] = station_readings(day=f"{today.day} {today:%b '%y}")
    rows[0] |= {"closed": True, "outcomePrices": [0, 1]}
    return market


def a_match(mesh, starts):
    recorded = recording("polymarket/gamma-market-resolved-teams.json")
    kept = ("question", "description", "outcomes", "resolutionSource", "sportsMarketType")
    times = {"gameStartTime": stamp(starts), "endDate": stamp(starts + timedelta(hours=6))}
    mesh.gamma.markets = [gamma_market(id="83", **{key: recorded[key] for key in kept}, **times)]
    return "polymarket:83"


def test_the_fed_event_deep_and_again_with_another_contract_advised(mesh):
    market = fed_event(mesh)
    chances = {"Cut 25bps": 0.01, "Hike 25bps": 0.5, "Fed maintains rate": 0.47}
    chances |= {"Cut >25bps": 0.01, "Hike >25bps": 0.01, "any other outcome": 0}
    first, told = duel(mesh, market, chances, depth="deep")
    rules = told["judge"]["market"]["rules"]
    assert 'For "Fed maintains rate":\nIf the Federal Reserve does a Hike of 0bps' in rules
    assert "https://www.federalreserve.gov/" in rules
    assert not any("link" in call.dossier for call in mesh.model.calls), "a home page was fetched"
    assert len(told["reviewer"]["judges"]) == 3
    assert advice(first) == ("Fed maintains rate", "moderate NO")

    chances |= {"Hike 25bps": 0.02, "Fed maintains rate": 0.75, "any other outcome": 0.2}
    again, told = duel(mesh, market, chances, depth="deep")
    assert "Hike 25bps 50.0%" in told["judge"]["specialist_notes"]["the last duel"]
    assert advice(again) == ("Hike 25bps", "moderate NO")
    last = again["since_last_duel"]
    assert (last["position_on"], last["probability"]) == ("Fed maintains rate", 0.5)
    assert (last["price"], last["new_evidence"]) == (0.285, [])


def test_a_long_bitcoin_ladder(mesh):
    report, told = duel(mesh, bitcoin_ladder(mesh, 81))
    for role in ("bull", "bear", "judge", "reviewer"):
        facts = str(told[role]["evidence"])
        assert re.search(
            "was 66,000.00 at.*realised volatility.*Options imply 48%.*64,000: ", facts
        )
    rows = formula_rows(mesh, report)
    assert len(rows) == 12
    assert rows["64,000"] > 0.5 > rows["68,000"]


def test_with_no_key_a_ladder_still_gets_the_formulas_forecast(mesh):
    order = {"market_id": bitcoin_ladder(mesh, 84), "model": "baseline"}
    mesh.post("/api/start-duel", **order).raise_for_status()
    assert len(formula_rows(mesh, order)) == 12
    assert mesh.model.calls == []


def test_a_ladder_is_one_however_its_levels_are_written(mesh):
    levels = {"↑ 1.5M": "$1.5m", "↑ $1,000,000": "$1 million", "↑ 950k": "$950,000"}
    parts = [(label, f"Will it reach {level}?", 0.5) for label, level in levels.items()]
    market, _ = gamma_event(mesh, 85, "What price will it hit?", parts)
    report, _ = duel(mesh, market)
    assert report["market"]["ladders"] == [[*reversed(levels)]]


def test_a_temperature_range(mesh):
    report, told = duel(mesh, temperature_range(mesh))
    assert re.search("still forecast.*50°F.*KLGA.*It knows no news", str(told["judge"]["evidence"]))
    assert "site=klga" in told["judge"]["market"]["rules"]
    rows = formula_rows(mesh, report)
    assert max(rows, key=rows.get) == "50-51°f"


def test_a_match(mesh):
    starts = now() + timedelta(hours=30)
    _, told = duel(mesh, a_match(mesh, starts))
    for dossier in told.values():
        assert (dossier["bull_backs"], dossier["bear_backs"]) == ("FaZe", "illwill")
        assert "hltv.org" in dossier["market"]["rules"]
        assert dossier["market"]["starts"] == f"{starts:%F %H:%M} UTC"
