"""A duel's page, from its first turn to its verdict."""

import re
import threading
from itertools import pairwise

import pytest
from playwright.sync_api import expect

from tests.support import rule_texts
from tests.support.browser import HOSTILE, PHONE, shows_as_text
from tests.support.events import LADDER, polymarket_ladder
from tests.support.model_server import refusal
from tests.support.product import eventually
from tests.support.venues import RAIN_LINK, gamma_market
from tests.support.web_search import OUTLOOK, claude_search, message


def unfold(page):
    page.locator(".folds > details > summary").last.click()


def start(visit, mesh, market_id, **order):
    reply = mesh.post("/api/start-duel", market_id=market_id, **order).raise_for_status()
    return visit.open(f"duels/{reply.json()['duel_id']}")


def test_a_duel_fills_in_live_and_its_link_opens_it_again(visit, mesh, flaws):
    rebut, rule = threading.Event(), threading.Event()
    gates = {2: rebut, 3: rebut, "review": rule}
    mesh.model.script = lambda call: call.step in gates and gates[call.step].wait(120) and None

    def with_an_idle_judge(route):
        health = mesh.get("/api/mesh").json()
        next(each for each in health["agents"] if each["name"] == "judge")["state"] = "idle"
        route.fulfill(json=health)

    visit.page.route("**/api/mesh", with_an_idle_judge)
    page = start(visit, mesh, RAIN_LINK, mine=0.55, note="My barometer fell.")

    bull, bear = page.locator(".side.bull"), page.locator(".side.bear")
    expect(bull).to_contain_text(re.compile("70%.*public-bull-0.*Thinking"))
    expect(bear).to_contain_text(re.compile("30%.*public-bear-1.*Thinking"))
    expect(page.locator(".plot .marker.bull")).to_have_count(1)
    expect(page.get_by_role("link", name=OUTLOOK.title).first).to_be_visible()
    unfold(page)
    expect(visit.card("Price statistics")).to_contain_text("Spread")
    expect(visit.card("This duel on the mesh")).to_contain_text("Verifiedbull → moderator")
    expect(visit.card("This duel on the mesh")).not_to_contain_text("is down")
    assert flaws() == []
    bull.get_by_text("Its private reasoning").click()

    rebut.set()
    expect(bear).to_contain_text("public-bear-3")
    expect(page.locator(".plot .marker.bull")).to_have_count(2)
    expect(bull.get_by_text("private-bull-0")).to_be_visible()
    path = visit.card("From judge to answer")
    expect(path).to_contain_text(
        re.compile("judge72.0%.*had the deciding facts.*market43.7%.*Under way")
    )
    expect(visit.card("Evidence")).to_contain_text("My barometer fell.")
    rule.set()
    expect(path).to_contain_text(re.compile("review72.0%Nothing explains"))
    expect(visit.card("Verdict")).to_contain_text("Worth a look at YesThe duel gives Yes a 72%")
    figures = r"Forecast72.0%.*Price43.7%.*Fair probability43.7%.*Edge\+27.3 pts"
    expect(visit.card("Figures")).to_contain_text(
        re.compile(figures + r".*Stake\$0.00.*Cost\$0.\d")
    )
    expect(visit.card("Figures")).to_contain_text("is proven, Oddsmesh goes by the price")
    expect(visit.card("Figures")).to_contain_text("Side the forecast favoursYES")
    expect(page.locator(".legend")).to_contain_text("You 55%")
    page.reload()
    bet = page.get_by_text("to test an unproven forecaster: $10.00 on Yes")
    expect(bet).to_be_attached()
    expect(bet).to_be_hidden()
    unfold(page)
    expect(bet).to_be_visible()
    assert flaws() == []


def test_a_whole_event_shows_each_forecast_against_its_price(visit, mesh, flaws):
    id, _ = polymarket_ladder(mesh)
    chances = dict(zip(LADDER, (0.9, 0.7, 0.6, 0.55, 0.15), strict=True))
    mesh.model.script = lambda call: call.good_answer(probabilities=chances)
    page = start(visit, mesh, id)
    expect(visit.card("Verdict")).to_contain_text("Worth a look at 72,000The duel gives 72,000")
    expect(page.locator(".chance-chart")).to_have_text("The chance of 72,000Verdict 55%Price 20%")
    expect(page.locator(".side.bull")).to_contain_text("The bull argues for 68,000")
    advised = (
        visit.card("The whole event").get_by_role("row").filter(has_text="Worth a look at Yes")
    )
    expect(advised).to_contain_text(["68,000", "72,000"])
    row = advised.last
    expect(row).to_contain_text(re.compile(r"72,000.*55\.0%.*20\.0%.*\+34\.5 pts on Yes"))
    bar, tick = (row.locator(part).bounding_box() for part in (".meter", ".tick"))
    assert (tick["x"] + 1 - bar["x"]) / bar["width"] == pytest.approx(0.2, abs=0.01)
    assert flaws() == []


def test_a_deep_repeat_shows_its_judges_and_what_has_changed(visit, mesh, flaws):
    mesh.gamma.markets = [gamma_market(id="77")]
    mesh.json("run-duel", "polymarket:77", "--depth", "quick")
    said = {"had_facts": False, "missing_facts": HOSTILE, "probability": 0.2}
    mesh.model.script = lambda call: call.role == "judge" and call.good_answer(**said)
    page = start(visit, mesh, "polymarket:77", depth="deep", mine=0.55)
    expect(page.locator(".brief")).to_contain_text("No went 28.0% → 80.0%, and its price 56.3%")
    expect(page.locator(".legend")).to_contain_text("Verdict 80%Price 56%You 45%")
    unfold(page)
    path = visit.card("From judge to answer")
    expect(path).to_contain_text(re.compile("Three judges, pooled80.0%.*lacked deciding facts"))
    shows_as_text(page.locator("dt:text-is('Unknown') + dd"))
    expect(page.get_by_role("link", name="Open the market")).to_be_visible()
    assert flaws() == []


