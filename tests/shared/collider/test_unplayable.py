"""Settings under which the planner could never throw, as `mesh doctor` reports them."""

import json
import logging

import pytest

from tests.support.command import mesh
from tests.support.product import free_port


@pytest.mark.parametrize(
    ("caps", "complaint"),
    [
        ({"maxThrowsPerGame": 0}, "With maxThrowsPerGame at 0 nothing could be thrown"),
        ({"stopLossUsd": 1, "minThrowUsd": 2}, "change stopLossUsd or minThrowUsd"),
        ({"stopLossUsd": 2, "minThrowUsd": 2}, None),
    ],
)
def test_the_doctor_fails_caps_that_allow_no_throw(caps, complaint, tmp_path, monkeypatch):
    monkeypatch.setenv("MESH_PORT", str(free_port()))
    monkeypatch.setattr(logging.root, "handlers", [])
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "settings.json").write_text(json.dumps(caps))
    checks = json.loads(mesh("doctor", "--json", "--home", tmp_path))["checks"]
    failed = {each["check"]: each["detail"] for each in checks if each["level"] == "fail"}
    assert [*failed] == (["planner"] if complaint else [])
    assert not complaint or complaint in failed["planner"]
