"""The final probability's score beside the price's, as the record grew."""

from collections.abc import Sequence
from datetime import UTC, datetime

from pydantic import BaseModel

from shared.clock import Moment
from shared.store.record import Scored

MOST_POINTS = 120


class TimelinePoint(BaseModel):
    """Mean Brier scores over the first `n` markets."""

    n: int
    made_at: Moment
    judge: float
    price: float


def timeline(firsts: Sequence[Scored]) -> list[TimelinePoint]:
    """Return running mean scores in the order forecast, thinned so as to keep the last."""
    step, final, price, points = -(-len(firsts) // MOST_POINTS), 0.0, 0.0, []
    for n, row in enumerate(firsts, 1):
        final += (row.final - row.happened) ** 2
        price += ((row.price or 0) - row.happened) ** 2
        if (len(firsts) - n) % step == 0:
            made_at = datetime.fromtimestamp(row.made_s, UTC)
            points.append(TimelinePoint(n=n, made_at=made_at, judge=final / n, price=price / n))
    return points
