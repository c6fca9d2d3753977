"""What a venue's counter shows for the window that a market is settled on."""

from dataclasses import dataclass
from datetime import date, datetime


@dataclass(frozen=True)
class Count:
    total: int
    starts_at: datetime
    ends_at: datetime
    by_day: dict[date, int]
