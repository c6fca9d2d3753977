"""The planner's views and the dock, on a chain whose every name is hostile."""

import hashlib
import json
import re
from decimal import ROUND_HALF_UP, Decimal, localcontext
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from shared.collider.control import PlannerReport
from shared.collider.play_mode import PlayMode
from shared.collider.units import CLC, USDC
from shared.config.home import Home
from tests.support.browser import HOSTILE, shows_as_text
from tests.support.collider import ChainServer, rpc_error
from tests.support.manager import LLM, ok, proposing, state, write_settings
from tests.support.product import LOCAL, Product, eventually
from tests.support.server import Reply

_NAMES = re.compile(r'"(name|symbol)": "(?!USDC|CLC)[^"]*"')


def with_hostile_names(method, serve):
    return Reply(json.loads(_NAMES.sub(rf'"\1": "{HOSTILE}"', json.dumps(serve().body))))


def settle_live_games(mesh):
    """Rivals can keep a game open for any number of blocks. Returns once the planner has heard."""
    live = set(mesh.chain.live_games())
    while live & set(mesh.chain.live_games()):
        mesh.chain.add_blocks(10)
    mesh.chain.add_blocks(2)
    marks = ", ".join("?" * len(live))
    still_open = f"SELECT 1 FROM collider_throws WHERE is_open AND game_id IN ({marks})"
    eventually(lambda: not mesh.sql(still_open, *live))


def as_shown(value, places):
    """A browser rounds a half up, where Python would round it to even."""
    with localcontext(rounding=ROUND_HALF_UP):
        return f"{Decimal(str(value)):,.{places}f}"


@pytest.fixture(scope="module")
def warm(browser, tmp_path_factory):
    """Some throws have settled, and the chain then stands still with games in play."""
    with (
        Product(tmp_path_factory.mktemp("home")) as product,
        ChainServer(product.home) as chain,
        Home(product.home).runtime.lock("arena"),
    ):
        product.chain, chain.script = chain, with_hostile_names
        Home(product.home).runtime.announce("arena", chain.url)
        write_settings(product, pollMs=300, maxThrowsPerGame=1)
        product.start("--without", "arena", only="collider", env=LOCAL)
        first = "SELECT game_id FROM collider_throws WHERE fate = 'placed' ORDER BY seq LIMIT 1"
        ((product.game_id,),) = eventually(lambda: product.sql(first), 120)
        settle_live_games(product)
        eventually(lambda: product.sql("SELECT 1 FROM collider_scores"))
        ok(product, "/api/control/action", action="stop")
        yield product


@pytest.fixture
def mesh(warm):
    warm.reset()
    warm.chain.script = with_hostile_names
    return warm


def stored(mesh):
    return json.loads((mesh.home / "data" / "settings.json").read_text())


def test_a_replay_plays_and_its_scrubber_shows_the_engines_own_positions(visit, mesh):
    page = visit.open(f"collider/games/{mesh.game_id}")
    scrubber = page.get_by_role("slider", name="Frame")
    expect(scrubber).not_to_have_value("0")

    traced = mesh.get(f"/api/manager/replay?gameId={mesh.game_id}").json()
    (ours,) = [ball for ball in traced["balls"] if ball["own"]]
    scrubber.fill(str(ours["firstFrame"] + 10 * traced["stride"]))
    page.keyboard.press("ArrowRight")
    expect(page.get_by_role("button", name="Play", exact=True)).to_be_visible()
    ball = page.locator(".ball.own circle").first
    drawn = [float(ball.get_attribute(name)) for name in ("cx", "cy", "r")]
    assert (traced["stride"], drawn) == (1, ours["path"][11])
    paused_at = scrubber.input_value()
    page.get_by_role("button", name="Play", exact=True).click()
    expect(scrubber).not_to_have_value(paused_at)

    expect(page.locator(".board .candidate")).to_have_count(min(3, len(traced["candidates"])))
    page.get_by_label("Paths of the top").uncheck()
    expect(page.locator(".board .candidate")).to_have_count(0)
    expect(visit.card("Players")).to_contain_text("Us")


