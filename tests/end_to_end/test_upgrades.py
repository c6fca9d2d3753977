"""Installing a new release while a mesh is running."""

import shutil
import subprocess

import pytest

from mesh.code_changes import PACKAGES
from shared.store.schema import FORMAT_VERSION
from shared.version import VERSION
from tests.support.install import ROOT, needs_git
from tests.support.product import eventually

RELEASE_0_3 = "c44b40d"


def agent(product, name):
    (found,) = (each for each in product.get("/api/mesh").json()["agents"] if each["name"] == name)
    return found


@pytest.mark.parametrize("command", ["mesh", "run-duel"])
def test_each_command_gives_its_version(product, command):
    assert product.run(command, "--version").stdout == f"oddsmesh {VERSION}\n"


@needs_git
def test_the_store_is_not_upgraded_under_a_released_mesh(product, tmp_path):
    archive = ["git", "archive", "-o", tmp_path / "old.zip", RELEASE_0_3, *PACKAGES]
    if subprocess.run(archive, cwd=ROOT, capture_output=True).returncode:
        pytest.skip("it needs the checkout's history")
    shutil.unpack_archive(tmp_path / "old.zip", tmp_path / "old")
    old = {"PYTHONPATH": str(tmp_path / "old")}
    # That release takes these for misspelt settings. Nothing here goes near a chain.
    del product.env["COLLIDER_RC1_URL"], product.env["COLLIDER_EVM_RPC_URL"]
    product.start(env=old)

    for command in ("record show", "ping"):
        result = product.run("mesh", *command.split())
        assert (result.returncode, "`mesh stop`" in result.stdout + result.stderr) == (1, True)
    status = product.json("mesh", "status")
    assert (status["version"], "stop it" in status["code_warning"]) == ("0.3.0 or older", True)
    assert {each["state"] for each in status["agents"]} == {"running"}
    assert product.sql("PRAGMA user_version") == [(26,)]
    assert product.json("run-duel", "example", env=old)["status"] == "done"

    assert product.run("mesh", "stop").returncode == 0
    assert product.run("mesh", "record", "show").returncode == 0
    assert product.sql("PRAGMA user_version") == [(FORMAT_VERSION,)]


def test_a_mesh_whose_code_is_replaced_says_so_and_runs_none_of_the_new(product, tmp_path):
    installed, kept = tmp_path / "installed", tmp_path / "kept"
    for package in PACKAGES:
        shutil.copytree(ROOT / package, installed / package)
    settings = {"MESH_IDLE_AGENT_S": "0.2", "MESH_WATCH_EVERY_S": "0.5", "MESH_MODEL": "baseline"}
    product.start(
        env=settings | {"PYTHONPATH": str(installed), "LOCAL_BASE_URL": product.model.url}
    )
    health = product.get("/api/mesh").json()
    assert (health["version"], health["code_warning"]) == (VERSION, None)
    product.await_idle()

    for path in installed.rglob("*.*"):
        if path.suffix in (".py", ".html", ".md", ".toml"):
            (copy := kept / path.relative_to(installed)).parent.mkdir(parents=True, exist_ok=True)
            path.rename(copy)
            path.write_text("raise SystemExit('the new code ran')")
    warning = product.json("mesh", "status")["code_warning"]
    assert "replaced" in warning
    assert product.get("/api/mesh").json()["code_warning"] == warning
    checks = product.json("mesh", "doctor", status=1)["checks"]
    failed = [each["detail"] for each in checks if each["level"] == "fail"]
    assert failed == [f"{warning} Run `mesh stop`, then `mesh start`."]
    eventually(lambda: product.sql("SELECT 1 FROM alerts WHERE event = 'replaced'"))

    # Those that are woken or restarted are forks, which have the old code.
    for name in ("moderator", "gateway"):
        (process,) = product.processes(name)
        process.kill()
    assert product.json("run-duel", "example", "--model", "baseline")["status"] == "done"
    failed = product.run("run-duel", "example", "--model", "local:scripted")
    assert "has been replaced" in failed.stdout + failed.stderr  # Its backend was never imported.
    assert "<title>" in product.get("/").text

    for name in ("template", "moderator"):
        (process,) = product.processes(name)
        process.kill()
    eventually(lambda: agent(product, "moderator")["state"] == "needs restart")
    assert "has been replaced" in product.refuses("run-duel", "example")
    assert "the new code ran" not in product.log()
    assert product.sql("SELECT COUNT(*) FROM alerts WHERE event = 'replaced'") == [(1,)]

    shutil.copytree(kept, installed, dirs_exist_ok=True)
    eventually(lambda: agent(product, "moderator")["state"] == "running")
    assert agent(product, "moderator")["restarts"] == 2
    assert product.get("/api/mesh").json()["code_warning"] is None
