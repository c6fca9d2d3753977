"""A plain `mesh start` in an empty home, with no model."""

import re
from datetime import timedelta
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from shared.clock import now, stamp
from shared.notices.notice import Notice
from tests.support.browser import HOSTILE, PHONE, Visit, places, shows_as_text
from tests.support.holdings import WALLET
from tests.support.manager import LLM, ok, state
from tests.support.product import MODEL_KEY, Product, eventually
from tests.support.venues import RAIN_LINK, polymarket_position

TOKEN = "a-token-of-more-than-16-characters"


@pytest.fixture(scope="module")
def mesh(browser, tmp_path_factory):
    with Product(tmp_path_factory.mktemp("home")) as product:
        # Blocks so slow that no game settles, which leaves the score's views empty.
        env = {"MESH_ARENA_BLOCK_MS": "60000"}
        # After its hour a daily summary may go out at any moment, and become the last message.
        process = product.start(only=None, env=env | {"MESH_DIGEST_AT": "off"})
        product.printed = re.search(r"Monitor and API: (\S+)", process.output())[1]
        yield product


def test_the_printed_address_opens_today_and_each_documented_one_leads_to_its_view(visit, mesh):
    page = visit.page
    for old, new in {
        "": "today",
        "welcome": "today",
        "duels": "markets",
        "duels/~scan/a-job": "markets/scan/a-job",
        "duels/~holdings": "today/markets",
        "duels/~autopilot": "today/autopilot",
        "score": "collider/score",
        "mesh": "system",
    }.items():
        page.goto(f"{mesh.url}/#/{old}")
        expect(page).to_have_url(f"{mesh.url}/#/{new}")
    visit.forgive(404, "/api/job?")
    with Visit(visit.context.browser, mesh.printed) as printed:
        printed.page.goto(mesh.printed)
        menu = printed.page.get_by_role("navigation", name="Views").get_by_role("link")
        expect(menu).to_have_text(["Today", "Markets", "Record", "Collider", "System"])
        expect(menu.first).to_have_attribute("aria-current", "page")


def test_an_empty_today_offers_three_things_and_the_way_to_a_model(visit, flaws):
    page = visit.open("today")
    expect(page.locator(".starters h2")).to_have_text(
        ["Debate a market", "Paste a wallet", "Score a forecast"]
    )
    expect(page.locator("main")).to_contain_text(re.compile("Autopilot Off.*cost nothing"))
    expect(page.locator(".status-bar")).not_to_contain_text("Practice arena")
    assert flaws() == []
    page.get_by_label("Wallet").fill("nobody at all")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Wallet")).to_have_attribute("aria-invalid", "true")
    visit.forgive(400, "/api/holdings/follow")

    page.get_by_role("textbox", name="Market to forecast").fill(RAIN_LINK)
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Forecast it yourself")).to_be_visible()
    page.get_by_role("button", name="Forecast it yourself").click()
    expect(page.locator("main")).to_contain_text("only your first forecast of a market is scored")
    page.locator(".status-bar").get_by_role("link", name="Connect a model").click()
    expect(visit.card("Connect a model")).to_contain_text("ANTHROPIC_API_KEY=your-key")
    expect(visit.card("Settings in force")).to_contain_text("MESH_ARENA_BLOCK_MS60000")
    assert flaws() == []


def test_collider_introduces_itself_once_and_tells_what_was_set_up(visit, mesh, flaws):
    page, set_up = visit.open("collider"), visit.card("What was set up")
    expect(set_up).to_contain_text(re.compile("Test tokens requested.*wallet holds .* USDC"))
    expect(set_up).to_contain_text(state(mesh)["onboarding"]["user"][:16])
    expect(page.locator(".status-bar")).to_contain_text("Practice arena")
    expect(set_up).to_contain_text("Each is a kind of token to stake")
    expect(page.get_by_text("Last look for a throw")).to_be_visible()
    expect(page.locator(".style", has_text="Neutral")).to_contain_text("four goals equally")
    expect(page.locator(".style")).to_have_count(5)
    assert flaws() == []

    page.get_by_role("button", name="Use this: Careful").click()
    expect(page.get_by_role("button", name="In use: Careful")).to_be_visible()
    assert state(mesh)["profile"]["doctrinePack"] == "peanut"

    page.get_by_role("button", name="Got it").click()
    expect(set_up).to_be_hidden()
    assert state(mesh)["onboarding"]["welcomePending"] is False


def test_the_example_duel_says_how_it_was_made_and_calls_nothing(visit, mesh):
    outside = (mesh.model, mesh.gamma, mesh.delphi, mesh.kalshi, mesh.manifold, mesh.news)
    page = visit.open("today")
    asked = [len(each.requests) for each in outside]
    page.get_by_role("link", name="See an example verdict").click()
    expect(page.locator("main")).to_contain_text("not the output of a run")
    expect(page.locator("main")).to_contain_text("Worth a look")
    expect(page.locator(".brief")).to_contain_text("A provisional one counts.")
    assert [len(each.requests) for each in outside] == asked
    assert mesh.sql("SELECT 1 FROM duels") == []


