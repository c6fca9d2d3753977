"""What an export's stamps show of when its forecasts were made."""

import sqlite3
from base64 import b64decode
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime

from pydantic import BaseModel, Field

from shared.clock import stamp
from shared.record.export_lines import StampLine
from shared.record.forecaster_trust import Row, Standing, trust_by_forecaster
from shared.record.timestamps import GARBLED, OTHER_HASH, UNKNOWN_ROOT, BadStamp, Roots, read_stamp
from shared.scoring.trust import Bar
from shared.store.record import CALLS
from shared.store.stamps import DATED

_SIDES = (("backed_worth", "cost_to_back"), ("opposed_worth", "cost_to_oppose"))


class RefusedStamp(BaseModel):
    entry: int
    why: str


class TimeShown(BaseModel):
    stamps: dict[str, int]
    """How many stamps count, by authority."""
    refused: list[RefusedStamp]
    forecasts: int
    """The number of live forecasts."""
    predating: int
    """How many are shown to have been made before their market's end."""
    trust: dict[str, Standing]
    """Each forecaster's standing on the predating forecasts alone."""
    proven: list[str]
    """The forecasters whose proof owes nothing to their owner's word for the time."""
    dates: dict[int, str] = Field({}, exclude=True)
    """When each predating forecast was stamped, by its entry."""


class TimeProver:
    """Checks an export's stamps, in the verifier's database, which has a store's tables."""

    def __init__(self, db: sqlite3.Connection, roots: Roots) -> None:
        self._db = db
        self._roots = roots
        self._counted: Counter[str] = Counter()
        self._refused: list[RefusedStamp] = []

    def take(self, line: StampLine | None, seq: int, head: str) -> None:
        """Count a stamp for the entry that it follows, or note why it is refused."""
        try:
            if line is None:
                raise BadStamp(GARBLED)
            if (line.entry, line.hash) != (seq, head):
                raise BadStamp(OTHER_HASH)
            found = read_stamp(b64decode(line.stamp), bytes.fromhex(head), self._roots)
            if not found.is_trusted:
                raise BadStamp(UNKNOWN_ROOT)
        except BadStamp as fault:
            self._refused.append(RefusedStamp(entry=seq, why=str(fault)))
            return
        self._counted[found.authority] += 1
        self._db.execute(
            "INSERT INTO stamps VALUES (?1, ?2, '', 1, '')"
            " ON CONFLICT DO UPDATE SET stamped_at = MIN(stamped_at, ?2)",
            [seq, stamp(found.at)],
        )

    def shown(
        self, bar: Bar, outside_names: Sequence[str], at: datetime, on_all: Mapping[str, Standing]
    ) -> TimeShown:
        forecasts, dates = 0, {}
        for row in self._db.execute(DATED):
            forecasts += 1
            if row["predates"]:
                dates[row["seq"]] = row["stamped_at"]
        calls = (row for row in self._db.execute(CALLS) if row["seq"] in dates)
        trusts = trust_by_forecaster(calls, bar, outside_names, at)
        proven = [name for name in trusts if trusts[name].is_proven and on_all[name].proven]
        if proven and len(dates) < forecasts:
            at_worst = trust_by_forecaster(
                self._with_no_undated_gain(dates), bar, outside_names, at
            )
            proven = [name for name in proven if at_worst[name].is_proven]
        return TimeShown(
            stamps=self._counted,
            refused=self._refused,
            forecasts=forecasts,
            predating=len(dates),
            trust={name: Standing.of(trust, name) for name, trust in trusts.items()},
            proven=proven,
            dates=dates,
        )

    def _with_no_undated_gain(self, dates: Mapping[int, str]) -> Iterator[Row]:
        """Yield the calls from the first stamped one on, with no gain for any unstamped one.

        Otherwise an owner could leave out the losers' stamps, and add winners after the fact.
        """
        first = min(dates)
        for row in self._db.execute(CALLS):
            if row["seq"] in dates:
                yield row
            elif row["seq"] > first:
                figures = dict(row)
                for worth, cost in _SIDES:
                    figures[worth] = figures[worth] and min(figures[worth], figures[cost] or 0)
                yield tuple(figures.values())
