"""The forecast inside a commit: what each throw, each user and the game are expected to come to."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from shared.collider.engines import Landings
from shared.collider.rules import Policy, Rules
from shared.collider.settlement import price_by_epoch, returned_usd, settle
from shared.collider.throws import Stake
from shared.collider.units import E8


@dataclass(frozen=True)
class _Run:
    share: float
    outcome: Landings
    returned: list[float]


class GameForecast:
    def __init__(
        self,
        stakes: Sequence[Stake],
        rules: Rules,
        policy: Policy,
        weighted: Sequence[tuple[float, Landings]],
    ) -> None:
        """Settle each weighted run. The last of `stakes` is the candidate."""
        self._stakes = stakes
        self._price = price_by_epoch(stakes)
        self._reference_frame = max((stake.enter_frame for stake in stakes[:-1]), default=0)
        total = sum(weight for weight, _ in weighted)
        self._runs = [
            _Run(
                weight / total,
                outcome,
                returned_usd(stakes, settle(stakes, outcome.holes, rules, policy), self._price),
            )
            for weight, outcome in weighted
        ]

    def snapshot(self, candidate_hash: str) -> dict[str, Any]:
        stakes = self._stakes
        users = dict.fromkeys([stakes[-1].user, *(stake.user for stake in stakes)])
        return {
            "snapshotId": "initial",
            "snapshotIndex": 0,
            "kind": "initial_commit",
            "referenceFrame": self._reference_frame,
            "knownThrowCount": len(stakes) - 1,
            "trackedThrowCount": len(stakes),
            "coverage": {
                "trackedThrowsPct": 1,
                "gameForecastPct": 1,
                "temporalPct": 1,
                "dynamicUpdatePct": 0,
            },
            "throws": [self._throw(index, candidate_hash) for index in range(len(stakes))],
            "users": [self._user(user) for user in users],
            "game": self._game(),
        }

    def _throw(self, index: int, candidate_hash: str) -> dict[str, Any]:
        stake = self._stakes[index]
        is_candidate, staked = index == len(self._stakes) - 1, stake.value_usd_e8 / E8
        holes = self._chances(lambda run: run.outcome.holes[index])
        frames = self._chances(lambda run: run.outcome.end_frames[index])
        profit_chance = self._mean(lambda run: run.returned[index] > staked)
        mode = max(holes, key=holes.__getitem__)

        def mean_return_in(hole: int) -> float:
            landed = self._mean(
                lambda run: run.returned[index] * (run.outcome.holes[index] == hole)
            )
            return round(landed / holes[hole], 9)

        timing = _timing("EndFrame", frames)
        return {
            "subjectKey": f"candidate:{candidate_hash}" if is_candidate else stake.id,
            "source": "candidate" if is_candidate else "existing",
            "actualThrowId": None if is_candidate else stake.id,
            "user": stake.user,
            "asset": stake.asset,
            "amount": str(stake.amount),
            "enterFrame": stake.enter_frame,
            "priceEpoch": stake.price_epoch,
            "submissionValueUsd": staked,
            "weightedUsdValue": float(
                stake.amount * self._price(stake.asset, stake.price_epoch) / E8
            ),
            "massUsd": stake.mass_usd,
            "scenarioCount": len(self._runs),
            "outcome": {
                "modeHoleType": mode,
                "probabilityOfMode": holes[mode],
                "holeTypeProbabilities": {str(hole): chance for hole, chance in holes.items()},
                "orderedHoleTypes": sorted(holes, key=lambda hole: -mean_return_in(hole)),
            },
            "value": self._money([index]) | {"probabilityOfProfit": profit_chance},
            "temporal": timing
            | {"horizonWeightHint": max(0, timing["expectedEndFrame"] - self._reference_frame)},
            "sharpness": {
                "outcome": _sharpness(holes),
                "value": abs(2 * profit_chance - 1),
                "temporal": _sharpness(frames),
            },
        }

    def _user(self, user: str) -> dict[str, Any]:
        owned = [index for index, stake in enumerate(self._stakes) if stake.user == user]
        return {"user": user, "expectedStakeUsd": self._staked(owned), **self._money(owned)}

    def _game(self) -> dict[str, Any]:
        everyone = range(len(self._stakes))
        money = self._money(everyone)
        return {
            "scope": "current-known-board-only",
            **_timing("FinalFrame", self._chances(lambda run: max(run.outcome.end_frames))),
            "expectedStakeUsdSum": self._staked(everyone),
            "expectedReturnedUsdSum": money["expectedReturnedUsd"],
            "expectedPnlUsdSum": money["expectedPnlUsd"],
        }

    def _staked(self, throws: Sequence[int]) -> float:
        return sum(self._stakes[index].value_usd_e8 for index in throws) / E8

    def _money(self, throws: Sequence[int]) -> dict[str, float]:
        def total(run: _Run) -> float:
            return sum(run.returned[index] for index in throws)

        totals = [total(run) for run in self._runs]
        figures = {"expected": self._mean(total), "min": min(totals), "max": max(totals)}
        return {f"{name}ReturnedUsd": usd for name, usd in figures.items()} | {
            f"{name}PnlUsd": usd - self._staked(throws) for name, usd in figures.items()
        }

    def _mean(self, figure: Callable[[_Run], float]) -> float:
        return sum(run.share * figure(run) for run in self._runs)

    def _chances(self, event: Callable[[_Run], int]) -> dict[int, float]:
        chances: dict[int, float] = defaultdict(float)
        for run in self._runs:
            chances[event(run)] += run.share
        return {key: min(chance, 1.0) for key, chance in sorted(chances.items())}


def _timing(name: str, frames: dict[int, float]) -> dict[str, Any]:
    distribution = [{"frame": frame, "probability": chance} for frame, chance in frames.items()]
    return {
        f"expected{name}": sum(frame * chance for frame, chance in frames.items()),
        f"min{name}": min(frames),
        f"max{name}": max(frames),
        f"{name[0].lower()}{name[1:]}Distribution": distribution,
    }


def _sharpness(chances: dict[int, float]) -> float:
    if len(chances) == 1:
        return 1.0
    return 1 + sum(chance * math.log(chance) for chance in chances.values()) / math.log(
        len(chances)
    )
