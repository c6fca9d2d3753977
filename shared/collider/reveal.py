"""Scoring a commit against what happened: the Honest Performance Score, and a proper one.

Each layer scores 1 less its error:
- outcome: `rps`, the ranked probability score of the forecast holes.
- value: `bce`, the gap between the forecast and the real return, over the largest of those two, the
  stake and $1. Despite the reference's name, it is no cross-entropy.
- temporal: the mean of the error in the landing frame, how much worse a later commit was, the share
  of wrong holes (distant landings count most) and the overall error (imminent ones count most).
- game: the mean error in the final frame, the total paid out and the planner's own profit.
`tests/test_worked_examples.py` takes one throw through them all.

A reveal holds everything that it was worked out from, so anyone with the commits can redo it.
Sums use `fsum`, whose result is the same on every version of Python.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from shared.collider.canonical import Artifact

COMMIT_SCHEMA = "collider.prediction.commit.v1"
REVEAL_SCHEMA = "collider.prediction.reveal.v1"
FORMULA = "hps-v2_1-equal-bce-rps-temporal-certainty"

Json = dict[str, Any]


@dataclass(frozen=True)
class CommittedThrow:
    """A commit, and the throw that its candidate became."""

    commit: Json
    throw_id: str | None

    @property
    def snapshot(self) -> Json:
        return dict(self.commit["snapshots"][0])

    @property
    def reference(self) -> Json:
        return Artifact.of(self.commit).reference(COMMIT_SCHEMA)

    def forecasts(self) -> dict[str, Json]:
        """Return the commit's forecasts, by each throw's id on the chain."""
        pairs = ((each["actualThrowId"] or self.throw_id, each) for each in self.snapshot["throws"])
        return {id: forecast for id, forecast in pairs if id}


def build_reveal(
    own: CommittedThrow, history: Sequence[CommittedThrow], actual: Json, created_at: str
) -> Json:
    """Score a commit against what happened.

    `history` is all the planner's commits in the game. `actual` has `throws` and `users`.
    """
    commit, snapshot = own.commit, own.snapshot
    history = sorted(history or [own], key=lambda made: made.commit["createdAt"])
    landed = {throw["throwId"]: throw for throw in actual["throws"]}
    matched = {id: each for id, each in own.forecasts().items() if id in landed}
    scale = max(1, actual["finalFrame"], math.floor(snapshot["game"]["expectedFinalFrame"] + 0.5))
    told = [(_about(made), made.forecasts()) for made in history]
    points = {
        id: [_point(about, seen[id], landed[id], scale) for about, seen in told if id in seen]
        for id in matched
    }
    rows = [
        _evaluation(each, landed[id], snapshot, len(points[id])) for id, each in matched.items()
    ]
    flaws = [flaw for each in snapshot["throws"] if (flaw := _flaw(each))]
    rps, bce = (_mean(row[name] for row in rows) for name in ("rps", "payoutError"))
    counts = {"evaluatedThrows": len(rows), "predictedThrows": len(snapshot["throws"])}
    temporal_error, temporal = _temporal(points)
    errors = [bce, rps, temporal_error]
    share = len(rows) / len(snapshot["throws"])
    focal = snapshot["throws"][-1]
    return {
        "schema": REVEAL_SCHEMA,
        "version": 1,
        "createdAt": created_at,
        **{key: commit[key] for key in ("sessionId", "decisionId", "gameId", "botUser")},
        "commit": own.reference,
        "actualContext": {
            "matchedThrowId": own.throw_id,
            "actualFinalFrame": actual["finalFrame"],
            "settledHeight": actual.get("settledHeight"),
        },
        "actual": actual,
        "history": [
            {"dataCommit": made.reference["sha256Hex"], "throwId": made.throw_id}
            for made in history
        ],
        "headline": {
            "formulaVersion": FORMULA,
            "honestScore": None if None in errors or flaws else 100 * (1 - (_mean(errors) or 0)),
            "bce": bce,
            "rps": rps,
            "temporalError": temporal_error,
        },
        "properScore": {
            "candidateBrier": _brier(focal, landed[own.throw_id])
            if own.throw_id in landed
            else None,
            "meanBrier": _mean(_brier(each, landed[id]) for id, each in matched.items()),
        },
        "layers": {
            "outcome": _layer(rps) | counts,
            "value": _layer(bce) | counts,
            "game": _game(snapshot, commit["botUser"], actual, scale),
            "temporal": temporal | counts,
        },
        "coverage": commit["coverage"]
        | counts
        | {f"{layer}CoveragePct": share for layer in ("outcome", "value", "temporal")}
        | {"gameCoveragePct": 1, "snapshotCount": len(history)}
        | {"predictedDynamicUpdates": temporal["dynamicUpdates"]},
        "sharpness": {
            name: _mean(each["sharpness"][name] for each in snapshot["throws"])
            for name in focal["sharpness"]
        }
        | {f"focal{name.title()}": value for name, value in focal["sharpness"].items()},
        "evaluations": {
            "throws": rows,
            "temporalHistory": {
                "game": [_game_point(made) for made in history],
                "throws": [
                    {key: each[key] for key in ("subjectKey", "user", "enterFrame", "source")}
                    | {"actualThrowId": id, "points": points[id]}
                    for id, each in matched.items()
                ],
            },
            "notes": flaws,
        },
    }


def rescore(reveal: Json, data_commit: str, commit_of: Callable[[str], Json]) -> Json:
    history = [
        CommittedThrow(commit_of(each["dataCommit"]), each["throwId"]) for each in reveal["history"]
    ]
    own = CommittedThrow(commit_of(data_commit), reveal["actualContext"]["matchedThrowId"])
    on_chain = {throw["throwId"]: throw.get("dataCommit") for throw in reveal["actual"]["throws"]}
    if on_chain.get(own.throw_id, data_commit) != data_commit:
        raise ValueError("the throw on the chain carried another commit")
    return build_reveal(own, history, reveal["actual"], reveal["createdAt"])


def abridged(reveal: Json) -> str:
    """Return the reveal as the record holds it, without evaluations.

    The evaluations grow as commits times throws, and can be redone.
    """
    kept = {key: value for key, value in reveal.items() if key != "evaluations"}
    return Artifact.of(kept).content.decode()


def honest_score(reveal: Json) -> Json:
    """Return a reveal's scores in the form that the results log carries."""
    figures = {key: value for key, value in reveal["headline"].items() if key != "formulaVersion"}
    return figures | {
        key: reveal[key] for key in ("schema", "coverage", "sharpness", "layers", "properScore")
    }


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return math.fsum(known) / len(known) if known else None


