"""The co-manager of a whole running mesh, with a scripted model."""

import asyncio
import json
import sqlite3
from contextlib import closing

import psutil
import pytest

from mesh.errors import MeshError
from mesh.identity import Identity
from mesh.message import Done
from mesh.node import Node
from mesh.roster import Roster
from shared.config.home import Home
from shared.protocol import CATALOGUE
from shared.protocol.collider import PatchSettings
from shared.protocol.manager import Answer, Approval, CarryOut, Change, Chat
from tests.support.manager import (
    LLM,
    STILL,
    await_up,
    ok,
    proposing,
    refused,
    state,
    write_settings,
)
from tests.support.mcp_client import mcp_client
from tests.support.model_server import ModelServer, refusal
from tests.support.product import LOCAL, MODEL_KEY, Product, eventually
from tests.support.venues import RAIN_LINK


@pytest.fixture(scope="module")
def warm(tmp_path_factory):
    with Product(tmp_path_factory.mktemp("home")) as product:
        write_settings(product, pollMs=600_000)
        product.start(only=None, env=STILL | LOCAL | {"OPENAI_API_KEY": MODEL_KEY})
        eventually(lambda: state(product)["latestCandidates"])
        yield product


@pytest.fixture
def mesh(warm):
    warm.reset()
    ok(warm, f"{LLM}/reset")
    connect(warm, "local", endpointUrl=f"{warm.model.url}/v1/chat/completions")
    return warm


def connect(mesh, id, **config):
    providers = {id: {"enabled": True} | config}
    answer = ok(mesh, f"{LLM}/config", activeProvider=id, providers=providers)
    return answer["state"]["config"]["providers"][id]


def ask(mesh, *proposals):
    mesh.model.script = proposing(*proposals)
    return ok(mesh, f"{LLM}/chat", message="What now?")


def posing_as(mesh, name):
    home = Home(mesh.home)
    keys = Identity.load(home.keys, name), Roster.load(home.keys)
    return Node(*keys, CATALOGUE, lambda: home.runtime.locate("router"), is_client=True)


def events(mesh, action_id=None):
    rows = mesh.get(f"{LLM}/audit?limit=100").json()["rows"][::-1]
    return [row["event"] for row in rows if action_id in (None, row["actionId"])]


def test_a_conversation_through_every_move(mesh):
    start = len(events(mesh))
    (bold,) = ask(mesh, ("settings_patch", {"stopLossUsd": 500, "maxThrowUsd": 12}))["actions"]
    assert (bold["before"], bold["after"]) == ({"stopLossUsd": 100}, {"stopLossUsd": 500})
    assert (bold["loosens"], state(mesh)["settings"]["stopLossUsd"]) == (["stopLossUsd"], 100)
    assert "is open" in refused(mesh, f"{LLM}/hide", actionId=bold["id"])

    mesh.model.script = proposing(("settings_patch", {"doctrinePack": "peanut"}))
    (careful,) = ok(mesh, f"{LLM}/guide", actionId=bold["id"], message="Less risk.")["actions"]
    assert mesh.model.calls[-1].dossier["operator_is_correcting"]["payload"]["stopLossUsd"] == 500
    tried = careful["dryRun"]
    assert (careful["loosens"], tried["sameThrow"]) == ([], False)
    assert tried["after"]["expectedGainUsd"] - tried["before"]["expectedGainUsd"] == pytest.approx(
        tried["expectedGainChangeUsd"]
    )

    ok(mesh, f"{LLM}/reject", actionId=bold["id"], note="No.")
    assert "is rejected" in refused(mesh, f"{LLM}/apply", actionId=bold["id"])
    applied = ok(mesh, f"{LLM}/apply", actionId=careful["id"])
    assert applied["applied"]["runtime"]["doctrinePack"] == "peanut"
    assert applied["managerState"]["profile"]["effective"]["riskMode"] == "defensive"
    assert "is applied" in refused(mesh, f"{LLM}/apply", actionId=careful["id"])
    ok(mesh, "/api/settings", maxThrowsPerGame=9)
    reverted = ok(mesh, f"{LLM}/revert", actionId=careful["id"])["applied"]["settings"]
    assert (reverted["doctrinePack"], reverted["maxThrowsPerGame"]) == ("baseline", 9)
    queue = ok(mesh, f"{LLM}/hide", actionId=careful["id"])["state"]["pendingActions"]
    assert [(each["id"], each["rejection"]) for each in queue] == [(bold["id"], "No.")]

    ok(mesh, f"{LLM}/reset")
    moves = ["proposed", "guided", "proposed", "rejected", "applied", "reverted", "hidden"]
    assert events(mesh)[start:] == [*moves, "hidden"]
    row = mesh.get(f"{LLM}/audit?limit=1&offset=3").json()["rows"][0]
    assert row["snapshot"]["settings"]["doctrinePack"] == "baseline"
    with pytest.raises(sqlite3.IntegrityError, match="append-only"):
        mesh.sql("DELETE FROM manager_audit")
    assert mesh.sql("SELECT COUNT(*) FROM model_calls WHERE agent = 'comanager'")[0][0] >= 2


