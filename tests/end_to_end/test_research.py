"""Research on a real mesh: who reads what, what it costs, and what a fault leaves of it."""

import json
import struct
import threading
from collections import Counter
from pathlib import Path

import pytest

from tests.support.model_server import refusal
from tests.support.product import CLAUDE, MODEL_KEY, Product, eventually
from tests.support.venues import RAIN_LINK, gamma_market, hours_on
from tests.support.web_search import OUTLOOK, Hit, claude_search, gauge_missing, message, searched

ENV = CLAUDE | {"MESH_RESEARCH": "on"}
DEAR = {"MESH_WEB_SEARCH_MODEL": "anthropic:claude-sonnet-5-6"}
SCAN = ("mesh", "markets", "scan", "--venue", "polymarket", "--limit", "1")
ONCE = Counter(["planning", "What is t", "How often", "What does", "sifting"])
TIP = Hit(
    "https://tips.example/lisbon",
    "New Year in Lisbon",
    "The city has had nine dry days in a row. Those with money on it lean wet, seven to three.",
)


@pytest.fixture
def mesh(mesh_on_a_new_market):
    return mesh_on_a_new_market


@pytest.fixture(scope="module")
def clocked(tmp_path_factory):
    """A mesh whose clock `skip` moves on."""
    with Product(tmp_path_factory.mktemp("home")) as product:
        product.clock = tmp_path_factory.mktemp("clock") / "offset"
        product.clock.write_bytes(struct.pack("q", 0))
        shifter = Path(__file__).parents[1] / "faults" / "clock"
        product.env |= ENV | {"PYTHONPATH": str(shifter), "FAULT_CLOCK": str(product.clock)}
        product.start(env={"MESH_WATCH_EVERY_S": "0.2", "OPENAI_API_KEY": MODEL_KEY})
        yield product


def skip(mesh, seconds):
    (ahead,) = struct.unpack("q", mesh.clock.read_bytes())
    with mesh.clock.open("r+b") as file:
        file.write(struct.pack("q", ahead + seconds))


def step_of(call):
    """A search is named by how its task begins."""
    if "links_in_the_rules" in call.dossier:
        return "planning"
    return "sifting" if "pages" in call.dossier else call.dossier.get("look_for", "")[:9]


def ended_searches(mesh, duel_id):
    query = "SELECT note FROM notes WHERE duel_id = ? AND step = 'researcher'"
    notes = [json.loads(note) for (note,) in mesh.sql(query, duel_id)]
    return sum(each["status"] != "due" for note in notes for each in note["searches"])


def research_calls(mesh):
    return Counter(filter(None, map(step_of, mesh.model.calls)))


def refuse_searches(call):
    return "look_for" in call.dossier and refusal(400, "Web search is not enabled")


def recorded(mesh, duel_id):
    eventually(lambda: mesh.sql("SELECT 1 FROM duels WHERE duel_id = ? AND is_recorded", duel_id))
    return mesh.get(f"/api/duel?duel_id={duel_id}").json()


def assert_whole(duel):
    assert (duel["no_research"], duel["missing"]) == (None, [])
    assert [item["text"].endswith(OUTLOOK.text) for item in duel["evidence"]] == [True]


def test_with_every_search_refused_the_autopilot_pauses_and_later_goes_on_by_itself(clocked):
    (mesh := clocked).reset()
    mesh.gamma.markets = [gamma_market(id="2", liquidity="5000", endDate=hours_on(30))]
    mesh.model.script = refuse_searches
    mesh.post("/api/autopilot", venues=["polymarket"]).raise_for_status()
    try:
        (pause,) = eventually(lambda: mesh.get("/api/autopilot").json()["pauses"])
        assert (pause["code"], "Web search is not enabled" in pause["reason"]) == (
            "no_research",
            True,
        )
        assert "MESH_SEARCH" in mesh.run("mesh", "autopilot", "status").stdout
        ((alert,),) = mesh.sql("SELECT body FROM alerts WHERE body LIKE '%paused%'")
        assert "Web search is not enabled" in alert
        assert {call.role for call in mesh.model.calls} == {"researcher"}

        mesh.model.script = lambda call: None
        skip(mesh, 360)
        ((duel_id,),) = mesh.sql("SELECT duel_id FROM autopilot_picks")
        assert_whole(recorded(mesh, duel_id))
        eventually(lambda: mesh.get("/api/autopilot").json()["pauses"] == [])
    finally:
        mesh.http.delete("/api/autopilot").raise_for_status()