def _layer(error: float | None) -> Json:
    return {"score": None if error is None else 1 - error, "error": error}


def _flaw(forecast: Json) -> str | None:
    """Return what is wrong with a forecast of a hole, if anything.

    An empty or padded order would flatter the ranked score, so it forfeits the headline.
    """
    outcome = forecast["outcome"]
    chances = outcome["holeTypeProbabilities"]
    is_sound = (
        sorted(map(str, outcome["orderedHoleTypes"])) == sorted(chances)
        and all(chance > 0 for chance in chances.values())
        and math.isclose(math.fsum(chances.values()), 1, abs_tol=1e-6)
    )
    return None if is_sound else f"{forecast['subjectKey']} has no valid forecast of its hole."


def _brier(forecast: Json, landed: Json) -> float:
    """Return the Brier score over all hole types: 0 if sure and right, 2 if sure and wrong."""
    chances = {str(landed["holeType"]): 0.0, **forecast["outcome"]["holeTypeProbabilities"]}
    return math.fsum(
        (chance - (hole == str(landed["holeType"]))) ** 2 for hole, chance in chances.items()
    )


def _value_error(predicted: float, actual: float, hint: float) -> float:
    return min(1, abs(predicted - actual) / max(1, abs(hint), abs(predicted), abs(actual)))


def _ranked_error(forecast: Json, hole: int) -> float:
    outcome = forecast["outcome"]
    order = list(dict.fromkeys([*outcome["orderedHoleTypes"], hole]))
    chances = [outcome["holeTypeProbabilities"].get(str(each), 0) for each in order]
    gaps = (math.fsum(chances[: k + 1]) - (hole in order[: k + 1]) for k in range(len(order)))
    return min(1, math.fsum(gap**2 for gap in gaps) / (len(order) - 1)) if len(order) > 1 else 0


def _predicted(forecast: Json) -> Json:
    return {
        "predictedHoleType": forecast["outcome"]["modeHoleType"],
        "predictedReturnedUsd": forecast["value"]["expectedReturnedUsd"],
        "predictedPnlUsd": forecast["value"]["expectedPnlUsd"],
        "predictedEndFrame": forecast["temporal"]["expectedEndFrame"],
    }


def _about(made: CommittedThrow) -> Json:
    return {
        "commit": made.reference,
        "decisionId": made.commit["decisionId"],
        "createdAt": made.commit["createdAt"],
        "referenceFrame": made.snapshot["referenceFrame"],
    }