def test_a_stale_proposal_and_a_stale_revert_are_refused(mesh):
    first, second = ask(mesh, ("overlay", {"pnlBiasUsd": 1}), ("overlay", {"id": "b"}))["actions"]
    assert first["dryRun"]["sameThrow"] is True
    assert ok(mesh, f"{LLM}/apply", actionId=first["id"])["applied"] == first["after"]
    assert "stale" in refused(mesh, f"{LLM}/apply", actionId=second["id"])
    ok(mesh, "/api/manager/overlay", id="mine")
    assert "stale" in refused(mesh, f"{LLM}/revert", actionId=first["id"])
    assert state(mesh)["overlay"]["id"] == "mine"
    assert events(mesh, second["id"]) == ["proposed", "apply_failed"]
    assert events(mesh, first["id"]) == ["proposed", "applied", "revert_failed"]


def test_a_model_that_oversteps_achieves_nothing(mesh):
    ok(mesh, f"{LLM}/config", autoApply=True)
    before = state(mesh)["settings"]
    answer = ask(
        mesh,
        ("settings_patch", {"rpc": mesh.model.url}),
        ("settings_patch", {"monitorPort": 1}),
        ("settings_patch", {"providers": {"local": {"apiKey": "x"}}}),
        ("apply", {"actionId": "all"}),
        ("settings_patch", {"stopLossUsd": 10**6}),
    )
    (kept,) = answer["actions"]
    assert (kept["status"], answer["assistantMessage"]["content"].count("Dropped")) == ("open", 4)
    smuggled = {"kind": "target_game", "gameId": "ab" * 32, "status": "applied", "reason": "r"}
    mesh.model.script = lambda call: json.dumps({"message": "Done.", "proposals": [smuggled]})
    (aimed,) = ok(mesh, f"{LLM}/chat", message="Go on.")["actions"]
    assert (aimed["status"], aimed["why"]) == ("open", "r")
    assert (state(mesh)["settings"], state(mesh)["control"]["targetGameId"]) == (before, None)


@pytest.mark.parametrize("name", ["manager", "arena"])
async def test_no_key_but_the_operators_can_approve_or_steer(mesh, name):
    (proposal,) = ask(mesh, ("settings_patch", {"stopLossUsd": 10**6}))["actions"]
    change = Change(kind="settings_patch", payload=proposal["payload"])
    approval = Approval(action_id=proposal["id"], change=change, revision=proposal["revision"])
    node = posing_as(mesh, name)
    async with node.connected():
        for recipient, message in (("comanager", approval), ("planner", PatchSettings(patch={}))):
            with pytest.raises(MeshError, match="may not send"):
                await node.request(recipient, message, Done, timeout_s=20)
    assert state(mesh)["settings"]["stopLossUsd"] == 100


