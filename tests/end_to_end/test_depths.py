"""The three depths, the review, the trader's note, a repeat duel and questions, on a real mesh."""

import json
import re
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import count, groupby

import pytest

from shared.clock import now
from tests.support.model_server import refusal
from tests.support.product import CLAUDE, MODEL_KEY, eventually
from tests.support.venues import gamma_market
from tests.support.web_search import Hit, searched

ENV = CLAUDE | {"MESH_RESEARCH": "on", "MESH_MODEL": "anthropic", "OPENAI_API_KEY": MODEL_KEY}
ENV |= {"MESH_DAILY_BUDGET_USD": "100"}
DEEP = ("--second-judge", "openai:two", "--third-judge", "openai:three")
PRICES = re.compile(r"0\.437|43\.7|0\.318|0\.587|58\.7|44 cents")
"""The price, its past, the review's figure, and the trader's mention of it."""
IDS = count(100)


@pytest.fixture
def mesh(mesh_on_a_new_market):
    yesterday = {"t": int(now().timestamp()) - 90_000, "p": 0.318}
    mesh_on_a_new_market.gamma.histories = {"11": [yesterday]}
    return mesh_on_a_new_market


def duel(mesh, **options):
    started = mesh.post("/api/start-duel", market_id=mesh.market, **options).raise_for_status()
    return ended(mesh, started.json()["duel_id"])


def ended(mesh, duel_id):
    def report():
        found = mesh.get(f"/api/duel?duel_id={duel_id}").json()
        return (found["recorded"] or found["status"] == "failed") and found

    return eventually(report)


def answering(**by_role):
    return lambda call: call.role in by_role and call.good_answer(**by_role[call.role])


def recorded(mesh, duel_id):
    """Its rows on the record, once an export has verified."""
    mesh.run("mesh", "record", "export", f"{duel_id}.jsonl").check_returncode()
    mesh.json("mesh", "record", "verify", f"{duel_id}.jsonl")
    query = "SELECT forecaster, final, named FROM forecasts WHERE id = ?"
    return [(who, final, json.loads(named)) for who, final, named in mesh.sql(query, duel_id)]


def blind_prompts(mesh):
    return "\n".join(call.user for call in mesh.model.calls if call.role != "reviewer")


def test_only_the_reviewer_sees_the_price_and_a_repeat_duel_recalls_the_blind_forecast(mesh):
    mesh.model.script = answering(reviewer={"probability": 0.587, "reasoning": "It is at 43.7%."})
    (mesh.home / "note.txt").write_bytes(
        b"\xef\xbb\xbfMy barometer fell.\r\nIt trades at 44 cents."
    )
    result = mesh.run("run-duel", mesh.market, "--note", "note.txt", env=ENV)
    assert re.match(
        r"A standard duel is likely to cost about \$0\.\d\d \(at worst about", result.stderr
    )
    for row in (
        "Turns on +Whether the front arrives in time",
        r"Facts +• A front is on its way. \[1\]",
        r"Price +Yes at 43.7%; was 31.8% on \d",
        "Watch for +If the front stalls",
        "Judge: The bull won",
    ):
        assert re.search(row, result.stdout), result.stdout
    assert re.search(
        "Worth a look at Yes. The duel gives Yes a 58.7% chance",
        result.stdout,
    )
    assert not re.search("moderate|Buy ", result.stdout)
    assert "https://polymarket.com/" in result.stdout
    assert not PRICES.search(blind_prompts(mesh))
    *_, judge, reviewer = (call.dossier for call in mesh.model.calls)
    assert [judge["evidence"][0][key] for key in ("number", "text")] == [1, "My barometer fell."]
    assert reviewer["trading"]["prices"]["Yes"]["price"] == 0.437
    assert [*reviewer["trading"]["prices"]["Yes"]["history"].values()] == [0.318]
    assert "It trades at 44 cents." in str(reviewer["evidence_that_quotes_odds"])
    ((first,),) = mesh.sql("SELECT duel_id FROM duels WHERE market_id = ?", mesh.market)
    named = {"judge": 0.72, "review": 0.587, "bull_opening": 0.7, "bear_opening": 0.3}
    assert recorded(mesh, first) == [("anthropic:claude-sonnet-5-6 (standard)", 0.587, named)]

    mesh.model.reset()
    mesh.model.script = answering(judge={"probability": 0.47})
    again = duel(mesh, note="The front has stalled.")
    assert not PRICES.search(blind_prompts(mesh))
    judge = mesh.model.calls[-2].dossier
    assert "The judge gave: Yes 72.0%" in judge["specialist_notes"]["the last duel"]
    assert [e["text"] for e in judge["evidence"] if "found_on" in e] == ["My barometer fell."]
    last = again["since_last_duel"]
    assert (last["duel_id"], last["probability"], last["new_evidence"]) == (first, 0.587, [1])
    card = mesh.run("mesh", "duels", "show", again["duel_id"]).stdout
    assert "Yes 58.7% → 47.0%; price 43.7% → 43.7%" in card
    assert last["advice"]["action"] == "look"


