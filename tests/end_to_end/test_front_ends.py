"""Each thing that can be done with duels, done through each front end, with the same result."""

import re
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from oddsmesh import Client
from tests.support.events import polymarket_ladder
from tests.support.front_ends import FRONT_ENDS, Http, Refused, mcp
from tests.support.listings import listed
from tests.support.model_server import refusal
from tests.support.product import LOCAL, Product, eventually
from tests.support.server import Reply
from tests.support.venues import RAIN_LINK

ROWS = "question,price,date,outcome,resolution_date\n" + "".join(
    f"Rain?,{cents},2020-0{month}-01,yes,2020-0{month}-15\n"
    for month, cents in enumerate((35, 62, 1), 1)
)


@pytest.fixture(scope="module")
def mesh(tmp_path_factory):
    with Product(tmp_path_factory.mktemp("front-ends") / "home") as product:
        product.start(env=LOCAL)
        yield product


@pytest.fixture(scope="module", params=FRONT_ENDS)
def front_end(request, mesh):
    with FRONT_ENDS[request.param](mesh) as front_end:
        yield front_end


@pytest.fixture(autouse=True)
def fresh_stand_ins(mesh):
    mesh.reset()


@contextmanager
def holding(mesh, is_held):
    """The model keeps these calls waiting until the block ends."""
    held, released = threading.Event(), threading.Event()

    def script(call):
        if is_held(call):
            held.set()
            released.wait(60)

    mesh.model.script = script
    try:
        yield held
    finally:
        released.set()


def test_a_duel_runs_with_the_options_chosen_and_is_then_listed(front_end, mesh):
    duel = front_end.duel(RAIN_LINK, turns=2, model="local:a", judge_model="local:b", mine=0.3)
    named = {role: model for role, model in duel["models"].items() if model}
    assert named == {"bull": "local:a", "bear": "local:a", "judge": "local:b"}
    assert [call.body["model"] for call in mesh.model.calls] == ["a", "a", "b"]
    assert (duel["verdict"]["probability"], duel["mine"], duel["failure_code"]) == (0.72, 0.3, None)
    assert front_end.show(duel["duel_id"])["verdict"] == duel["verdict"]
    assert front_end.duels()[0]["duel_id"] == duel["duel_id"]
    assert front_end.cancel(duel["duel_id"])["status"] == "done"


def test_a_cancelled_duel_resumes_with_another_judge_and_repeats_no_turn(front_end, mesh):
    with holding(mesh, lambda call: call.step in (2, 3)):
        front_end.start(RAIN_LINK)
        eventually(lambda: len(mesh.model.calls) == 4)
        duel_id = front_end.duels()[0]["duel_id"]
        stopped = front_end.cancel(duel_id[:8])
    assert (stopped["status"], stopped["failure_code"]) == ("cancelled", "cancelled")
    eventually(lambda: len(Http(mesh).show(duel_id)["turns"]) == 4)
    duel = front_end.resume(duel_id[:8], judge_model="local:other")
    assert (duel["status"], duel["failure_code"]) == ("done", None)
    assert sorted(map(str, mesh.model.steps())) == ["0", "1", "2", "3", "verdict"]
    assert mesh.model.calls[-1].body["model"] == "other"


def test_a_failed_duel_has_a_code_beside_its_reason(front_end, mesh):
    mesh.model.script = lambda call: call.role == "judge" and refusal(400, "Not today")
    duel = front_end.duel(RAIN_LINK, turns=2)
    assert (duel["status"], "Not today" in duel["error"]) == ("failed", True)
    assert duel["failure_code"] is not None


@pytest.mark.parametrize(
    ("action", "complaint"),
    [
        (lambda it: it.duel(RAIN_LINK, judge_model="anthropic"), "without ANTHROPIC_API_KEY"),
        (lambda it: it.duel(RAIN_LINK, bull_model="baseline"), "cannot share a duel"),
        (lambda it: it.cancel("nope"), "There is no duel"),
        (lambda it: it.resume("nope"), "There is no duel"),
        (lambda it: it.stop_job("nope"), "There is no job"),
    ],
    ids=["no key", "half a baseline", "cancel unknown", "resume unknown", "stop unknown"],
)
def test_a_refusal_says_the_same_and_costs_nothing(front_end, mesh, action, complaint):
    with pytest.raises(Refused, match=complaint):
        action(front_end)
    assert mesh.model.calls == []


