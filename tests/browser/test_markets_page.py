"""Finding and debating a market, my markets and the autopilot."""

import json
import re
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import Route, expect

from tests.support.browser import HOSTILE, shows_as_text
from tests.support.events import polymarket_ladder
from tests.support.kalshi import kalshi_market
from tests.support.product import CLAUDE, Product, eventually
from tests.support.venues import DELPHI_KEY, RAIN_LINK, gamma_market, hours_on, quoted_at
from tests.support.web_search import OUTLOOK, Hit, searched

DOWN = {"markets": [], "skipped": [], "errors": {"polymarket": "It is down."}}
DOWN["partial"] = {"kalshi": "Kalshi's listing is partial."}
CUP = "0x" + "11" * 20


@pytest.fixture(scope="module")
def warm(browser, tmp_path_factory):
    env = CLAUDE | {"MESH_RESEARCH": "on", "DELPHI_API_ACCESS_KEY": DELPHI_KEY}
    with Product(tmp_path_factory.mktemp("home")) as product:
        # A watch's first check would start a duel that no test asked for.
        product.start(env=env | {"MESH_WATCH_EVERY_S": "3600"})
        yield product


def list_hostile(mesh, id, does):
    about = {"question": f"Will {HOSTILE} {does}?", "liquidity": "5000", "endDate": hours_on(30)}
    mesh.gamma.markets = [gamma_market(id=id, **about)]


def only_the_first(handle):
    """Unlike `times=1`, it does not switch interception off under the requests in flight."""
    handlers = iter([handle])
    return lambda route: next(handlers, Route.continue_)(route)


def test_outcomes_are_chosen_and_mistakes_are_named_at_their_field(visit, mesh, flaws):
    mesh.delphi.add(CUP, "Who will win the cup?", ["Arden", "Orren", "Tessaly"], [5, 4, 3])
    said = {"probability": 0.3, "bear_probability": 0.55}
    mesh.model.script = lambda call: call.role == "judge" and call.good_answer(**said)
    page = visit.choose("polymarket:404")
    expect(page.get_by_label("Market", exact=True)).to_have_accessible_description(
        re.compile("no market")
    )
    visit.choose(CUP)
    start = page.get_by_role("button", name="Start the duel")
    page.get_by_label("The bull backs").select_option("Arden")
    page.get_by_label("The bear backs").select_option("Arden")
    start.click()
    expect(page.get_by_label("The bear backs")).to_have_accessible_description(
        "The bear must back another outcome."
    )
    page.get_by_label("The bear backs").select_option("Tessaly")
    page.get_by_text("More options").click()
    page.get_by_label("Turns").fill("1")
    start.click()
    expect(page.get_by_label("Turns")).to_have_accessible_description(re.compile("equal to 2"))
    expect(page.get_by_label("Turns")).to_be_focused()
    page.get_by_label("Turns").fill("2")
    mine = page.get_by_label("Your own forecast for Arden")
    mine.fill("0.55")
    start.click()
    expect(mine).to_have_accessible_description("Write 55%, or 0.55% if that is what you mean.")
    page.get_by_label("The bull backs").select_option("Orren")
    expect(page.get_by_label("Your own forecast for Orren")).to_have_value("")
    page.get_by_label("The bull backs").select_option("Arden")
    mine.fill("55 %")
    page.get_by_label("Judge's model").fill("anthropic:claude-haiku-4-5")
    page.keyboard.press("Tab")
    expect(page.get_by_text("Models: ")).to_contain_text("judge anthropic:claude-haiku-4-5")
    assert flaws() == []
    start.click()
    expect(visit.card("Verdict")).to_contain_text("Worth a look")
    duel = mesh.get(f"/api/duel?duel_id={page.url.rpartition('/')[2]}").json()
    assert (duel["mine"], duel["models"]["judge"]) == (0.55, "anthropic:claude-haiku-4-5")

    visit.choose(CUP)
    page.get_by_text("More options").click()
    for outcome in ("Arden", "Orren"):
        page.get_by_label("The bull backs").select_option(outcome)
        page.get_by_label(f"Your own forecast for {outcome}").fill("40")
        page.get_by_role("button", name="Watch it").click()
        expect(page.get_by_label(f"Your own forecast for {outcome}")).to_have_value("")
    row = visit.card("Past duels").get_by_role("listitem").filter(has_text="Who will win the cup?")
    expect(row).to_contain_text(re.compile("Tessaly: forecast 55%, price 18%.*Worth a look"))
    assert flaws() == []
    visit.open("today/markets")
    watched = visit.card("Held and watched").get_by_role("listitem")
    expect(watched).to_contain_text(["your 40% goes into its next duel"] * 2)
    for each in watched.all():
        each.get_by_text("Details").click()
    assert flaws() == []
    watched.filter(has_text="Orren").get_by_role("button", name="Stop watching").click()
    expect(watched).to_have_text([re.compile("Arden")])
    page.get_by_role("button", name="Stop watching").click()
    expect(visit.card("Held and watched")).to_have_count(0)
    visit.forgive(404, "/api/market/")
    visit.forgive(400, "/api/start-duel")