def test_no_model_recalls_the_baseline_or_another_forecaster(mesh):
    duel(mesh, model="baseline", depth="quick")
    assert duel(mesh, depth="quick")["since_last_duel"] is None
    assert duel(mesh, depth="quick", model="openai")["since_last_duel"]["probability"] == 0.72
    assert "last duel" not in blind_prompts(mesh)


@pytest.mark.parametrize(
    ("depth", "answers", "final", "reason", "is_measured"),
    [
        ("quick", {}, 0.72, "only after a review", True),
        ("standard", {"judge": {"had_facts": False}}, 0.72, "lacked the facts", True),
        ("standard", {"judge": {"had_facts": None}}, 0.72, "did not claim", True),
        ("standard", {"reviewer": {"probability": 0.5}}, 0.5, "less than 10 points", False),
        ("standard", {"judge": {"probability": 0.487}}, 0.487, "less than 10 points", False),
    ],
    ids=["unreviewed", "ignorant", "silent", "talked down", "near the price"],
)
def test_an_unproven_forecaster_holds_back(mesh, depth, answers, final, reason, is_measured):
    mesh.model.script = answering(**answers)
    report = duel(mesh, depth=depth)
    advice = report["assessment"]
    assert (report["verdict"]["probability"], advice["recommended_position"]) == (final, "neutral")
    assert reason in advice["position_reason"]
    assert (advice["shadow_side"] == "YES") == is_measured
    assert ("review" in mesh.model.steps()) == (depth == "standard")
    assert depth != "quick" or len(mesh.model.calls) == 5


def test_a_standard_duel_is_seven_calls_deep_and_no_more_than_were_foreseen(mesh):
    def wave(call):
        if call.role in ("bull", "bear"):
            return f"pair {call.step // 2}"
        return "search" if "look_for" in call.dossier else call.role

    costs = mesh.get("/api/depths").json()
    likely = next(each for each in costs["depths"] if each["depth"] == costs["default"])
    sizes = {"search": 3, "pair 0": 2, "pair 1": 2}
    gates = {name: threading.Barrier(size, timeout=60) for name, size in sizes.items()}
    mesh.model.script = lambda call: wave(call) in gates and gates[wave(call)].wait() and None
    assert duel(mesh)["spend"]["calls"] == 11 <= likely["model_calls"]
    waves = [name for name, _ in groupby(map(wave, mesh.model.calls))]
    assert waves == ["researcher", "search", "researcher", "pair 0", "pair 1", "judge", "reviewer"]


def three_judges(call):
    chance = {"two": 0.9, "three": 0.5}.get(call.body["model"], 0.1)
    return call.role == "judge" and call.good_answer(probability=chance)


def test_a_deep_duel_pools_three_providers_judges_after_a_follow_up(mesh):
    mesh.model.script = three_judges
    mesh.gamma.markets[0] |= {"outcomePrices": [0.52, 0.48], "bestBid": 0.51, "bestAsk": 0.53}
    report = mesh.json("run-duel", mesh.market, *DEEP, env=ENV)
    assert (report["depth"], report["verdict"]["probability"]) == ("deep", 0.5)
    assert [n["status"] for n in report["notes"] if n["fires"] == "after_openings"] == ["done"]
    ((who, final, named),) = recorded(mesh, report["duel_id"])
    assert (who, final) == ("anthropic:claude-sonnet-5-6 + openai:three + openai:two (deep)", 0.5)
    assert [named[n] for n in ("judge", "second_judge", "third_judge", "pool")] == [
        0.1,
        0.9,
        0.5,
        0.5,
    ]
    card = mesh.run("mesh", "duels", "show", report["duel_id"]).stdout
    assert ("gives No a 50% chance" in card, "openai:two" in card) == (True, False)


