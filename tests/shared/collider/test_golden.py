"""Cases whose expected values came from running the reference agent's own functions."""

import json
from decimal import Decimal

import pytest

from agents.planner.choosing.overlay_scores import apply_overlay
from agents.planner.choosing.stake_limits import usd_targets
from agents.planner.choosing.strategies import Prospect, strategy_delta
from agents.planner.search.candidate import Candidate
from shared.clock import now
from shared.collider.board import Wager
from shared.collider.canonical import Artifact
from shared.collider.commit_forecast import GameForecast
from shared.collider.eligibility import Eligibility, label
from shared.collider.engines import Landings
from shared.collider.overlays import Overlay
from shared.collider.performance import baseline
from shared.collider.reveal import CommittedThrow, build_reveal, honest_score
from shared.collider.rules import STANDARD_RULES, WIN
from shared.collider.search_results import Prediction, Score
from shared.collider.settings import PlannerSettings
from shared.collider.settlement import TO_PLAYERS, price_by_epoch, returned_usd, settle
from shared.collider.throws import Controls, Limits, Order, Stake
from shared.collider.units import E8, read_id
from tests.support.collider import DATA, data

CONTROLS = ("x", "y", "angleDeg", "speedPct", "spinPct")
STRATEGIES = (
    *("copy_slammers", "toughnut_never_lose", "nutjob_discovery"),
    *("peanut_safe_flow", "prof_meta_rotator"),
)


def profile(given):
    return PlannerSettings(**given["settings"]).profile.as_json()


def eligibility_label(given):
    return {"labels": [label(each and Eligibility(**each)) for each in given["snapshots"]]}


def sizes(given):
    def one(row):
        policy = {key: row["policy"].get(key) for key in ("minThrowUsd", "maxThrowUsd")}
        least, most = policy["minThrowUsd"] or row["fallbackUsd"], policy["maxThrowUsd"]
        figures = (least, most, None, row["gameMinThrowUsd"])
        targets, reasons = usd_targets(
            *(None if each is None else Decimal(each) for each in figures),
            row["policy"]["riskMode"],
        )
        return {"targets": list(map(float, targets)), "reasons": reasons}

    return {"rows": list(map(one, given["rows"]))}


def controls_of(given):
    return Controls(*(float(given.get(key, 0)) for key in CONTROLS))


def candidate_hash(given):
    return {
        "hashes": [
            Candidate(
                controls_of(each),
                Wager("", read_id(each["asset"]), int(each["amount"]), 0),
                each["source"],
            ).hash
            for each in given["candidates"]
        ]
    }


def overlay(given):
    candidate = given["candidate"]
    effect, view = apply_overlay(
        *(Overlay(**given["overlay"]), now(), Prediction(**given["basePrediction"])),
        *(candidate["asset"], candidate["source"], given["candidateHash"]),
    )
    score = Score(**given["baseScore"]).plus(effect.score_delta)
    return effect.as_json() | {
        "adjustedScore": score.as_json(),
        "adjustedPrediction": view.as_json(),
    }


def content_address(given):
    artifact = Artifact.of(given["value"])
    return artifact.reference("any") | {"canonicalJson": artifact.content.decode()}


def outcome_of(stakes, rows):
    by_id = {row["throw_id"]: row for row in rows}
    return Landings(
        *zip(*((by_id[s.id]["hole_type"], by_id[s.id]["endFrame"]) for s in stakes), strict=True)
    )


def settlement(given):
    stakes = [Stake(**throw) for throw in given["throws"]]
    holes = outcome_of(stakes, given["outcomes"]).holes

    def under(policy):
        payouts = settle(stakes, holes, STANDARD_RULES, policy)
        returned, users = returned_usd(stakes, payouts, price_by_epoch(stakes)), {}
        for user in {stake.user for stake in stakes}:
            own = [index for index, stake in enumerate(stakes) if stake.user == user]
            paid = [each for each in payouts if each.throw in own and each.kind in TO_PLAYERS]
            staked, back = (
                sum(stakes[i].value_usd_e8 for i in own) / E8,
                sum(returned[i] for i in own),
            )
            by_asset = {
                p.asset: str(sum(q.amount for q in paid if q.asset == p.asset)) for p in paid
            }
            users[user] = {
                "returnedByAssetBase": by_asset,
                "stakeUsd": staked,
                "returnedUsd": back,
                "pnlUsd": back - staked,
            }
        return {"hasWinner": WIN in holes, "users": users}

    return {"byPolicy": {policy: under(policy) for policy in given["policies"]}}