def over(mesh, job):
    eventually(lambda: Http(mesh).job(job["job_id"])["ended_at"])
    return job["job_id"]


def test_a_scan_is_started_and_followed(front_end, mesh):
    mesh.gamma.markets = listed(6)
    # A model of its own, since a scan skips what its forecaster has just forecast.
    model = f"local:{type(front_end).__name__.lower()}"
    job = front_end.job(over(mesh, front_end.scan(limit=2, model=model))[:8])
    assert (job["status"], job["done"], job["total"]) == ("done", 2, 2)
    ranked = [(each["market_id"], each["model"]) for each in job["scan"]["results"]]
    assert sorted(ranked) == [("polymarket:5", model), ("polymarket:6", model)]
    assert front_end.jobs()[0]["job_id"] == job["job_id"]


def test_a_stopped_scan_cancels_its_duel_and_keeps_what_was_paid_for(front_end, mesh):
    mesh.gamma.markets = listed(6)
    with ThreadPoolExecutor(1) as pool, holding(mesh, lambda call: True):
        job = front_end.scan()
        eventually(lambda: len(mesh.model.calls) == 2)
        stopping = pool.submit(front_end.stop_job, job["job_id"])
        eventually(lambda: Http(mesh).duels()[0]["status"] == "cancelled")
    assert stopping.result()["status"] in ("stopping", "stopped")
    assert front_end.job(over(mesh, job))["status"] == "stopped"
    duel_id = Http(mesh).duels()[0]["duel_id"]
    eventually(lambda: len(Http(mesh).show(duel_id)["turns"]) == 2)
    assert len(mesh.model.calls) == 2


def test_a_watch_is_a_job_until_it_is_stopped(front_end, mesh):
    job = front_end.job(front_end.watch(RAIN_LINK)["job_id"])
    assert (job["status"], job["watch"]["market_id"]) == ("running", "polymarket:1")
    front_end.stop_job(job["job_id"])
    over(mesh, job)
    assert mesh.get("/api/watches").json()["watches"] == []


def test_a_backtest_reads_cents_and_pays_for_rows_after_the_cutoff_first(front_end, mesh):
    model = f"local:{type(front_end).__name__}"
    job = front_end.backtest(ROWS, limit=2, cutoff="2020-01-31", model=model)
    found = front_end.job(over(mesh, job))["backtest"]
    assert (list(found["by_cutoff"]), found["n"], len(mesh.model.calls)) == (
        ["after_cutoff"],
        2,
        10,
    )
    assert found["brier"]["market"] == pytest.approx((0.38**2 + 0.99**2) / 2)


def test_a_rejudging_shows_its_flip(front_end, mesh):
    duel_id = Http(mesh).duel(RAIN_LINK, turns=2)["duel_id"]
    mesh.model.script = lambda call: call.good_answer(winner="bear", probability=0.2)
    found = front_end.job(over(mesh, front_end.rejudge(duel_id[:8])))["rejudging"]
    assert (found["n"], found["flips"], found["cases"][0]["new_probability"]) == (1, 1, 0.2)


def kill_scheduler(mesh):
    """Returns once another has taken its place."""
    (scheduler,) = mesh.processes("scheduler")
    readies = len(re.findall("scheduler.*ready", mesh.log()))
    scheduler.kill()
    eventually(lambda: len(re.findall("scheduler.*ready", mesh.log())) > readies)


