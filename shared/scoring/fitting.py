"""Fitting `Trust` to resolved forecasts, one for each market."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from shared.scoring.trust import Bar, Trust, judge_logit, price_logit

Floats = NDArray[np.float64]
_HALF_TRUSTED_AT = 100


def fit_trust(resolved: Sequence[tuple[float, float, int]], bar: Bar) -> Trust:
    """From each market's price, the judge's probability, and whether it happened."""
    count = len(resolved)
    if not count:
        return Trust(bar=bar)
    rows = [
        (price_logit(price), judge_logit(judge), happened) for price, judge, happened in resolved
    ]
    price, judge, happened = np.array(rows).T
    weight = _best_weight(price, judge, happened) * count / (count + _HALF_TRUSTED_AT)
    return Trust(count, weight, _judges_z(price, judge, happened), bar)


def _chance(logits: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-np.clip(logits, -30, 30))))


def _best_weight(price: Floats, judge: Floats, happened: Floats) -> float:
    """Log loss is convex in the weight, so its least is where its slope changes sign."""
    gap = judge - price

    def slope(weight: float) -> float:
        return float((_chance(price + weight * gap) - happened) @ gap)

    low, high = 0.0, 1.0
    if slope(low) >= 0:
        return low
    for _ in range(30):
        middle = (low + high) / 2
        low, high = (middle, high) if slope(middle) < 0 else (low, middle)
    return high


def _judges_z(price: Floats, judge: Floats, happened: Floats) -> float | None:
    """By Firth's logistic regression, which stays finite even for a judge that is never wrong."""
    known = [np.ones_like(price), *([price] if np.ptp(price) > 1e-9 else [])]
    inputs = np.stack([*known, judge], axis=1)
    if np.ptp(happened) == 0 or np.linalg.matrix_rank(inputs, tol=1e-6) < inputs.shape[1]:
        return None
    slopes = np.zeros(inputs.shape[1])
    for _ in range(100):
        chance = _chance(inputs @ slopes)
        weighted = inputs * (chance * (1 - chance))[:, None]
        spread = np.linalg.pinv(inputs.T @ weighted)
        leverage = ((inputs @ spread) * weighted).sum(axis=1)
        step = spread @ (inputs.T @ (happened - chance + leverage * (0.5 - chance)))
        slopes += step / max(1.0, float(np.abs(step).max()))
        if np.abs(step).max() < 1e-7:
            break
    return float(slopes[-1] / np.sqrt(spread[-1, -1])) if spread[-1, -1] > 0 else None
