"""What each family of markets provides, and the arithmetic that they share."""

import math
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import NamedTuple

from mesh.errors import MeshError
from shared.duel.terms import Brief
from shared.formulas.feeds import Feeds
from shared.specialists.findings import Item


class Declined(MeshError):
    """Raised with the reason that a formula gives no number."""


class Span(NamedTuple):
    low: float = -math.inf
    high: float = math.inf


@dataclass(frozen=True)
class FormulaResult:
    reading: str
    """How the rules were read, for a person to check."""
    probabilities: dict[str, float]
    data_at: datetime


@dataclass
class FormulaEvidence:
    """The data found so far. It reaches the debate even if the formula then declines."""

    evidence: list[Item] = field(default_factory=list)
    missing: dict[str, str] = field(default_factory=dict)
    """Each source that the formula went on without, and why."""


@dataclass(frozen=True)
class Formula:
    name: str
    concerns: Callable[[str], bool]
    """Whether a question is of this family at all."""
    read: Callable[[Brief], object]
    """Parses the rules without calling a source. Raises `Declined` if they are unclear."""
    answer: Callable[[Brief, Feeds, FormulaEvidence], Awaitable[FormulaResult]]
    search: str
    """Words that find some of the family's markets at a venue."""
    samples: Mapping[str, Callable[[Feeds], Awaitable[Sequence[bool]]]]
    """By source, a call that reads a few records and says of each whether it could be used."""


def spreads(deviation: float, unevenness: float) -> list[tuple[float, float]]:
    """Return weights and deviations of a calm, a usual and a wild spell, of the same variance.

    One normal curve has tails that are too thin, for prices and for forecast errors alike.
    """
    spells = [(0.25, math.exp(-unevenness)), (0.5, 1.0), (0.25, math.exp(unevenness))]
    scale = deviation / math.sqrt(sum(weight * size**2 for weight, size in spells))
    return [(weight, size * scale) for weight, size in spells]


def normal_below(z: float) -> float:
    return math.erfc(-z / math.sqrt(2)) / 2


def for_every_outcome(brief: Brief, found: Mapping[str, float], doubt: float) -> dict[str, float]:
    """Return each outcome's probability, giving No what Yes leaves.

    The share `doubt` is spread equally over the outcomes, since data and rules can be wrong.
    """
    rest = 1 - sum(found.values())
    return {
        name: (1 - doubt) * found.get(name, rest) + doubt / len(brief.outcomes)
        for name in brief.outcomes
    }


def in_utc(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M} UTC"
