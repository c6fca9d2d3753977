"""What is imported is paid for by every run of a command, and by every process of a mesh."""

import json
import subprocess
import sys

import pytest

HEAVY = {"anthropic", "openai", "numba", "numpy", "wasmtime", "genai_prices", "starlette"}
HEAVY |= {"uvicorn", "airportsdata", "mwparserfromhell", "rfc3161_client", "mcp", "distributed"}
_TELLS = """
import atexit, json, sys
atexit.register(lambda: print(json.dumps(list(sys.modules))))
"""


def imported(product, code, *args):
    result = subprocess.run(
        [sys.executable, "-c", _TELLS + code, *args],
        env=product.environment(),
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
    return set(json.loads(result.stdout.splitlines()[-1]))


@pytest.mark.parametrize(
    ("module", "words", "unneeded"),
    [
        ("mesh_cli", "--help", {"httpx2", "zmq", "shared.config.settings", "shared.protocol"}),
        ("mesh_cli", "status", {"httpx2", "aiosqlite"}),
        ("mesh_cli", "duels list", {"httpx2", "scripts.runtime.supervise", "shared.store.jobs"}),
        ("run_duel", "--help", set()),
    ],
)
def test_a_light_command_imports_no_heavy_library(product, module, words, unneeded):
    modules = imported(product, f"from scripts.{module} import main; main()", *words.split())
    assert modules & (HEAVY | unneeded) == set()
