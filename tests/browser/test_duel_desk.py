"""Duels, the record and the mesh, with a scripted model and the specialists on."""

import asyncio
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest
from playwright.sync_api import expect

from shared.config.home import Home
from shared.protocol.ping import Ping
from shared.services.commands import join
from tests.support import rule_texts
from tests.support.browser import HOSTILE, PHONE, shows_as_text
from tests.support.events import LADDER, polymarket_ladder
from tests.support.manager import LLM, ok
from tests.support.model_server import refusal
from tests.support.product import CLAUDE, Product, eventually
from tests.support.record import Scribe
from tests.support.venues import DELPHI_KEY, RAIN_LINK, gamma_market
from tests.support.web_search import OUTLOOK, Hit, claude_search, message, searched

ENVIRONMENT = CLAUDE | {"MESH_RESEARCH": "on", "DELPHI_API_ACCESS_KEY": DELPHI_KEY}
DOWN = {"markets": [], "skipped": [], "errors": {"polymarket": "It is down."}}
DOWN["partial"] = {"kalshi": "Kalshi's listing is partial."}
CUP = "0x" + "11" * 20


@pytest.fixture(scope="module")
def warm(browser, tmp_path_factory):
    with Product(tmp_path_factory.mktemp("home")) as product:
        with Scribe(product.home) as scribe:
            scribe.history(40)
            scribe.forecast("m0-again", 0.8, model=f"local:{HOSTILE}")
            scribe.resolve("m0-again", "Yes")
        product.start(env=ENVIRONMENT)
        yield product


def choose(visit, typed):
    page = visit.open("duels")
    page.get_by_label("Market", exact=True).fill(typed)
    page.keyboard.press("Enter")
    return page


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
    page = choose(visit, id)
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
    page = choose(visit, "polymarket:77")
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


def test_outcomes_are_chosen_and_mistakes_are_named_at_their_field(visit, mesh, flaws):
    mesh.delphi.add(CUP, "Who will win the cup?", ["Arden", "Orren", "Tessaly"], [5, 4, 3])
    said = {"probability": 0.3, "bear_probability": 0.55}
    mesh.model.script = lambda call: call.role == "judge" and call.good_answer(**said)
    page = choose(visit, "polymarket:404")
    expect(page.get_by_label("Market", exact=True)).to_have_accessible_description(
        re.compile("no market")
    )
    choose(visit, CUP)
    start = page.get_by_role("button", name="Start the duel")
    page.get_by_label("The bull backs").select_option("Arden")
    page.get_by_label("The bear backs").select_option("Arden")
    start.click()
    expect(page.get_by_label("The bear backs")).to_have_accessible_description(
        "The bear must back another outcome."
    )
    page.get_by_label("The bear backs").select_option("Tessaly")
    page.get_by_label("Turns").fill("1")
    start.click()
    expect(page.get_by_label("Turns")).to_have_accessible_description(re.compile("equal to 2"))
    expect(page.get_by_label("Turns")).to_be_focused()
    page.get_by_label("Turns").fill("2")
    mine = page.get_by_label("Your own forecast for Arden")
    mine.fill("0.55")
    start.click()
    expect(mine).to_have_accessible_description("Write 55%, or 0.55% if that is what you mean.")
    mine.fill("55 %")
    page.get_by_text("Choose models").click()
    page.get_by_label("Judge's model").fill("anthropic:claude-haiku-4-5")
    page.keyboard.press("Tab")
    expect(page.get_by_text("Models: ")).to_contain_text("judge anthropic:claude-haiku-4-5")
    assert flaws() == []
    start.click()
    expect(visit.card("Bear backs Tessaly")).to_contain_text("on Tessaly")
    expect(visit.card("Verdict")).to_contain_text("Worth a lookTessaly is 55%")
    expect(visit.card("Verdict")).to_contain_text("Forecast55.0%for TessalyPrice18.0%")
    expect(visit.card("Verdict")).to_contain_text("claude-haiku-4-5")
    expect(visit.card("From judge to answer")).to_contain_text("chance of Tessaly.The judge55.0%")
    expect(page.locator(".legend")).to_contain_text(re.compile("Arden 55%.*for Tessaly"))
    assert flaws() == []

    choose(visit, CUP)
    for outcome in ("Arden", "Orren"):
        page.get_by_label("The bull backs").select_option(outcome)
        page.get_by_label(f"Your own forecast for {outcome}").fill("40")
        page.get_by_role("button", name="Watch it").click()
        expect(page.get_by_label(f"Your own forecast for {outcome}")).to_have_value("")
    row = visit.card("History").get_by_role("row").filter(has_text="Who will win the cup?")
    expect(row).to_contain_text(re.compile("Worth a lookTessaly is 55%.*55%Tessaly18%"))
    assert flaws() == []
    visit.open("duels/~holdings")
    watched = visit.card("Held and watched").get_by_role("listitem")
    expect(watched).to_contain_text(["your 40% goes into its next duel"] * 2)
    watched.filter(has_text="Orren").get_by_role("button", name="Stop watching").click()
    expect(watched).to_have_text([re.compile("Arden")])
    page.get_by_role("button", name="Stop watching").click()
    expect(visit.card("Held and watched")).to_contain_text("Nothing is held or watched")
    visit.forgive("404", "400")


