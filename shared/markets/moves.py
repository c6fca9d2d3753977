"""Telling a real move of a price from noise."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Self

from pydantic import BaseModel

from shared.clock import Moment
from shared.markets.costs import complement
from shared.markets.market import Outcome
from shared.markets.tradable import WIDEST_SPREAD
from shared.money import Share

REAL_MOVE = Decimal("0.05")
LARGE_MOVE = Decimal("0.10")
READINGS = 3
"""How many readings in a row a new price must hold for."""
_NEAR = Decimal("0.015")
_DAY, _HOUR = timedelta(days=1), timedelta(hours=1)


@dataclass(frozen=True)
class Reading:
    """A side's price at one moment, from a book that pins it down."""

    price: Decimal
    spread: Decimal
    at: datetime

    @classmethod
    def of(cls, outcome: Outcome, backs: bool, at: datetime) -> Self | None:
        """Return None if the outcome has no real price, or its event is in play or over."""
        price = outcome.price if backs else complement(outcome.price)
        costs = filter(None, (outcome.cost_to_back, outcome.cost_to_oppose))
        # A price that has collapsed has no bid, and its cheap ask still says where it is.
        has_collapsed = outcome.obstacle == "one_sided" and min(costs, default=1) <= WIDEST_SPREAD
        if price is None or (outcome.obstacle and not has_collapsed):
            return None
        return cls(price, outcome.spread or Decimal(0), at)


class Level(BaseModel):
    price: Share
    spread: Share
    seen_at: Moment
    """When the price was last near it."""

    @classmethod
    def at(cls, reading: Reading) -> Self:
        return cls(price=reading.price, spread=reading.spread, seen_at=reading.at)


class Move(BaseModel):
    from_price: Share
    to_price: Share
    began_at: Moment
    ended_at: Moment

    @property
    def change(self) -> Decimal:
        return self.to_price - self.from_price

    def repeats(self, earlier: "Move") -> bool:
        """Return whether it goes the same way as an earlier move, to about the same price."""
        is_same_way = (self.change > 0) == (earlier.change > 0)
        return is_same_way and abs(self.to_price - earlier.to_price) < REAL_MOVE


class PriceRange(BaseModel):
    """The highest and lowest prices that a side has held since its last move."""

    high: Level
    low: Level

    @classmethod
    def at(cls, reading: Reading) -> Self:
        return cls(high=Level.at(reading), low=Level.at(reading))

    @classmethod
    def after(cls, move: Move, newest: Reading) -> Self:
        """Return the range that begins where a move ended."""
        return cls.at(replace(newest, price=move.to_price))

    def is_left_by(self, reading: Reading) -> bool:
        """Return whether a reading is far enough away to be a move, if it holds."""
        gaps = [
            (self.high, self.high.price - reading.price),
            (self.low, reading.price - self.low.price),
        ]
        return any(gap >= max(REAL_MOVE, reading.spread, level.spread) for level, gap in gaps)

    def follow(self, readings: Sequence[Reading]) -> Move | None:
        """Take in the last `READINGS` in a row, and return the move that they complete, if any.

        Every one of them must be five points from the level, and further than any spread.
        """
        least, *_, most = by_price = sorted(readings, key=lambda each: each.price)
        # Levels are ranked by what they could be traded at, so a wide book displaces no tight one.
        if least.price - least.spread / 2 > self.high.price - self.high.spread / 2:
            self.high = Level.at(least)
        if most.price + most.spread / 2 < self.low.price + self.low.spread / 2:
            self.low = Level.at(most)
        newest, middle = readings[-1], by_price[len(by_price) // 2]
        for level in (self.high, self.low):
            if abs(newest.price - level.price) <= _NEAR:
                level.seen_at = newest.at
        if most.price - least.price >= REAL_MOVE:
            return None
        needed = max(REAL_MOVE, *(each.spread for each in readings))
        gaps = [(self.high, self.high.price - most.price), (self.low, least.price - self.low.price)]
        passed = [level for level, gap in gaps if gap >= max(needed, level.spread)]
        if not passed:
            return None
        start = max(passed, key=lambda level: level.seen_at)
        return Move(
            from_price=start.price,
            to_price=middle.price,
            began_at=min(start.seen_at, readings[0].at),
            ended_at=readings[0].at,
        )


Marks = list[tuple[Moment, Share]]
"""A side's prices through the last day, oldest first, at most one an hour."""


def with_mark(marks: Marks, price: Decimal, at: datetime) -> Marks:
    """Return the marks with a new price, less those that the day's change no longer needs."""
    if not marks or (marks[-1][1] != price and at - marks[-1][0] >= _HOUR):
        marks = [*marks, (at, price)]
    return marks[_day_old(marks, at) :]


def price_a_day_before(marks: Marks, at: datetime) -> Decimal | None:
    """Return the price a day before `at`, or the first one if it has been followed for less."""
    return marks[_day_old(marks, at)][1] if marks else None


def _day_old(marks: Marks, at: datetime) -> int:
    return max(sum(at - made_at >= _DAY for made_at, _ in marks) - 1, 0)
