"""The prices and moves of what is held or watched. Only the scheduler writes these tables."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Literal

from pydantic import BaseModel

from shared.clock import Moment, stamp
from shared.markets.moves import Marks, Move, PriceRange
from shared.markets.tradable import Halt
from shared.money import Amount, Share
from shared.store.database import Transaction
from shared.version import VERSION

SEARCH_PREFIX = "move-"
"""What begins the id under which a search for a move's reason is booked."""
_KEPT = timedelta(days=31)


class FollowedSide(BaseModel):
    """What was last seen of a side that is held or watched."""

    read_at: Moment
    price: Share | None = None
    halt: Halt | None = None
    real_shares: Amount = Decimal(0)
    """The shares that are held in real money."""
    range: PriceRange | None = None
    has_untold_move: bool = False
    """A move is confirmed, but its alert is held back as too soon after another, or a repeat."""
    marks: Marks = []
    resumed_at: Moment | None = None
    """When it was read again after a long gap. For a day then, its day's change is unknown."""
    told_of_close: Moment | None = None
    """The closing time that the trader has been told of."""
    redeem_due_at: Moment | None = None
    """When its winnings are to be told of, if they are still in the account."""
    is_told_to_redeem: bool = False


class SideMove(Move):
    key: str
    market_id: str
    question: str
    side: str
    shares: Amount
    """The shares that were held. It is 0 if the side is only watched."""
    play_money: bool

    @property
    def gain(self) -> Decimal:
        return self.shares * self.change


class EventMove(BaseModel):
    """The sides of one event that moved together."""

    id: str
    """The id of its alert."""
    event_id: str
    """Its event. The sides that go to a watch's own webhook count as an event of their own."""
    at: Moment
    sides: list[SideMove]
    """The one that matters most comes first."""
    search: Literal["none", "due", "asked", "done"] = "none"
    """How far the search for its reason has got."""
    reason: str | None = None
    """What that search found, or why it found nothing."""

    @property
    def gain_usd(self) -> Decimal:
        return sum((each.gain for each in self.sides if not each.play_money), Decimal(0))


async def followed(tx: Transaction) -> dict[str, FollowedSide]:
    rows = await tx.rows("SELECT key, side FROM followed_sides")
    return {row["key"]: FollowedSide.model_validate_json(row["side"]) for row in rows}


async def save_side(tx: Transaction, key: str, side: FollowedSide) -> None:
    await tx.rows(
        "INSERT INTO followed_sides VALUES (?1, ?2) ON CONFLICT DO UPDATE SET side = ?2",
        *(key, side.model_dump_json()),
    )


async def forget_sides(tx: Transaction, keys: Iterable[str]) -> None:
    for key in keys:
        await tx.rows("DELETE FROM followed_sides WHERE key = ?", key)


async def rules(tx: Transaction) -> dict[str, str]:
    """Return each followed side's rules, if this release read them."""
    rows = await tx.rows("SELECT key, rules FROM followed_rules WHERE release = ?", VERSION)
    return {row["key"]: row["rules"] for row in rows}


async def save_rules(tx: Transaction, key: str, text: str) -> None:
    await tx.rows("INSERT OR REPLACE INTO followed_rules VALUES (?, ?, ?)", key, VERSION, text)


async def save(tx: Transaction, move: EventMove) -> None:
    await tx.rows("DELETE FROM moves WHERE made_at < ?", stamp(move.at - _KEPT))
    await tx.rows(
        "INSERT INTO moves VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET move = ?3",
        *(move.id, stamp(move.at), move.model_dump_json()),
    )


async def note_search(tx: Transaction, id: str, search: str, reason: str | None = None) -> None:
    await tx.rows(
        "UPDATE moves SET move = json_set(move, '$.search', ?, '$.reason', ?) WHERE id = ?",
        *(search, reason, id),
    )


async def since(tx: Transaction, moment: datetime) -> list[EventMove]:
    """Return the moves made after a moment, newest first."""
    rows = await tx.rows(
        "SELECT move FROM moves WHERE made_at > ? ORDER BY made_at DESC, rowid DESC", stamp(moment)
    )
    return [EventMove.model_validate_json(row["move"]) for row in rows]
