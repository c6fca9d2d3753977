"""A trader's own positions and the paper books, on every surface. One mesh runs all."""

import csv
import json

import pytest

from oddsmesh import Client
from tests.support.product import LOCAL, Product, eventually
from tests.support.venues import gamma_market, hours_on, polymarket_position

WALLET = "0x" + "b2" * 20
QUESTION = "=1+1 [red]Will Ajax win?"


@pytest.fixture(scope="module")
def mesh(tmp_path_factory):
    with Product(tmp_path_factory.mktemp("home")) as product:
        product.start(env=LOCAL | {"MESH_RESEARCH": "on", "MESH_RESOLVE_EVERY_S": "1"})
        yield product


@pytest.fixture
def client(mesh):
    with Client(mesh.url) as client:
        yield client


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
    return " ".join(shown.replace("│", " ").split())


def test_a_card_advises_on_what_is_held_and_no_model_or_export_learns_of_it(mesh, client):
    rows = [market(mesh, id, groupItemTitle=name) for id, name in (("7", "Ajax"), ("8", "Bari"))]
    mesh.gamma.events.append({"id": "70", "title": "Cup", "negRisk": True, "markets": rows})
    mesh.gamma.wallets[WALLET] = WALLET
    mesh.gamma.positions[WALLET] = [polymarket_position(rows[0], 0, 31337)]
    assert mesh.json("mesh", "holdings", "follow", WALLET)["stored"] == 1
    report = duel(mesh, client, "polymarket:event/70", 0.2, champion_outcome="Ajax")
    assert "SELL, unproven: the forecast, 20.0%, is 22.7 points under the 42.7¢" in card(
        mesh, report
    )
    (line,) = client.holdings().holdings
    assert (line.advice.action, line.advice.duel_id) == ("sell", report.duel_id)
    assert "31,337 Yes, bought at 40.0¢; sells for 42.7¢" in mesh.run("mesh", "holdings").stdout
    mesh.run("mesh", "record", "export", "record.jsonl")
    seen = (mesh.home / "record.jsonl").read_text() + mesh.log()
    seen += json.dumps([call.body for call in mesh.model.calls])
    assert [each for each in ("31337.", "31,337", WALLET) if each in seen] == []
    mesh.gamma.positions[WALLET] = []
    eventually(lambda: not client.holdings().holdings)


def test_a_forecast_that_turns_against_a_paper_bet_says_so(mesh, client):
    market(mesh, "9", question=QUESTION)
    assert client.hold("polymarket:9", "Yes", 10, price="42c").stored == 1
    first = duel(mesh, client, "polymarket:9", 0.8, depth="quick")
    assert "but an unproven forecast gives a position only after" in first.holdings[0].advice.reason
    assert (first.holdings[0].advice.action, first.earlier_bets) == ("hold", [])
    second = duel(mesh, client, "polymarket:9", 0.4, depth="quick")
    assert (
        "The forecast has turned against it: it is 40.0%, and the price 43.7%. It is still open"
        in card(mesh, second)
    )
    (sold,) = duel(mesh, client, "polymarket:9", 0.1, depth="quick").earlier_bets
    assert sold.sentence.endswith("This duel sold it for $9.55.")
    assert f"Yes · {QUESTION}" in mesh.run("mesh", "bets").stdout
    mesh.run("mesh", "record", "export", "record.csv", "--csv")
    with (mesh.home / "record.csv").open(encoding="utf-8-sig") as sheet:
        rows = [row for row in csv.DictReader(sheet) if row["market_id"] == "polymarket:9"]
    assert [(row["bet_on"], row["bet_status"]) for row in rows] == [
        ("Yes", "sold"),
        ("", ""),
        ("No", "open"),
    ]
    assert (rows[0]["question"], rows[0]["bet_profit"]) == (f"'{QUESTION}", "-0.447428")
    assert client.remove_holdings("polymarket:9").removed == 1
