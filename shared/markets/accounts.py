"""What an account holds, at a venue that lets anybody read it."""

from dataclasses import dataclass, field
from typing import Protocol

from mesh.text import counted, quoted
from shared.markets.positions import DUST_SHARES, MOST_HOLDINGS, Account, Lot
from shared.markets.purchases import Purchase


@dataclass
class Statement:
    """What an account or a file holds."""

    lots: list[Lot] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    """Each row that could not be used, and why."""
    notes: list[str] = field(default_factory=list)
    purchases: list[Purchase] = field(default_factory=list)
    """What was bought, whether or not it is still held."""

    def note_left_out(self, count: int, what: str) -> None:
        if count:
            self.notes.append(f"Left out {counted(count, 'position')} {what}.")

    def drop_dust(self) -> None:
        kept = [lot for lot in self.lots if lot.shares >= DUST_SHARES]
        self.note_left_out(len(self.lots) - len(kept), "of less than one share")
        self.lots = kept

    def keep_the_largest(self) -> None:
        self.lots.sort(key=lambda lot: -(lot.cost or 0))
        why = f"it is beyond the {MOST_HOLDINGS} positions that cost most"
        self.skipped += (f"{lot.where}: {why}" for lot in self.lots[MOST_HOLDINGS:])
        del self.lots[MOST_HOLDINGS:]


class Accounts(Protocol):
    async def find(self, name: str) -> Account:
        """Return the account of this name. Raises a `MeshError` if the venue knows none."""

    async def statement(self, id: str) -> Statement:
        """Return all that an account holds, or raise.

        A part would look as if the rest were sold.
        """

    async def purchases(self, id: str) -> list[Purchase]:
        """Return an account's latest purchases, as `purchases_in` gives them."""


def titled(title: object) -> str:
    """Return a market's title in quotes, to say which position is meant."""
    return quoted(str(title or "untitled"))
