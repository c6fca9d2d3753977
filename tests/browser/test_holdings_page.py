"""Holdings and paper bets in the monitor."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from tests.support.browser import HOSTILE, shows_as_text
from tests.support.kalshi import kalshi_market
from tests.support.product import LOCAL, Product
from tests.support.venues import gamma_market, hours_on


@pytest.fixture(scope="module")
def mesh(browser, tmp_path_factory):
    with Product(tmp_path_factory.mktemp("home")) as product:
        product.gamma.markets[0] |= {"question": HOSTILE, "endDate": hours_on(24)}
        product.start(env=LOCAL)
        yield product


def test_a_file_is_imported_and_its_holding_gets_advice(visit, mesh, flaws):
    page = visit.open("duels/~holdings")
    page.get_by_role("button", name="Import a file").click()
    page.get_by_label("CSV file").set_input_files(
        {"name": "mine.xlsx", "mimeType": "application/zip", "buffer": b"PK\x03\x04"}
    )
    page.get_by_role("button", name="Import", exact=True).click()
    expect(visit.card("Add markets")).to_contain_text("Save it as CSV")
    rows = b"market,outcome,shares,price,Why\npolymarket:1,No,200,0.5\npolymarket:404,Yes,1,\n"
    upload = {"name": "mine.csv", "mimeType": "text/csv", "buffer": rows}
    page.get_by_label("CSV file").set_input_files(upload)
    page.get_by_role("button", name="Import", exact=True).click()
    expect(visit.card("Add markets")).to_contain_text("line 3: Polymarket has no market 404.")
    expect(visit.card("Add markets")).to_contain_text("Ignored the column Why.")
    held = visit.card("Held and watched")
    shows_as_text(held)
    expect(held).to_contain_text("worth $110.60")
    assert flaws() == []

    go_on = threading.Event()
    mesh.model.script = lambda call: go_on.wait(60) and None
    run = held.get_by_role("button", name="Run a duel")
    run.click()
    page.wait_for_url(lambda url: "~holdings" not in url)
    visit.open("duels/~holdings")
    page.reload()
    running = held.get_by_role("link", name="A duel is running")
    expect(running).to_be_visible()
    expect(run).to_have_count(0)
    running.click()
    go_on.set()
    expect(visit.card("What you hold")).to_contain_text("The forecast is against it")
    expect(page.get_by_text("On the record")).to_be_visible()
    visit.open("record")
    shows_as_text(visit.card("Bets"))
    expect(visit.card("Bets")).to_contain_text("depth unknown")

    visit.open("duels/~holdings")
    sources = visit.card("Sources")
    for choice, left in (("Keep", "200 No"), ("Yes, remove", "Nothing is held")):
        sources.get_by_role("button", name="Remove all").click()
        expect(sources).to_contain_text("Remove this source and its 1 holding?")
        assert flaws() == []
        sources.get_by_role("button", name=choice).click()
        expect(held).to_contain_text(left)


def test_tabs_that_race_to_run_a_duel_buy_one(mesh):
    go_on = threading.Event()
    mesh.model.script = lambda call: go_on.wait(60) and None
    order = {"market_id": "polymarket:1", "unless_running": True}

    def press(tab):
        return mesh.post("/api/start-duel", **order, duel_id=f"tab-{tab}").json()["duel_id"]

    with ThreadPoolExecutor() as tabs:
        started = {*tabs.map(press, range(4)), press(4)}
    assert [(each,) for each in started] == mesh.sql(
        "SELECT duel_id FROM duels WHERE status = 'running'"
    )
    go_on.set()


def test_a_forecast_is_made_beside_a_market(visit, mesh, flaws):
    page = visit.open("duels")
    tile = page.locator(".tile").first
    tile.get_by_role("button", name="Forecast it yourself").click()
    chance, record = tile.get_by_label("Your chance of Yes"), tile.get_by_text("Record it")
    chance.fill("0.62")
    record.click()
    expect(chance).to_have_accessible_description("Write 62%, or 0.62% if that is what you mean.")
    assert flaws() == []
    chance.fill("62")
    record.click()
    expect(tile).to_contain_text("The Kelly share is 31.3%")
    visit.open("record")
    shows_as_text(visit.card("Your latest forecasts"))
    expect(visit.card("Progress to proven")).to_contain_text("Each new outside name faces")


def test_a_proposed_match_is_confirmed_and_then_priced(visit, mesh, flaws):
    mesh.gamma.markets.append(gamma_market(id="77", question="Will Porto see rain?"))
    row = kalshi_market("KXWET-99-A", title=HOSTILE, yes_ask_dollars="0.4100")
    mesh.kalshi.add(row | {"yes_bid_dollars": "0.3900"})
    mesh.model.script = lambda call: json.dumps({"differences": [HOSTILE], "verdict": "same"})
    mesh.post("/api/holdings", market_id="polymarket:77", outcome="Yes", shares=10)
    mesh.post("/api/matches", market_id="polymarket:77", other_id="kalshi:KXWET-99-A")
    visit.open("duels/~holdings")
    held = visit.card("Held and watched").get_by_role("listitem").filter(has_text="Porto").first
    held.get_by_role("button", name="Same contract").click()
    expect(held).to_contain_text("Yes costs 42.7¢ after fees on Kalshi")
    shows_as_text(held)
    assert flaws() == []
