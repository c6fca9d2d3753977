"""Installed copies, run from outside the checkout on this environment's libraries."""

import shutil
import site
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.product import LOCAL, eventually

ROOT = Path(__file__).parents[2]
pytestmark = pytest.mark.skipif(not (ROOT / ".git").exists(), reason="it needs a git checkout")


def run(*command, cwd=None):
    result = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree, committed, so that a change is tested before it is."""
    folder = tmp_path_factory.mktemp("repository")
    for name in run("git", "ls-files", "-co", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    author = ("-c", "user.name=Test", "-c", "user.email=test@example.com")
    for step in (["init"], ["add", "."], [*author, "commit", "-m", "Snapshot"]):
        run("git", *step, cwd=folder)
    return folder


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_both_commands_work_with_their_prompts_pages_and_boards(
    source, repository, product, tmp_path
):
    target = f"git+{repository.as_uri()}"
    if source == "wheel":
        run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", cwd=repository)
        (target,) = (repository / "dist").glob("*.whl")
    venv = tmp_path / "venv"
    run(sys.executable, "-m", "venv", "--without-pip", venv)
    # A folder named in a .pth file has its own .pth files passed over, the checkout's among them.
    (packages,) = venv.glob("lib/*/site-packages")
    (packages / "libraries.pth").write_text("\n".join(site.getsitepackages()))
    python, offline = venv / "bin" / "python", ("--no-index", "--no-deps", "--no-build-isolation")
    run(python, "-m", "pip", "install", *offline, "--ignore-installed", target, cwd=tmp_path)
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