def test_a_duel_that_is_stopped_or_fails_goes_on_from_its_turns(visit, mesh, flaws):
    rule = threading.Event()
    refused = refusal(400, f"No credit {HOSTILE}")
    mesh.model.script = lambda call: call.role == "judge" and rule.wait(120) and refused
    page = choose(visit, "Will the bridge open by May?")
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


def test_the_page_keeps_no_stale_choice_and_a_long_debate_stays_legible(visit, mesh):
    def redraw(path, change):
        def answer(route):
            reply = route.fetch(headers={})
            route.fulfill(response=reply, json=change(reply.json(), route.request.url))

        visit.page.route(path, answer)

    def a_hundred_turns(duel, _):
        turns = [duel["turns"][round % 2] | {"round": round} for round in range(100)]
        won = {"status": "resolved", "in_words": "resolved to No", "advice_won": True}
        proven = duel["assessment"] | {"buy_up_to": 0.6}
        return duel | {"turns": turns, "planned_turns": 100, "result": won, "assessment": proven}

    def two_pages(_, url):
        line = {"question": f"From {url[-9:]}", "model": "m", "status": "running"}
        return {"duels": [line | {"duel_id": str(number)} for number in range(11)]}

    redraw("**/api/example-duel", a_hundred_turns)
    page = visit.open("duels/~example")
    expect(visit.card("Verdict")).to_contain_text("WonResolved to No.")
    expect(visit.card("Verdict")).not_to_contain_text("Buy up to")
    page.set_viewport_size(PHONE)
    labels = page.locator(".plot text[dy='20']")
    expect(labels).to_have_text(["Round 1", "18", "35", "Verdict", "Review"])
    boxes = [label.bounding_box() for label in labels.all()]
    assert all(left["x"] + left["width"] < right["x"] for left, right in pairwise(boxes))

    redraw("**/api/duels?*", two_pages)
    mesh.gamma.events = [{"id": "9", "title": "Rain", "markets": mesh.gamma.markets}]
    page.route("**/api/markets/search?*", lambda route: route.fulfill(json=DOWN), times=1)
    visit.open("duels")
    page.get_by_role("button", name="Older").click()
    expect(visit.card("History")).to_contain_text("offset=10")
    page.get_by_role("button", name="Politics").click()
    page.get_by_label("Market", exact=True).fill("rain")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Polymarket: It is down.")).to_be_visible()
    expect(page.get_by_text("Kalshi's listing is partial.")).to_be_visible()
    expect(page.get_by_role("button", name="Debate it as a question")).to_have_count(0)
    page.get_by_role("button", name="Find").click()
    page.get_by_role("button", name="Will it rain in Lisbon").click()
    page.get_by_text("Choose models").click()
    page.get_by_label("Model", exact=True).fill("baseline")
    page.get_by_label("Depth").select_option("quick")
    page.get_by_role("button", name="Start the duel").click()
    expect(visit.card("Verdict")).to_contain_text("baseline, no model")
    page.get_by_role("link", name="Duels").last.click()
    expect(visit.card("History")).to_contain_text("offset=0")
    page.unroute_all(behavior="ignoreErrors")


def test_a_market_that_is_not_tradable_says_why_from_search_to_verdict(visit, mesh):
    mesh.gamma.markets = [gamma_market(umaResolutionStatus="disputed")]
    mesh.gamma.events = [{"id": "9", "title": "Rain", "markets": mesh.gamma.markets}]
    page = choose(visit, "rain")
    page.get_by_role("button", name="Its result is disputed").click()
    expect(page.locator("#order")).to_contain_text("Not tradable: its result is disputed.")
    page.get_by_role("button", name="Start the duel").click()
    expect(visit.card("Verdict")).to_contain_text("Not tradable: its result is disputed.")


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


