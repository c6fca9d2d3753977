"""schemathesis, against the gateway's own description of itself."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.manager import LLM, STILL, state, write_settings
from tests.support.product import eventually
from tests.support.venues import DELPHI_KEY

pytest.importorskip("schemathesis", reason="it needs the `ci` group")

# Add `coverage` for every boundary value too; that takes minutes.
PHASES = os.environ.get("FUZZ_PHASES", "examples,fuzzing")


def fuzz(product, *selection):
    result = subprocess.run(
        [
            *(Path(sys.executable).with_name("st"), "run", f"{product.url}/api/openapi.json"),
            *("--checks", "not_a_server_error,response_schema_conformance"),
            *("--phases", PHASES, "--max-examples", "10", "--seed", "1"),
            *("--generation-database", "none", "--suppress-health-check", "all", *selection),
        ],
        cwd=product.home,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout[-6000:]


@pytest.mark.timeout(900)
def test_no_request_gets_a_server_error(product):
    write_settings(product, pollMs=600_000)
    small = {"COLLIDER_MAX_CANDIDATES": "5", "COLLIDER_POLL_MS": "600000"}
    product.start(only=None, env=STILL | small | {"DELPHI_API_ACCESS_KEY": DELPHI_KEY})
    eventually(lambda: state(product)["latestCandidates"])
    # No chat may follow a made-up endpoint, so that route goes last, and alone.
    fuzz(product, "--exclude-path", f"{LLM}/config")
    fuzz(product, "--include-path", f"{LLM}/config")
    assert "hit a bug" not in product.log()
