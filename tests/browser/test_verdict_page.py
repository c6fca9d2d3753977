"""A duel's page, from its first turn to its verdict."""

import re
import threading

import pytest
from playwright.sync_api import expect

from tests.support import rule_texts
from tests.support.browser import HOSTILE, shows_as_text
from tests.support.events import LADDER, polymarket_ladder
from tests.support.model_server import refusal
from tests.support.product import eventually
from tests.support.venues import gamma_market
from tests.support.web_search import OUTLOOK, claude_search, message


def test_a_duel_fills_in_live_and_its_link_opens_it_again(visit, mesh, flaws):
    rebut, rule = threading.Event(), threading.Event()
    gates = {2: rebut, 3: rebut, "review": rule}
    mesh.model.script = lambda call: call.step in gates and gates[call.step].wait(120) and None
    page = visit.open("duels")
    page.get_by_role("button", name="Will it rain in Lisbon").click()
    page.get_by_label("Your own forecast for Yes").fill("55%")
    expect(page.get_by_label("Depth")).to_have_value("standard")
    expect(page.get_by_label("Depth")).to_contain_text(re.compile(r"Standard · about \$0\.\d\d"))
    page.get_by_label("What you know").fill("My barometer fell.")
    page.get_by_role("button", name="Start the duel").click()

    bull, bear = page.locator(".side.bull"), page.locator(".side.bear")
    expect(bull).to_contain_text(re.compile("70%.*public-bull-0.*Thinking"))
    expect(bear).to_contain_text(re.compile("30%.*public-bear-1.*Thinking"))
    expect(page.locator(".plot .marker.bull")).to_have_count(1)
    expect(page.get_by_role("link", name=OUTLOOK.title).first).to_be_visible()
    expect(visit.card("Quant")).to_contain_text("Spread")
    expect(visit.card("This duel on the mesh")).to_contain_text("Verifiedbull → moderator")
    assert flaws() == []
    bull.get_by_text("Its private reasoning").click()

    rebut.set()
    expect(bear).to_contain_text("public-bear-3")
    expect(page.locator(".plot .marker.bull")).to_have_count(2)
    expect(bull.get_by_text("private-bull-0")).to_be_visible()
    path = visit.card("From judge to answer")
    expect(path).to_contain_text(re.compile("judge72.0%.*Had the facts.*market43.7%.*Under way"))
    expect(visit.card("Evidence")).to_contain_text("My barometer fell.")
    rule.set()
    expect(path).to_contain_text(re.compile("review72.0%Nothing explains.*Worth a look"))
    figures = r"Worth a look.*Forecast72.0%.*Price43.7%.*Fair probability43.7%.*Edge\+27.3 pts"
    expect(visit.card("Verdict")).to_contain_text(
        re.compile(figures + r".*Stake\$0.00.*Cost\$0.\d")
    )
    expect(page.locator(".legend")).to_contain_text("You 55%")
    page.reload()
    expect(visit.card("Verdict")).to_contain_text("Shadow book: $10.00 on Yes")
    expect(visit.card("Verdict")).to_contain_text("the quote alone, with depth unknown")
    assert flaws() == []
    visit.open("duels")
    expect(visit.card("History")).to_contain_text(re.compile("Worth a lookYes is 72%.*72%Yes44%"))


def test_a_whole_event_shows_each_forecast_against_its_price(visit, mesh, flaws):
    id, _ = polymarket_ladder(mesh)
    chances = dict(zip(LADDER, (0.9, 0.7, 0.6, 0.55, 0.15), strict=True))
    mesh.model.script = lambda call: call.good_answer(probabilities=chances)
    page = visit.choose(id)
    page.get_by_role("button", name="Start the duel").click()
    expect(visit.card("Verdict")).to_contain_text("Worth a look72,000 is 55%")
    expect(visit.card("Bull backs 68,000")).to_be_visible()
    row = visit.card("The whole event").get_by_role("row").filter(has_text="Worth a look: Yes")
    expect(row).to_contain_text(re.compile(r"72,000.*55\.0%.*20\.0%.*Yes \+34\.5"))
    bar, tick = (row.locator(part).bounding_box() for part in (".meter", ".tick"))
    assert (tick["x"] + 1 - bar["x"]) / bar["width"] == pytest.approx(0.2, abs=0.01)
    assert flaws() == []


