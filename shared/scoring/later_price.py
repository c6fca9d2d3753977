"""Where the price went after a forecaster's calls, set against what the favoured side cost.

Each call is a number of shares, fixed when it is made, that are valued at the later price. If
prices are right, exp(r * profit - r * r * variance / 2) does not grow on average for any rate r.
So each end of the range is wrong at some look at most 1 time in 20. See docs/score-anyone.md.
"""

import math
from datetime import datetime, timedelta
from typing import Literal, NamedTuple, Self

from pydantic import BaseModel

from mesh.text import counted
from shared.scoring.paired import FEWEST_EVENTS
from shared.scoring.trust import LEAST_FORECAST, price_logit

WAIT = timedelta(days=1)
CALLS_REMEMBERED = 1000
"""How many of a forecaster's latest calls show what share of a gap the market closes."""

_LEAST_LEARNED = 0.2
_NEWS, _LEAST_MOVE = 0.25, 0.035
"""The standard deviation expected of a day's move: in log-odds, and at least in price."""
_TOKEN_EDGE = 0.002
"""The share of its margin over the cost that a call is credited with, however small that is."""
_LEAST_VARIANCE = 2 / 3
"""The share of the expected variance that is assumed, however quiet the prices have been."""
_DOUBT_AT_RATE = {1.0: 0.041, 0.3: 0.005, 0.1: 0.004}
"""The 5% of doubt, divided. The first rate decides soonest; the others narrow a long record."""

Sign = Literal["good", "bad", "unclear"]


class Side(NamedTuple):
    """The side that a call favours."""

    probability: float
    price: float
    cost: float


class Sums(NamedTuple):
    """Sums over the events whose later price has been read."""

    events: int
    shares: float
    profit: float
    shares_squared: float
    shares_by_profit: float
    profit_squared: float
    expected_variance: float


class Unread(NamedTuple):
    """The calls that were not read on time."""

    waiting: int = 0
    late: int = 0
    overdue: int = 0
    overdue_shares: float = 0
    overdue_cost: float = 0


class LaterPrice(BaseModel):
    """An early sign of skill, which grants no stake. Figures are in points, after costs."""

    id: str
    """The forecaster, or the source of holdings."""
    name: str
    events: int
    points: float | None
    """The later price less the cost: a mean by event, in which bolder calls weigh more."""
    range: tuple[float, float] | None
    """Each end holds at 95% however often it is read. Null under 30 events."""
    sign: Sign
    waiting: int
    """Calls whose time is still to come."""
    late: int
    """Calls that count at a price from after their time, since the venue had none from then."""
    overdue: int
    """Calls that are due and not yet read. The range allows for anything that they may show."""
    play_money: bool
    sentence: str = ""

    @classmethod
    def of(
        cls,
        id: str,
        name: str,
        sums: Sums | None,
        unread: Unread,
        *,
        play_money: bool,
        calls: str,
        among: int,
    ) -> Self:
        """Build the figure. `calls` is what its sentence calls them, such as `its calls`.

        `among` is how many names share the 5% of doubt.
        """
        found = range_of(sums, unread, among) if sums and sums.events >= FEWEST_EVENTS else None
        figure = cls(
            id=id,
            name=name,
            events=sums.events if sums else 0,
            points=100 * sums.profit / sums.shares if sums else None,
            range=found,
            sign=sign_of(found),
            waiting=unread.waiting,
            late=unread.late,
            overdue=unread.overdue,
            play_money=play_money,
        )
        figure.sentence = _in_words(figure, calls)
        return figure


def due_at(made_at: datetime, starts_at: datetime | None) -> datetime:
    """Return when a call's later price is taken: after a day, or at its game's start if sooner."""
    is_sooner = starts_at and made_at < starts_at < made_at + WAIT
    return starts_at if starts_at and is_sooner else made_at + WAIT


def days_left(made_at: datetime, starts_at: datetime | None, ends_at: datetime | None) -> float:
    """Return the days in which a market may be decided. A game is not, before it starts."""
    is_before_game = starts_at and starts_at > made_at
    return math.inf if is_before_game or not ends_at else (ends_at - made_at) / WAIT


