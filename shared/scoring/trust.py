"""What a judge's past earns it: a weight beside the price, and the right to a stake."""

import math
from dataclasses import dataclass

_LEAST_PRICE, _LEAST_JUDGE = 1e-4, 0.01


@dataclass(frozen=True)
class Bar:
    """What it takes to be proven."""

    markets: int = 100
    z: float = 2.0


@dataclass(frozen=True)
class Trust:
    resolved: int = 0
    weight: float = 0.0
    """Already shrunk toward 0 by how few markets it rests on."""
    z: float | None = None
    """Of the judge, beside the price. None if the two cannot be told apart."""
    bar: Bar = Bar()

    @property
    def shortfall(self) -> str | None:
        """The condition that keeps it unproven."""
        if self.resolved < self.bar.markets:
            return f"{self.resolved} of {self.bar.markets} markets resolved"
        if self.z is None:
            return "the judge has added nothing to the price"
        return (
            None if self.z > self.bar.z else f"its z is {self.z:.1f}, and must pass {self.bar.z:g}"
        )

    @property
    def is_proven(self) -> bool:
        return self.shortfall is None

    def blend(self, price: float, judge: float) -> float:
        if not self.weight:
            return price
        start = price_logit(price)
        return 1 / (1 + math.exp(-start - self.weight * (judge_logit(judge) - start)))


def price_logit(price: float) -> float:
    return _logit(price, _LEAST_PRICE)


def judge_logit(judge: float) -> float:
    return _logit(judge, _LEAST_JUDGE)


def _logit(chance: float, least: float) -> float:
    chance = min(max(chance, least), 1 - least)
    return math.log(chance / (1 - chance))