def all_settings(visit):
    page = visit.open("collider/settings")
    page.get_by_text("All other settings").click()
    return page


def test_settings_are_changed_in_display_units_and_refused_at_the_field(visit, mesh):
    expect(visit.open("collider/settings").locator("main .field:visible")).to_have_count(6)
    page = all_settings(visit)

    def change(label, typed):
        field = page.get_by_label(label, exact=True)
        field.fill(typed)
        page.keyboard.press("Tab")
        return field

    change("Stop-loss", "42.5")
    change("Time for a search", "2.5")
    change("CLC reserve", "123456789.123456789012345678")
    eventually(lambda: {"stopLossUsd", "maxMs", "reserveBalanceBase"} <= stored(mesh).keys())
    assert (stored(mesh)["stopLossUsd"], stored(mesh)["maxMs"]) == (42.5, 2500)
    assert stored(mesh)["reserveBalanceBase"] == {USDC: "0", CLC: "123456789123456789012345678"}
    for _ in ("from 42.5", "from the default itself"):
        expect(change("Stop-loss", "")).to_have_value("100")
    page.get_by_role("group", name="Never staked").get_by_label("CLC").check()
    eventually(lambda: stored(mesh).get("blockedAssets") == [CLC])

    for label, typed, cause in (
        ("Smallest throw", "two", "Enter a number"),
        ("Hard cap on a throw", "-1", "greater than or equal to 0"),
        ("Largest throw tried", "1", "below the smallest"),
        ("Stop-loss", "1", "nothing could be thrown; change “Stop-loss” or “Smallest throw”"),
        ("Time for a search", "700", r"less than or equal to 600 s\."),
        ("Usual amount", "1.0000001", "at most 6 decimal places"),
    ):
        expect(change(label, typed)).to_have_accessible_description(re.compile(cause))
    assert state(mesh)["settings"]["maxSingleThrowUsd"] == 12
    visit.forgive(400, "/api/settings")


def test_a_failed_save_is_tried_again_or_dropped_aloud(visit, mesh):
    page, status = visit.open("collider/settings"), 400
    page.clock.install()

    def fail(route):
        if status:
            return route.fulfill(status=status, json={"error": "The disk is full."})
        return route.continue_()

    page.route("**/api/settings", fail)
    field = page.get_by_label("Stop-loss", exact=True)
    field.fill("77")
    field.blur()
    expect(field).to_have_accessible_description("The disk is full.")
    status = 503
    field.focus()
    field.blur()
    expect(field).to_have_accessible_description(re.compile("Not saved yet; trying again"))
    status = None
    page.clock.fast_forward(3000)
    expect(field).to_have_attribute("aria-invalid", "false")
    assert stored(mesh)["stopLossUsd"] == 77

    status = 503
    field.fill("88")
    page.get_by_role("link", name="Bank", exact=True).click()
    page.clock.fast_forward(3000)
    expect(page.locator(".toast.failure")).to_contain_text("“Stop-loss” was not saved.")
    ok(mesh, "/api/settings", stopLossUsd=None)
    for cause in (400, 503):
        visit.forgive(cause, "/api/settings")


def test_polling_keeps_focus_scroll_selection_and_half_typed_text(visit, mesh):
    page = all_settings(visit)
    field = page.get_by_label("Throws in a starting score")
    field.fill("137")
    page.keyboard.press("ArrowLeft")
    where = "[scrollY, document.activeElement.selectionStart]"
    before = page.evaluate(where)
    ok(mesh, "/api/settings", baselineResetThrows=30, maxCandidates=61)
    expect(page.get_by_label("Candidates in a search")).to_have_value("61")
    expect(field).to_have_value("137")
    expect(field).to_be_focused()
    assert page.evaluate(where) == before
    assert before[0] > 0


