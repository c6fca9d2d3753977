"""A trader's own positions and the paper books, on every surface. One mesh runs all."""

import csv
import json
import threading
import time

import pytest

from oddsmesh import Refused
from tests.support.front_ends import mcp
from tests.support.kalshi import kalshi_market
from tests.support.manifold import manifold_market
from tests.support.product import LOCAL, Product, eventually
from tests.support.record import Scribe, unrelated_question
from tests.support.venues import gamma_market, hours_on, polymarket_position

WALLET = "0x" + "b2" * 20
PROVEN = "local:proven"
QUESTION = "=1+1 [red]Will Ajax win?"
LIST, HELD = "market,outcome", "polymarket:1,Yes"
KALSHI_CLOSED = "type,quantity,market_ticker,side,close_timestamp,open_timestamp"
KALSHI_HISTORY = (
    "type,Market_Ticker,Original_Date,Price_In_Cents,Amount_In_Dollars,Fee_In_Dollars,"
    "Direction,Filled"
)
POLYMARKET_HISTORY = "marketName,action,usdcAmount,tokenAmount,tokenName,timestamp,hash"


@pytest.fixture(scope="module")
def mesh(tmp_path_factory):
    with Product(tmp_path_factory.mktemp("home")) as product:
        with Scribe(product.home) as scribe:
            for n in range(100):
                scribe.forecast(f"m{n}", 0.9, model=PROVEN, question=unrelated_question(n))
                scribe.resolve(f"m{n}", "Yes")
        often = dict.fromkeys(("MESH_RESOLVE_EVERY_S", "MESH_WATCH_EVERY_S"), "1")
        product.start(env=LOCAL | often | {"MESH_RESEARCH": "on"})
        yield product


@pytest.fixture
def emptied_wallet(mesh, client):
    """Emptied afterwards, even if the test is skipped midway for want of MCP."""
    yield
    mesh.gamma.positions[WALLET] = []
    eventually(lambda: not client.holdings().holdings)


def market(mesh, id, **changes):
    about = {"id": id, "slug": id, "conditionId": f"0x{id:0>64}", "endDate": hours_on(24)}
    row = gamma_market(**about, clobTokenIds=f'["{id}1", "{id}2"]', **changes)
    mesh.gamma.markets.append(row)
    return row


def duel(mesh, client, market_id, chance, **options):
    mesh.model.script = lambda call: call.good_answer(
        **{"probability": chance} if call.role in ("judge", "reviewer") else {}
    )
    return client.run_duel(market_id, **options)


def card(mesh, report):
    shown = mesh.run("mesh", "duels", "show", report.duel_id).stdout
    return " ".join(shown.split())


def exported(mesh, market_id):
    mesh.run("mesh", "record", "export", "record.csv", "--csv")
    with (mesh.home / "record.csv").open(encoding="utf-8-sig") as sheet:
        return [row for row in csv.DictReader(sheet) if row["market_id"] == market_id]


@pytest.mark.usefixtures("emptied_wallet")
def test_a_card_advises_on_what_is_held_and_no_model_or_export_learns_of_it(mesh, client):
    rows = [market(mesh, id, groupItemTitle=name) for id, name in (("7", "Ajax"), ("8", "Bari"))]
    mesh.gamma.events.append({"id": "70", "title": "Cup", "negRisk": True, "markets": rows})
    mesh.gamma.wallets[WALLET] = WALLET
    mesh.gamma.positions[WALLET] = [polymarket_position(rows[0], 0, 31337)]
    assert mesh.json("mesh", "holdings", "follow", WALLET)["stored"] == 1
    report = duel(mesh, client, "polymarket:event/70", 0.2, champion_outcome="Ajax")
    said = card(mesh, report)
    assert "Worth a look: selling." in said
    assert (said.count("The duel gives"), said.count("is unproven")) == (1, 1)
    (line,) = client.holdings().holdings
    assert (line.advice.action, line.advice.duel_id) == ("look", report.duel_id)
    assert "31,337 Yes, bought at 40.0¢; sells for 42.7¢" in mesh.run("mesh", "holdings").stdout
    eventually(lambda: mesh.sql("SELECT 1 FROM alerts WHERE body LIKE '%31,337%'"))
    eventually(lambda: "news of a holding; see Today in the monitor" in mesh.log())
    mesh.run("mesh", "record", "export", "record.jsonl")
    seen = (mesh.home / "record.jsonl").read_text() + mesh.log()
    seen += json.dumps([call.body for call in mesh.model.calls])
    assert [each for each in ("31337.", "31,337", WALLET) if each in seen] == []
    with mcp(mesh) as model:
        (over_mcp,) = model.call("get_holdings")["holdings"]
        (bet,) = model.call("get_bets")["bets"]
    assert (over_mcp["shares"], over_mcp["advice"]["action"]) == (31337, "look")
    assert (bet["question"], bet["position"]["backs"]) == ("Cup", False)


