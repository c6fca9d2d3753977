"""`run-duel` on one warm mesh, against a model that misbehaves in the ways real ones do."""

import json
import re
import threading
import zlib

import pytest

from shared.llm.providers import PROVIDERS
from tests.support.model_server import Said, declined, refusal
from tests.support.product import MODEL_KEY, RESEARCH_IF_ASKED, Product, eventually
from tests.support.server import HANG_UP, Reply
from tests.support.venues import RAIN_LINK, gamma_market, hours_on

HOSTED = [provider for provider in PROVIDERS.values() if not provider.is_local]
KEYS = {provider.key_setting: f"{MODEL_KEY}-{provider.id}" for provider in HOSTED}
BOTH_SDKS = pytest.mark.parametrize("model", ["anthropic", "openai"])


@pytest.fixture(scope="module")
def warm(tmp_path_factory):
    with Product(tmp_path_factory.mktemp("home")) as product:
        addresses = dict.fromkeys(["OLLAMA_BASE_URL", "LOCAL_BASE_URL"], product.model.url)
        account = {"OPENAI_ORG_ID": "org-1", "OPENAI_CUSTOM_HEADERS": "X-Team: ours"}
        product.start(
            env=KEYS | RESEARCH_IF_ASKED | addresses | account | {"MESH_CALL_TIMEOUT_S": "8"}
        )
        yield product


@pytest.fixture
def mesh(warm):
    # One side's call can outlast a duel that the other side has failed.
    eventually(lambda: not warm.sql("SELECT 1 FROM model_calls WHERE status = 'reserved'"))
    warm.reset()
    return warm


def calls_of(mesh, report, step):
    return mesh.sql(
        "SELECT status, cost_micro_usd, raw_reply FROM model_calls"
        " WHERE duel_id = ? AND step = ? ORDER BY rowid",
        *(report["duel_id"], str(step)),
    )


def in_turn(step, *replies):
    queue = list(replies)
    return lambda call: queue.pop(0) if call.step == step and queue else None


@pytest.mark.parametrize("provider", PROVIDERS.values(), ids=PROVIDERS)
def test_each_provider_gets_its_own_key_and_no_other(mesh, provider):
    report = mesh.json("run-duel", "example", "--model", provider.id, "--turns", "2")
    assert report["models"]["judge"] == f"{provider.id}:{provider.default_model}"
    assert len(mesh.model.calls) == 3
    for call in mesh.model.calls:
        headers = call.request.headers
        assert call.key == KEYS.get(provider.key_setting, "none")
        assert ("openai-organization" in headers) == ("x-team" in headers)
        assert ("x-team" in headers) == (provider.id == "openai")
        assert call.output_limit == 8000
        asked = {name: part for name, part in call.body.items() if not name.startswith("reasoning")}
        assert "reasoning" not in json.dumps(asked)


def test_sides_speak_together_and_see_neither_the_price_nor_private_reasoning(mesh):
    mesh.gamma.markets[0]["endDate"] = hours_on(240)  # So no count of days reads as the price.
    both_sides = threading.Barrier(2, timeout=30)
    mesh.model.script = lambda call: call.role != "judge" and both_sides.wait() and None
    mesh.json("run-duel", RAIN_LINK, "--judge-model", "local:wise", "--model", "anthropic")
    calls = {call.step: call for call in mesh.model.calls}
    for call in calls.values():
        assert not any(figure in json.dumps(call.body) for figure in ("437", "43.7", "447", "563"))
        assert call.dossier["market"]["rules"] == "Resolves Yes on 1 mm or more."
        assert call.dossier["market"]["days_left"] > 0
    assert calls[0].dossier["debate_so_far"] == calls[1].dossier["debate_so_far"] == []
    assert "public-bull-0" in calls[3].user
    assert "private-bear-1" in calls[3].user
    assert "private-bull" not in calls[3].user
    assert "bull-2" not in calls[3].user
    assert "private-bull-2" in calls["verdict"].user
    assert calls["verdict"].body["model"] == "wise"