@pytest.mark.parametrize(
    ("victim", "held", "repeated"),
    [
        ("judge", "three", 1),
        ("moderator", "three", 0),
        ("judge", "review", 1),
        ("moderator", "review", 0),
    ],
)
def test_a_kill_repeats_no_stored_call(mesh, victim, held, repeated):
    def name(call):
        return call.body["model"] if call.role == "judge" else call.step

    release = threading.Event()
    mesh.model.script = lambda call: name(call) == held and release.wait(90) and None
    judges = {"judge_model": "openai:one", "second_judge_model": "openai:two"}
    order = {"market_id": mesh.market, "third_judge_model": "openai:three", **judges}
    duel_id = mesh.post("/api/start-duel", **order).json()["duel_id"]
    stored = "SELECT COUNT(*) FROM signed_steps WHERE duel_id = ? AND signer = 'judge'"
    eventually(lambda: mesh.sql(stored, duel_id) == [(2 + (held == "review"),)])
    eventually(lambda: held in map(name, mesh.model.calls))
    (process,) = mesh.processes(victim)
    process.kill()
    release.set()
    assert ended(mesh, duel_id)["verdict"]["recommended_position"] == "moderate YES"
    judging = Counter(name(c) for c in mesh.model.calls if c.role in ("judge", "reviewer"))
    assert judging == Counter(["one", "two", "three", "review", *[held] * repeated])


def test_a_failed_review_fails_the_duel_and_is_all_that_a_resumption_pays_for(mesh):
    mesh.model.script = lambda call: call.role == "reviewer" and refusal(400, "Not today")
    report = duel(mesh)
    assert (report["error"][:19], report["verdict"]) == ("The reviewer failed", None)
    mesh.model.reset()
    mesh.post("/api/resume-duel", duel_id=report["duel_id"]).raise_for_status()
    assert ended(mesh, report["duel_id"])["status"] == "done"
    assert mesh.model.steps() == ["review"]


@pytest.mark.parametrize("sides", [{}, {"bull_outcome": "Sun", "bear_outcome": "Rain"}])
def test_many_outcomes_are_pooled_and_reviewed_together(mesh, sides):
    prices = {"Sun": 0.5, "Rain": 0.3, "Snow": 0.2}
    rows = [
        gamma_market(
            id=f"{next(IDS)}", groupItemTitle=name, outcomePrices=[price, round(1 - price, 2)]
        )
        | {"bestBid": round(price - 0.01, 2), "bestAsk": round(price + 0.01, 2), "negRisk": True}
        for name, price in prices.items()
    ]
    slug = f"sky-{next(IDS)}"
    event = {"id": str(next(IDS)), "slug": slug, "title": "The sky?", "negRisk": True}
    mesh.gamma.events, mesh.gamma.markets = [event | {"markets": rows}], rows
    mesh.market = f"https://polymarket.com/event/{slug}"
    views = iter([(0.2, 0.7, 0.1), (0.1, 0.6, 0.3), (0.3, 0.65, 0.05)])

    def script(call):
        if call.role != "judge":
            return None
        view = dict(zip(prices, next(views), strict=True))
        asked = call.dossier.get("give_a_probability_for", [])
        listed = {name: view.get(name, 0) for name in asked}
        return call.good_answer(
            probabilities=listed, probability=view["Sun"], bear_probability=view["Rain"]
        )

    mesh.model.script = script
    report = duel(mesh, depth="deep", **sides)
    pooled = report["deliberation"]["blind"]["probabilities"]
    assert pooled["Rain"] == pytest.approx(0.651 if sides else 0.681, abs=0.001)
    assert sides or sum(pooled.values()) == pytest.approx(1, abs=0.002)
    assert report["deliberation"]["review"]["probabilities"] == pytest.approx(pooled, abs=1e-5)
    assert mesh.model.calls[-1].dossier["trading"]["prices"].keys() == pooled.keys()
    assert report["verdict"]["recommended_position"].startswith("moderate")
    rows = recorded(mesh, report["duel_id"])
    assert [final == named["review"] for _, final, named in rows] == [True] * (1 if sides else 3)


def test_a_replay_searches_nothing_and_is_reviewed_against_its_frozen_price(mesh):
    (mesh.home / "rows.csv").write_text(
        "question,date,price,outcome,resolved_at\nWill it rain?,2024-03-01,0.437,yes,2024-04-01\n"
    )
    mesh.json("mesh", "duels", "backtest", "rows.csv", "--yes", "--depth", "deep", env=ENV)
    assert "researcher" not in {call.role for call in mesh.model.calls}
    assert mesh.news.requests == []
    assert not PRICES.search(blind_prompts(mesh))
    shown = mesh.model.calls[-1].dossier["trading"]
    assert shown["at"].startswith("2024-03-01")
    assert shown["prices"]["Yes"] == {"price": 0.437, "history": "not available"}


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (("--note", "notes.txt"), "Cannot read notes.txt"),
        (("--note", " "), "The note is empty"),
        (("--note", "x" * 8001), "8000"),
        (("--depth", "quick", "--second-judge", "openai"), "only a deep one has three"),
        (("--second-judge", "google"), "started without GEMINI_API_KEY"),
    ],
    ids=["no file", "empty", "long", "no seat", "no key"],
)
def test_a_bad_order_costs_nothing(mesh, words, complaint):
    result = mesh.run("run-duel", mesh.market, *words, env=ENV)
    assert (result.returncode, mesh.model.calls) == (1, [])
    assert complaint in result.stderr


