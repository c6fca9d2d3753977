"""How often questions of a kind have resolved Yes.

The counts are of 698 resolved market questions in ForecastBench (Karger et al., ICLR 2025, from the
Forecasting Research Institute), sorted by their wording. A test counts them again from that data.
"""

import re
from typing import NamedTuple


class ReferenceClass(NamedTuple):
    name: str
    pattern: str
    resolved: int
    yes: int


CLASSES = (
    ReferenceClass("who will win", r"\b(win|wins|winner|champion\w*|nominee|elected)\b", 183, 22),
    ReferenceClass(
        "whether a figure passes a threshold",
        r"\b(above|below|over|under|exceed\w*|reach|hit|at least"
        r"|more than|less than|fewer than)\b.*\d",
        78,
        12,
    ),
    ReferenceClass("whether something happens by a deadline", r"\b(by|before)\b", 176, 27),
    ReferenceClass("anything but a contest, a threshold or a deadline", "", 261, 65),
)


def class_of(question: str) -> ReferenceClass:
    return next(each for each in CLASSES if re.search(each.pattern, question, re.IGNORECASE))