def test_hostile_market_news_and_model_text_stays_text(visit, mesh, flaws):
    def script(call):
        claim = {"round": 0, "claim": HOSTILE, "why": HOSTILE, "evidence": [1], "mark": "supported"}
        if "look_for" in call.dossier:
            return searched(call, [Hit(OUTLOOK.url, HOSTILE, HOSTILE)])
        if call.role == "factcheck":
            return call.good_answer(claims=[claim])
        if call.role == "judge":
            return call.good_answer(reasoning=HOSTILE, key_facts=[f"{HOSTILE} [1]"])
        if call.role in ("bull", "bear"):
            return call.good_answer(reasoning=HOSTILE, message_to_peer=HOSTILE + "W" * 300)
        return None

    about = {"question": f"{HOSTILE}?", "description": HOSTILE, "outcomes": f'["{HOSTILE}", "No"]'}
    mesh.gamma.markets = [gamma_market(id="7", slug="hostile", **about)]
    release = threading.Event()
    mesh.model.script = lambda call: release.wait(120) and script(call)
    page = visit.open("duels/~scan")
    page.get_by_label("Venue").select_option("polymarket")
    page.get_by_label("Budget").fill("$2")
    page.get_by_role("button", name="Start the scan").click()
    scan = visit.card("Latest scan")
    expect(scan).to_contain_text(re.compile(r"0 of 1 debatedRunning.*of \$2\.00"))
    scan.get_by_role("button", name="Stop the scan").click()
    expect(scan).to_contain_text("Stopp")
    release.set()
    expect(scan).to_contain_text("Stopped")
    page.get_by_role("button", name="Start the scan").click()
    expect(scan).to_contain_text("1 of 1 debatedDone")
    shows_as_text(scan)
    assert flaws() == []

    visit.open("duels")
    page.get_by_role("button", name="Refresh").click()
    shows_as_text(page.locator(".markets"))
    assert flaws() == []
    page.locator(".market").click()
    shows_as_text(page.locator(".order"))
    page.get_by_role("button", name="Watch it").click()
    shows_as_text(visit.card("History"))
    page.get_by_role("link", name="My markets").click()
    shows_as_text(visit.card("Held and watched"))
    assert flaws() == []
    page.get_by_role("button", name="Stop watching").click()
    expect(visit.card("Held and watched")).to_contain_text("Nothing is held or watched")

    visit.open("duels/~scan")
    scan.get_by_role("link").click()
    for part in ("h1", ".verdict blockquote", ".brief", ".side.bull", ".side.bear", ".evidence"):
        shows_as_text(page.locator(part))
    shows_as_text(visit.card("Searches: Researcher"))
    shows_as_text(visit.card("Rules"))
    page.get_by_label("Your question").fill(HOSTILE)
    page.keyboard.press("Enter")
    shows_as_text(page.locator(".answer"))
    expect(page.locator(".answer")).to_contain_text("The front decides it.")
    assert flaws() == []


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


def test_starting_again_after_a_lost_answer_starts_no_second_duel(visit, mesh):
    def lose_the_answer(route):
        route.fetch()
        route.abort()

    ((before,),) = mesh.sql("SELECT COUNT(*) FROM duels")
    page = choose(visit, RAIN_LINK)
    page.route("**/api/start-duel", lose_the_answer, times=1)
    page.get_by_role("button", name="Start the duel").click()
    expect(page.get_by_text("may or may not have been done")).to_be_visible()
    page.get_by_role("button", name="Start the duel").click()
    expect(visit.card("Verdict")).to_contain_text("Worth a lookYes is")
    assert mesh.sql("SELECT COUNT(*) FROM duels") == [(before + 1,)]
    visit.forgive("ERR_FAILED", "409")


def test_a_formula_is_shown_beside_the_price(visit, mesh, flaws):
    mesh.post("/api/start-duel", market_id=rule_texts.list_bitcoin(mesh.gamma, "70"), duel_id="btc")
    eventually(lambda: mesh.get("/api/duel?duel_id=btc").json()["recorded"])
    visit.open("duels/btc")
    card = visit.card("Crypto formula")
    expect(card).to_contain_text(re.compile(r"No model.*Yes2\d\.\d% against a price of 43\.7%"))
    expect(card).to_contain_text("Read as BTC at")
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


def test_an_applied_duel_proposal_links_to_its_duel(visit, mesh):
    ok(mesh, f"{LLM}/propose", kind="duel", title="Rain", payload={"market_id": RAIN_LINK})
    page = visit.open("mesh")
    page.click("#dock-button")
    page.get_by_role("button", name="Apply").click()
    page.get_by_role("link", name="Open its duel").click()
    expect(visit.card("Verdict")).to_contain_text("Forecast72.0%")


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