def test_a_ladder_is_found_by_search_and_from_its_rung(visit, mesh, flaws):
    _, rungs = polymarket_ladder(mesh)
    page = visit.choose("bitcoin")
    expect(page.locator(".market")).to_have_text([re.compile("above ___.*45%68,000.*5 outcomes")])
    assert flaws() == []
    visit.choose(f"polymarket:{rungs[0]['id']}")
    page.get_by_text("More options").click()
    page.get_by_label("Your own forecast for Yes").fill("80")
    page.get_by_role("button", name="See the whole event").click()
    expect(page.locator(".outcomes li")).to_have_count(5)
    expect(page.get_by_label("Your own forecast", exact=True)).to_have_value("")
    expect(page.locator("#order")).not_to_contain_text("always answers Pass")
    page.get_by_label("Depth").select_option("quick")
    expect(page.locator("#order")).to_contain_text("always answers Pass")
    assert flaws() == []


def test_the_page_keeps_no_stale_choice(visit, mesh):
    def two_pages(route):
        line = {"question": f"From {route.request.url[-9:]}", "model": "m", "status": "running"}
        route.fulfill(json={"duels": [line | {"duel_id": str(number)} for number in range(11)]})

    page = visit.page
    page.route("**/api/duels?*", two_pages)
    mesh.gamma.events = [{"id": "9", "title": "Rain", "markets": mesh.gamma.markets}]
    page.route("**/api/markets/search?*", only_the_first(lambda route: route.fulfill(json=DOWN)))
    visit.open("markets")
    page.get_by_role("button", name="Older").click()
    expect(visit.card("Past duels")).to_contain_text("offset=10")
    page.get_by_role("button", name="Politics").click()
    page.get_by_label("Market", exact=True).fill("rain")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Polymarket: It is down.")).to_be_visible()
    expect(page.get_by_text("Kalshi's listing is partial.")).to_be_visible()
    expect(page.get_by_role("button", name="Debate it as a question")).to_have_count(0)
    page.get_by_role("button", name="Find").click()
    page.get_by_role("button", name="Will it rain in Lisbon").click()
    page.get_by_text("More options").click()
    page.get_by_label("Model", exact=True).fill("baseline")
    page.get_by_label("Depth").select_option("quick")
    page.get_by_role("button", name="Start the duel").click()
    expect(visit.card("Verdict")).to_contain_text("Pass")
    visit.open("markets")
    expect(visit.card("Past duels")).to_contain_text("offset=0")


def test_a_market_that_cannot_be_traded_says_why(visit, mesh):
    mesh.gamma.markets = [gamma_market(umaResolutionStatus="disputed")]
    mesh.gamma.events = [{"id": "9", "title": "Rain", "markets": mesh.gamma.markets}]
    page = visit.choose("rain")
    page.get_by_role("button", name="Its result is disputed").click()
    expect(page.locator("#order")).to_contain_text("Pass, because its result is disputed.")


def test_a_scan_is_stopped_finished_and_repeated_with_hostile_text_as_text(visit, mesh, flaws):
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
    page = visit.open("markets/scan")
    page.get_by_label("Venue").select_option("polymarket")
    page.get_by_label("Budget").fill("$2")
    page.get_by_role("button", name="Start the scan").click()
    scan = visit.card("Latest scan")
    eventually(lambda: mesh.model.calls)
    expect(scan).to_contain_text(re.compile(r"0 of 1 debatedRunning.*\$0\.00 of \$2\.00"))
    scan.get_by_role("button", name="Stop the scan").click()
    expect(scan).to_contain_text("Stopping")
    eventually(lambda: not mesh.sql("SELECT 1 FROM duels WHERE status = 'running'"))
    release.set()
    expect(scan).to_contain_text(re.compile("Stopped.*It reached no verdict"))
    page.get_by_role("button", name="Start the scan").click()
    expect(scan).to_contain_text(re.compile(r"1 of 1 debatedDone.*\+27\.3 pts"))
    shows_as_text(scan)
    assert flaws() == []
    page.get_by_role("button", name="Start the scan").click()
    expect(scan).to_contain_text(re.compile("Nothing debated.*already forecast in the last day"))
    assert flaws() == []

    visit.open("markets")
    page.get_by_role("button", name="Refresh").click()
    shows_as_text(page.locator(".markets"))
    page.locator(".market").click()
    shows_as_text(page.locator(".order"))
    shows_as_text(visit.card("Past duels"))
    visit.card("Past duels").get_by_role("link").first.click()
    for part in ("h1", ".ruling", ".brief", ".side.bull", ".side.bear", ".evidence", ".folds"):
        shows_as_text(page.locator(part))
    question = page.get_by_label("Your question")
    release.clear()
    question.fill(HOSTILE)
    question.press("Enter")
    question.fill("And then?")
    release.set()
    shows_as_text(page.locator(".answer"))
    expect(page.get_by_role("button", name="Ask", exact=True)).to_be_enabled()
    expect(question).to_have_value("And then?")
    expect(page.locator(".answer")).to_contain_text("The front decides it.")
    assert flaws() == []