def test_a_deep_repeat_shows_its_judges_and_what_has_changed(visit, mesh, flaws):
    mesh.gamma.markets = [gamma_market(id="77")]
    mesh.json("run-duel", "polymarket:77", "--depth", "quick")
    said = {"had_facts": False, "missing_facts": HOSTILE, "probability": 0.2}
    mesh.model.script = lambda call: call.role == "judge" and call.good_answer(**said)
    page = visit.choose("polymarket:77")
    page.get_by_label("Depth").select_option("deep")
    usual = page.get_by_label("Depth").text_content()
    page.get_by_label("Turns").fill("100")
    expect(page.get_by_label("Depth")).to_contain_text(re.compile(r"Quick · about \$[1-9]"))
    page.get_by_label("Turns").fill("")
    expect(page.get_by_label("Depth")).to_have_text(usual)
    page.get_by_role("button", name="Start the duel").click()
    expect(visit.card("Since the last duel")).to_contain_text("Forecast72.0% → 20.0%")
    path = visit.card("From judge to answer")
    expect(path).to_contain_text(re.compile("Three judges, pooled80.0%.*Lacked the facts.*Pass"))
    shows_as_text(page.locator("dt:text-is('Unknown') + dd"))
    expect(page.get_by_role("link", name="Open the market")).to_be_visible()
    assert flaws() == []


def test_a_duel_that_is_stopped_or_fails_goes_on_from_its_turns(visit, mesh, flaws):
    rule = threading.Event()
    refused = refusal(400, f"No credit {HOSTILE}")
    mesh.model.script = lambda call: call.role == "judge" and rule.wait(120) and refused
    page = visit.choose("Will the bridge open by May?")
    page.get_by_role("button", name="Debate it as a question").click()
    page.get_by_label("Depth").select_option("quick")
    page.get_by_label("Turns").fill("2")
    page.get_by_label("Your own forecast").fill("55")
    page.get_by_role("button", name="Start the duel").click()
    eventually(lambda: any(call.role == "judge" for call in mesh.model.calls))
    page.get_by_role("button", name="Stop the duel").click()
    stopped, link = page.locator(".notice", has_text="This duel was stopped"), page.url
    expect(stopped).to_contain_text("2 of 2 turns are saved")
    rule.set()
    stopped.get_by_role("button", name="Resume").click()

    failure = page.locator(".notice", has_text="This duel failed")
    shows_as_text(failure)
    mesh.model.script = lambda call: None
    failure.get_by_text("Go on with other models").click()
    failure.get_by_label("Judge's model").fill("anthropic:claude-haiku-4-5")
    assert flaws() == []
    failure.get_by_role("button", name="Resume").click()
    expect(visit.card("Verdict")).to_contain_text(re.compile("no price to compare.*haiku"))
    expect(page.locator(".legend")).to_contain_text("You 55%")
    assert (page.url, sum(call.role in ("bull", "bear") for call in mesh.model.calls)) == (link, 2)

    (market_id,) = mesh.sql("SELECT market_id FROM duels ORDER BY started_at DESC")[0]
    assert mesh.run("mesh", "markets", "resolve", market_id, "Yes").returncode == 0
    expect(visit.card("Verdict")).to_contain_text("Resolved to Yes.")
    expect(page.locator("main header").first).not_to_contain_text("clos")
    visit.open("duels")
    expect(visit.card("History").get_by_role("row").nth(1)).to_contain_text("Resolved to Yes")
    assert flaws() == []


def test_searches_show_as_they_end_and_the_verdict_names_one_that_failed(visit, mesh, flaws):
    release = threading.Event()

    def script(call):
        is_held = call.dossier.get("look_for", "").startswith("How often")
        return is_held and release.wait(120) and message(claude_search(error_code="unavailable"))

    mesh.model.script = script
    duel_id = mesh.post("/api/start-duel", market_id="Will it hail?").json()["duel_id"]
    page = visit.open(f"duels/{duel_id}")
    searches = visit.card("Searches: Researcher").get_by_role("listitem")
    for shown in ("Lisbon rain forecast", "weather.example", OUTLOOK.text):
        expect(searches.filter(has_text="the latest outlook")).to_contain_text(shown)
    expect(searches.filter(has_text="How often")).to_contain_text("Searching")
    assert flaws() == []
    release.set()
    expect(visit.card("Verdict")).to_contain_text("on that day?: unavailable")
    expect(page.locator(".evidence")).to_contain_text(OUTLOOK.text)

    mesh.model.script = lambda call: "look_for" in call.dossier and refusal(400, "Search is off")
    mesh.post("/api/start-duel", market_id="Will it sleet?", duel_id="bare").raise_for_status()
    visit.open("duels/bare")
    expect(visit.card("Verdict")).to_contain_text(re.compile("without its research.*is off.*Pass"))


def test_a_formula_is_shown_beside_the_price(visit, mesh, flaws):
    mesh.post("/api/start-duel", market_id=rule_texts.list_bitcoin(mesh.gamma, "70"), duel_id="btc")
    eventually(lambda: mesh.get("/api/duel?duel_id=btc").json()["recorded"])
    visit.open("duels/btc")
    card = visit.card("Crypto formula")
    expect(card).to_contain_text(re.compile(r"No model.*Yes2\d\.\d% against a price of 43\.7%"))
    expect(card).to_contain_text("Read as BTC at")
    assert flaws() == []
