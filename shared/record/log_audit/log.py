"""A log's rows, as columns. A figure that a row lacks is NaN, and a text is empty."""

import unicodedata
from dataclasses import dataclass, field, fields, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from shared.scoring.wealth import Floats

Places = NDArray[np.intp]
Flags = NDArray[np.bool_]
Texts = NDArray[np.object_]

VOID = -1.0
"""The result of a row whose market returned its stakes, or ended with no winner."""


@dataclass
class Log:
    where: Texts
    """Each row's place in the file, such as `line 7`."""
    probability: Floats
    price: Floats
    bid: Floats
    ask: Floats
    result: Floats
    """1 if the outcome happened, 0 if not, `VOID`, or NaN while it is open."""
    time: Floats
    starts: Floats
    ends: Floats
    """Like `time` and `starts`, in seconds."""
    forecaster: Texts
    market: Texts
    outcome: Texts
    question: Texts
    event: Texts
    category: Texts
    venues_event: Texts
    is_price_looked_up: Flags
    columns: frozenset[str]
    """The columns that the file has."""
    skipped: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.where)

    @property
    def has_quotes(self) -> bool:
        """Whether the file has columns for both the bid and the ask."""
        return {"bid", "ask"} <= self.columns

    def rows(self, chosen: Places | Flags) -> Self:
        columns = ((each.name, getattr(self, each.name)) for each in fields(self))
        arrays = {name: each[chosen] for name, each in columns if isinstance(each, np.ndarray)}
        return replace(self, **arrays)  # type: ignore[arg-type]

    def without(self, reasons: dict[int, str]) -> Self:
        """Return the log less some rows, each of which is listed as skipped."""
        self.skipped += (f"{self.where[row]}: {why}" for row, why in sorted(reasons.items()))
        return self.rows(np.delete(np.arange(len(self)), [*reasons])) if reasons else self


def folded_label(text: str) -> str:
    """Return a label in one spelling, so that `Sports`, `SPORTS` and `sports.` are the same."""
    return unicodedata.normalize("NFKC", text).casefold().rstrip(".")


def groups(texts: Texts) -> dict[str, Places]:
    """Return the rows of each distinct text, in the order that they first appear."""
    found: dict[str, list[int]] = {}
    for row, text in enumerate(texts.tolist()):
        found.setdefault(text, []).append(row)
    return {text: np.array(rows) for text, rows in found.items()}