def test_views_with_nothing_to_show_say_what_will_fill_them(visit, flaws):
    for place, words in {
        "markets": "No duels yet",
        "record": "No forecast yet",
        "collider/throws": "No throw has settled yet",
        "collider/score": "No throw has been scored yet",
        "nowhere": "There is no such page",
    }.items():
        expect(visit.open(place).locator("main")).to_contain_text(words)


def test_the_page_checks_find_what_they_are_for(visit, flaws):
    page, add = visit.open("today"), "(each) => document.querySelector('main').append(each)"
    page.evaluate("document.querySelector('main').append(document.createElement('button'))")
    assert "button-name" in flaws()[0]
    unclear = ["Use --yes.", "Run `mesh`.", "^[a-z]+$", "$2.4e+09", "not_found", "A Kelly stake"]
    page.evaluate(add, "1234567e-1234-456e-8901-123456789012")
    for count, text in enumerate(unclear, 1):
        page.evaluate(add, text)
        assert len({each.rpartition("in: ")[2] for each in visit.unclear()}) == count
    page.reload()
    visit.open("system").set_viewport_size(PHONE)
    page.get_by_role("group", name="Envelopes").locator("tbody").evaluate(
        "(rows) => { rows.style.width = '40rem' }"
    )
    assert visit.too_wide() == [f"{page.url}: Envelopes scrolls sideways at 390 px"]


def test_every_view_shows_that_it_is_loading_and_then_why_it_failed(visit):
    page, held = visit.page, []
    page.route(re.compile("/api/(?!setup)"), lambda route: held.append(route))
    for place in places("any", "ab" * 32).values():
        held.clear()
        page.goto("about:blank")
        page.goto(f"{visit.url}/#/{place}")
        expect(page.locator("main h1, main .loading").first).to_be_visible()
        page.wait_for_load_state("load")

        def is_explained():
            while held:
                held.pop().fulfill(status=503, json={"ok": False, "error": "The disk is on fire."})
            return "The disk is on fire." in page.inner_text("main")

        expect(page.locator("main .loading").first).to_be_visible()
        eventually(is_explained)
    visit.forgive(503, "/api/")


def test_a_baseline_duel_and_a_rule_based_answer_say_that_no_model_made_them(visit):
    page = visit.open("markets")
    expect(page.get_by_title("a duel only restates the price")).to_contain_text("Baseline")
    page.get_by_label("Market", exact=True).fill("example")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Start the duel").click()
    expect(visit.card("Verdict")).to_contain_text(re.compile("Pass.*baseline, no model"))

    page.get_by_role("button", name="Assistant").click()
    page.get_by_role("button", name="Explain the latest duel").click()
    expect(page.locator(".bubble.assistant")).to_contain_text("Rules, no model")


def test_a_wallet_is_pasted_on_today_and_its_phone_alerts_are_tested(visit, mesh, flaws):
    rain = mesh.gamma.markets[0]
    mesh.gamma.wallets[WALLET] = WALLET
    mesh.gamma.positions[WALLET] = [polymarket_position(rain, 0, 50)]
    page = visit.open("today")
    page.get_by_label("Wallet").fill(WALLET)
    page.keyboard.press("Enter")
    expect(visit.card("Held and watched")).to_contain_text("50 YesNo duel yet")
    expect(visit.card("How your markets are guarded")).to_contain_text("every minute")
    page.get_by_text("Get alerts on your phone").click()
    page.get_by_role("button", name="Send a test").click()
    expect(page.locator("main")).to_contain_text("no address to send it to yet")
    assert flaws() == []


def test_today_tells_of_a_pause_of_holdings_to_act_on_and_of_an_old_price(visit, mesh):
    pilot, mine = mesh.get("/api/autopilot").json(), mesh.get("/api/holdings").json()
    pilot |= {"state": "on", "pauses": [{"part": "its search", "reason": "No venue answers."}]}
    old = {"priced_at": stamp(now() - timedelta(hours=3)), "is_price_old": True}
    answers = [("sell", True), ("look", True), ("look", False), ("look", False), ("hold", True)]
    mine["holdings"] = [
        mine["holdings"][0]
        | old
        | {
            "key": str(n),
            "advice": {"action": action, "headline": action, "is_against": is_against},
        }
        for n, (action, is_against) in enumerate(answers)
    ]
    mine["holdings"][0] |= {"price": 0.004, "is_confirming_move": True}
    mine["holdings"][1] |= {"price": 0.996}
    visit.page.route("**/api/autopilot?*", lambda route: route.fulfill(json=pilot))
    visit.page.route("**/api/holdings", lambda route: route.fulfill(json=mine))
    visit.open("today")
    expect(visit.card("Needs you").locator(".notice")).to_contain_text(
        [
            "has paused its search. No venue answers.",
            "Its price has moved, and is being confirmed.",
            re.compile("1 to sell, 1 worth a look for selling, 2 .* for buying more. .*unproven"),
        ]
    )
    expect(visit.card("Your markets")).to_contain_text("44 cents as of 3 hours ago")
    expect(visit.card("Your markets")).to_contain_text(
        re.compile(r"0\.4 cents.*99\.6 cents.*unproven forecast")
    )
    expect(visit.card("New verdicts")).to_contain_text("Made-up example")


