"""An outcome's past prices, few enough to put in a prompt or a chart."""

from collections.abc import Iterable
from datetime import datetime
from decimal import Decimal

from shared.money import MICRO

Point = tuple[datetime, Decimal]

MOST_POINTS = 200


def thin(points: Iterable[Point], since: datetime) -> list[Point]:
    """Return at most `MOST_POINTS` points, oldest first: the first, and each span's last."""
    by_time = {moment: price.quantize(MICRO) for moment, price in points if moment >= since}
    ordered = sorted(by_time.items())
    if len(ordered) <= MOST_POINTS:
        return ordered
    first, spans = ordered[0], MOST_POINTS - 1
    whole = ordered[-1][0] - first[0]
    last_in = {
        min(int((moment - first[0]) / whole * spans), spans - 1): (moment, price)
        for moment, price in ordered[1:]
    }
    return [first, *last_in.values()]


def last_between(points: Iterable[Point], since: datetime, until: datetime) -> Decimal | None:
    """Return the last price after `since`, up to and at `until`."""
    within = [point for point in points if since < point[0] <= until]
    return max(within)[1] if within else None
