"""The built-in strategies. Each is a fixed formula that adds points to a candidate's score."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from shared.collider.throws import Controls, clamp


@dataclass(frozen=True)
class Prospect:
    """What a strategy may know of a candidate. Money is the whole game's, in dollars."""

    pnl: float
    best: float
    worst: float
    hole: int
    distinct_holes: int
    winner_pct: float
    controls: Controls
    final_frames: Sequence[tuple[float, int]]
    """Each scenario's weight, and the frame on which its last ball landed."""
    reference_frame: int
    frame_cap: int

    @property
    def extension(self) -> float:
        """How much of the time that is left the game is expected to use, from 0 to 1."""
        total = sum(weight for weight, _ in self.final_frames)
        final = sum(weight * frame for weight, frame in self.final_frames) / total
        cap = max(self.reference_frame + 1, self.frame_cap, -(-final // 1))
        return clamp((final - self.reference_frame) / max(1, cap - self.reference_frame), 0, 1)


def _never_lose(it: Prospect) -> float:
    if it.pnl >= 0:
        points = min(9000, 450 * it.pnl)
    else:
        points = 5200 * it.extension - min(12_000, 550 * -it.pnl)
        points += min(2600, 250 * max(0, it.best - it.pnl))
    points += {3: 3200, 1: 1200, 5: 300, 4: -1800, 2: -4600}.get(it.hole, 0)
    return points + 900 * clamp((it.winner_pct - 50) / 50, -1, 1)


def _discovery(it: Prospect) -> float:
    frames = [frame for _, frame in it.final_frames]
    _, _, angle, speed, spin = it.controls
    oddness = sum(min(1, abs(part)) for part in (spin / 30, angle / 90, (speed - 50) / 50)) / 3
    upside = it.best - it.pnl
    return (
        4600 * min(1, (max(frames) - min(frames)) / 1200)
        + min(3600, 1200 * (it.distinct_holes - 1))
        + 2600 * oddness * (oddness > 0.2)
        + 1700 * it.extension * (it.extension > 0.35)
        + min(2400, 240 * upside) * (upside > 0.5)
        - min(2500, 120 * -it.pnl) * (it.pnl < -6)
        + {4: 900, 3: 700, 5: 500}.get(it.hole, 0)
    )


def _safe_flow(it: Prospect) -> float:
    spread = it.best - it.worst
    return (
        (1500 + min(7000, 550 * it.pnl) if it.pnl >= 0 else -min(9500, 650 * -it.pnl))
        + 1800 * ((it.worst >= -0.5) - (it.worst <= -5))
        + (2200 if spread <= 2 else -2600 * min(1, (spread - 2) / 10))
        + {1: 2600, 5: 1900, 3: 1300, 4: -1700, 2: -4200}.get(it.hole, 0)
        + 1200 * (1 - it.extension) * (it.extension > 0)
    )


def _rotator(it: Prospect) -> float:
    tough, safe, odd = views = _never_lose(it), _safe_flow(it), _discovery(it)
    in_favour = sum(view > 0 for view in views)
    agreement = 900 * in_favour * (in_favour > 1) - 1200 * (max(views) - min(views) > 6000)
    return 0.37 * tough + 0.35 * safe + 0.28 * odd + agreement


_STRATEGIES: dict[str | None, Callable[[Prospect], float]] = {
    "toughnut_never_lose": _never_lose,
    "nutjob_discovery": _discovery,
    "peanut_safe_flow": _safe_flow,
    "prof_meta_rotator": _rotator,
}


def strategy_delta(name: str | None, prospect: Prospect) -> float:
    """Return the points that a strategy adds.

    `copy_slammers` works by adding candidates, and any other name is only a label.
    """
    return _STRATEGIES[name](prospect) if name in _STRATEGIES else 0.0