def test_openais_search_is_kept_from_the_venues(clocked):
    clocked.reset()
    order = {"market_id": "Will it hail?", "model": "openai", "duel_id": "blocked"}
    clocked.post("/api/start-duel", **order).raise_for_status()
    recorded(clocked, "blocked")
    tools = [call.body["tools"][0] for call in clocked.model.calls if "look_for" in call.dossier]
    assert ["polymarket.com" in each["filters"]["blocked_domains"] for each in tools] == [True] * 3


def test_a_traders_duel_without_research_says_so_first_and_makes_no_bet(mesh):
    def bets(model):
        mesh.run("mesh", "record", "export", f"{model}.jsonl").check_returncode()
        trust = mesh.json("mesh", "record", "verify", f"{model}.jsonl")["trust"]
        return any(model in name for name in trust)

    mesh.model.script = refuse_searches
    env = ENV | {"DELPHI_DUEL_ID": "bare"}
    said = mesh.run(
        "run-duel", mesh.market, "--model", "anthropic:claude-haiku-4-5", env=env
    ).stdout
    assert (
        "Web search is not enabled"
        in said.partition("without its research")[2].partition("Bull (")[0]
    )
    assert "─ This duel went without its research." in " ".join(said.split())
    duel = recorded(mesh, "bare")
    assert duel["advice"]["sentence"].startswith("This duel went without its research.")
    assert (duel["assessment"]["recommended_position"], duel["bet"]["status"]) == (
        "neutral",
        "skipped",
    )
    ((sealed,),) = mesh.sql("SELECT sealed FROM record WHERE subject = 'bare'")
    assert json.loads(sealed[96:])["payload"]["lacked_research"]
    assert not bets("haiku")

    mesh.model.script = lambda call: None
    mesh.json("run-duel", mesh.market, "--model", "anthropic:claude-haiku-4-5", env=ENV)
    assert bets("haiku")


def test_a_duel_stopped_in_its_research_keeps_its_searches_and_sifts_them_on_resume(mesh):
    release = threading.Event()
    mesh.model.script = lambda call: step_of(call) == "How often" and release.wait(90) and None
    mesh.post("/api/start-duel", market_id=mesh.market, duel_id="halted").raise_for_status()
    try:
        eventually(lambda: ended_searches(mesh, "halted") == 2 and len(mesh.model.calls) == 4)
        refused = mesh.log().count("no longer needs")
        mesh.post("/api/cancel-duel", duel_id="halted").raise_for_status()
    finally:
        release.set()
    eventually(lambda: mesh.log().count("no longer needs") > refused)
    mesh.post("/api/resume-duel", duel_id="halted").raise_for_status()
    assert_whole(recorded(mesh, "halted"))
    assert research_calls(mesh) == ONCE


def test_a_scan_whose_budget_ends_in_the_research_finishes_it_when_given_more(product):
    product.gamma.markets[0] |= {"liquidity": "5000", "endDate": hours_on(30)}
    product.start(env=ENV | DEAR)
    assert product.json(*SCAN, "--budget", "0.15", env=ENV)["stopped_at_budget"]
    assert 0 < research_calls(product).total() == len(product.model.calls) < 4
    (row,) = product.json(*SCAN, "--budget", "1", env=ENV)["results"]
    assert_whole(recorded(product, row["duel_id"]))
    assert research_calls(product) == ONCE


def test_a_suspend_in_the_research_loses_none_of_it(clocked):
    (product := clocked).reset()
    release = threading.Event()
    product.model.script = lambda call: step_of(call) == "How often" and release.wait(90) and None
    product.post("/api/start-duel", market_id=RAIN_LINK, duel_id="slept").raise_for_status()
    try:
        eventually(lambda: ended_searches(product, "slept") == 2 and len(product.model.calls) == 4)
        skip(product, 3600)
        eventually(
            lambda: product.sql("SELECT 1 FROM duels WHERE duel_id = 'slept' AND attempt = 2")
        )
    finally:
        release.set()
    assert_whole(recorded(product, "slept"))
    assert research_calls(product) == ONCE