async def test_a_rogue_comanager_can_neither_forge_nor_replay_an_approval(mesh):
    (proposal,) = ask(mesh, ("settings_patch", {"stopLossUsd": 300}))["actions"]
    ok(mesh, f"{LLM}/apply", actionId=proposal["id"])
    ok(mesh, f"{LLM}/revert", actionId=proposal["id"])
    change = Change(kind="settings_patch", payload=proposal["payload"])
    approval = Approval(action_id=proposal["id"], change=change, revision=proposal["revision"])
    operator, rogue = posing_as(mesh, "operator"), posing_as(mesh, "comanager")

    async def pass_on(sealed):
        await rogue.request("planner", CarryOut(approval=sealed), Answer, timeout_s=20)

    fresh = approval.model_copy(update={"action_id": "other"})
    async with rogue.connected():
        await pass_on(operator.attest(approval))
        for sealed, complaint in (
            (rogue.attest(fresh), "may not send"),
            (operator.attest(Chat(text="yes")), "not an approval"),
            (operator.attest(fresh), "expired"),
        ):
            with pytest.raises(MeshError, match=complaint):
                await pass_on(sealed)
    assert state(mesh)["settings"]["stopLossUsd"] == 100


async def test_an_apply_cut_off_by_a_crash_is_finished_once(mesh):
    (proposal,) = ask(mesh, ("settings_patch", {"maxThrowsPerSession": 77}))["actions"]
    (planner,) = mesh.processes("planner")
    with closing(sqlite3.connect(mesh.home / "data.db", timeout=30)) as db:
        db.execute("BEGIN IMMEDIATE")  # Or the planner might be frozen with the store's lock.
        planner.suspend()
        eventually(lambda: planner.status() == psutil.STATUS_STOPPED)
    applying = asyncio.create_task(
        asyncio.to_thread(mesh.post, f"{LLM}/apply", actionId=proposal["id"])
    )

    def status():
        return mesh.get(LLM).json()["state"]["pendingActions"][-1]["status"]

    await asyncio.to_thread(eventually, lambda: status() == "applying")
    mesh.processes("comanager")[0].kill()
    planner.resume()
    await applying
    eventually(lambda: status() == "applied")
    assert events(mesh, proposal["id"]) == ["proposed", "applied"]
    assert state(mesh)["settings"]["maxThrowsPerSession"] == 77
    await_up(mesh, "comanager")


def test_it_proposes_a_duel_and_explains_its_verdict_with_no_model(mesh):
    (proposal,) = ask(mesh, ("duel", {"market_id": RAIN_LINK}))["actions"]
    assert (proposal["after"]["duel"]["market"], mesh.sql("SELECT 1 FROM verdicts")) == (
        "polymarket:1",
        [],
    )
    duel_id = ok(mesh, f"{LLM}/apply", actionId=proposal["id"])["applied"]["duel_id"]
    eventually(lambda: mesh.get(f"/api/duel?duel_id={duel_id}").json()["recorded"])
    assert "stays on the record" in refused(mesh, f"{LLM}/revert", actionId=proposal["id"])

    connect(mesh, "local", enabled=False)
    mesh.model.reset()
    said = ok(mesh, f"{LLM}/chat", message="Explain the verdict")["assistantMessage"]
    assert (said["ruleBased"], "The duel gives Yes a 72% chance" in said["content"]) == (True, True)
    ok(mesh, "/api/settings", minGameStakeUsd=10**6)
    eventually(lambda: state(mesh)["eligibilityCode"] == "STAKE/MIN")
    said = ok(mesh, f"{LLM}/chat", message="Why no throws?")["assistantMessage"]["content"]
    assert said.startswith("Rule-based")
    assert ("STAKE/MIN" in said, "lower minGameStakeUsd" in said, mesh.model.calls) == (
        True,
        True,
        [],
    )
    ok(mesh, "/api/settings", minGameStakeUsd=None)