def test_today_lists_what_needs_you_and_each_alert_links_to_its_subject(visit, mesh, flaws):
    ok(mesh, "/api/holdings", market_id=RAIN_LINK, outcome="Yes", shares=100)
    ok(mesh, f"{LLM}/propose", kind="settings_patch", title="More", payload={"maxCandidates": 70})
    market_id = mesh.get("/api/holdings").json()["holdings"][0]["market_id"]
    for event, facts in {
        "move": {"market_id": market_id},
        "position": {"market_id": market_id, "duel_id": "its-duel"},
        "proven": {"forecaster": "outside:ann"},
        "paused": {},
    }.items():
        notice = Notice(id=event, event=event, message=HOSTILE, at=now(), **facts)
        mesh.sql(
            "INSERT INTO alerts (id, event, body, made_at, tries, trouble)"
            " VALUES (?, ?, ?, ?, 1, ?)",
            *(event, event, notice.model_dump_json(), stamp(notice.at), "The webhook is down."),
        )
    expect(visit.open("record")).to_have_title("(4) Record · Oddsmesh")
    expect(visit.page.get_by_role("navigation", name="Views")).to_contain_text("Today 4")
    page, needs = visit.open("today"), visit.card("Needs you")
    shows_as_text(needs)
    expect(needs).to_contain_text(re.compile("did not arrive. The webhook is down.*1 proposal"))
    assert [each.get_attribute("href") for each in needs.locator(".unread a").all()] == [
        "#/today/autopilot",
        "#/record/forecaster/outside%3Aann",
        "#/duels/its-duel",
        f"#/today/markets/{quote(market_id, safe='')}",
    ]
    expect(visit.card("Your markets")).to_contain_text(re.compile(r"Worth\$\d.*You hold Yes, now"))
    assert flaws() == []
    page.get_by_role("button", name="Mark alerts as read").click()
    expect(page).to_have_title("Today · Oddsmesh")
    page.reload()
    expect(needs.locator("summary")).to_have_text("4 earlier alerts")
    visit.open(f"today/markets/{quote(market_id, safe='')}")
    expect(page.locator("main h2").first).to_have_text("Alerts on this market")
    visit.open("today")

    page.get_by_role("button", name="Switch on").click()
    page.get_by_role("button", name="Switch off").click()
    expect(page.get_by_role("button", name="Switch on")).to_be_visible()
    assert mesh.sql("SELECT 1 FROM jobs WHERE kind = 'autopilot'")


def test_the_limits_of_paper_bets_are_set_in_system(visit, mesh):
    page = visit.open("system/settings")
    page.get_by_label("Most in a day").fill("150")
    page.keyboard.press("Tab")
    eventually(lambda: mesh.get("/api/duel-settings").json()["settings"]["max_day_usd"] == 150)


def test_the_assistants_model_is_connected_from_system_and_its_key_never_comes_back(visit, mesh):
    page = visit.open("system/settings")
    page.get_by_role("button", name="Choose its model").click()
    dock = page.get_by_role("complementary", name="Assistant")
    dock.get_by_label("Provider").select_option("openai")
    dock.get_by_label("Model", exact=True).fill("two words")
    dock.get_by_label("API key").fill(MODEL_KEY)
    dock.get_by_role("button", name="Connect", exact=True).click()
    expect(dock.get_by_label("Model", exact=True)).to_have_attribute("aria-invalid", "true")
    visit.forgive(400, f"{LLM}/config")

    dock.get_by_label("Model", exact=True).fill("scripted")
    dock.get_by_role("button", name="Connect", exact=True).click()
    expect(dock).to_contain_text("A key is stored")
    expect(dock.get_by_label("API key")).to_have_value("")
    dock.get_by_role("button", name="Chat").click()
    dock.get_by_label("Message").fill("Hello")
    page.keyboard.press("Enter")
    expect(dock).to_contain_text("All is well.")
    assert mesh.model.calls[-1].key == MODEL_KEY
    assert MODEL_KEY not in page.content() + page.evaluate("JSON.stringify(sessionStorage)")