def test_a_scan_survives_its_scheduler_being_killed_and_pays_for_no_turn_twice(mesh):
    mesh.gamma.markets, http = listed(12), Http(mesh)
    with holding(mesh, lambda call: len(mesh.model.calls) > 5 and call.step == 2):
        job = http.scan(limit=8)
        eventually(lambda: len(mesh.model.calls) == 5 + 4 * 4)
        kill_scheduler(mesh)
    job = http.job(over(mesh, job))
    assert (job["status"], job["done"], len(job["scan"]["results"])) == ("done", 8, 8)
    asked = Counter((call.dossier["market"]["question"], call.step) for call in mesh.model.calls)
    assert (len(asked), set(asked.values())) == (8 * 5, {1})


def test_a_rejudging_survives_its_scheduler_being_killed_and_asks_for_no_ruling_twice(mesh):
    http = Http(mesh)
    with holding(mesh, lambda call: len(mesh.model.calls) > 1):
        job = http.read(mesh.post("/api/rejudge", examples=True))
        eventually(lambda: len(mesh.model.calls) > 2)
        kill_scheduler(mesh)
    assert (http.job(over(mesh, job))["rejudging"]["n"], len(mesh.model.calls)) == (7, 7)


def test_mcp_cannot_raise_the_budget_of_a_scan(mesh):
    job_id = over(mesh, Http(mesh).scan(budget_tokens=0, model="local:held"))
    with mcp(mesh) as outsider, pytest.raises(Refused, match="Only the operator can raise"):
        outsider.scan(new=False, budget_tokens=50_000, model="local:held")
    assert Http(mesh).job(job_id)["scan"]["budget_tokens"] == 0


def test_a_ladder_is_one_search_result_and_a_rung_names_it_or_says_why_not(mesh, monkeypatch):
    ladder, rows = polymarket_ladder(mesh)
    rung, answer = f"polymarket:{rows[0]['id']}", mesh.gamma.answer
    with Client(mesh.url) as client, mcp(mesh) as outsider:
        (by_mcp,) = outsider.call("search_markets", words="bitcoin")["markets"]
        (found,) = client.search("bitcoin")
        assert (found.id, by_mcp["id"], len(found.outcomes)) == (ladder, ladder, len(rows))
        assert outsider.call("get_market", market=rung)["event"]["id"] == ladder
        monkeypatch.setattr(
            mesh.gamma, "answer", lambda e: Reply(b"<html>") if "events" in e.path else answer(e)
        )
        alone = client.market(rung)
    assert (alone.id, alone.event) == (rung, None)
    assert alone.event_error.startswith("The rest of its event could not be read. Polymarket")
    assert "its event could not be read" in mesh.run("mesh", "markets", "show", rung).stdout


def test_mcp_finds_a_market_and_reads_a_scan(mesh):
    mesh.gamma.events = [{"id": "9", "title": "Rain", "markets": mesh.gamma.markets}]
    job_id = over(mesh, Http(mesh).scan(model="local:ranker"))
    with mcp(mesh) as outsider:
        (found,) = outsider.call("search_markets", words="rain")["markets"]
        assert outsider.call("get_market", market=found["id"])["outcomes"] == ["Yes", "No"]
        scan = outsider.call("get_scan")
        assert (scan["scan_id"], scan["status"], scan["debated"]) == (job_id, "done", 1)
        assert [each["market_id"] for each in scan["results"]] == [found["id"]]
        assert scan["results"][0]["advice"]["lean"] == "lean YES"
        assert outsider.call("get_scan", job_id=job_id[:8], limit=0)["results"] == []
        with pytest.raises(Refused, match="There is no job"):
            outsider.call("get_scan", job_id="nothing")


def test_a_rejudging_that_failed_goes_on_and_pays_for_no_ruling_twice(mesh):
    def rejudged():
        return http.job(over(mesh, http.read(mesh.post("/api/rejudge", **order))))

    http, order = Http(mesh), {"examples": True, "model": "local:again"}
    mesh.model.script = lambda call: call is not mesh.model.calls[0] and refusal(400, "No credit")
    first = rejudged()
    assert (first["status"], first["rejudging"]["n"]) == ("failed", 1)
    mesh.model.reset()
    second = rejudged()
    assert (second["job_id"], second["status"]) == (first["job_id"], "done")
    assert (second["rejudging"]["n"], len(mesh.model.calls)) == (7, 6)