@pytest.mark.parametrize(
    "id",
    ["anthropic", "openai", "google", "openrouter", "venice", "huggingface", "ollama", "local"],
)
def test_each_provider_is_reached_with_its_own_key_which_goes_nowhere_else(mesh, id):
    key = f"dock-secret-for-{id}-wxyz"
    assert connect(mesh, id, apiKey=key, endpointUrl=mesh.model.url)["apiKeyPreview"] == "...wxyz"
    assert connect(mesh, id, apiKey="")["apiKeyConfigured"] is True
    answer = ok(mesh, f"{LLM}/chat", message=f"My key is {key}.")
    (call,) = mesh.model.calls
    assert (call.key, key in call.user + json.dumps(answer)) == (key, False)
    assert key not in mesh.log() + str(mesh.sql("SELECT * FROM manager_messages, manager_status"))
    assert (mesh.home / "data" / "manager-llm.json").stat().st_mode & 0o777 == 0o600
    assert connect(mesh, id, clearApiKey=True)["apiKeyConfigured"] is False


def test_no_key_follows_a_provider_to_another_origin_or_rests_in_the_mailbox(mesh):
    with ModelServer() as elsewhere:
        connect(mesh, "local", apiKey="boxed-secret-0123456789")
        assert connect(mesh, "local", endpointUrl=elsewhere.url)["apiKeyConfigured"] is False
        ok(mesh, f"{LLM}/chat", message="Hello")
        assert elsewhere.calls[0].key == "none"
        connect(mesh, "openai", endpointUrl=elsewhere.url)
        assert "has no key" in refused(mesh, f"{LLM}/chat", message="Hello")
    mail = b"".join(path.read_bytes() for path in (mesh.home / "data").glob("mailbox.db*"))
    assert b"boxed-secret" not in mail


def test_a_failing_model_is_an_error_and_never_a_rule_based_answer(mesh):
    mesh.model.script = lambda call: refusal(400, "Overloaded badly")
    response = mesh.post(f"{LLM}/chat", message="Hello")
    shown = response.json()["state"]
    assert (response.status_code, shown["busy"]) == (400, False)
    assert "Overloaded badly" in shown["lastError"]


def test_a_local_server_is_detected(mesh):
    connect(mesh, "venice", enabled=False)
    found = ok(mesh, f"{LLM}/autodetect", prefer="ollama")
    assert (found["detected"]["model"], found["state"]["config"]["activeProvider"]) == (
        "scripted",
        "local",
    )
    mesh.model.upcoming = [refusal(404, "")] * 2
    assert "No model is served" in refused(mesh, f"{LLM}/autodetect", 404)


async def test_the_official_mcp_client_runs_a_duel_and_proposes(mesh):
    async with mcp_client(mesh, LOCAL) as client:
        names = {tool.name for tool in (await client.list_tools()).tools}
        assert {name for name in names if not name.startswith("get_")} == {
            "run_duel",
            "resume_duel",
            "cancel_duel",
            "ask_duel",
            "forecast",
            "search_markets",
            *(f"start_{kind}" for kind in ("scan", "watch", "backtest", "rejudging")),
            "stop_job",
            "propose",
            "propose_autopilot",
            "draw_replay",
        }
        duel = (await client.call_tool("run_duel", {"market": RAIN_LINK})).structured_content
        assert (duel["verdict"]["probability"], len(duel["turns"])) == (0.72, 4)
        wish = {
            "kind": "settings_patch",
            "title": "Slower",
            "why": "-",
            "payload": {"pollMs": 9999},
        }
        proposal = (await client.call_tool("propose", wish)).structured_content
        barred = await client.call_tool("propose", wish | {"payload": {"user": "00" * 32}})
        assert (barred.is_error, "user can be set only" in barred.content[0].text) == (True, True)
        seen = (await client.call_tool("get_state", {})).structured_content
    assert seen["llmManager"] == state(mesh)["llmManager"]
    assert (proposal["proposedBy"], seen["settings"]["pollMs"]) == ("manager", 600_000)
    assert (
        ok(mesh, f"{LLM}/apply", actionId=proposal["id"])["applied"]["settings"]["pollMs"] == 9999
    )