RULED_OUT = Hit(
    "https://club.example/news", "Team news", "The captain was ruled out on Friday. " * 3
)


def ask(mesh, duel_id, question):
    return mesh.post("/api/ask-duel", duel_id=duel_id, question=question)


def searching(call):
    if "look_for" in call.dossier:
        return searched(call, [RULED_OUT])
    if call.role != "answerer":
        return None
    if call.dossier["you_may_search"]:
        return json.dumps({"answer": "It is not known.", "search_for": "Is the captain out?"})
    number = call.dossier["evidence"][-1]["number"]
    return json.dumps(
        {"answer": f"He is out [{number}], and it trades at 43.7%.", "search_for": ""}
    )


def test_an_answer_searches_once_is_paid_for_once_and_changes_nothing(mesh):
    before = duel(mesh)
    duel_id, record = before["duel_id"], mesh.sql("SELECT COUNT(*) FROM record")
    mesh.model.reset()
    mesh.model.script = lambda call: (
        (call.dossier.get("you_may_search") is False and refusal(400, "Not now")) or searching(call)
    )
    assert ask(mesh, duel_id, "Is he out?").json().get("code") == "model_request_rejected"
    paid = len(mesh.model.calls)
    assert sum("look_for" in call.dossier for call in mesh.model.calls) == 1

    mesh.model.script = searching
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(lambda _: ask(mesh, duel_id, "Is he out?").json(), range(2))
    assert first == second
    assert [each["url"] for each in first["citations"]] == [RULED_OUT.url]
    assert (first["searched_for"], first["search_problem"]) == ("Is the captain out?", None)
    printed = mesh.run("mesh", "duels", "ask", duel_id[:8], "Is he out?", env=ENV).stdout
    for part in ("He is out [", RULED_OUT.url, "; cost $0.0"):
        assert part in printed
    assert first["spend"]["calls"] == len(mesh.model.calls) == paid + 1
    assert first["cost_usd"] > 0

    after = mesh.get(f"/api/duel?duel_id={duel_id}").json()
    assert [each["id"] for each in after["questions"]] == [first["id"]]
    assert all(after[part] == before[part] for part in ("verdict", "brief", "evidence", "spend"))
    assert mesh.get(f"/api/verdict?duel_id={duel_id}").json()["brief"] == before["brief"]
    assert mesh.sql("SELECT COUNT(*) FROM record") == record
    mesh.model.reset()
    duel(mesh, depth="standard")
    assert not any(leak in blind_prompts(mesh) for leak in ("43.7", "captain"))


def test_what_cannot_be_answered_costs_nothing_and_an_invented_citation_is_refused(mesh):
    baseline = duel(mesh, model="baseline", depth="quick")["duel_id"]
    quick = duel(mesh, depth="quick")["duel_id"]
    mesh.model.reset()
    asked = [(baseline, "Why?"), ("nothing", "Why?"), (quick, " "), (quick, "x" * 1001)]
    assert [ask(mesh, *each).status_code for each in asked] == [400, 404, 400, 400]
    assert mesh.model.calls == []
    mesh.model.script = lambda call: not call.reminder and json.dumps({"answer": "It is so [7]."})
    answer = ask(mesh, quick, "Why?").json()
    assert (answer["answer"], answer["searched_for"]) == ("The front decides it.", None)
    assert "has the number 7" in mesh.model.calls[-1].reminder


def test_five_duels_of_a_forecaster_give_its_own_median(mesh):
    terms = {"turns": 2, "model": "anthropic:claude-opus-5-5"}

    def medians():
        found = mesh.get("/api/depths?turns=2&model=" + terms["model"]).json()["depths"]
        return [each["own_median_usd"] for each in found]

    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: duel(mesh, depth="quick", **terms), range(4)))
    assert medians() == [None] * 3
    paid = duel(mesh, depth="quick", **terms)["cost_usd"]
    assert medians() == [paid, None, None]
