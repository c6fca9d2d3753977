"""Agents that exit when they have nothing to do, and come back for their mail."""

from tests.support.product import LOCAL, eventually
from tests.support.venues import RAIN_LINK

ENV = LOCAL | {"MESH_RESEARCH": "on", "MESH_IDLE_AGENT_S": "0.2"}
ANSWERERS = {"bull", "bear", "judge", "researcher", "quant", "calendar", "factcheck", "comanager"}


def idle_in(agents):
    return {each["name"] for each in agents if each["state"] == "idle" and not each["pid"]}


def test_idle_agents_have_no_process_and_are_not_taken_for_down(mesh):
    mesh.await_idle()
    assert [name for name in ANSWERERS if mesh.processes(name)] == []
    for agents in (mesh.json("mesh", "status")["agents"], mesh.get("/api/mesh").json()["agents"]):
        assert idle_in(agents) == ANSWERERS
        assert {each["state"] for each in agents} == {"running", "idle"}
    (finding,) = (c for c in mesh.json("mesh", "doctor")["checks"] if c["check"] == "mesh")
    assert finding["level"] == "ok"
    assert all(name in finding["detail"] for name in ANSWERERS)
    assert all(mesh.get("/api/mesh-status").json()[name] for name in ("bull", "bear", "judge"))
    assert "The bull is already running" in mesh.refuses("mesh", "agent", "bull")


def test_mail_wakes_them_and_that_is_no_restart(mesh):
    mesh.await_idle()
    assert mesh.run("mesh", "ping").returncode == 0
    assert mesh.post("/api/manager/llm/clear-chat").is_success
    mesh.await_idle()
    duel = mesh.json("run-duel", RAIN_LINK, "--depth", "deep", env=ENV)
    assert duel["status"] == "done"
    done = {note["specialist"] for note in duel["notes"] if note["status"] == "done"}
    assert done >= {"researcher", "quant", "calendar", "factcheck"}
    agents = mesh.get("/api/mesh").json()["agents"]
    assert {(each["restarts"], each["last_error"]) for each in agents} == {(0, None)}


def test_a_new_router_learns_of_those_that_were_idle(mesh):
    mesh.await_idle()
    (router,) = mesh.processes("router")
    router.kill()
    eventually(lambda: mesh.processes("router") not in ([], [router]))
    duel = mesh.json("run-duel", "Will it snow?", env=ENV)
    assert {note["status"] for note in duel["notes"]} == {"done"}
    mesh.await_idle()


def test_an_agent_that_is_run_by_hand_stays(product):
    env = {"MESH_IDLE_AGENT_S": "0.2"}
    product.start("--without", "judge", env=env)
    judge = product.spawn("mesh", "agent", "judge", env=env)
    eventually(lambda: "ready" in judge.output())
    for _ in range(2):
        assert product.json("run-duel", "example")["status"] == "done"
        product.await_idle()
    assert judge.poll() is None
