"""Installed copies, run from outside the checkout on this environment's libraries."""

import pytest

from tests.support.install import ROOT, install, needs_git, run
from tests.support.product import LOCAL, eventually

pytestmark = needs_git


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_both_commands_work_with_their_prompts_pages_and_boards(
    source, repository, product, tmp_path
):
    venv = tmp_path / "venv"
    python = install(source, repository, venv)
    assert not list(venv.glob("lib/*/site-packages/web/client"))
    assert str(venv) in run(python, "-c", "import agents; print(agents.__file__)", cwd=tmp_path)

    product.scripts = venv / "bin"
    assert product.run("mesh", "new-agent", "fine-print").returncode == 0
    product.start("--dry-run", only=None, env=LOCAL | {"MESH_RESEARCH": "on"})
    duel = product.json("run-duel", "Will it snow?", env={"MESH_RESEARCH": "on"})
    assert [note["status"] for note in duel["notes"]] == ["done"] * 5
    assert product.json("run-duel", "example")["status"] == "done"
    assert product.run("mesh", "duels", "rejudge", "--examples", env=LOCAL).stdout
    eventually(lambda: product.sql("SELECT 1 FROM collider_runs"))
    for file in (ROOT / "web" / "static").rglob("*.*"):
        served = product.get(f"/static/{file.relative_to(ROOT / 'web' / 'static')}")
        assert served.content == file.read_bytes()
    assert "<title>" in product.get("/").text