def test_a_proposal_is_shown_applied_reverted_and_audited(visit, mesh, flaws):
    patch = {"maxSingleThrowUsd": 20, "doctrinePack": "peanut", "maxMs": 4000}
    mesh.model.script = proposing(("settings_patch", patch), reply=HOSTILE)
    page = visit.open("collider/settings")
    page.click("#dock-button")
    page.get_by_label("Message").fill("Allow larger throws")
    page.keyboard.press("Enter")
    proposal, cap = page.locator(".proposal").last, page.get_by_label("Hard cap on a throw")
    for words in ("Hard cap on a throw$12.00 → $20.00", "StyleNeutral → Careful", "s → 4 s"):
        expect(proposal).to_contain_text(words)
    expect(proposal).to_contain_text(re.compile("limit: Hard cap on a throw.*Dry run on"))
    shows_as_text(page.locator(".bubble.assistant").last)
    shows_as_text(proposal)
    expect(cap).to_have_value("12")
    assert flaws() == []

    proposal.get_by_role("button", name="Apply").click()
    expect(cap).to_have_value("20")
    assert stored(mesh)["maxSingleThrowUsd"] == 20
    page.get_by_role("button", name="Clear chat").click()
    expect(page.locator(".bubble.assistant")).to_have_count(0)
    proposal.get_by_role("button", name="Hide").click()
    expect(page.locator(".proposal")).to_have_count(0)
    page.get_by_role("button", name="Audit").click()
    page.get_by_role("button", name="Revert").first.click()
    expect(cap).to_have_value("12")
    assert stored(mesh)["maxSingleThrowUsd"] == 12
    expect(page.get_by_role("button", name="Revert")).to_have_count(0)
    events = page.locator(".dock .feed .badge")
    expect(events).to_have_text(["Reverted", "Hidden", "Applied", "Proposed"])
    expect(page.locator(".dock .feed > li").first).to_contain_text("$20.00 → $12.00")


def test_a_proposal_is_guided_and_rejected(visit, mesh):
    ok(mesh, f"{LLM}/propose", kind="overlay", title=HOSTILE, payload={"preferredHoleTypes": [7]})
    page = visit.open("system")
    page.get_by_role("button", name="Assistant 1 to approve").click()
    proposal = page.locator(".proposal")
    shows_as_text(proposal.locator("h3"))
    expect(proposal).to_contain_text("Hole T=2%set to +$25.00")
    proposal.get_by_role("button", name="Guide").click()
    page.keyboard.type("Prefer hole 3")
    proposal.get_by_role("button", name="Send guidance").click()
    expect(proposal).to_contain_text("Your guidance: Prefer hole 3")
    proposal.get_by_role("button", name="Reject").click()
    proposal.get_by_role("button", name="Reject it").click()
    expect(proposal.locator(".badge")).to_have_text("Rejected")
    assert state(mesh)["overlay"] is None