def expected_variance(price: float, days: float) -> float:
    """Return the variance expected of a day's move.

    A market spends all of its variance by its end, and twice a day's share is allowed for. So a
    run of quiet days, before the one that loses everything, is not taken for skill.
    """
    whole = price * (1 - price)
    return max(_NEWS * whole, _LEAST_MOVE, math.sqrt(2 * whole / max(days, 1))) ** 2


def share_learned(gap_by_move: float, its_squares: float, gap_squared: float) -> float:
    """Return the share of a forecaster's gaps that the market has surely closed, from past sums."""
    shown = (gap_by_move - 2 * math.sqrt(its_squares)) / gap_squared if gap_squared else 0
    return min(max(shown, _LEAST_LEARNED), 1)


def shares_for(side: Side, variance: float, learned: float) -> float:
    """Return a call's weight: the Kelly stake, if the market closes `learned` of the gap."""
    said = min(side.probability, max(side.price, 1 - LEAST_FORECAST))
    log_odds = (1 - learned) * price_logit(side.price) + learned * price_logit(said)
    hoped_for = min(1 / (1 + math.exp(-log_odds)), side.probability)
    return max(hoped_for - side.cost, _TOKEN_EDGE * (side.probability - side.cost), 0) / variance


def shares_for_purchase(cost: float) -> float:
    """Return a real purchase's weight. A near-certain one, which seldom loses, says little."""
    return 2 * cost * (1 - cost)


def margin(sums: Sums, among: int) -> float:
    """Return how far the profit may be from what is to be expected."""
    mean = sums.profit / sums.shares
    seen = sums.profit_squared - 2 * mean * sums.shares_by_profit + mean**2 * sums.shares_squared
    variance = max(seen, _LEAST_VARIANCE * sums.expected_variance)
    return min(
        rate * variance / 2 - math.log(doubt / among) / rate
        for rate, doubt in _DOUBT_AT_RATE.items()
    )


def range_of(sums: Sums, unread: Unread, among: int = 1) -> tuple[float, float]:
    """Return the mean's range in points. An overdue share may turn out to be worth 0 or 1."""
    width, shares = margin(sums, among), sums.shares + unread.overdue_shares
    at_worst = sums.profit - unread.overdue_cost
    low, high = at_worst - width, at_worst + unread.overdue_shares + width
    return 100 * max(low / shares, -1), 100 * min(high / shares, 1)


def sign_of(found: tuple[float, float] | None) -> Sign:
    if found is None or found[0] <= 0 <= found[1]:
        return "unclear"
    return "good" if found[0] > 0 else "bad"


def _in_words(figure: LaterPrice, calls: str) -> str:
    money = " in play money" if figure.play_money else ""
    if figure.points is None:
        parts = [f"The price after {calls}{money} has not been read yet."]
    else:
        way = "their way" if figure.points >= 0 else "against them"
        parts = [
            f"After {calls}{money} the price moved {way} by {abs(figure.points):.1f} points, net "
            f"of costs, over {counted(figure.events, 'event')}{_range_in_words(figure)}"
        ]
    if figure.waiting:
        parts.append(f"Not yet due: {figure.waiting}.")
    if figure.late:
        parts.append(f"Read late, as the venue had no price from the time: {figure.late}.")
    if figure.overdue:
        allowed = ", which widens the range" if figure.range else ""
        parts.append(f"Overdue, and to be read once Oddsmesh runs: {figure.overdue}{allowed}.")
    return " ".join(parts)


def _range_in_words(figure: LaterPrice) -> str:
    if figure.range is None:
        return f"; a range takes {FEWEST_EVENTS}."
    verdict = {
        "good": "That is a good early sign, and earns no stake.",
        "bad": "That is a bad sign.",
        "unclear": "That could be luck.",
    }[figure.sign]
    low, high = figure.range
    return f" ({low:+.1f} to {high:+.1f}). {verdict}"