@pytest.mark.parametrize("turns", [3, 7])
def test_an_odd_number_of_turns_reaches_the_judge(mesh, turns):
    report = mesh.json("run-duel", "example", "--turns", str(turns))
    assert [turn["round"] for turn in report["turns"]] == list(range(turns))
    assert len(mesh.model.calls[-1].dossier["turns"]) == turns


def test_the_favourite_is_debated_unless_a_champion_is_named(mesh):
    market = {"question": "Who?", "outcomes": {"Ann": 0.2, "Bob": 0.5, "Cy": 0.3}}
    (mesh.home / "who.json").write_text(json.dumps(market))
    assert mesh.json("run-duel", "who.json")["framing"]["event"]["debated"] == "Bob"
    report = mesh.json("run-duel", "who.json", "--champion", "cy")
    assert {turn["champion_outcome_idx"] for turn in report["turns"]} == {2}
    assert (report["market_price"], report["assessment"]["no"]["price"]) == (0.3, 0.7)


@pytest.mark.parametrize(
    ("change", "price", "position"),
    [
        ({"outcomePrices": [0.88, 0.12], "bestBid": 0.87, "bestAsk": 0.89}, 0.88, "moderate NO"),
        ({"outcomePrices": [1, 0], "closed": True}, 0.437, "neutral"),
        ({"outcomePrices": None}, 0.437, "neutral"),
        ({"id": "gone"}, 0.437, "neutral"),
    ],
    ids=["moved", "resolved", "unpriced", "unreachable"],
)
def test_the_advice_rests_on_a_fresh_quote(mesh, change, price, position):
    def move_the_market(call):
        mesh.gamma.markets = [gamma_market(**change)]

    mesh.model.script = move_the_market
    report = mesh.json("run-duel", RAIN_LINK, "--depth", "standard")
    assert (report["market_price"], report["verdict"]["recommended_position"]) == (price, position)
    assert report["market"]["outcomes"][0]["price"] == 0.437


def test_no_price_is_never_half(mesh):
    report = mesh.json("run-duel", "Will it snow?")
    assert (report["market_price"], report["fair_probability"]) == (None, None)
    assert report["verdict"]["recommended_position"] == "neutral"


def test_an_unpriced_model_is_never_free(mesh):
    result = mesh.run("run-duel", "example", "--model", "local")
    assert "cost unpriced ─" in result.stdout
    assert mesh.json("mesh", "duels", "list")["duels"][0]["cost_usd"] is None


@BOTH_SDKS
def test_a_cut_off_answer_is_asked_for_again_and_both_calls_are_paid_for(mesh, model):
    mesh.model.script = in_turn(0, Said('{"reasoning": "It wi', is_cut_off=True))
    report = mesh.json("run-duel", "example", "--model", model)
    (first, cost, raw), (second, same_cost, _) = calls_of(mesh, report, 0)
    assert (first, second, raw) == ("invalid", "ok", '{"reasoning": "It wi')
    assert cost == same_cost > 0
    retry = [call for call in mesh.model.calls if call.step == 0][1]
    assert ("cut off" in retry.reminder, retry.output_limit) == (True, 16_000)


def test_length_and_letter_case_fail_no_duel_and_the_verdict_has_three_sentences(mesh):
    kept = "It hangs on the Dec. CPI print. That is due by 5 p.m. ET. Gen. Caine agrees."

    def wordy(call):
        if call.role == "judge":
            return call.good_answer(reasoning=kept + " There is more." * 90, winner="Bull")
        return call.good_answer(reasoning="It goes on. " * 200, message_to_peer="x" * 1300)

    mesh.model.script = wordy
    report = mesh.json("run-duel", "example")
    assert (report["verdict"]["reasoning"], report["verdict"]["winner"]) == (kept, "bull")
    assert report["turns"][0]["reasoning"] == ("It goes on. " * 150).strip()
    assert len(mesh.model.calls) == 5