def test_controls_targets_and_the_overlay_reach_the_planner(visit, mesh, flaws):
    page = visit.open("collider")
    best = state(mesh)["latestCandidates"]["candidates"][0]
    row = visit.card("Ranked candidates").locator("tbody tr").first
    for column, score in ((6, "baseScore"), (8, "adjustedScore")):
        shown = row.locator("td").nth(column).inner_text().replace("\N{MINUS SIGN}", "-")
        assert float(shown.replace(",", "")) == pytest.approx(best[score]["final"], abs=0.5)

    page.set_viewport_size({"width": 1280, "height": 900})
    table = visit.card("Ranked candidates").locator(".table")
    assert table.evaluate("table => table.scrollWidth - table.clientWidth") == 0
    expect(row.locator("td").nth(5)).to_have_text(
        re.compile("^(WIN|DRAW|\N{MINUS SIGN}|T=|<|Type)")
    )

    offered = visit.card("Candidate set")
    offered.get_by_text("Offer a throw").click()
    for count, (stake, x) in enumerate((("13", "600"), ("3", "9999")), 1):
        for label, typed in (("Stake", stake), ("From the left", x), ("From the top", "150")):
            offered.get_by_label(label).fill(typed)
        offered.get_by_role("button", name="Add the throw").click()
        expect(offered.locator("li")).to_have_count(count)
    expect(offered).to_contain_text(re.compile(r"\$13.00.*over your hard cap.*outside the board"))
    offered.get_by_role("button", name="Remove").first.click()
    expect(offered.locator("li")).to_have_count(1)
    (kept,) = state(mesh)["managerCandidateSet"]["candidates"]
    assert (kept["amount"], kept["asset"], kept["x"]) == ("3000000", USDC, 9999)

    overlay = visit.card("Overlay")
    overlay.get_by_text("Edit as JSON").click()

    def save_json(text):
        overlay.get_by_label("Overlay, as JSON").fill(text)
        overlay.get_by_role("button", name="Save the JSON").click()

    for text, cause in (
        ("{oops", "This is not JSON"),
        ('{"pnlBias": 2}', "pnlBias: there is no such field"),
        ('{"preferredHoleTypes": [99]}', "hole type 99"),
    ):
        save_json(text)
        expect(overlay.get_by_role("alert")).to_contain_text(cause)
    save_json('{"expiresAt": "2020-01-01T00:00:00Z"}')
    expect(page.locator(".toast", has_text="has expired")).to_be_visible()
    expect(overlay.locator(".badge")).to_have_text("Expired")
    save_json(json.dumps({"id": HOSTILE, "pnlBiasUsd": 2, "preferredHoleTypes": [3]}))
    shows_as_text(overlay)
    overlay.get_by_text("Favour or avoid").click()
    expect(overlay.get_by_label("Hole WIN")).to_have_value("25")
    overlay.get_by_label("Hole DRAW").fill("-1.5")
    overlay.get_by_role("button", name="Save the overlay").click()
    expect(overlay.locator(".facts")).to_contain_text("Hole DRAW\N{MINUS SIGN}$1.50")
    saved = state(mesh)["overlay"]
    assert (saved["holeTypeScoreDeltas"], saved["pnlBiasUsd"]) == ({"1": -1500, "3": 25000}, 2)
    assert flaws() == []
    for card in (overlay, offered):
        card.get_by_role("button", name="Clear").click()
        expect(card.locator("header .badge")).to_have_text("None")

    expect(page.get_by_label("Controls")).to_contain_text("Each starts staking")
    page.get_by_text("Score a run of throws").click()
    page.get_by_role("button", name="Snapshot (20)").click()
    expect(page.get_by_label("Controls")).to_contain_text(re.compile("Playing.* of 20 throws made"))
    assert state(mesh)["control"]["window"]["throws"] == 20
    eventually(lambda: mesh.sql("SELECT 1 FROM collider_seen_games WHERE is_live"))
    page.get_by_role("button", name="Stop").click()
    expect(page.get_by_label("Controls")).to_contain_text("Paused")
    visit.open("collider/games").get_by_role("button", name="Urgent Throw").first.click()
    expect(page.get_by_role("button", name="Targeted")).to_be_visible()
    assert state(mesh)["control"]["targetGameId"]
    settle_live_games(mesh)
    expect(page.locator("main")).to_contain_text("closed with no urgent throw")
    eventually(lambda: not mesh.sql("SELECT 1 FROM collider_seen_games WHERE awaits_count"))
    expect(page.get_by_role("button", name="Urgent Throw")).to_have_count(0)

    file = mesh.home / "data" / "settings.json"
    sound = file.read_text()
    file.write_text("{oops")
    try:
        expect(visit.open("collider").get_by_label("Controls")).to_contain_text("stop-loss unknown")
    finally:
        file.write_text(sound)
    visit.forgive(400, "/api/manager/overlay")


def test_the_bank_asks_for_tokens_and_the_first_tab_tells_of_a_refusal(visit, mesh):
    def usdc():
        return int(mesh.get("/api/bank/balances").json()["balances"][USDC])

    page, before = visit.open("collider/bank"), usdc()
    page.get_by_role("button", name="Request Test Tokens").click()
    eventually(lambda: usdc() > before + 900 * 10**6)
    expect(visit.card("USDC")).to_contain_text(f"Current{usdc() // 10**6:,}")
    priced = mesh.get("/api/manager/appraisal").json()
    assert priced["worthUsd"][USDC] == usdc() / 10**6 <= priced["walletUsd"]
    expect(visit.card("Wallet")).to_contain_text(
        f"In the wallet (test money)${as_shown(priced['walletUsd'], 2)}"
    )

    mesh.chain.script = lambda method, serve: (
        rpc_error(HOSTILE) if method == "mirrorDeposit" else serve()
    )
    page.get_by_role("button", name="Request Test Tokens").click()
    shows_as_text(page.locator(".toast.failure"))
    visit.open("collider")
    shows_as_text(page.locator(".checklist .failed").first)
    visit.forgive(400, "/api/bank/request-tokens")


