"""Merging the scores of old throws into a few rows, so that no figure made from them changes.

A row holds the means of its `throws`. Rows merge only if every figure treats them alike.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from datetime import datetime, timedelta
from typing import Any

from shared.clock import stamp
from shared.collider.control import Control
from shared.collider.performance import LAYERS, MOST_BASELINE_ROWS, mean_of, windowed

Row = dict[str, Any]
SCORES = ("headline", *LAYERS, "candidate_brier")
_HOURLY_FOR = timedelta(days=31)
_TO_THE_HOUR = len("2000-01-01T00")


def merged(pruned: list[Row], whole: list[Row], control: Control, at: datetime) -> list[Row]:
    """Return the pruned scores, merged.

    `whole` are the scores whose throws are still stored. Both lists are oldest first.
    """
    every = sorted(pruned + whole, key=lambda row: row["throw_seq"])
    in_window = {row["throw_seq"] for row in windowed(every, control.window)}
    starts = (control.baseline_after_seq, control.window.after_seq if control.window else 0)

    def stretch(row: Row) -> tuple[bool, ...]:
        seq = row["throw_seq"]
        return (seq in in_window, *(seq > start for start in starts))

    stretches: dict[str, set[Hashable]] = defaultdict(set)
    for row in every:
        if row["games"] is None:
            stretches[row["game_id"]].add(stretch(row))
    alone = {seq for start in starts for seq in _baseline_rows(every, start)}
    groups: dict[Hashable, list[Row]] = defaultdict(list)
    counted, long_ago = set(), stamp(at - _HOURLY_FOR)
    for row in pruned:
        seq, games = row["throw_seq"], row["games"]
        # A game on both sides of a window's edge counts once on each, so it keeps its name.
        if games is None and len(stretches[row["game_id"]]) == 1:
            games = int(row["game_id"] not in counted)
            counted.add(row["game_id"])
        hour = row["ts"][:_TO_THE_HOUR] if row["ts"] > long_ago else ""
        alike = (stretch(row), hour, *(row[name] is None for name in SCORES))
        groups[seq if games is None or seq in alone else alike].append(row | {"games": games})
    return [rows[0] if len(rows) == 1 else _one_of(rows) for rows in groups.values()]


def _baseline_rows(rows: Sequence[Row], after_seq: int) -> set[int]:
    """Return the first throws after `after_seq`, which a baseline needs unmerged."""
    seen: Counter[str] = Counter()
    needed = set()
    for row in rows:
        if row["throw_seq"] > after_seq and row["headline"] is not None:
            known = [name for name in SCORES if row[name] is not None]
            if any(seen[name] < MOST_BASELINE_ROWS for name in known):
                needed.add(row["throw_seq"])
            seen.update(known)
    return needed


def _one_of(rows: list[Row]) -> Row:
    sums = {name: sum(row[name] for row in rows) for name in ("throws", "games")}
    return rows[-1] | sums | {name: mean_of(rows, name) for name in SCORES}