def test_starting_again_after_a_lost_answer_starts_no_second_duel(visit, mesh):
    def lose_the_answer(route):
        route.fetch()
        route.abort()

    ((before,),) = mesh.sql("SELECT COUNT(*) FROM duels")
    page = visit.choose(RAIN_LINK)
    page.route("**/api/start-duel", only_the_first(lose_the_answer))
    page.get_by_role("button", name="Start the duel").click()
    expect(page.get_by_text("may or may not have been done")).to_be_visible()
    page.get_by_role("button", name="Start the duel").click()
    expect(visit.card("Verdict")).to_contain_text("Worth a look")
    assert mesh.sql("SELECT COUNT(*) FROM duels") == [(before + 1,)]
    for cause in ("ERR_FAILED", 409):
        visit.forgive(cause, "/api/start-duel")


def test_a_file_is_imported_and_its_holding_gets_advice(visit, mesh, flaws):
    list_hostile(mesh, "8", "resign")
    page = visit.open("today/markets")
    expect(visit.card("How your markets are guarded")).to_contain_text("every hour")
    page.get_by_role("button", name="Import a file").click()
    page.get_by_label("CSV file").set_input_files(
        {"name": "mine.xlsx", "mimeType": "application/zip", "buffer": b"PK\x03\x04"}
    )
    page.get_by_role("button", name="Import", exact=True).click()
    expect(visit.card("Add markets")).to_contain_text("Save it as CSV")
    rows = b"market,outcome,shares,price,Why\npolymarket:8,No,200,0.5\npolymarket:404,Yes,1,\n"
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
    page.wait_for_url(lambda url: "duels" in url)
    visit.open("today/markets")
    page.reload()
    running = held.get_by_role("link", name="A duel is running")
    expect(running).to_be_visible()
    expect(run).to_have_count(0)
    running.click()
    go_on.set()
    expect(visit.card("What you hold")).to_contain_text("Worth a look: selling")

    visit.open("today/markets")
    sources = visit.card("Wallets and files")
    for choice, left in (("Keep", 1), ("Yes, remove", 0)):
        sources.get_by_role("button", name="Remove all").click()
        expect(sources).to_contain_text("Remove this source and its 1 holding?")
        assert flaws() == []
        sources.get_by_role("button", name=choice).click()
        expect(held).to_have_count(left)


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
    eventually(lambda: not mesh.sql("SELECT 1 FROM duels WHERE status = 'running'"))


def test_a_forecast_is_made_beside_a_market(visit, mesh, flaws):
    page = visit.choose(RAIN_LINK)
    tile = page.locator(".forecast-box")
    bar, opener = page.locator(".outcomes li").first, tile.get_by_role("button", name="Forecast it")
    expect(bar).to_have_text("Yes44%")
    rain = mesh.gamma.markets[0]
    before = dict(rain)
    rain |= quoted_at(0.29)
    opener.click()
    expect(tile).to_contain_text("The price is 29%")
    expect(bar).to_have_text("Yes29%")
    rain |= before
    chance, record = tile.get_by_label("Your chance of Yes"), tile.get_by_text("Record it")
    chance.fill("0.62")
    record.click()
    expect(chance).to_have_accessible_description("Write 62%, or 0.62% if that is what you mean.")
    assert flaws() == []
    chance.fill("62")
    record.click()
    expect(tile.locator("details")).to_contain_text("31.3% of a bankroll")
    expect(tile.get_by_text("of a bankroll")).to_be_hidden()
    expect(bar).to_have_text("Yes44%")
    assert flaws() == []
    opener.click()
    opener.click()
    expect(tile).to_contain_text("You have already forecast this market")
    chance.fill("70")
    record.click()
    expect(tile.locator(".notice").first).to_contain_text("It is not scored, but")
    tile.get_by_role("link", name="your page in Record").click()
    expect(page.locator("main")).to_contain_text(
        re.compile("A repeat, so not scored.*No result yet")
    )
    expect(page.locator("main")).to_contain_text("Will it rain in Lisbon")


