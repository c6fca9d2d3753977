"""Detecting that the code on disk is not the code that a mesh started with.

Once the files differ, the supervisor starts no new interpreter, and a running process refuses to
import a changed module. A fork has the template's code. Other libraries are not checked.
"""

import hashlib
import json
import os
import sys
import zlib
from functools import cache
from importlib.abc import MetaPathFinder
from pathlib import Path

from mesh.errors import MeshError

ROOT = Path(__file__).parents[1]
PACKAGES = ("mesh", "shared", "agents", "web", "scripts")
REPLACED = (
    "Oddsmesh's code has been replaced on disk since it started, so it runs the old code and may "
    "be unable to restart its parts; stop it, and start it again."
)


def digest(root: Path) -> str:
    """Return a hash of the modules that are installed under `root` now."""
    return _digest_of(_checksums(root))


def digest_at_start() -> str:
    return _digest_of(checksums_at_start())


def is_replaced() -> bool:
    return _checksums(ROOT) != checksums_at_start()


@cache
def checksums_at_start() -> dict[str, int | None]:
    """Return each module's checksum at the first call, by its path. A fork inherits them."""
    return _checksums(ROOT)


def refuse_replaced_modules() -> None:
    """Make it an error to import a module of ours that has changed since the start."""
    checksums_at_start()
    sys.meta_path.insert(0, _Guard())


class _Guard(MetaPathFinder):
    def find_spec(self, name: str, *_: object, **__: object) -> None:
        if name.partition(".")[0] in PACKAGES:
            stem = name.replace(".", "/")
            for path in (f"{stem}.py", f"{stem}/__init__.py"):
                if _checksum(f"{ROOT}/{path}") != checksums_at_start().get(path):
                    raise MeshError(REPLACED, "code_replaced")


def _checksums(root: Path) -> dict[str, int | None]:
    # With plain strings, since `Path.rglob` and its paths take twice as long.
    checksums = {}
    for package in PACKAGES:
        for folder, folders, files in os.walk(root / package):
            folders[:] = set(folders) - {"__pycache__"}
            inside = Path(folder).relative_to(root).as_posix()
            for name in files:
                if name.endswith(".py"):
                    checksums[f"{inside}/{name}"] = _checksum(f"{folder}/{name}")
    return checksums


def _checksum(path: str) -> int | None:
    try:
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123
            return zlib.crc32(file.read())
    except OSError:
        return None


def _digest_of(checksums: dict[str, int | None]) -> str:
    return hashlib.sha256(json.dumps(checksums, sort_keys=True).encode()).hexdigest()