def test_a_refusal_shows_its_category_and_is_not_paid_for_twice(mesh):
    mesh.model.script = lambda call: call.step == 0 and declined("bio")
    report = mesh.json("run-duel", "example", status=1)
    assert "declined to answer (category bio: Not this)" in report["error"]
    assert report["failure_code"] == "model_refused"
    assert [call[0] for call in calls_of(mesh, report, 0)] == ["invalid"]


def test_a_judge_that_ollama_lacks_is_found_before_the_debate_is_paid_for(mesh):
    mesh.model.upcoming = [Reply({"models": []})]
    judge = ("--model", "anthropic", "--judge-model", "ollama")
    line = mesh.refuses("run-duel", "example", *judge, env={"OLLAMA_BASE_URL": mesh.model.url})
    assert ("ollama pull llama3.1:8b" in line, mesh.model.calls) == (True, [])


@pytest.mark.usefixtures("one_day")
def test_a_hosted_model_with_no_known_price_is_counted_at_a_high_one(mesh):
    result = mesh.run("run-duel", "example", "--model", "venice:new")
    assert mesh.get("/api/spend").json()["models"]["venice:new"]["assumed_usd"] == 0.1
    assert "unpriced, counted as $0.10 ─" in result.stdout
    assert mesh.json("mesh", "duels", "list")["duels"][0]["cost_usd"] is None


def test_two_bad_answers_fail_the_duel_and_a_resume_pays_only_for_what_is_missing(mesh):
    mesh.model.script = in_turn("verdict", "The bull, surely.", f"Bull! {MODEL_KEY}-anthropic")
    report = mesh.json("run-duel", "example", status=1)
    assert (report["status"], report["verdict"], len(report["turns"])) == ("failed", None, 4)
    assert "no usable answer in two tries" in report["error"]
    assert calls_of(mesh, report, "verdict") == [
        ("invalid", 4000, "The bull, surely."),
        ("invalid", 4000, "Bull! [secret]"),
    ]
    assert "no usable answer" in mesh.run("mesh", "duels", "show", report["duel_id"][:8]).stdout
    mesh.model.reset()
    mesh.sql("UPDATE duels SET started_at = '2000-01-01T00:00:00.000Z' WHERE status = 'failed'")
    mesh.sql("UPDATE duels SET market = json_set(market, '$.fetched_at', started_at)")
    resumed = mesh.json("run-duel", "--resume", report["duel_id"], "--judge-model", "openai")
    (call,) = mesh.model.calls
    assert (call.step, call.body["model"]) == ("verdict", "gpt-5.4-mini")
    assert "2000-01-01" not in call.dossier["today"]
    assert resumed["cost_usd"] == 0.02565
    assert "over 6 hours ago" in resumed["assessment"]["position_reason"]


@BOTH_SDKS
def test_a_server_that_refuses_the_schema_is_asked_without_it(mesh, model):
    def old_server(call):
        if call.has_schema:
            return refusal(400, "json_schema is not supported")
        return f"Sure!\n```json\n{call.good_answer()}\n```"

    mesh.model.script = old_server
    mesh.json("run-duel", "example", "--model", f"{model}:old")
    assert [call.has_schema for call in mesh.model.calls].count(True) == 3


@BOTH_SDKS
def test_a_busy_provider_is_waited_for_in_view_and_at_no_cost(mesh, model):
    busy = [refusal(429, "Slow down", retry_after="1"), refusal(529, "Overloaded")]
    seen, duel_id = threading.Event(), f"busy-{model}"

    def script(call):
        if call.step == 2 and len(busy) == 1:
            seen.wait(60)  # The second delay takes the first one's place.
        return call.step == 2 and busy and busy.pop(0)

    mesh.model.script = script
    duel = mesh.spawn("run-duel", "example", "--model", model, env={"DELPHI_DUEL_ID": duel_id})
    try:
        eventually(lambda: "HTTP 429: Slow down; trying again in 1 s" in duel.output())
    finally:
        seen.set()
    assert duel.wait(60) == 0
    calls = calls_of(mesh, {"duel_id": duel_id}, 2)
    assert [call[:2] for call in calls[:2]] == [("refused", 0)] * 2
    assert calls[2][0] == "ok"


