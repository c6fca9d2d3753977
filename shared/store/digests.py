"""Stored digests, and what a new one reads of the record. Only the scheduler writes them."""

import json
from datetime import date, datetime
from typing import Any

from shared.clock import stamp
from shared.store.database import Transaction

Row = dict[str, Any]

_ENDED = """SELECT market_id FROM resolutions
    WHERE seq > ?1 AND result IN ('resolved', 'split', 'void')"""
_SCORED = f"""FROM scored_forecasts WHERE market_id IN ({_ENDED})
    AND price IS NOT NULL AND forecaster != 'baseline'"""
_FIRST = f"{_SCORED} AND seq IN (SELECT MIN(seq) {_SCORED} GROUP BY forecaster, market_id)"
"""Each forecaster's first forecast on each of those markets, which is the one that is scored."""
_BACKS = "COALESCE(final - cost_to_back, -1)"
_OPPOSES = "COALESCE(1 - final - cost_to_oppose, -1)"


async def add(tx: Transaction, day: date, digest: str) -> bool:
    """Store a day's digest. Return False if that day has one."""
    sql = "INSERT OR IGNORE INTO digests VALUES (?, ?) RETURNING 1"
    return bool(await tx.rows(sql, day.isoformat(), digest))


async def of_day(tx: Transaction, day: date) -> str | None:
    row = await tx.row("SELECT digest FROM digests WHERE day = ?", day.isoformat())
    return row["digest"] if row else None


async def latest(tx: Transaction) -> str | None:
    row = await tx.row("SELECT digest FROM digests ORDER BY rowid DESC LIMIT 1")
    return row["digest"] if row else None


async def last_entry(tx: Transaction, by: datetime | None = None) -> int:
    if by is None:
        (row,) = await tx.rows("SELECT MAX(seq) AS seq FROM record")
    else:
        (row,) = await tx.rows(
            "SELECT MAX(seq) AS seq FROM (SELECT MAX(seq) AS seq FROM forecasts WHERE made_at <= ?1"
            " UNION ALL SELECT MAX(seq) FROM resolutions WHERE COALESCE(read_at, '') <= ?1)",
            stamp(by),
        )
    return row["seq"] or 0


async def counts_after(tx: Transaction, seq: int) -> tuple[int, int]:
    """Count the live forecasts made, and the markets ended, after entry `seq`."""
    (row,) = await tx.rows(
        "SELECT (SELECT COUNT(DISTINCT seq) FROM forecasts"
        "  WHERE seq > ?1 AND +mode = 'live') AS made,"
        " (SELECT COUNT(DISTINCT market_id) FROM forecasts"
        f"  WHERE market_id IN ({_ENDED}) AND +mode = 'live') AS ended",
        seq,
    )
    return row["made"], row["ended"]


async def scores_after(tx: Transaction, seq: int) -> list[Row]:
    """Return each forecaster's Brier score since `seq`, by its first forecast on each market."""
    return await tx.rows(
        "SELECT forecaster, COUNT(DISTINCT market_id) AS markets,"
        " AVG((final - happened) * (final - happened)) AS brier,"
        f" AVG((price - happened) * (price - happened)) AS price_brier {_FIRST}"
        " GROUP BY forecaster",
        seq,
    )


async def results_after(tx: Transaction, seq: int, most: int) -> list[Row]:
    """Return each market's scored forecast that was furthest from the price, models' first."""
    rows = await tx.rows(
        "SELECT seq, id, market_id, forecaster, outcome, named, final, happened,"
        " final >= price AS backs, IIF(final >= price, price, 1 - price) AS price,"
        f" MAX(ABS(final - price) + (forecaster NOT GLOB '* (formula)')) AS rank {_FIRST}"
        " GROUP BY market_id ORDER BY rank DESC LIMIT ?2",
        *(seq, most),
    )
    return [await _as_written(tx, row) for row in rows]


async def disagreements_after(
    tx: Transaction, seq: int, least: float, at: datetime, most: int
) -> list[Row]:
    """Return each open event's largest disagreement among last forecasts, reviewed ones first."""
    rows = await tx.rows(
        f"""SELECT seq, id, market_id, forecaster, outcome, named, final, NULL AS happened,
            {_BACKS} >= {_OPPOSES} AS backs,
            IIF({_BACKS} >= {_OPPOSES}, cost_to_back, cost_to_oppose) AS price,
            MAX(MAX({_BACKS}, {_OPPOSES}) + (json_extract(named, '$.review') IS NOT NULL)) AS rank
        FROM forecast_results
        WHERE seq IN (SELECT MAX(seq) FROM forecasts WHERE seq > ?1 AND +mode = 'live'
                      GROUP BY forecaster, market_id)
            AND can_earn_trust AND result IS NULL AND ends_at > ?3
            AND MAX({_BACKS}, {_OPPOSES}) >= ?2
        GROUP BY event ORDER BY rank DESC LIMIT ?4""",
        *(seq, least, stamp(at), most),
    )
    return [await _as_written(tx, row) for row in rows]


async def results_read_at(tx: Transaction) -> datetime | None:
    """Return when a market that awaits its result was last read."""
    (row,) = await tx.rows("SELECT MAX(checked_at) AS at FROM followed_markets")
    return datetime.fromisoformat(row["at"]) if row["at"] else None


async def _as_written(tx: Transaction, row: Row) -> Row:
    # A sealed entry is a 32-byte key and a 64-byte signature, and then its envelope's JSON.
    (entry,) = await tx.rows(
        "SELECT substr(sealed, 97) AS text FROM record WHERE seq = ?", row["seq"]
    )
    payload = json.loads(entry["text"])["payload"]
    names = (each["name"] for each in payload.get("outcomes", []))
    name = next((each for each in names if each.casefold() == row["outcome"]), row["outcome"])
    return row | {"question": payload["question"], "outcome": name}
