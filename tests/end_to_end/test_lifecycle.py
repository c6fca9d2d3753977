"""`mesh start`, `stop`, `status` and `agent`."""

import signal
import socket
import sqlite3
from contextlib import closing

from tests.support.product import CLAUDE, LOCAL, Product, eventually

EVERYONE = [
    "router",
    "bookkeeper",
    "moderator",
    "scheduler",
    "bull",
    "bear",
    "judge",
    "comanager",
    "gateway",
]


def states(product):
    return {agent["name"]: agent["state"] for agent in product.json("mesh", "status")["agents"]}


def test_start_status_and_stop_beside_another_home(product, tmp_path):
    mesh = product.start()
    agents = product.json("mesh", "status")["agents"]
    assert [(agent["name"], agent["state"]) for agent in agents] == [
        (name, "running") for name in EVERYONE
    ]
    assert {agent["pid"] for agent in agents} == {each.pid for each in product.processes()}
    assert "Undelivered messages: none" in product.run("mesh", "status").stdout
    assert "already running" in product.refuses("mesh", "start")
    assert "The bull is already running" in product.refuses("mesh", "agent", "bull")

    with Product(tmp_path / "other") as other:
        assert other.json("run-duel", "example")["status"] == "done"
    assert product.sql("SELECT COUNT(*) FROM duels") == [(0,)]

    assert product.run("mesh", "stop").returncode == 0
    assert product.processes() == []
    assert mesh.wait(10) == 0
    assert product.json("mesh", "status")["agents"] == []


def test_a_key_in_the_shell_is_never_swapped_for_the_baseline(product):
    mesh = product.start("--no-monitor")
    assert "started without ANTHROPIC_API_KEY" in product.refuses("run-duel", "example", env=CLAUDE)
    elsewhere = LOCAL | {"LOCAL_BASE_URL": product.gamma.url}
    assert "another LOCAL_BASE_URL" in product.refuses("run-duel", "example", env=elsewhere)
    frugal = LOCAL | {"MESH_DAILY_BUDGET_USD": "1"}
    assert "larger MESH_DAILY_BUDGET_USD" in product.refuses("run-duel", "example", env=frugal)
    other_store = {"DELPHI_DUEL_DB": "other.db"}
    assert "DELPHI_DUEL_DB" in product.refuses("run-duel", "example", env=other_store)
    assert product.sql("SELECT COUNT(*) FROM duels") == [(0,)]
    mesh.send_signal(signal.SIGINT)
    assert mesh.wait(20) == 130
    assert product.processes() == []
    assert "Traceback" not in mesh.output()


def test_a_busy_port_is_named_and_nothing_starts(product):
    with socket.create_server(("127.0.0.1", product.port)):
        assert f"Port {product.port} is in use" in product.refuses("mesh", "start")
    assert product.processes() == []


def test_an_agent_run_by_hand_takes_part(product):
    product.start("--without", "judge", env={"MESH_TURN_TIMEOUT_S": "6"})
    assert "run `mesh agent judge`" in product.refuses("run-duel", "example")

    duel_id = product.post("/api/start-duel", market_id="example").json()["duel_id"]
    failure = eventually(lambda: product.get(f"/api/verdict?duel_id={duel_id}").json()["failure"])
    assert "The judge did not answer within 6 s" in failure
    (letter,) = product.json("mesh", "status")["dead_letters"]
    assert (letter["type"], letter["thread"]) == ("duel_transcript", duel_id)

    judge = product.spawn("mesh", "agent", "judge")
    eventually(lambda: states(product).get("judge") == "running")
    assert product.json("run-duel", "--resume", duel_id)["status"] == "done"
    assert "checked 4 signed turns" in judge.output()


def test_a_crash_loop_is_reported_by_the_command_that_needed_the_agent(product):
    (product.home / "data").mkdir()
    with closing(sqlite3.connect(product.home / "data" / "mailbox.db")) as mailbox:
        mailbox.execute("PRAGMA user_version = 99")
    complaint = product.refuses("run-duel", "example", env=LOCAL)
    assert "The router is in a crash loop" in complaint
    assert "mailbox.db was written by a newer Oddsmesh" in complaint
    assert product.processes() == []
