"""The same event on another venue, as a trader meets it."""

import json
from datetime import timedelta

from shared.clock import now
from tests.support.games import Fixture
from tests.support.kalshi import kalshi_market
from tests.support.product import LOCAL
from tests.support.venues import gamma_market

ENV = LOCAL | {"MESH_RESEARCH": "on"}
SOURCES_DIFFER = "Polymarket reads the airport's gauge, and Kalshi the harbour's."


def events_of(mesh, name, *market_ids):
    """Forecast each market under one name, and return how many events that makes."""
    for id, outcome in market_ids:
        order = {"market_id": id, "outcome": outcome, "probability": 0.5, "name": name}
        mesh.post("/api/forecasts", **order).raise_for_status()
    return mesh.get("/api/record").json()["duels"]["by_model"][f"{name} (outside)"]["trust"]["open"]


def holding(mesh, market_id):
    lines = mesh.get("/api/holdings").json()["holdings"]
    return next(each for each in lines if each["market_id"] == market_id)


def test_a_game_on_two_venues_shows_both_costs_and_is_one_event(mesh):
    start = now().replace(microsecond=0) + timedelta(days=2)
    here = f"polymarket:{Fixture(start).list_on_polymarket(mesh.gamma)['id']}"
    there = f"kalshi:{Fixture(start, price=0.4).list_on_kalshi(mesh.kalshi)[0]['ticker']}"
    for id, outcome in ((here, "Broncos"), (there, "No")):
        mesh.post("/api/holdings", market_id=id, outcome=outcome, shares=10).raise_for_status()
    listed = " ".join(mesh.run("mesh", "holdings").stdout.split())
    assert "Broncos costs 42.7¢ after fees on Kalshi, and 45.0¢ on Polymarket: Kalshi is" in listed
    assert "If it is cancelled, Polymarket pays 50-50; Kalshi pays a fair price" in listed
    (price,) = holding(mesh, there)["other_prices"]
    assert (price["outcome"], price["cheaper"], price["crosses"]) == ("Chiefs", "there", True)

    card = " ".join(mesh.run("run-duel", here, env=ENV).stdout.split())
    assert "after fees on Kalshi" in card
    assert "no sure profit" in card
    told = [call for call in mesh.model.calls if "kalshi" in call.user.casefold()]
    assert [call.role for call in told] == ["reviewer"]
    shown = told[0].dossier["trading"]["other_venues"]
    assert [(each["side"], each["price"]) for each in shown] == [("Broncos", 0.4), ("Chiefs", 0.6)]

    advice = [holding(mesh, id)["advice"] for id in (here, there)]
    assert [each["probability"] for each in advice] == [0.72, 0.28]

    whole = mesh.json("run-duel", there.rpartition("-")[0], "--depth", "quick", env=ENV)
    assert [each["venue"] for each in whole["other_prices"]] == ["polymarket"]
    assert events_of(mesh, "fan", (here, "Broncos"), (there, "Yes")) == 1


def test_another_market_has_no_price_until_it_is_confirmed_and_then_verifies_as_one_event(mesh):
    mesh.gamma.markets = [gamma_market(id="77", question="Will Porto see rain on Easter Sunday?")]
    title = "Will Porto see rain on Easter Sunday morning?"
    row = kalshi_market("KXWET-99-A", title=title, yes_sub_title="", yes_ask_dollars="0.4200")
    mesh.kalshi.add(row, title=title)
    here, there = "polymarket:77", "kalshi:KXWET-99-A"
    mesh.post("/api/holdings", market_id=here, outcome="Yes", shares=10).raise_for_status()
    (found,) = mesh.post("/api/matches", market_id=here).json()["matches"]
    assert (found["other_id"], found["state"], found["prices"]) == (there, "proposed", [])
    assert (holding(mesh, here)["proposed_matches"], mesh.model.calls) == ([found], [])

    mesh.model.script = lambda call: json.dumps(
        {"differences": [SOURCES_DIFFER], "verdict": "different"}
    )
    said = mesh.run("mesh", "markets", "match", here, there, "--confirm", env=ENV).stdout
    assert "Perhaps the same" in said
    assert SOURCES_DIFFER in said
    assert holding(mesh, here)["other_prices"] == []
    mesh.post("/api/matches", market_id=there, other_id=here, decision="confirm").raise_for_status()
    (price,) = holding(mesh, here)["other_prices"]
    assert (price["matched_by"], price["outcome"]) == ("you", "Yes")
    assert SOURCES_DIFFER in price["differences"]
    (call,) = mesh.model.calls
    assert all(each["rules"] for each in call.dossier["contracts"])

    assert events_of(mesh, "walker", (here, "Yes"), (there, "Yes")) == 1
    mesh.run("mesh", "record", "export", "record.jsonl")
    assert mesh.run("mesh", "record", "verify", "record.jsonl").returncode == 0

    row["rules_primary"] = "It resolves Yes on 5 mm or more."
    mesh.post("/api/holdings/refresh").raise_for_status()
    assert holding(mesh, here)["other_prices"] == []
    mesh.post("/api/matches", market_id=here, other_id=there, decision="reject").raise_for_status()
    assert holding(mesh, here)["proposed_matches"] == []
    for bad in ({"other_id": here}, {"decision": "confirm"}, {"other_id": "Will it snow?"}):
        assert mesh.post("/api/matches", market_id=here, **bad).status_code == 400


def test_an_entry_names_no_holding_and_a_late_match_still_joins_named_outcomes(mesh):
    mesh.gamma.markets = [
        gamma_market(id="78", question="Who chairs the club?", outcomes='["Ann", "Bo"]'),
        gamma_market(id="79", question="Will the mill reopen?"),
    ]
    for ticker, title in (("KXANN-99-A", "Does Ann get the gavel?"), ("KXOWN-99-A", "Flour?")):
        mesh.kalshi.add(kalshi_market(ticker, title=title, yes_sub_title=""), title=title)

    def pair(here, there):
        order = {"market_id": here, "other_id": there, "decision": "reject"}
        mesh.post("/api/matches", **order).raise_for_status()

    assert events_of(mesh, "clerk", ("polymarket:78", "Ann")) == 1
    pair("polymarket:78", "kalshi:KXANN-99-A")
    pair("polymarket:79", "kalshi:KXOWN-99-A")
    assert events_of(mesh, "clerk", ("kalshi:KXANN-99-A", "Yes"), ("polymarket:79", "Yes")) == 2
    assert not mesh.sql("SELECT seq FROM record WHERE instr(sealed, CAST('KXOWN' AS BLOB))")
