"""What came of a throw, taken from the chain's report and not from our own model."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from fractions import Fraction
from typing import Any

from shared.clock import now, stamp
from shared.collider.chain import GameReport
from shared.collider.rules import WIN
from shared.collider.settlement import TO_PLAYERS, implied_prices, price_by_epoch
from shared.collider.throws import Throw
from shared.collider.units import E8
from shared.store.collider_throws import Decision


def result_entry(
    decision: Decision, decided: dict[str, Any], throw: Throw, report: GameReport
) -> dict[str, Any]:
    landings, user = report.landings, decision.user
    landing = landings.get(throw.id)
    hole, frame = (landing.hole_type, landing.end_frame) if landing else (None, None)
    paid = [payout for payout in report.payouts_raw if payout.user == user]
    returned = [payout for payout in paid if payout.kind in TO_PLAYERS]
    owners = {each.id: each.user for each in report.throws_raw}
    figures = zip(
        report.user_order, report.stake_usd, report.returned_usd, report.pnl_usd, strict=True
    )
    scoreboard = {
        who: {"stake_usd": float(stake), "returned_usd": float(back), "pnl_usd": float(pnl)}
        for who, stake, back, pnl in figures
    }

    def frame_of(throw_id: str | None) -> int | None:
        return landings[throw_id].end_frame if throw_id in landings else None

    bonuses = [
        award.model_dump(mode="json") | {"frame": frame_of(award.throw_id)}
        for award in report.bonus_awards
        if award.user == user
    ]
    timeline = [each.model_dump(mode="json") | {"frame": frame_of(each.throw_id)} for each in paid]
    own_returns = _totals((p.asset, p.amount) for p in returned if p.throw_id == throw.id)
    prediction, launch = decided["basePrediction"], throw.launch
    return {
        "ts": stamp(now()),
        **{key: decided[key] for key in ("sessionId", "gameId", "botUser", "decisionId")},
        "predictionCommit": decided["predictionCommit"],
        "expected": {
            "prediction": prediction,
            "payload": {"asset": decision.asset, "amount": str(decision.amount)}
            | dict(zip(("x", "y", "angle_rad", "vx", "vy", "angVel"), launch, strict=True)),
        },
        "actual": {
            "matched": True,
            "userHex": user,
            "throwMatch": {
                "throw_id": throw.id,
                **throw.model_dump(
                    mode="json",
                    include={
                        "accepted_at_height",
                        "enter_frame",
                        "asset",
                        "amount",
                        "value_usd_e8",
                        "mass_usd",
                    },
                ),
                "hole_type": hole,
                "hole_i": landing.hole_i if landing else None,
                "endFrame": frame,
                "returned_by_asset": own_returns,
            },
            "wholeGame": {
                **scoreboard.get(user, {}),
                "inputs_by_asset": _totals(
                    (t.asset, t.amount) for t in report.throws_raw if t.user == user
                ),
                "outputs_by_asset": _totals((payout.asset, payout.amount) for payout in returned),
                "asset_meta": {asset.asset: asset.model_dump() for asset in report.assets},
                "per_user_scoreboard": [{"user": who} | row for who, row in scoreboard.items()],
                "hole_type_counts": Counter(str(each.hole_type) for each in landings.values()),
                "user_hole_type_counts": Counter(
                    str(each.hole_type) for id, each in landings.items() if owners.get(id) == user
                ),
            },
            "payouts": {
                "by_kind": {
                    kind: _totals((each.asset, each.amount) for each in paid if each.kind == kind)
                    for kind in sorted({each.kind for each in paid})
                },
                "by_asset": _totals((each.asset, each.amount) for each in paid),
                "timeline": _in_frame_order(timeline),
            },
            "bonuses": bonuses,
            "bonus_timeline": _in_frame_order(bonuses),
            "expectationVsActual": {
                "predictedHoleType": prediction["holeType"],
                "actualHoleType": hole,
                "predictedPnlUsd": prediction["pnlUsd"],
                "actualPnlUsd": scoreboard.get(user, {}).get("pnl_usd"),
            },
        },
    }


def profit_by_asset(report: GameReport, user: str) -> dict[str, int]:
    """Return what a player was paid less what they staked, in USD e8 at this game's prices."""
    own = [throw for throw in report.throws_raw if throw.user == user]
    prices, units = implied_prices(report.throws_raw) | implied_prices(own), Counter[str]()
    for throw in own:
        units[throw.asset] -= throw.amount
    for payout in report.payouts_raw:
        if payout.user == user and payout.kind in TO_PLAYERS:
            units[payout.asset] += payout.amount
    return {asset: int(count * prices.get(asset, 0)) for asset, count in units.items()}


def _totals(amounts: Iterable[tuple[str, int]]) -> dict[str, str]:
    totals: dict[str, int] = defaultdict(int)
    for asset, amount in amounts:
        totals[asset] += amount
    return {asset: str(total) for asset, total in totals.items()}


def _in_frame_order(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return sorted(rows, key=lambda row: (row["frame"] is None, row["frame"] or 0))


def actual_outcome(report: GameReport) -> dict[str, Any]:
    """Return the outcome that a reveal is scored against.

    A pool share is spread over its owner's throws by value.
    """
    landings = report.landings
    throws = sorted((t for t in report.throws_raw if t.id in landings), key=lambda t: t.enter_frame)
    price = price_by_epoch(report.throws_raw)
    has_winner = any(landing.hole_type == WIN for landing in landings.values())
    returned = dict.fromkeys((throw.id for throw in throws), Fraction(0))
    for payout in report.payouts_raw:
        own = [throw for throw in throws if throw.user == payout.user]
        heirs = (
            [throw for throw in own if throw.id == payout.throw_id]
            or [throw for throw in own if landings[throw.id].hole_type == WIN or not has_winner]
            or own
        )
        total = sum(throw.value_usd_e8 for throw in heirs)
        for throw in heirs if payout.kind in TO_PLAYERS and total else ():
            worth = payout.amount * price(payout.asset, throw.price_epoch)
            returned[throw.id] += worth * throw.value_usd_e8 / total
    figures = zip(
        report.user_order, report.stake_usd, report.returned_usd, report.pnl_usd, strict=True
    )
    return {
        "finalFrame": max(landing.end_frame or 0 for landing in landings.values()),
        "settledHeight": report.settled_height,
        "throws": [
            {
                "throwId": throw.id,
                "user": throw.user,
                "dataCommit": throw.data_commit,
                "holeType": landings[throw.id].hole_type,
                "endFrame": landings[throw.id].end_frame,
                "returnedUsd": float(returned[throw.id] / E8),
                "pnlUsd": float((returned[throw.id] - throw.value_usd_e8) / E8),
            }
            for throw in throws
        ],
        "users": [
            {
                "user": user,
                "stakeUsd": float(stake),
                "returnedUsd": float(back),
                "pnlUsd": float(pnl),
            }
            for user, stake, back, pnl in figures
        ],
    }