def test_a_duel_that_is_stopped_or_fails_goes_on_from_its_turns(visit, mesh, flaws):
    rule = threading.Event()
    refused = refusal(400, f"No credit {HOSTILE}")
    mesh.model.script = lambda call: call.role == "judge" and rule.wait(120) and refused
    page = start(visit, mesh, "Will the bridge open by May?", depth="quick", turns=2, mine=0.55)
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
    expect(visit.card("Verdict")).to_contain_text("there is no price")
    expect(page.locator(".folds")).to_contain_text("haiku")
    expect(page.locator(".legend")).to_contain_text("You 55%")
    assert (page.url, sum(call.role in ("bull", "bear") for call in mesh.model.calls)) == (link, 2)

    (market_id,) = mesh.sql("SELECT market_id FROM duels ORDER BY started_at DESC")[0]
    assert mesh.run("mesh", "markets", "resolve", market_id, "Yes").returncode == 0
    expect(visit.card("Verdict")).to_contain_text("Resolved to Yes.")
    expect(page.locator("main header").first).not_to_contain_text("clos")
    assert flaws() == []


def test_searches_show_as_they_end_and_the_verdict_names_one_that_failed(visit, mesh, flaws):
    release = threading.Event()

    def script(call):
        is_held = call.dossier.get("look_for", "").startswith("How often")
        return is_held and release.wait(120) and message(claude_search(error_code="unavailable"))

    mesh.model.script = script
    page = start(visit, mesh, "Will it hail?")
    unfold(page)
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
    page = visit.open("duels/btc")
    expect(page.locator(".brief")).to_contain_text(re.compile(r"FormulaYes at 2\d\.\d%"))
    unfold(page)
    card = visit.card("Crypto formula")
    expect(card).to_contain_text(re.compile(r"No model.*Yes2\d\.\d% against a price of 43\.7%"))
    expect(card).to_contain_text("Read as BTC at")
    assert flaws() == []


def test_the_example_is_about_no_throughout_and_its_answer_fits_a_phone(visit, flaws):
    page = visit.open("duels/~example")
    expect(page.locator(".figures")).to_have_text(
        "The duel gives No a 78% chance, and the market charges 60 cents with spread and fees."
    )
    expect(page.locator(".chance-chart h3")).to_have_text("The chance of No")
    expect(page.locator(".plot .marker.bull")).to_have_text(["38%", "73%"])
    expect(page.locator(".legend")).to_contain_text("Verdict 78%Price 59%")
    expect(page.locator(".brief")).to_contain_text(
        re.compile(r"No at 59.0%, before costs.*56.0% on \w+ \w+\.")
    )
    expect(page.locator(".side.bull")).to_contain_text("puts Yes at 62%, so No at 38%")
    expect(page.locator("main header").first).to_contain_text("closes")
    assert "$" not in page.locator("main").inner_text()
    assert flaws() == []
    page.set_viewport_size(PHONE)
    expect(page.locator(".verdict-answer")).to_be_in_viewport(ratio=1)


def test_a_head_to_head_charts_only_the_outcome_that_its_answer_names(visit, mesh, flaws):
    cup = "0x" + "22" * 20
    mesh.delphi.add(cup, "Who will win the cup?", ["Arden", "Orren", "Tessaly"], [5, 4, 3])
    said = {"probability": 0.3, "bear_probability": 0.55, "reasoning": HOSTILE}
    mesh.model.script = lambda call: call.role == "judge" and call.good_answer(**said)
    page = start(visit, mesh, cup, bull_outcome="Arden", bear_outcome="Tessaly", mine=0.4)
    expect(page.locator(".figures")).to_contain_text("gives Tessaly a 55% chance")
    expect(page.locator(".legend")).to_have_text("BearVerdict 55%Price 18%")
    expect(page.locator(".side.bull")).to_contain_text("puts Arden at 70%")
    shows_as_text(page.locator(".ruling"))
    assert flaws() == []


def test_a_long_debate_stays_legible_and_a_result_comes_before_the_answer(visit, mesh):
    duel = mesh.get("/api/example-duel").json()
    duel["turns"] = [duel["turns"][round % 2] | {"round": round} for round in range(100)]
    won = {"status": "resolved", "in_words": "resolved to No", "advice_won": True}
    duel |= {"planned_turns": 100, "result": won}
    duel["advice"]["proven"], duel["advice"]["side"]["fair_probability"] = True, 0.7
    visit.page.route("**/api/example-duel", lambda route: route.fulfill(json=duel))
    page = visit.open("duels/~example")
    expect(visit.card("Verdict")).to_contain_text("WonResolved to No.")
    expect(page.locator(".legend")).to_contain_text("Verdict 70%")
    page.set_viewport_size(PHONE)
    labels = page.locator(".plot text[dy='20']")
    expect(labels).to_have_text(["Round 1", "18", "35", "Verdict"])
    boxes = [label.bounding_box() for label in labels.all()]
    assert all(left["x"] + left["width"] < right["x"] for left, right in pairwise(boxes))
