"""Installing a copy of the working tree, outside the checkout, on this environment's libraries."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
needs_git = pytest.mark.skipif(not (ROOT / ".git").exists(), reason="it needs a git checkout")


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def snapshot(folder):
    """The working tree, committed, so that a change is tested before it is."""
    for name in run("git", "ls-files", "-co", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    author = ("-c", "user.name=Test", "-c", "user.email=test@example.com")
    for step in (["init"], ["add", "."], [*author, "commit", "-m", "Snapshot"]):
        run("git", *step, cwd=folder)
    return folder


def install(source, repository, venv, subdirectory=""):
    """From a built `wheel` or a `git` URL. Returns the new environment's Python."""
    pytest.importorskip("hatchling", reason="it needs the `ci` group's build tools")
    target = f"git+{repository.as_uri()}" + (subdirectory and f"#subdirectory={subdirectory}")
    if source == "wheel":
        run(
            sys.executable, "-m", "hatchling", "build", "-t", "wheel", cwd=repository / subdirectory
        )
        (target,) = (repository / subdirectory / "dist").glob("*.whl")
    run(sys.executable, "-m", "venv", "--without-pip", venv)
    # A folder named in a .pth file has its own .pth files passed over, the checkout's among them.
    (packages,) = venv.glob("lib/*/site-packages")
    libraries = [folder for folder in sys.path if folder.endswith("-packages")]
    (packages / "libraries.pth").write_text("\n".join(libraries))
    python, offline = venv / "bin" / "python", ("--no-index", "--no-deps", "--no-build-isolation")
    run(python, "-m", "pip", "install", *offline, "--ignore-installed", target, cwd=venv)
    return python
