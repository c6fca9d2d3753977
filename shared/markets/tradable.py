"""Why a contract cannot be traded, by the same rules on every venue."""

from datetime import datetime, timedelta
from decimal import Decimal
from typing import Literal

from shared.clock import now

Halt = Literal[
    "closed",
    "disputed",
    "proposed",
    "over",
    "in_play",
    "paused",
    "untraded",
    "wide",
    "one_sided",
    "unread",
    "unpriced",
]

WIDEST_SPREAD = Decimal("0.10")
"""The widest spread whose middle is shown as the price, here or on a venue's own site."""
AWAITS_RESULT_FOR = timedelta(days=3)
"""A market that still trades this long after its end was given the wrong date."""

REASONS: dict[Halt, str] = {
    "closed": "it has closed",
    "disputed": "its result is disputed",
    "proposed": "a result has been proposed",
    "over": "its event is over, and it awaits the result",
    "in_play": "its event is in play",
    "paused": "it is not taking orders",
    "untraded": "nobody has traded it, so it has no real price",
    "wide": f"it has no real price: bid and ask are over {WIDEST_SPREAD * 100:.0f} points apart",
    "one_sided": "it has no real price: it lacks a bid or an ask",
    "unread": "its price is read only when it is opened",
    "unpriced": "there is no price to compare with",
}
"""Each halt's wording, the most important first."""


def first_of(*halts: Halt | None) -> Halt | None:
    return next((halt for halt in REASONS if halt in halts), None)


def halt_from_clock(starts_at: datetime | None, ends_at: datetime | None) -> Halt | None:
    """Return the halt that the time implies, if any.

    A game's start decides, since its end date can be its kick-off or a limit for postponement.
    """
    moment = now()
    if starts_at and starts_at > moment:
        return None
    if ends_at and ends_at <= moment and (starts_at or moment - ends_at < AWAITS_RESULT_FOR):
        return "over" if starts_at is None or starts_at < ends_at else "in_play"
    return "in_play" if starts_at else None


def halt_from_quote(bid: Decimal | None, ask: Decimal | None) -> Halt | None:
    """Return the halt that a quote implies, if any. A bid of 0 or an ask of 1 is no offer."""
    if not bid or not ask or ask >= 1:
        return "one_sided"
    return None if is_tight(bid, ask) else "wide"


def is_tight(bid: Decimal | None, ask: Decimal | None) -> bool:
    """Return whether the quote pins the price down. A lone ask of one cent does."""
    return (ask or 1) - (bid or 0) <= WIDEST_SPREAD


def last_trade_within(
    bid: Decimal | None, ask: Decimal | None, last: Decimal | None
) -> Decimal | None:
    return min(max(last, bid or Decimal(0)), ask or Decimal(1)) if last else None


def credible_end(ends_at: datetime | None, *, is_open: bool) -> datetime | None:
    """Return the end date, or None if the market is still open after it."""
    return None if is_open and ends_at and ends_at <= now() else ends_at