def test_a_suspend_in_the_debate_does_not_fail_the_duel(clocked):
    (product := clocked).reset()
    release = threading.Event()
    product.model.script = lambda call: call.role == "judge" and release.wait(90) and None
    order = {"market_id": RAIN_LINK, "duel_id": "dozed", "depth": "quick"}
    product.post("/api/start-duel", **order).raise_for_status()
    state = "SELECT status, attempt FROM duels WHERE duel_id = 'dozed'"
    try:
        eventually(lambda: any(call.role == "judge" for call in product.model.calls))
        skip(product, 3600)
        eventually(lambda: product.sql(state) != [("running", 1)])
    finally:
        release.set()
    eventually(lambda: product.sql(state) != [("running", 2)])
    assert product.sql(state) == [("done", 2)]
    # The second attempt may have asked the judge too, and the next test must not meet that call.
    in_flight = "SELECT 1 FROM model_calls WHERE duel_id = 'dozed' AND status = 'reserved'"
    eventually(lambda: not product.sql(in_flight))


def test_a_call_that_a_suspend_broke_is_made_again(clocked):
    (product := clocked).reset()
    slept = threading.Event()

    def sleep_in_the_first_verdict(call):
        if call.role == "judge" and not slept.is_set():
            slept.set()
            skip(product, 3600)
            return refusal(401, "invalid x-api-key")
        return None

    product.model.script = sleep_in_the_first_verdict
    order = {"market_id": RAIN_LINK, "duel_id": "woke", "depth": "quick"}
    product.post("/api/start-duel", **order).raise_for_status()
    state = "SELECT status, attempt FROM duels WHERE duel_id = 'woke' AND status != 'running'"
    assert eventually(lambda: product.sql(state)) == [("done", 2)]


def test_the_default_budget_lets_several_duels_search_at_once(mesh):
    release = threading.Event()
    mesh.model.script = lambda call: "look_for" in call.dossier and release.wait(90) and None
    for number in range(8):
        mesh.post("/api/start-duel", market_id=f"Question {number}?").raise_for_status()
    try:
        eventually(lambda: len(mesh.model.calls) >= 8 * 4)
        assert mesh.sql("SELECT SUM(cost_micro_usd) FROM model_calls")[0][0] <= 5_000_000
    finally:
        release.set()
    eventually(lambda: mesh.sql("SELECT 1 FROM duels WHERE status != 'done'") == [], timeout_s=120)
    assert sum("look_for" in call.dossier for call in mesh.model.calls) == 8 * 3


def test_searches_leave_the_last_of_the_budget_to_the_debate(product):
    duel = product.json("run-duel", RAIN_LINK, env=ENV | {"MESH_DAILY_BUDGET_USD": "0.35"} | DEAR)
    assert not any("look_for" in call.dossier for call in product.model.calls)
    assert "budget has no room" in duel["missing"][0]
    assert "budget has no room" in duel["no_research"]
    assert "Storm nears Portugal" in [item["title"] for item in duel["evidence"]]


def test_marked_odds_reach_no_blind_model_and_the_card_says_what_was_missing(mesh):
    def script(call):
        if step_of(call) == "How often":
            return message(claude_search(error_code="too_many_requests"))
        if step_of(call) == "sifting":
            return json.dumps({"pages": [{"page": 1, "facts": [1], "odds": [2]}]})
        return "look_for" in call.dossier and searched(call, [TIP])

    mesh.model.script = script
    duel = mesh.json("run-duel", RAIN_LINK, env=ENV)
    blind = [
        call for call in mesh.model.calls if call.role in ("bull", "bear", "factcheck", "judge")
    ]
    assert {("nine dry" in c.user, "seven to" in c.user) for c in blind} == {(True, False)}
    assert [(e["number"], e["quotes_odds"]) for e in duel["evidence"]] == [(1, False), (None, True)]
    (searches,) = (note["searches"] for note in duel["notes"] if note["searches"])
    assert {page["url"] for each in searches for page in each["pages"]} == {TIP.url}
    assert not any(page["passages"] for each in searches for page in each["pages"])
    query = "SELECT cost_micro_usd FROM model_calls WHERE duel_id = ? AND agent = 'researcher'"
    assert sorted(mesh.sql(query, duel["duel_id"])) == [(200,)] * 2 + [(10_200,)] * 3
    card = mesh.run("mesh", "duels", "show", duel["duel_id"]).stdout
    assert "on that day?: too many requests" in card.partition("Missing")[2]


