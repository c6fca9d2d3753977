"""The forecast that the planner commits to before it throws."""

import secrets
from datetime import datetime
from typing import Any

from agents.planner.search.candidate import Candidate
from shared.clock import stamp
from shared.collider.board import Board
from shared.collider.canonical import Artifact
from shared.collider.commit_forecast import GameForecast
from shared.collider.doctrine import Profile
from shared.collider.engines import Engine
from shared.collider.reveal import COMMIT_SCHEMA, FORMULA
from shared.collider.rivals import SLIP_WEIGHTS
from shared.collider.settlement import NEVER_ENTERED, price_by_epoch
from shared.collider.units import E8

_WEIGHTS = {
    "headline": {
        "version": FORMULA,
        **dict.fromkeys(("bce", "rps", "temporal"), 1 / 3),
    },
    "diagnostics": {
        "version": "diagnostic-v1-equal-4-layer",
        **dict.fromkeys(("outcome", "value", "game", "temporal"), 0.25),
    },
}


def write_commit(
    engine: Engine,
    board: Board,
    candidate: Candidate,
    profile: Profile,
    identity: dict[str, str],
    at: datetime,
) -> tuple[Artifact, dict[str, Any]]:
    """Build and return the commit and its coverage.

    It says that it knows only the current board, so it is made of plain runs of just that, in the
    expected slot and the next. No imagined rival or manager's scenario enters it.
    """
    launch, gap = candidate.controls.launch(board.physics), board.game.entry_gap_frames
    expected = board.plus(candidate.wager, launch)
    slipped = board.plus(candidate.wager, launch, expected.throws[-1].enter_frame + gap)
    runs = [
        (weight, outcome)
        for weight, each in zip(SLIP_WEIGHTS, (expected, slipped), strict=False)
        if (outcome := engine.run(each).outcome(each)).holes[-1] != NEVER_ENTERED
    ]
    forecast = GameForecast(expected.throws, board.rules, board.game.no_winner_policy, runs)
    snapshot = forecast.snapshot(candidate.hash) | {"createdAt": stamp(at)}
    coverage = {
        "knownExistingThrowsTotal": len(board.throws),
        "predictedTrackedThrowsTotal": len(expected.throws),
        "predictedUsersTotal": len(snapshot["users"]),
        "snapshotCount": 1,
        "predictedGameTotals": True,
        "predictedTemporal": True,
        "predictedDynamicUpdates": 0,
        "knownFutureUnknownThrowsMode": "not_modeled",
    }
    about = {"doctrine_pack", "doctrine_label", "goal_weights", "effective"}
    commit = {
        "schema": COMMIT_SCHEMA,
        "version": 1,
        "createdAt": stamp(at),
        **identity,
        "candidateHash": candidate.hash,
        "placeThrowCommitField": "data_commit",
        "commitSaltHex": secrets.token_hex(16),
        "agentProfile": profile.model_dump(mode="json", include=about),
        "weights": _WEIGHTS,
        "coverage": coverage,
        "priceBasis": _price_basis(expected),
        "snapshots": [snapshot],
    }
    return Artifact.of(commit), coverage


def _price_basis(board: Board) -> dict[str, Any]:
    price = price_by_epoch(board.throws)
    epochs: dict[str, list[dict[str, Any]]] = {}
    for asset, epoch in sorted({(throw.asset, throw.price_epoch) for throw in board.throws}):
        usd = float(price(asset, epoch) * 10 ** board.assets[asset].decimals / E8)
        epochs.setdefault(asset, []).append({"epoch": epoch, "priceUsd": usd})
    assets = [{"asset": asset, "epochs": each} for asset, each in epochs.items()]
    return {"source": "sim_input", "assets": assets}
