"""Helpers for steering a running mesh, and for scripting its co-manager."""

import json

from shared.collider.units import USDC
from tests.support.product import eventually

LLM = "/api/manager/llm"
NO_BLOCKS = {"MESH_ARENA_BLOCK_MS": "3600000"}
# With no block no rival throws, and a dry run keeps the boards unchanged by us.
STILL = NO_BLOCKS | {"MESH_ARENA_SEED": "3", "COLLIDER_DRY_RUN": "1"}
_THROW = {"asset": USDC, "amount": "1000000", "enabled": True}
EXAMPLE_PATCH = {
    "doctrinePack": "peanut",
    "customStrategy": "late_diehard_pressure",
    "goalWeights": {
        "profitMaxing": 40,
        "ladderMaxing": 15,
        "selfAwarenessMaxing": 30,
        "discoveryMapping": 15,
    },
}
EXAMPLE_OVERLAY = {
    "id": "manager-overlay",
    "preferredHoleTypes": [7],
    "blockedHoleTypes": [1],
    "holeTypeScoreDeltas": {"7": 25000},
    "assetScoreDeltas": {USDC: 5000},
    "candidateSourceScoreDeltas": {"manager": 1500},
    "candidateScoreDeltas": {"8f7f6e5d4c3b2a19": 12000},
    "pnlBiasUsd": 0.15,
    "winnerValuePctBias": 2.5,
    "notes": ["Lean towards hole 7."],
}
_FUTURE = {"id": "future-1", "x": 0.52, "y": 0.24, "angleDeg": 95, "speedPct": 58, "spinPct": 11}
EXAMPLE_CANDIDATES = {
    "id": "manager-candidate-set",
    "notes": ["One throw, one continuation."],
    "candidates": [
        {"id": "candidate-a", "label": "Next throw", "x": 0.13, "y": 0.41, "angleDeg": 182}
        | {"speedPct": 64, "spinPct": 18, **_THROW}
        | {
            "futureScenarios": [
                {"id": "follow-up-1", "weight": 1, "futureThrows": [_FUTURE | _THROW]}
            ]
        }
    ],
}


def write_settings(product, **settings):
    (product.home / "data").mkdir(exist_ok=True)
    quick = {"user": "aa" * 32, "maxCandidates": 60, "minMillisBetweenLiveThrows": 0}
    (product.home / "data" / "settings.json").write_text(json.dumps(quick | settings))


def state(product):
    return product.get("/api/manager/state").json()


def ok(product, path, **body):
    response = product.post(path, **body)
    assert (response.status_code, response.json()["ok"]) == (200, True), response.text
    return response.json()


def refused(product, path, status=400, **body):
    response = product.post(path, **body)
    assert (response.status_code, response.json()["ok"]) == (status, False), response.text
    return response.json()["error"]


def await_up(product, *agents):
    """A process that has just been killed may still be listed, so each must also be alive."""

    def are_up():
        listed = product.json("mesh", "status")["agents"]
        running = {each["name"]: each["pid"] for each in listed if each["state"] == "running"}
        return all(
            running.get(name) in [process.pid for process in product.processes(name)]
            for name in agents
        )

    eventually(are_up)


def proposing(*proposals, reply="Try this."):
    """A model's script. Each proposal is a kind and a payload."""
    drafts = [
        {"kind": kind, "title": "A change", "why": "To see.", "payload": json.dumps(payload)}
        for kind, payload in proposals
    ]
    return lambda call: call.role == "comanager" and call.good_answer(reply=reply, proposals=drafts)
