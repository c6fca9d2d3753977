"""Finding and debating a market, my markets and the autopilot."""

import re
import threading
from itertools import pairwise

from playwright.sync_api import expect

from tests.support.browser import HOSTILE, PHONE, shows_as_text
from tests.support.venues import RAIN_LINK, gamma_market
from tests.support.web_search import OUTLOOK, Hit, searched

DOWN = {"markets": [], "skipped": [], "errors": {"polymarket": "It is down."}}
DOWN["partial"] = {"kalshi": "Kalshi's listing is partial."}
CUP = "0x" + "11" * 20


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

    visit.choose(CUP)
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
    page = visit.choose("rain")
    page.get_by_role("button", name="Its result is disputed").click()
    expect(page.locator("#order")).to_contain_text("Not tradable: its result is disputed.")
    page.get_by_role("button", name="Start the duel").click()
    expect(visit.card("Verdict")).to_contain_text("Not tradable: its result is disputed.")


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


def test_starting_again_after_a_lost_answer_starts_no_second_duel(visit, mesh):
    def lose_the_answer(route):
        route.fetch()
        route.abort()

    ((before,),) = mesh.sql("SELECT COUNT(*) FROM duels")
    page = visit.choose(RAIN_LINK)
    page.route("**/api/start-duel", lose_the_answer, times=1)
    page.get_by_role("button", name="Start the duel").click()
    expect(page.get_by_text("may or may not have been done")).to_be_visible()
    page.get_by_role("button", name="Start the duel").click()
    expect(visit.card("Verdict")).to_contain_text("Worth a lookYes is")
    assert mesh.sql("SELECT COUNT(*) FROM duels") == [(before + 1,)]
    visit.forgive("ERR_FAILED", "409")