def test_the_honest_score_raw_against_its_start_by_range_and_with_its_evidence(visit, mesh):
    page, score = visit.open("collider/score"), mesh.get("/api/manager/honest-score").json()
    expect(page.locator(".giant")).to_have_text(f"{as_shown(score['honestScore'], 1)}of 100")
    layers = [score["layers"][name] for name in ("outcome", "value", "game", "temporal")]
    expect(page.locator(".lens .reading")).to_have_text([as_shown(100 * x, 1) for x in layers])
    expect(page.locator(".heatmap td")).to_have_count(13)
    page.get_by_label("From").fill("2099-01-01T00:00")
    page.get_by_role("button", name="Apply range").click()
    expect(page.locator("main")).to_contain_text("No scored throw is in this range")
    page.get_by_role("button", name="Use All Data").click()
    page.get_by_role("button", name="Vs starting score").click()
    expect(page.locator(".giant")).to_contain_text("% lift")

    with page.expect_download() as download:
        page.get_by_role("button", name="Download commit").first.click()
    digest = hashlib.sha256(download.value.path().read_bytes()).hexdigest()
    assert digest == score["recent"][0]["predictionCommit"]["sha256Hex"]


def test_a_cleanse_is_explained_and_undone_while_paused_and_a_new_starting_score_asks(
    visit, mesh, flaws
):
    ok(mesh, "/api/control/action", action="full_clean")
    ok(mesh, "/api/control/action", action="stop")
    page = visit.open("collider")
    page.get_by_role("link", name="See its score").click()
    expect(visit.card("Scoring window")).to_contain_text("counts only this window's throws")
    page.get_by_role("button", name="Reset starting score").click()
    expect(page.locator("main")).to_contain_text("for good, and starts staking")
    assert flaws() == []
    page.get_by_role("button", name="Cancel").click()
    page.get_by_role("button", name="Reset Window").click()
    expect(page.locator(".giant")).to_have_text(re.compile(r"^\d"))
    expect(visit.card("Scoring window")).to_have_count(0)
    assert state(mesh)["control"]["state"] == "paused"

    page.get_by_role("button", name="Reset starting score").click()
    page.get_by_role("button", name="Reset it and play").click()
    expect(visit.card("Scoring window")).to_contain_text("Setting the starting score")
    for action in ("stop", "end_window"):
        ok(mesh, "/api/control/action", action=action)


def test_a_target_shows_the_refusal_the_rest_left_and_when_games_may_close(visit, mesh, flaws):
    ok(mesh, "/api/settings", minMillisBetweenLiveThrows=3_600_000)
    seen, listed = state(mesh), mesh.get("/api/manager/games").json()
    ok(mesh, "/api/settings", minMillisBetweenLiveThrows=0)
    closing, quiet = ({"gameId": game["gameId"]} for game in listed["games"][:2])
    closing |= {"closesAt": seen["planner"]["restEndsAt"], "throwsToStart": 0}
    quiet |= {"throwsToStart": 2, "quietDecision": "It will not help it start."}
    miss = {"gameId": closing["gameId"], "reasons": ["cooldown"], "note": "The game is full."}
    seen["control"] |= {"state": "live", "targetGameId": closing["gameId"], "targetMiss": miss}
    seen["latestEligibility"]["perGame"] = [closing, quiet]
    seen["latestCandidates"]["stoppedBy"] = "search_budget_stop"
    for game in listed["games"][:2]:
        game["status"] = "live"
    visit.page.route("**/api/manager/state", lambda route: route.fulfill(json=seen))
    visit.page.route("**/api/manager/games?*", lambda route: route.fulfill(json=listed))
    page = visit.open("collider/games")
    expect(page.locator("main .notice")).to_contain_text(
        re.compile(r"No throw yet. The game is full. The rest .* ends in \d.*May close in \d")
    )
    expect(visit.card("Games")).to_contain_text("2 more throws to start.It will not help it start.")
    assert flaws() == []
    visit.open("collider")
    expect(visit.card("Ranked candidates")).to_contain_text("(the search ran out of time)")


