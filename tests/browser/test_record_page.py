"""The record, an audit, and the mesh that keeps them."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from shared.config.home import Home
from shared.protocol.ping import Ping
from shared.services.commands import join
from tests.support import rule_texts
from tests.support.browser import HOSTILE, PHONE, shows_as_text
from tests.support.manager import LLM, ok
from tests.support.product import eventually
from tests.support.record import MODEL
from tests.support.venues import RAIN_LINK


def fold(page, title):
    """Open a folded part, and return it."""
    page.get_by_text(title, exact=True).click()
    return page.locator("details", has=page.get_by_text(title, exact=True))


def test_the_record_answers_for_one_forecaster_and_folds_the_rest(visit, mesh, flaws):
    mesh.post("/api/start-duel", market_id=RAIN_LINK)
    eventually(lambda: mesh.sql("SELECT 1 FROM positions"))
    page = visit.open("record")
    figures, choices = page.locator(".findings .figure"), page.locator(".chooser a")
    expect(page.locator(".sentence")).to_have_text(
        "Unproven. It is too early to trust it with money."
    )
    expect(figures).to_contain_text(["36% better", "Could be luck", "$1 became $", "$0"])
    expect(page.locator(".plot:visible")).to_have_count(0)
    assert flaws() == []
    page.set_viewport_size(PHONE)
    expect(figures.first).to_be_in_viewport()

    expect(page.locator(".notice", has_text="a stranger cannot")).not_to_contain_text("MESH_")
    expect(fold(page, "How to have them dated")).to_contain_text("MESH_TIMESTAMP_URLS")
    own = mesh.get(f"/api/record/forecaster?id={MODEL}").json()
    goal = own["scores"]["trust"]["bar"]["wealth"]
    expect(fold(page, "Its way to proven")).to_contain_text(f"The goal, ${goal}")
    charts = fold(page, "Its accuracy, over time and by forecast")
    expect(charts.locator(".plot .marker.judge")).to_have_count(len(own["calibration"]["final"]))
    assert len(charts.locator(".plot .trace.judge").first.get_attribute("points").split()) == 40
    gain = -own["scores"]["against_price"]["final"]["mean"]
    expect(fold(page, "Its scores, by category")).to_contain_text(f"Judge+{gain:.4f} ± ")
    expect(fold(page, "Which steps of its duels earn their cost")).to_contain_text("The debate")
    bets = fold(page, "Its paper bets")
    expect(bets).to_contain_text("No bets yet")
    assert flaws() == []

    choices.filter(has_text="anthropic:").click()
    expect(page.locator(".sentence")).to_contain_text("Not scored yet. 1 forecast made")
    ((spent,),) = mesh.sql("SELECT SUM(cost_micro_usd) FROM model_calls")
    assert float(figures.last.inner_text()[1:]) == pytest.approx(spent / 1e6, abs=0.005)
    expect(visit.card("Its latest forecasts")).to_contain_text("No result yet")
    expect(bets).to_contain_text("Shadow")
    choices.filter(has_text=HOSTILE).click()
    shows_as_text(visit.card(f"local:{HOSTILE} (quick)"))
    assert page.url.startswith(f"{mesh.url}/#/record/forecaster/local%3A")


def test_a_formula_that_scored_worse_than_the_price_says_so(visit, mesh):
    rule_texts.list_temperatures(mesh.gamma, rule_texts.routine_readings(), [50])
    mesh.post("/api/start-duel", market_id="polymarket:50", duel_id="heat")
    eventually(lambda: mesh.get("/api/duel?duel_id=heat").json()["recorded"])
    expect(visit.open("duels/heat").locator("main")).to_contain_text("scored worse than the price")
    visit.open("record/forecaster/temperature (formula)")
    expect(visit.card("temperature (formula)")).to_contain_text("scored worse than the price")


def test_a_log_is_audited_under_the_names_that_are_suggested(visit, flaws):
    page = visit.open("record/audit")
    rows = "".join(f"0.7,0.5,{n % 2},{HOSTILE},e{n}\n" for n in range(40))
    log = f"est_prob,price,result,category,event\n{rows}high,0.5,1,,\n".encode()
    upload = {"name": "bot.csv", "mimeType": "text/csv", "buffer": log}
    page.get_by_label("CSV or JSON Lines file").set_input_files(upload)
    page.get_by_role("button", name="Audit", exact=True).click()
    expect(page.get_by_label("own column names")).to_have_value("probability=est_prob")
    expect(visit.card("Audit a log")).to_contain_text("Use est_prob as the probability?")
    expect(page.locator("[aria-invalid=true]")).to_have_count(0)
    visit.forgive(400, "/api/record/audit")
    page.get_by_role("button", name="Yes, audit it").click()
    report = visit.card("bot.csv")
    expect(report.locator(".sentence")).to_contain_text("bot.csv is unproven")
    expect(report.locator(".findings .figure").first).to_have_text("16% worse")
    expect(fold(page, "Charts and scores")).to_contain_text("The whole log4040\u22120.0400")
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
    expect(page.get_by_text("The mesh is the programs that make up Oddsmesh")).to_be_visible()
    judge = mesh.get("/api/mesh-status").json()["detail"]["judge"]["public_key"]
    expect(page.locator(".agents li", has_text="judge")).to_contain_text(judge[:8])
    expect(visit.card("Traffic")).to_contain_text("Verifiedoperator → plannerping")
    shows_as_text(visit.card("Undelivered messages"))
    assert flaws() == []
    expect(visit.open("system/spend").get_by_role("group", name="Spend by model")).to_be_visible()
    assert flaws() == []


def test_an_applied_duel_proposal_links_to_its_duel(visit, mesh):
    ok(mesh, f"{LLM}/propose", kind="duel", title="Rain", payload={"market_id": RAIN_LINK})
    page = visit.open("mesh")
    expect(page.get_by_text("The mesh is the programs that make up Oddsmesh")).to_be_visible()
    page.click("#dock-button")
    page.get_by_role("button", name="Apply").click()
    page.get_by_role("link", name="Open its duel").click()
    expect(visit.card("Verdict")).to_contain_text("The duel gives Yes a 72% chance")
