"""Ladder points. They are not money.

The game's documents leave two things open, and these are our readings: a value tier rounds down
before its multiplier, and a slammer's streak counts one player's slams in a row.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from shared.collider.rules import WIN
from shared.collider.throws import Stake
from shared.collider.units import E8

# The kind, its least points, and tenths of a point for each dollar.
_ENTRIES = (("FirstEntry", 10, 20), ("SecondEntry", 5, 15), ("ThirdEntry", 2, 10))
# The least value, tenths of a point for each dollar, and the step that value is rounded down to.
_TIERS = ((10**6, 42, 1000), (10**5, 25, 1000), (1000, 20, 1000), (100, 15, 100), (10, 10, 10))
_LONGEST_STREAK = 10


class Award(NamedTuple):
    throw: int
    kind: str
    points: int
    streak: int | None = None


def award_bonuses(
    stakes: Sequence[Stake], holes: Sequence[int], end_frames: Sequence[int], slammer_frames: int
) -> list[Award]:
    if not stakes:
        return []
    dollars = [stake.value_usd_e8 // E8 for stake in stakes]
    game_dollars = sum(stake.value_usd_e8 for stake in stakes) // E8
    awards = [
        Award(index, kind, max(least, dollars[index] * tenths // 10))
        for index, (kind, least, tenths) in enumerate(_ENTRIES[: len(stakes)])
    ]
    biggest = max(range(len(stakes)), key=lambda index: stakes[index].value_usd_e8)
    awards.append(Award(biggest, "BiggestBalls", 2 * dollars[biggest] + game_dollars // 5))

    streaks: Counter[str] = Counter()
    for index, stake in enumerate(stakes):
        if is_slam(stake, holes[index], end_frames[index], slammer_frames):
            streaks[stake.user] += 1
            multiplier = min(streaks[stake.user] + 1, _LONGEST_STREAK)
            awards.append(Award(index, "Slammer", multiplier * dollars[index], multiplier))
        else:
            streaks[stake.user] = 0
        if tier := next((tier for tier in _TIERS if dollars[index] >= tier[0]), None):
            _, tenths, step = tier
            awards.append(Award(index, "ValueTier", dollars[index] // step * step * tenths // 10))

    last_frame = max(end_frames)
    last = [index for index, frame in enumerate(end_frames) if frame == last_frame]
    return awards + [
        Award(index, "DieHard", (2 * dollars[index] + game_dollars) // len(last)) for index in last
    ]


def is_slam(stake: Stake, hole: int, end_frame: int, slammer_frames: int) -> bool:
    return hole == WIN and end_frame - stake.enter_frame <= slammer_frames