def test_the_keyboard_reaches_the_view_the_theme_and_the_dock(visit):
    page = visit.open("system")
    page.keyboard.press("Tab")
    expect(page.get_by_role("button", name="Skip to the view")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator("main")).to_be_focused()
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#dock")).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.locator("#dock-button")).to_be_focused()
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Enter")
    page.reload()
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")


def test_an_idle_agent_counts_as_up_and_replaced_code_is_told(visit, mesh):
    health = mesh.get("/api/mesh").json() | {"code_warning": "Its code has been replaced."}
    for agent in health["agents"]:
        agent["state"] = "running"
    health["agents"][-2] |= {"state": "idle", "pid": None}
    visit.page.route("**/api/mesh", lambda route: route.fulfill(json=health))
    main, count = visit.open("system").locator("main"), len(health["agents"])
    expect(main).to_contain_text("Its code has been replaced.")
    expect(main).to_contain_text(f"{count} of {count}1 idle, version {health['version']}")
    expect(visit.card("Agents").locator(".badge:not(.good)")).to_have_text(["Idle"])
    expect(visit.card("Agents").locator(".badge.bad")).to_have_count(0)


def test_amounts_are_exact_and_an_object_from_the_api_is_never_an_element(visit):
    assert visit.open("system").evaluate("""async () => {
        const { amount, fromUnits, toUnits } = await import("/static/js/core/units.js");
        const { percent, signedUsd } = await import("/static/js/core/format.js");
        const { render } = await import("/static/js/core/dom.js");
        const { outsideLink } = await import("/static/js/ui/parts.js");
        const box = document.createElement("div");
        render(box, [
            { tag: "a", props: {}, children: [] },
            ["javascript:alert(1)", " data:text/html,x", "//evil.invalid", "HTTPS://ok.invalid/"]
                .map((url) => outsideLink(url, "link")),
        ]);
        return [
            toUnits("123456789.123456789012345678", 18),
            fromUnits("123456789123456789012345678", 18),
            amount("-1234567890", { symbol: "USDC", decimals: 6 }),
            amount("1", { symbol: "GEM", decimals: 18 }),
            [0, 0.001, 0.999, 1].map((share) => percent(share)).join(" "),
            signedUsd(-0.001),
            [...box.children].map((each) => each.href).join(),
        ];
    }""") == [
        "123456789123456789012345678",
        "123456789.123456789012345678",
        "\N{MINUS SIGN}1,234.5678 USDC",
        "0.000000000000000001 GEM",
        "0% <1% >99% 100%",
        "$0.00",
        "https://ok.invalid/",
    ]


def test_the_page_says_when_the_gateway_is_gone_and_recovers_with_what_was_typed(visit, mesh):
    page = visit.open("system")
    page.click("#dock-button")
    page.get_by_label("Message").fill("half a thou")
    (gateway,) = mesh.processes("gateway")
    gateway.suspend()
    alert = page.get_by_role("alert").filter(has_text="Oddsmesh is not answering")
    expect(alert).to_be_visible()
    expect(visit.card("Agents")).to_contain_text("moderator")
    gateway.kill()
    expect(alert).to_be_hidden()
    expect(page.locator(".agents li", has_text="gateway")).to_contain_text("restarts 1")
    expect(page.get_by_label("Message")).to_have_value("half a thou")
    expect(page.get_by_label("Message")).to_be_focused()
    visit.forgive("net::ERR_", "/api/")


def test_a_gateway_with_a_token_asks_for_it(browser, product):
    product.start(env={"MESH_TOKEN": TOKEN, "MESH_VIEW_ONLY": "1"})
    with Visit(browser, product.url) as visit:
        page = visit.open("collider")
        page.get_by_label("Token").fill("a guess")
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_have_text("Enter the token. It has no spaces.")
        page.get_by_label("Token").fill("a-guess")
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_have_text("That is not this monitor's token.")
        page.get_by_label("Token").fill(TOKEN)
        page.keyboard.press("Enter")
        expect(page.locator("main")).to_contain_text("The planner has not run in this home")
        visit.forgive(401, "/api/")
        page.reload()
        expect(page.locator(".status-bar")).to_contain_text("View only")
        expect(page.get_by_role("link", name="Collider")).to_have_count(0)
        visit.open("system/settings")
        expect(visit.card("Settings in force")).to_contain_text("MESH_TOKENSecret")
        assert TOKEN not in page.content() + page.url
        assert visit.faults == []

    with Visit(browser, product.url) as visit:
        visit.page.goto(f"{product.url}/#token={TOKEN}")
        expect(visit.page.locator(".status-bar")).to_contain_text("View only")
        assert TOKEN not in visit.page.url
        assert visit.faults == []
