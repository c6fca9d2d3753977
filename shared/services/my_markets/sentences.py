"""Moves and other news of the trader's markets, as sentences."""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from decimal import Decimal

from mesh.text import counted, quoted
from shared.clock import now
from shared.config.venues import VENUES
from shared.duel.advice import cents, sentences
from shared.markets.moves import Move
from shared.services.my_markets.entries import MySide
from shared.store.holdings import HoldingSource
from shared.store.moves import EventMove, SideMove

_NAMED = 3


def span_in_words(span: timedelta) -> str:
    minutes = max(round(span / timedelta(minutes=1)), 1)
    if minutes < 90:
        return counted(minutes, "minute")
    hours = round(minutes / 60)
    return counted(hours, "hour") if hours < 48 else counted(round(hours / 24), "day")


def money(amount: Decimal, *, is_play: bool = False) -> str:
    return f"{abs(amount):,.0f} in play money" if is_play else f"${abs(amount):,.2f}"


def up_or_down(gain: Decimal, *, is_play: bool = False) -> str:
    return f"{'down' if gain < 0 else 'up'} {money(gain, is_play=is_play)}"


def shares_in_words(shares: Decimal) -> str:
    return f"{shares:,.2f}".removesuffix(".00")


def first_few(items: Sequence[str], most: int = _NAMED) -> str:
    """Return the first items as sentences, and a count of the rest."""
    return sentences(*items[:most], f"And {len(items) - most} more" if items[most:] else None)


def closing_in_words(question: str, closes_at: datetime, position: str | None) -> str:
    return sentences(f"{quoted(question)} closes in {span_in_words(closes_at - now())}", position)


def redeeming_in_words(venue: str, usd: Decimal | None) -> str | None:
    """Return what to do about winnings, at a venue that does not pay them by itself."""
    spec = VENUES.get(venue)
    return f"Redeem {money(usd)} at {spec.title}" if usd and spec and spec.needs_redeeming else None


def winnings_in_words(side: MySide, sources: Mapping[str, HoldingSource]) -> str | None:
    """Return what to do about a side's winnings, if they still lie in a followed account."""
    followed = [e for e in side.held if e.source in sources and sources[e.source].account]
    if not (side.is_paid and followed):
        return None
    words = redeeming_in_words(side.market.venue, side.at_stake_usd)
    return words and f"{words} for your {side.side} on {quoted(side.market.question)}"


def held_in_words(side: MySide) -> str | None:
    return f"You hold {shares_in_words(side.shares)} {side.side}" if side.held else None


def change_in_words(side: str, move: Move) -> str:
    """Return a clause such as "Yes fell from 73 to 39 cents in 5 minutes"."""
    verb, start = "fell" if move.change < 0 else "rose", cents(move.from_price).split()[0]
    span = span_in_words(move.ended_at - move.began_at)
    # "No rose" reads as a flower.
    subject = "The price of No" if side == "No" else side
    return f"{subject} {verb} from {start} to {cents(move.to_price)} in {span}"


def move_in_words(move: EventMove) -> str:
    real = [each for each in move.sides if each.shares and not each.play_money]
    total = f"In all, you are {up_or_down(move.gain_usd)} on this event" if real[1:] else None
    return sentences(first_few([*map(_side_in_words, move.sides)]), total)


def _side_in_words(move: SideMove) -> str:
    change = f"{quoted(move.question)} {change_in_words(move.side, move)}"
    if not move.shares:
        return change
    gain = up_or_down(move.gain, is_play=move.play_money)
    held = "share is" if move.shares == 1 else "shares are"
    return f"{change}, so your {shares_in_words(move.shares)} {held} {gain}"
