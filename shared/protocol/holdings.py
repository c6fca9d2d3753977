"""What the trader really holds. The bookkeeper keeps it, apart from the record."""

import math
import re
from typing import Literal

from pydantic import Field

from mesh.message import Message
from shared.markets.positions import MOST_HOLDINGS, Lot
from shared.markets.purchases import Purchase
from shared.names import BOOKKEEPER, OPERATOR, SCHEDULER

BY_HAND = "by hand"
_MOST_NAMED = 200


class SetHoldings(Message):
    senders = frozenset({OPERATOR})
    type: Literal["set_holdings"] = "set_holdings"
    source: str = Field(min_length=1, max_length=100)
    """The source to replace.

    `BY_HAND` changes only the sides given. Any other loses what it had, unless a lot fails.
    """
    lots: list[Lot] = Field(max_length=MOST_HOLDINGS)
    purchases: list[Purchase] = Field([], max_length=MOST_HOLDINGS)
    in_doubt: list[str] = []
    """Markets whose earlier holdings stay, because the file cannot show that they are gone."""
    skipped: list[str] = []
    notes: list[str] = []


class FollowAccount(Message):
    senders = frozenset({OPERATOR})
    type: Literal["follow_account"] = "follow_account"
    account: str = Field(max_length=2000)


class RemoveHoldings(Message):
    """A request to remove all matching holdings. With only a source, the source goes too."""

    senders = frozenset({OPERATOR})
    type: Literal["remove_holdings"] = "remove_holdings"
    source: str | None = None
    market_ids: list[str] | None = None
    side: str | None = None


class RefreshHoldings(Message):
    senders = frozenset({OPERATOR})
    type: Literal["refresh_holdings"] = "refresh_holdings"


class RepriceHoldings(Message):
    """Says that these markets have moved, so that their holdings are priced before the round."""

    senders = frozenset({SCHEDULER})
    type: Literal["reprice_holdings"] = "reprice_holdings"
    market_ids: list[str]


class HoldingsChanged(Message):
    senders = frozenset({BOOKKEEPER})
    type: Literal["holdings_changed"] = "holdings_changed"
    source: str | None = None
    stored: int = 0
    removed: int = 0
    """How many holdings were removed or replaced."""
    skipped: list[str] = []
    notes: list[str] = []


def in_brief(skipped: list[str]) -> list[str]:
    """Sort reasons by line number, and cut them to what fits a message and a screen."""

    def line(why: str) -> float:
        found = re.match(r"line (\d+):", why)
        return int(found[1]) if found else math.inf

    named = sorted(skipped, key=line)
    if len(named) <= _MOST_NAMED:
        return named
    return [*named[: _MOST_NAMED - 1], f"and {len(named) - _MOST_NAMED + 1:,} more"]


MESSAGES = (
    SetHoldings,
    FollowAccount,
    RemoveHoldings,
    RefreshHoldings,
    RepriceHoldings,
    HoldingsChanged,
)