def test_a_forecast_that_turns_against_a_paper_bet_says_so(mesh, client):
    market(mesh, "9", question=QUESTION)
    assert client.hold("polymarket:9", "Yes", 10, price="42c").stored == 1
    first = duel(mesh, client, "polymarket:9", 0.8, depth="quick")
    assert "never checked its forecast against the price" in first.holdings[0].advice.reason
    assert (first.holdings[0].advice.action, first.earlier_bets) == ("hold", [])
    second = duel(mesh, client, "polymarket:9", 0.4, depth="quick")
    assert (
        "The forecast has turned against it: it is 40.0%, and the price 43.7%. It is still open"
        in second.earlier_bets[0].sentence
    )
    (sold,) = duel(mesh, client, "polymarket:9", 0.1, depth="quick").earlier_bets
    assert sold.sentence.endswith("This duel sold it for $9.55.")
    assert f"Yes · {QUESTION} (if enough was on offer)" in " ".join(
        mesh.run("mesh", "bets").stdout.split()
    )
    rows = exported(mesh, "polymarket:9")
    assert [(row["bet_on"], row["bet_status"]) for row in rows] == [
        ("Yes", "sold"),
        ("", ""),
        ("No", "open"),
    ]
    assert (rows[0]["question"], rows[0]["bet_profit"]) == (f"'{QUESTION}", "-0.447428")
    assert [row["bet_forecast"] for row in rows] == ["0.8", "", "0.9"]
    assert client.remove_holdings("polymarket:9").removed == 1


def test_a_head_to_head_names_the_outcome_bought_and_the_one_forecast(mesh, client):
    rows = [market(mesh, id, groupItemTitle=name) for id, name in (("3", "Lions"), ("4", "Tigers"))]
    for row in rows:
        row["events"] = [{"id": "30"}]
    mesh.gamma.events.append({"id": "30", "title": "Final", "negRisk": True, "markets": rows})
    mesh.gamma.books["41"] = [(0.447, 1000)]
    event = "polymarket:event/30"
    refusal = mesh.post("/api/start-duel", market_id=event, mine=0.55, mine_for="Tigers")
    assert "is for Tigers, but the bull now backs Lions" in refusal.json()["error"]
    assert client.hold(event, "Lions", 10).stored == client.hold(event, "not Tigers", 10).stored
    chances = {"probability": 0.2, "bear_probability": 0.7}
    mesh.model.script = lambda call: call.good_answer(
        **chances if call.role in ("judge", "reviewer") else {}
    )
    report = client.run_duel(event, bull_outcome="Lions", bear_outcome="Tigers")
    advised = {
        (e.market_id, e.side, e.advice.probability, e.advice.action) for e in report.holdings
    }
    assert advised == {("polymarket:3", "Yes", 0.2, "look"), ("polymarket:4", "No", 0.3, "look")}
    listed = [each.advice for each in client.holdings().holdings]
    assert [each and each.duel_id for each in listed] == [report.duel_id] * 2
    (row,) = exported(mesh, event)
    columns = ("outcome", "final", "bet_on", "bet_forecast", "bet_price")
    assert [row[name] for name in columns] == ["Lions", "0.2", "Tigers", "0.7", "0.4470"]
    assert mesh.run("mesh", "bets", "--limit=1").stdout.split("Tigers · ")[1].startswith("Final\n")

    chances |= {"probability": 0.44, "bear_probability": 0.52}
    neutral = card(mesh, client.run_duel(event, bull_outcome="Lions", bear_outcome="Tigers"))
    assert (
        "Pass. The duel gives Tigers a 52% chance, and the market charges 44.7 cents with"
        in neutral
    )
    assert "Tigers 70.0% → 52.0%; price 43.7% → 43.7%" in neutral