@pytest.mark.parametrize(
    ("victim", "step", "is_repeated"),
    [
        ("researcher", "How often", True),
        ("researcher", "sifting", True),
        ("moderator", "How often", False),
    ],
)
def test_a_kill_repeats_only_the_call_in_flight(mesh, victim, step, is_repeated):
    duel_id, release = f"{victim}-{step[:3]}", threading.Event()
    mesh.model.script = lambda call: step_of(call) == step and release.wait(90) and None
    duel = mesh.spawn("run-duel", RAIN_LINK, env=ENV | {"DELPHI_DUEL_ID": duel_id})
    eventually(lambda: step in map(step_of, mesh.model.calls))
    eventually(lambda: ended_searches(mesh, duel_id) == (3 if step == "sifting" else 2))
    (process,) = mesh.processes(victim)
    process.kill()
    release.set()
    assert duel.wait(90) == 0, duel.output()
    assert research_calls(mesh) == ONCE + Counter([step] * is_repeated)
    assert OUTLOOK.title in duel.output()


def test_a_resumed_duel_waits_for_its_searches_in_flight(mesh):
    def searches():
        return [call for call in mesh.model.calls if is_held(call)]

    def is_held(call):
        return "look_for" in call.dossier and call.dossier["market"]["question"] == "Is it held?"

    release = threading.Event()
    mesh.model.script = lambda call: is_held(call) and release.wait(90) and None
    mesh.post("/api/start-duel", market_id="Is it held?", duel_id="held").raise_for_status()
    try:
        eventually(lambda: len(searches()) == 3)
        mesh.post("/api/cancel-duel", duel_id="held").raise_for_status()
        mesh.post("/api/resume-duel", duel_id="held").raise_for_status()
        # By the end of a later duel, the researcher has had the resumed one's request.
        mesh.json("run-duel", RAIN_LINK, env=ENV)
    finally:
        release.set()
    eventually(lambda: mesh.sql("SELECT 1 FROM duels WHERE duel_id = 'held' AND status = 'done'"))
    assert len(searches()) == 3


def test_a_follow_up_beside_the_openings_survives_a_kill_and_tells_no_price(mesh):
    odds = "Those with money on it lean wet, seven to three."
    gauge, release = "The gauge holds 4 mm so far.", threading.Event()

    def script(call):
        if "link" in call.dossier:
            return searched(call, [Hit(OUTLOOK.url, OUTLOOK.title, f"{gauge} {odds}")])
        if "pages" in call.dossier and not call.dossier["already_known"]:
            return gauge_missing(call, read=[OUTLOOK.url], look_in_page_for="gauge seven to three")
        if "pages" in call.dossier and release.wait(90):
            page = {"page": 1, "facts": [1], "odds": [2], "answers": [3]}
            return json.dumps({"pages": [page], "deciding_facts": [{"fact": 3, "status": "found"}]})
        return None

    mesh.model.script = script
    mesh.post("/api/start-duel", market_id=mesh.market, duel_id="followed").raise_for_status()
    try:
        eventually(lambda: research_calls(mesh)["sifting"] == 2)
        eventually(lambda: {0, 1} <= {*mesh.model.steps()})
        (process,) = mesh.processes("researcher")
        process.kill()
    finally:
        release.set()
    recorded(mesh, "followed")
    assert research_calls(mesh) == ONCE + Counter(["What does", "sifting", "sifting"])
    blind = {c.step: c for c in mesh.model.calls if c.role in ("bull", "bear", "judge")}
    assert not any("seven to" in call.user for call in blind.values())
    assert [step for step in (0, 1, 2, 3, "verdict") if gauge in blind[step].user] == [
        2,
        3,
        "verdict",
    ]
    *_, fact = blind["verdict"].dossier["deciding_facts"]
    assert (fact["status"], fact["evidence"]) == ("found", [2])