@pytest.mark.parametrize(
    ("model", "reply", "tries", "cause"),
    [
        ("anthropic", refusal(404, "model: nope"), 1, "knows no model"),
        ("openai", refusal(429, "insufficient_quota"), 1, "insufficient_quota"),
        ("anthropic", refusal(429, "Later", retry_after="86400"), 1, "a wait of 86400 s"),
        ("anthropic", Reply(b"<html>Sign in</html>"), 1, "check ANTHROPIC_BASE_URL"),
        ("openai", Reply({"choices": []}), 1, "check OPENAI_BASE_URL"),
        ("openrouter", Reply({"error": {"code": 402, "message": "No credit"}}), 1, "No credit"),
        ("openai", refusal(500, f"Broke at {MODEL_KEY}-openai"), 4, "Broke at [secret]"),
    ],
)
def test_a_fault_that_will_not_pass_ends_with_its_cause(mesh, model, reply, tries, cause):
    mesh.model.script = lambda call: call.step == 0 and reply
    report = mesh.json("run-duel", "example", "--model", model, status=1)
    assert cause in report["error"]
    assert mesh.model.steps().count(0) == tries
    assert MODEL_KEY not in mesh.log()


def test_a_call_of_unknown_fate_is_charged_in_full(mesh):
    mesh.json("run-duel", "example")  # An answer ends any outage that an earlier test began.
    mesh.model.reset()
    release = threading.Event()
    dropped = in_turn(0, HANG_UP)

    def unreliable(call):
        if call.step == 1 and mesh.model.steps().count(1) == 1:
            release.wait(60)
        if call.step == 2:
            return Said(call.good_answer(), reports_usage=False)
        return dropped(call)

    mesh.model.script = unreliable
    report = mesh.json("run-duel", "example")
    release.set()
    worst_output_cost = 80_000
    for step, status in enumerate(["lost", "lost", "ok"]):
        first = calls_of(mesh, report, step)[0]
        assert (first[0], first[1] > worst_output_cost) == (status, True)


def test_turns_appear_as_they_land(mesh):
    release = threading.Event()
    mesh.model.script = lambda call: call.step == 1 and release.wait(60) and None
    duel = mesh.spawn("run-duel", "example")
    eventually(lambda: "public-bull-0" in duel.output())
    assert "Bear (" not in duel.output()
    release.set()
    assert duel.wait(60) == 0


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "ascii"])
def test_any_text_stays_text_on_any_code_page(mesh, encoding):
    words = "牛市 🐂 [/bold] [link=x]a[/link] :smile: \x1b[2J\x07 \u202e"
    # A market of its own, or the card would also quote the last case's verdict.
    id = str(zlib.crc32(encoding.encode()))
    mesh.gamma.markets = [gamma_market(id=id, question=words, outcomes=["[red]", "[/]"])]
    mesh.model.script = lambda call: call.good_answer(reasoning=words, message_to_peer=words)
    result = mesh.run("run-duel", RAIN_LINK, env={"PYTHONIOENCODING": encoding, "LC_ALL": "C"})
    assert result.returncode == 0
    assert re.fullmatch(r"A quick duel is likely to cost about \$0.+\.\n", result.stderr)
    assert result.stdout.count("[/bold] [link=x]a[/link] :smile:") == 6
    assert not set("\x1b\x07\u202e") & set(result.stdout + mesh.log())
    (stored,) = mesh.sql("SELECT reasoning FROM verdicts ORDER BY produced_at DESC LIMIT 1")
    assert stored[0].startswith("牛市 🐂")
