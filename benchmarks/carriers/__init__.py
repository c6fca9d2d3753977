"""Ways to carry a message. Each module has a `broker`, a `sender` and a `receiver`."""

from dataclasses import dataclass, field
from pathlib import Path

TEXT = "x" * 1024


@dataclass(frozen=True)
class Case:
    carrier: str
    pairs: int = 1
    """Of a sender and a receiver, each with a key and a connection of its own."""
    syncs: bool = True
    """Whether our mailbox syncs the disk at each commit, as it does in the product."""
    stored_rows: int = 0
    folder: Path = field(default=Path(), repr=False)
    port: int = field(default=0, repr=False)

    def names(self, role: str) -> list[str]:
        return [f"{role}{number}" for number in range(self.pairs)]