def test_the_chains_names_stay_text_and_axe_finds_nothing_serious(visit, mesh, flaws):
    found = []
    for place, hostile_part in {
        "collider": ".replay",
        "collider/games": ".table",
        f"collider/games/{mesh.game_id}": ".replay",
        "collider/settings": None,
        "collider/bank": None,
        "collider/throws": None,
        "collider/score": None,
    }.items():
        page = visit.open(place)
        if place.endswith("settings"):
            page.get_by_text("All other settings").click()
        if hostile_part:
            shows_as_text(page.locator(hostile_part))
        assert page.locator("main img").count() == 0
        found += flaws()
    assert found == []
    # An asset's symbol is cut short on its way in.
    expect(visit.open("collider/settings").locator("main")).to_contain_text(HOSTILE[:15])


def test_an_outside_chain_is_never_mistaken_for_practice(visit, mesh):
    seen = state(mesh)
    for is_staking, words in ((False, "Outside chain · plans only"), (True, "LIVE staking")):
        seat = SimpleNamespace(rpc="an address", wasm="a file", chain="c", is_staking=is_staking)
        seat.is_test_network = False
        report = PlannerReport(seat=PlayMode.describe(seat))
        seen["planner"] |= {"practice": False, "seat": report.seat, "isStaking": report.is_staking}
        visit.page.route("**/api/manager/state", lambda route: route.fulfill(json=seen))
        expect(visit.open("system").locator(".status-bar")).to_contain_text(words)
    expect(visit.open("record").locator(".status-bar")).to_contain_text("LIVE staking")


def test_a_new_usual_asset_keeps_the_reserve_and_the_number_of_tokens(visit, mesh):
    ok(mesh, "/api/settings", reserveBalanceBase="500000000", amount="11000000")
    page = all_settings(visit)
    page.get_by_label("Usual asset").select_option(label="CLC")
    eventually(lambda: stored(mesh).get("asset") == CLC)
    assert stored(mesh)["reserveBalanceBase"] == {USDC: "500000000"}
    assert stored(mesh)["amount"] == str(11 * 10**18)
    ok(mesh, "/api/settings", asset=None, amount=None, reserveBalanceBase=None)


def test_a_double_click_applies_a_proposal_that_is_shown_in_tokens_and_reverts_nothing(visit, mesh):
    ok(mesh, f"{LLM}/reset")
    mesh.model.script = proposing(("settings_patch", {"amount": "50000000"}))
    ok(mesh, f"{LLM}/chat", message="More")
    page = visit.open("collider")
    page.click("#dock-button")
    expect(page.locator(".proposal ins")).to_have_text("50 USDC")
    page.get_by_role("button", name="Apply").click()
    page.get_by_role("button", name="Revert").hover()
    with page.expect_request("**/hide"):
        page.on("request", lambda sent: "revert" in sent.url and visit.faults.append(sent.url))
        page.mouse.down(click_count=2)
        page.mouse.up(click_count=2)
        page.get_by_role("button", name="Hide").click()
    assert stored(mesh)["amount"] == "50000000"


def test_a_path_that_wraps_round_the_side_draws_no_line_across_the_board(visit, mesh):
    traced = mesh.get(f"/api/manager/replay?gameId={mesh.game_id}").json()
    traced["candidates"] = [{"rank": 1, "path": [[9, 5], [2, 6], [1190, 7], [1180, 8]]}]
    visit.page.route("**/api/manager/replay?*", lambda route: route.fulfill(json=traced))
    page = visit.open(f"collider/games/{mesh.game_id}")
    expect(page.locator(".board .candidate")).to_have_attribute("d", "M9,5L2,6M1190,7L1180,8")