def _point(about: Json, forecast: Json, landed: Json, scale: int) -> Json:
    predicted, hole, end = _predicted(forecast), landed["holeType"], landed["endFrame"]
    errors = {
        "outcomeError": _ranked_error(forecast, hole),
        "valueError": _value_error(
            predicted["predictedReturnedUsd"], landed["returnedUsd"], forecast["submissionValueUsd"]
        ),
        "endFrameError": min(1, abs(predicted["predictedEndFrame"] - end) / scale),
    }
    aggregate, ahead = math.fsum(errors.values()) / 3, end - about["referenceFrame"]
    certainty = 1 - max(0, ahead) / end if end > 0 else 0
    return {
        **about,
        **predicted,
        **errors,
        "source": forecast["source"],
        "predictedActualHoleProbability": forecast["outcome"]["holeTypeProbabilities"].get(
            str(hole), 0
        ),
        "probabilityOfMode": forecast["outcome"]["probabilityOfMode"],
        "aggregateError": aggregate,
        "horizonWeight": max(1, ahead),
        "horizonHit": predicted["predictedHoleType"] == hole,
        "certaintyWeight": certainty,
        "certaintyBreach": aggregate * certainty,
    }


def _evaluation(forecast: Json, landed: Json, snapshot: Json, history_points: int) -> Json:
    point = _point({"referenceFrame": snapshot["referenceFrame"]}, forecast, landed, 1)
    return {
        "subjectKey": forecast["subjectKey"],
        "source": forecast["source"],
        "predictedThrowId": forecast["actualThrowId"],
        **_predicted(forecast),
        **{
            f"actual{key[0].upper()}{key[1:]}": landed[key]
            for key in ("throwId", "holeType", "returnedUsd", "pnlUsd", "endFrame")
        },
        "payoutError": point["valueError"],
        "rps": point["outcomeError"],
        "horizonWeight": point["horizonWeight"],
        "horizonHit": point["horizonHit"],
        "historyPoints": history_points,
    }


def _temporal(by_throw: dict[str, list[Json]]) -> tuple[float | None, Json]:
    points = [point for each in by_throw.values() for point in each]
    shifts = [
        max(0, later["aggregateError"] - earlier["aggregateError"])
        for each in by_throw.values()
        for earlier, later in pairwise(each)
    ]
    weight = sum(point["horizonWeight"] for point in points)
    hit = sum(point["horizonWeight"] * point["horizonHit"] for point in points) / (weight or 1)
    terms = {
        "endFrameMae": _mean(point["endFrameError"] for point in points),
        "dynamicShiftError": _mean(shifts) or 0,
        "certaintyBreach": _mean(point["certaintyBreach"] for point in points),
    }
    error = _mean([*terms.values(), 1 - hit]) if points else None
    counts = {"historyPoints": len(points), "dynamicUpdates": len(shifts)}
    return error, {"score": _layer(error)["score"], "horizonAccuracy": hit, **terms, **counts}


def _bot_forecast(snapshot: Json, user: str) -> Json:
    game = snapshot["game"]
    return {
        "predictedFinalFrame": game["expectedFinalFrame"],
        "predictedBotPnlUsd": next(
            u["expectedPnlUsd"] for u in snapshot["users"] if u["user"] == user
        ),
        "predictedReturnedUsdSum": game["expectedReturnedUsdSum"],
    }


def _game_point(made: CommittedThrow) -> Json:
    return _about(made) | _bot_forecast(made.snapshot, made.commit["botUser"])


def _game(snapshot: Json, user: str, actual: Json, scale: int) -> Json:
    predicted = _bot_forecast(snapshot, user)
    (bot,) = [each for each in actual["users"] if each["user"] == user]
    returned = math.fsum(each["returnedUsd"] for each in actual["users"])
    errors = [
        min(1, abs(predicted["predictedFinalFrame"] - actual["finalFrame"]) / scale),
        _value_error(
            predicted["predictedReturnedUsdSum"], returned, snapshot["game"]["expectedStakeUsdSum"]
        ),
        _value_error(predicted["predictedBotPnlUsd"], bot["pnlUsd"], bot["stakeUsd"]),
    ]
    return {
        **_layer(_mean(errors)),
        **predicted,
        "actualFinalFrame": actual["finalFrame"],
        "actualBotPnlUsd": bot["pnlUsd"],
        "actualReturnedUsdSum": returned,
    }