def test_an_import_names_what_it_ignores_and_keeps(mesh, client):
    market(mesh, "61", question="Kept?"), market(mesh, "62")
    rows = "market,outcome,shares,price,avg_price\npolymarket:61,Yes,200,0.4,0.2\n"
    assert client.import_holdings(rows).notes == ["Ignored the column price."]
    (mesh.home / "mine.csv").write_text(rows.replace(",200", ",2oo") + "polymarket:62,No,1")
    said = mesh.run("mesh", "holdings", "import", "mine.csv").stdout
    assert 'Ignored the column price.\nKept 200 Yes in "Kept?"' in said
    assert [each.cost for each in client.holdings().holdings if each.shares == 200] == [40]
    assert client.remove_holdings(source="file").removed == 2
    (mesh.home / "mine.xlsx").write_bytes(b"PK\x03\x04\xff")
    refusal = mesh.run("mesh", "holdings", "import", "mine.xlsx").stderr
    assert "as CSV" in " ".join(refusal.split())


def imported(client, text):
    """What a file holds, as (shares, cost), and all that the import said. It is then removed."""
    try:
        change = client.import_holdings(text, name="table")
    except Refused as refusal:
        return [], str(refusal)
    held = [(e.shares, e.cost) for e in client.holdings().holdings if "table" in e.source]
    client.remove_holdings(source="table")
    return held, " ".join(change.skipped + change.notes)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (f"{LIST},action,shares\n{HELD},Buy,200\n{HELD},Sell,150", "lists trades"),
        (f"{LIST},size,price\n{HELD},$100,0.25", "is a sum of money"),
        (f"{LIST},shares,status\n{HELD},5,Sold", "whose status is Sold"),
        (f"{LIST},shares,position\n{HELD},5,Short", "write the side that you own"),
        (f"{KALSHI_CLOSED}\ntrade,1,KXRAIN-99-LIS,no", "closed trades"),
        (f"{KALSHI_HISTORY}\nTrade,KXRAIN-99-LIS,2026-12-01T10:00:00Z,70,100,0,No,", "incomplete"),
    ],
    ids=["trades", "dollars", "sold", "short", "closed trades", "only a sale"],
)
def test_a_file_that_shows_no_certain_holding_stores_none_and_says_why(mesh, client, text, reason):
    mesh.kalshi.reset()
    mesh.kalshi.add(kalshi_market("KXRAIN-99-LIS", open_time="2026-01-01T00:00:00Z"))
    held, said = imported(client, text)
    assert held == []
    assert reason in said


def test_a_history_holds_only_what_was_bought_in_tonights_rematch(mesh, client):
    game, day = "Otters vs. Herons", 24
    earlier = {"closed": True, "createdAt": hours_on(-41 * day), "closedTime": hours_on(-39 * day)}
    for id, times in (("63", earlier), ("64", {"createdAt": hours_on(-2 * day)})):
        row = market(mesh, id, question=game, **times)
        mesh.gamma.events.append({"id": id, "title": game, "markets": [row]})
    bought = [
        f"{game},Buy,{paid},{shares},Yes,{int(time.time()) - hours * 3600},0x"
        for paid, shares, hours in ((90, 200, 40 * day), (9, 30, 1))
    ]
    held, said = imported(client, "\n".join([POLYMARKET_HISTORY, *bought]))
    assert held == [(30, 9)]
    assert "Left out 200 Yes (line 2), bought in an earlier market" in said


def test_a_proven_forecaster_orders_trades_and_bets_no_play_money(mesh, client):
    market(mesh, "65")
    client.hold("polymarket:65", "Yes", 10), client.hold("polymarket:65", "No", 10)
    real = duel(mesh, client, "polymarket:65", 0.9, depth="quick", model=PROVEN)
    assert {e.side: e.advice.action for e in real.holdings} == {"Yes": "add", "No": "sell"}
    assert (real.advice.action, real.bet.status) == ("buy", "placed")
    client.remove_holdings("polymarket:65")

    mesh.manifold.markets = [manifold_market(closeTime=int(time.time() + 86_400) * 1000)]
    play = duel(mesh, client, "manifold:rain1", 0.9, depth="quick", model=PROVEN)
    assert (play.advice.action, play.stake_usd, play.bet.status) == ("buy", 0, "skipped")
    assert "It is play money, so no stake is given." in card(mesh, play)


def test_a_forecast_given_with_a_watch_is_kept_for_its_duel(mesh):
    market(mesh, "5")
    seen = threading.Event()
    mesh.model.script = lambda call: seen.wait(60) and None  # A finished duel would use it up.
    (watch,) = mesh.json("mesh", "markets", "watch", "polymarket:5", "--mine", "55%")["watches"]
    seen.set()
    assert (watch["outcome"], watch["mine"]) == ("Yes", 0.55)
