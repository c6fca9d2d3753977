"""The record, an audit, and the mesh that keeps them."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from playwright.sync_api import expect

from shared.config.home import Home
from shared.protocol.ping import Ping
from shared.services.commands import join
from tests.support import rule_texts
from tests.support.browser import HOSTILE, shows_as_text
from tests.support.manager import LLM, ok
from tests.support.product import eventually
from tests.support.venues import RAIN_LINK


def test_the_record_shows_scores_trust_books_and_spend(visit, mesh, flaws):
    mesh.post("/api/start-duel", market_id=RAIN_LINK)
    eventually(lambda: mesh.sql("SELECT 1 FROM positions"))
    page, record = visit.open("record"), mesh.get("/api/record").json()
    expect(page.locator(".sentence")).to_have_text(record["duels"]["sentence"])
    bins = record["duels"]["calibration"]["judge"]
    expect(visit.card("Calibration").locator(".plot .marker.judge")).to_have_count(len(bins))
    line = visit.card("Score against the market").locator(".plot .trace.judge")
    assert len(line.get_attribute("points").split()) == record["duels"]["overall"]["n"] == 40
    expect(visit.card("Progress to proven")).to_contain_text("40 of 100 events counted")
    ((forecasters,),) = mesh.sql(
        "SELECT COUNT(DISTINCT forecaster) FROM forecasts WHERE can_earn_trust"
    )
    expect(visit.card("Progress to proven")).to_contain_text(f"The bar, ${20 * forecasters}")
    shows_as_text(visit.card("Progress to proven"))
    league = mesh.get("/api/league").json()
    expect(visit.card("League")).to_contain_text(league["sentence"])
    steps = visit.card("League").get_by_role("group", name="Steps").locator("tbody tr")
    expect(steps).to_have_count(len(league["steps"]))
    shows_as_text(visit.card("League"))
    expect(visit.card("Bets")).to_contain_text("Shadow")
    expect(visit.card("Model spend")).to_contain_text("anthropic:")

    page.get_by_text("Betting settings").click()
    page.get_by_label("Most in a day (paper book)").fill("150")
    page.keyboard.press("Tab")
    eventually(lambda: mesh.get("/api/duel-settings").json()["settings"]["max_day_usd"] == 150)
    assert flaws() == []


def test_a_formula_that_scored_worse_than_the_price_says_so(visit, mesh):
    rule_texts.list_temperatures(mesh.gamma, rule_texts.routine_readings(), [50])
    mesh.post("/api/start-duel", market_id="polymarket:50", duel_id="heat")
    eventually(lambda: mesh.get("/api/duel?duel_id=heat").json()["recorded"])
    visit.open("duels/heat")
    expect(visit.card("Temperature formula")).to_contain_text("scored worse than the price")
    visit.open("record")
    for title in ("Progress to proven", "League"):
        expect(visit.card(title)).to_contain_text("scored worse than the price")


def test_a_log_is_audited_under_the_names_that_are_suggested(visit, flaws):
    page = visit.open("record/audit")
    rows = "".join(f"0.7,0.5,{n % 2},{HOSTILE},e{n}\n" for n in range(40))
    log = f"est_prob,price,result,category,event\n{rows}high,0.5,1,,\n".encode()
    upload = {"name": "bot.csv", "mimeType": "text/csv", "buffer": log}
    page.get_by_label("CSV or JSON Lines file").set_input_files(upload)
    audit = page.get_by_role("button", name="Audit", exact=True)
    audit.click()
    expect(page.get_by_label("own column names")).to_have_value("probability=est_prob")
    visit.forgive("400")
    audit.click()
    report = visit.card("bot.csv")
    expect(report.locator(".sentence")).to_contain_text("bot.csv is unproven")
    expect(report).to_contain_text("0.2900")
    expect(page.locator("main")).to_contain_text("line 42: its probability, high,")
    shows_as_text(report)
    assert flaws() == []


async def leave_a_dead_letter(home):
    async with (
        join(home, "operator").connected() as sender,
        join(home, "planner").connected() as recipient,
    ):
        await sender.send("planner", Ping(text="hello"))
        recipient.reject(await recipient.recv(), HOSTILE)
        await recipient.report()


def test_the_mesh_view_shows_keys_signed_traffic_and_dead_letters(visit, mesh, flaws):
    with ThreadPoolExecutor() as thread:
        thread.submit(asyncio.run, leave_a_dead_letter(Home(mesh.home))).result(60)
    page = visit.open("mesh")
    judge = mesh.get("/api/mesh-status").json()["detail"]["judge"]["public_key"]
    expect(page.locator(".agents li", has_text="judge")).to_contain_text(judge[:8])
    expect(visit.card("Traffic")).to_contain_text("Verifiedoperator → plannerping")
    shows_as_text(visit.card("Dead letters"))
    assert flaws() == []


def test_an_applied_duel_proposal_links_to_its_duel(visit, mesh):
    ok(mesh, f"{LLM}/propose", kind="duel", title="Rain", payload={"market_id": RAIN_LINK})
    page = visit.open("mesh")
    page.click("#dock-button")
    page.get_by_role("button", name="Apply").click()
    page.get_by_role("link", name="Open its duel").click()
    expect(visit.card("Verdict")).to_contain_text("Forecast72.0%")
