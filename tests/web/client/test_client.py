"""The Python client. tests/end_to_end/test_front_ends.py has each action that it shares."""

import re
import socket
import threading
from decimal import Decimal

import pytest

from oddsmesh import (
    Client,
    DuelFailed,
    IncompleteListing,
    OddsmeshError,
    Refused,
    Unreachable,
    models,
)
from tests.support.install import ROOT, install, needs_git, run
from tests.support.kalshi import kalshi_market
from tests.support.listings import listed
from tests.support.model_server import refusal
from tests.support.product import eventually
from tests.support.server import HANG_UP, Reply, StandIn
from tests.support.venues import RAIN_LINK
from web.gateway import OPERATIONS


@needs_git
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_documented_example_runs_from_an_installed_copy(source, repository, mesh, tmp_path):
    python = install(source, repository, tmp_path / "venv", "web/client")
    page = (ROOT / "docs" / "http-api.md").read_text("utf-8")
    example = re.findall(r"```python\n(.*?)```", page, re.DOTALL)[0]
    assert len(example.splitlines()) <= 10
    alone = (
        "import importlib.util, sys\n"
        "assert oddsmesh.__file__.startswith(sys.prefix)\n"
        "assert not any(map(importlib.util.find_spec, ['agents', 'mesh', 'shared', 'web']))"
    )
    mesh.kalshi.add(kalshi_market())
    said = run(python, "-c", example + alone, cwd=tmp_path, env={"MESH_PORT": str(mesh.port)})
    question, verdict, row = said.splitlines()
    assert (
        "rain" in question.lower(),
        verdict.startswith("pass Pass. The duel gives Yes a 72% chance"),
    ) == (True, True)
    assert "'market_id': 'kalshi:KXRAIN-99-LIS'" in row


def test_markets_are_found_by_link_and_listed(client):
    found = client.market(RAIN_LINK)
    assert (found.id, found.implied_probabilities) == ("polymarket:1", [0.437, 0.563])
    assert [each.close_date.year for each in client.markets("polymarket")] == [2099]
    with pytest.raises(Refused) as refused:
        client.market("polymarket:404")
    assert (refused.value.status, refused.value.code) == (404, "unknown_market")


def test_a_search_warns_of_a_venue_that_is_down(client, mesh, monkeypatch):
    monkeypatch.setattr(mesh.gamma, "answer", lambda _: Reply(b"<html>"))
    with pytest.warns(IncompleteListing) as warned:
        assert client.search("no such words") == []
    assert [(str(e.message).split(":")[0], e.filename) for e in warned] == [
        ("polymarket", __file__)
    ]


def test_a_finished_duel_is_already_on_the_record(client):
    duel = client.run_duel(RAIN_LINK, turns=2, mine=0.3)
    row = client.record()[-1]
    assert (row["id"], row["judge"], row["mine"]) == (duel.duel_id, 0.72, 0.3)
    assert (row["question"], row["happened"]) == (duel.market.question, None)
    assert client.scoreboard().entries >= row["seq"]
    assert duel.bet in client.bets()


def test_a_duel_with_no_verdict_and_a_misspelt_option_are_errors(client, mesh):
    with pytest.raises(Refused, match="truns"):
        client.run_duel(RAIN_LINK, truns=2)
    mesh.model.script = lambda call: call.role == "judge" and refusal(400, "Not today")
    with pytest.raises(DuelFailed, match="Not today") as failed:
        client.run_duel(RAIN_LINK, turns=2)
    assert len(failed.value.duel.turns) == 2


def test_a_timeout_leaves_a_duel_running_and_an_interrupt_cancels_it(client, mesh, monkeypatch):
    release = threading.Event()
    mesh.model.script = lambda call: release.wait(60) and None

    def interrupted(duel_id):
        with pytest.raises(TimeoutError):
            Client.wait_for_duel(client, duel_id, timeout_s=0)
        assert client.duel(duel_id).status == "running"
        eventually(lambda: client.duel(duel_id).spend.calls_in_flight == 2)
        raise KeyboardInterrupt

    monkeypatch.setattr(client, "wait_for_duel", interrupted)
    try:
        with pytest.raises(KeyboardInterrupt):
            client.run_duel(RAIN_LINK, duel_id="interrupted")
        stopped = client.duel("interrupted")
        assert stopped.status == "cancelled"
    finally:
        release.set()
    eventually(lambda: not client.duel("interrupted").spend.calls_in_flight)
    assert stopped.spend.tokens < client.duel("interrupted").spend.tokens


def test_a_job_is_waited_for_and_a_watch_is_removed_by_its_market(client, mesh):
    mesh.gamma.markets = listed(3)
    scan = client.start_scan(venues=["polymarket"], limit=1, budget_usd=Decimal("0.5"))
    ended = client.wait_for_job(scan.job_id)
    assert (ended.status, len(ended.scan.results), ended.scan.budget_usd) == ("done", 1, 0.5)
    watch = client.start_watch("polymarket:2")
    assert [each.job_id for each in client.watches().watches] == [watch.job_id]
    assert client.unwatch("polymarket:2").watches == []
    under_way = (
        "SELECT 1 FROM jobs WHERE ended_at ISNULL UNION ALL"
        " SELECT 1 FROM duels WHERE status = 'running' OR status = 'done' AND NOT is_recorded"
    )
    eventually(lambda: not mesh.sql(under_way))


def test_the_models_read_every_reply_that_needs_no_argument(client, mesh):
    read = 0
    for each in OPERATIONS:
        model = getattr(models, getattr(each.reply, "__name__", ""), None)
        if each.method == "GET" and model and mesh.get(each.path).is_success:
            assert client.get(each.path, model).model_extra == {}, each.path
            read += 1
    assert read > 25


def test_the_token_is_sent_past_any_proxy_and_a_wait_outlasts_a_silence(mesh, monkeypatch):
    report = mesh.get("/api/example-duel").json() | {"recorded": True, "newer": 1}
    with StandIn() as gateway, StandIn() as proxy:
        monkeypatch.setenv("MESH_TOKEN", "a-long-enough-token")
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "")
        gateway.upcoming = [HANG_UP, Reply(report), Reply(report), HANG_UP, Reply(b"<html>", 502)]
        with Client(gateway.url) as client:
            assert client.wait_for_duel("it").newer == 1
            with pytest.raises(Unreachable, match="may or may not have been done"):
                client.cancel_duel("it")
            with pytest.raises(OddsmeshError, match=r"HTTP 502.*same version"):
                client.duels()
    assert gateway.requests[0].headers["authorization"] == "Bearer a-long-enough-token"
    assert proxy.requests == []


def test_with_no_gateway_it_says_how_to_start_one():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        with Client(f"http://{address}") as client, pytest.raises(Unreachable, match="mesh start"):
            client.duels()
    with pytest.raises(ValueError, match="http://"):
        Client(address)


def test_a_log_larger_than_other_bodies_is_audited_and_leaves_no_record(client, mesh):
    before = mesh.sql("SELECT COUNT(*) FROM record")
    text = "p,price,result,why\n" + f"0.7,0.5,won,{'because ' * 500}\n" * 100
    (found,) = client.audit(text, name="bot", columns={"probability": "p"}).forecasters
    assert (found.name, found.rows, found.price_brier) == ("bot", 100, 0.25)
    with pytest.raises(Refused, match="columns: probability=p") as refused:
        client.audit(text)
    assert refused.value.status == 400
    assert mesh.sql("SELECT COUNT(*) FROM record") == before