def commit_forecast(given):
    stakes = [Stake(**throw) for throw in [*given["boardThrows"], given["candidateThrow"]]]
    runs = [(each["weight"], outcome_of(stakes, each["outcomes"])) for each in given["scenarios"]]
    forecast = GameForecast(stakes, STANDARD_RULES, given["noWinnerPolicy"], runs)
    return {"snapshot": forecast.snapshot(given["candidateHash"])}


def strategy_deltas(given):
    def one(row):
        seen = row["prediction"]
        prospect = Prospect(
            *(seen["pnlUsd"], seen["bestPnlUsd"], seen["worstPnlUsd"], seen["holeType"]),
            *(len(seen["holeTypeCounts"]), seen["winnerValuePct"], controls_of(row["control"])),
            [(each["weight"], each["endFrame"]) for each in row["scenarios"]],
            *(row["referenceFrame"], row["frameCap"]),
        )
        return {name: strategy_delta(name, prospect) for name in STRATEGIES}

    return {"rows": list(map(one, given["rows"]))}


def throw_args(given):
    limits, ids = (
        Limits(**given["physicsConfig"]),
        {"game_id": given["gameId"], "user": given["user"]},
    )
    orders = [
        Order(**each, **ids, **controls_of(each).launch(limits).wire())
        for each in given["controls"]
    ]
    return {"args": [order.model_dump(mode="json") for order in orders]}


def hps(given):
    history = [
        CommittedThrow(each["commit"], each["resolvedActualThrowId"]) for each in given["history"]
    ]
    own = CommittedThrow(given["commit"], given["matchedThrowId"])
    history = [own if made.commit == own.commit else made for made in history]
    reveal = build_reveal(own, history, given["actual"], "2026-05-01T12:00:00.000Z")
    return honest_score(reveal) | {"dataCommit": reveal["commit"]["sha256Hex"]}


def hps_baseline(given):
    scores = [row["honestScore"] for row in sorted(given["rows"], key=lambda row: row["ts"])]
    layers = [{name: layer["score"] for name, layer in each["layers"].items()} for each in scores]
    return baseline(
        [{"headline": s["honestScore"]} | each for s, each in zip(scores, layers, strict=True)]
    ).as_json()


KINDS = {
    "hps": hps,
    "baseline": hps_baseline,
    "profile": profile,
    "eligibility_label": eligibility_label,
    "usd_targets": sizes,
    "candidate_hash": candidate_hash,
    "overlay": overlay,
    "content_address": content_address,
    "settlement": settlement,
    "commit_forecast": commit_forecast,
    "strategy_delta": strategy_deltas,
    "throw_args": throw_args,
}


def assert_holds(actual, expected, where="result"):
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_holds(actual[key], value, f"{where}.{key}")
    elif isinstance(expected, list):
        for index, pair in enumerate(zip(actual, expected, strict=True)):
            assert_holds(*pair, f"{where}[{index}]")
    elif type(expected) in (int, float):
        assert actual == pytest.approx(expected, rel=1e-9, abs=1e-9), where
    else:
        assert actual == expected, where


@pytest.mark.parametrize("kind", KINDS)
def test_golden_cases(kind):
    data("golden/01-profile-default.json")
    cases = [json.loads(path.read_text("utf-8")) for path in sorted(DATA.glob("golden/*.json"))]
    of_kind = [case for case in cases if case["kind"] == kind]
    assert of_kind
    assert {case["kind"] for case in cases} == set(KINDS)
    for case in of_kind:
        assert_holds(KINDS[kind](case["input"]), case["expected"], case["id"])
