"""Asking about a finished duel, and the user's own median cost, on a real mesh."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.end_to_end.test_depths import ENV, blind_prompts, duel
from tests.support.model_server import refusal
from tests.support.web_search import Hit, searched

RULED_OUT = Hit(
    "https://club.example/news", "Team news", "The captain was ruled out on Friday. " * 3
)


@pytest.fixture
def mesh(mesh_on_a_new_market):
    return mesh_on_a_new_market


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
    for part in ("He is out [", RULED_OUT.url, f"in {paid + 1} calls"):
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