def test_a_proposed_match_is_confirmed_and_then_priced(visit, mesh, flaws):
    mesh.gamma.markets.append(gamma_market(id="77", question="Will Porto see rain?"))
    row = kalshi_market("KXWET-99-A", title=HOSTILE, yes_ask_dollars="0.4100")
    mesh.kalshi.add(row | {"yes_bid_dollars": "0.3900"})
    mesh.model.script = lambda call: json.dumps({"differences": [HOSTILE], "verdict": "same"})
    mesh.post("/api/holdings", market_id="polymarket:77", outcome="Yes", shares=10)
    mesh.post("/api/matches", market_id="polymarket:77", other_id="kalshi:KXWET-99-A")
    visit.open("today/markets")
    held = visit.card("Held and watched").get_by_role("listitem").filter(has_text="Porto").first
    held.get_by_role("button", name="Same contract").click()
    expect(held).to_contain_text("Yes costs 42.7¢ after fees on Kalshi")
    shows_as_text(held)
    assert flaws() == []
    mesh.http.delete("/api/holdings?market_id=polymarket:77").raise_for_status()


def test_the_autopilot_is_switched_on_says_what_it_chose_and_is_switched_off(visit, mesh, flaws):
    list_hostile(mesh, "9", "dance")
    page = visit.open("today/autopilot")
    page.get_by_label("Budget a day").fill("9")
    page.get_by_role("button", name="Switch on").click()
    expect(page.get_by_role("alert").filter(has_text="over the daily cap")).to_be_visible()
    visit.forgive(400, "/api/autopilot")
    page.get_by_label("Budget a day").fill("$1.50")
    page.get_by_role("button", name="Switch on").click()
    chosen = visit.card("What it chose, and why")
    shows_as_text(chosen)
    expect(chosen).to_contain_text("has $5,000 of liquidity")
    expect(visit.card("Progress")).to_contain_text(re.compile("Counted0 of 100"))
    expect(visit.card("Autopilot")).to_contain_text("of $1.50")
    eventually(lambda: mesh.sql("SELECT 1 FROM autopilot_picks WHERE status = 'done'"))
    page.get_by_role("button", name="Show today's").click()
    expect(visit.card("Daily summary")).to_contain_text("forecasts and 0 results")
    shows_as_text(visit.card("Daily summary"))

    page.get_by_text("Choose its markets, depth and models").click()
    page.get_by_label("Forecaster 1's model").fill("anthropic")
    page.get_by_label("Forecaster 2's depth").select_option("deep")
    expect(page.get_by_label("Forecaster 3's model")).to_be_visible()
    page.get_by_label("Free formulas").select_option("always")
    page.get_by_role("button", name="Save changes").click()
    expect(page.get_by_role("heading", name="crypto (formula)")).to_be_visible()
    expect(page.get_by_role("heading", name="(deep)")).to_be_visible()
    assert flaws() == []
    page.get_by_label("Forecaster 2's depth").select_option("")
    page.get_by_role("button", name="Save changes").click()
    expect(page.get_by_role("heading", name="(deep)")).to_be_hidden()
    # Midnight brings a new budget, and so perhaps another duel.
    by_day = "SELECT COUNT(*) FROM duels WHERE market_id = 'polymarket:9' GROUP BY date(started_at)"
    assert mesh.sql(by_day)[0] == (1,)

    (name,) = mesh.sql("SELECT forecaster FROM autopilot_picks")[0]
    mesh.sql("INSERT INTO autopilot_pauses VALUES (?, '', 'Worse.', ?, 1, NULL)", name, hours_on(0))
    page.get_by_role("button", name="Keep paying for").click()
    expect(visit.card("Autopilot")).to_contain_text("even if worse than the price")
    # New terms have the venues listed again.
    eventually(
        lambda: mesh.sql(
            "UPDATE autopilot_listings SET partial = 'The listing is partial.' WHERE listed_at >="
            " (SELECT asked_at FROM jobs WHERE kind = 'autopilot') RETURNING 1"
        )
    )
    expect(visit.card("Autopilot")).to_contain_text("The listing is partial.")
    assert "The listing is partial." in mesh.run("mesh", "autopilot", "status").stdout
    page.get_by_role("button", name="Switch off").click()
    expect(page.get_by_role("button", name="Switch on")).to_be_visible()
    assert mesh.get("/api/autopilot").json()["state"] == "off"
