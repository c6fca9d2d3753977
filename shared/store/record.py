"""The record, and the tables that repeat its figures. Only the bookkeeper writes these."""

import json
from datetime import datetime
from typing import Any

from mesh.identity import Identity
from shared.clock import now, stamp
from shared.protocol.chain import NO_PREVIOUS, chained, projection
from shared.protocol.record import Entry, Resolution
from shared.store.database import Transaction

MOVE_WINDOWS = {1: 2, 7: 9}
"""A price counts as the one after so many days if it was read before so many."""


async def has(tx: Transaction, type: str, subject: str) -> bool:
    return bool(await tx.row("SELECT 1 FROM record WHERE type = ? AND subject = ?", type, subject))


async def append(
    tx: Transaction, keeper: Identity, entry: Entry, sealed: bytes, author: str
) -> bool:
    """False if the record already has this entry."""
    if await has(tx, entry.type, entry.subject):
        return False
    last = await tx.row("SELECT seq, hash FROM record ORDER BY seq DESC LIMIT 1")
    seq, previous = (last["seq"] + 1, last["hash"]) if last else (1, NO_PREVIOUS)
    await tx.insert("record", **chained(keeper, seq, previous, entry, sealed))
    for table, row in projection(seq, entry, author):
        await tx.insert(table, **row)
    return True


async def latest_resolution(tx: Transaction, market_id: str) -> Resolution | None:
    row = await tx.row(
        "SELECT sealed FROM resolutions JOIN record USING (seq) WHERE market_id = ?", market_id
    )
    return Resolution.model_validate(json.loads(row["sealed"][96:])["payload"]) if row else None


async def resolved_for(tx: Transaction, model: str) -> list[tuple[float, float, int]]:
    """What a model's trust rests on: its first forecast on each market that a venue resolved."""
    rows = await tx.rows(
        "SELECT MIN(seq), price, judge, happened FROM scored_forecasts"
        " WHERE model = ? AND price IS NOT NULL AND NOT is_self_reported GROUP BY counts_as",
        model,
    )
    return [(row["price"], row["judge"], row["happened"]) for row in rows]


async def yes_rate(tx: Transaction, category: str) -> tuple[int, int]:
    """How many yes-or-no markets of a category have resolved here, and how many to Yes."""
    (row,) = await tx.rows(
        "SELECT COUNT(*) AS resolved, COALESCE(SUM(happened), 0) AS yes FROM (SELECT happened"
        " FROM scored_forecasts WHERE category = ? COLLATE NOCASE AND outcome = 'yes'"
        " AND NOT is_self_reported GROUP BY counts_as)",
        category,
    )
    return row["resolved"], row["yes"]


async def scored(tx: Transaction) -> list[dict[str, Any]]:
    return await tx.rows(
        "SELECT counts_as, category, model, prompt_sha256, judge, price, blend, bull_opening,"
        " bear_opening, mine, happened, is_self_reported FROM scored_forecasts ORDER BY seq"
    )


async def happened(tx: Transaction, forecast_id: str) -> int | None:
    row = await tx.row(
        "SELECT happened FROM scored_forecasts WHERE id = ? AND NOT is_self_reported", forecast_id
    )
    return row["happened"] if row else None


async def outcomes_forecast(tx: Transaction, market_id: str) -> list[str]:
    rows = await tx.rows("SELECT DISTINCT outcome FROM forecasts WHERE market_id = ?", market_id)
    return [row["outcome"] for row in rows]


async def first_named(tx: Transaction, market_id: str) -> dict[str, datetime]:
    """When each of a market's outcomes was first forecast or bet on, by its case-folded name."""
    rows = await tx.rows(
        "SELECT outcome, made_at FROM forecasts WHERE market_id = ?1 AND mode = 'live' UNION"
        " SELECT outcome, opened_at FROM positions WHERE market_id = ?1 ORDER BY made_at DESC",
        market_id,
    )
    return {row["outcome"].casefold(): datetime.fromisoformat(row["made_at"]) for row in rows}


async def tally(tx: Transaction) -> dict[str, int]:
    """Forecasts by what has become of them."""
    rows = await tx.rows(
        """
        SELECT CASE
            WHEN mode != 'live' THEN mode
            WHEN result IS NULL THEN 'awaiting a result'
            WHEN result != 'resolved' THEN result
            WHEN NOT was_in_time THEN 'made after the close'
            WHEN is_self_reported THEN 'self-reported'
            WHEN untradable IS NOT NULL THEN 'not tradable'
            WHEN price IS NULL THEN 'resolved with no price'
            ELSE 'resolved' END AS fate, COUNT(*) AS count
        FROM forecast_results GROUP BY fate
        """
    )
    return {row["fate"]: row["count"] for row in rows}


async def troubled(tx: Transaction) -> dict[str, str]:
    """The markets whose results cannot be read yet, and why."""
    rows = await tx.rows("SELECT market_id, trouble FROM followed_markets WHERE trouble NOT NULL")
    return {row["market_id"]: row["trouble"] for row in rows}


async def note_moves(tx: Transaction, market_id: str, outcome: str, price: float) -> None:
    for days, before in MOVE_WINDOWS.items():
        await tx.rows(
            "INSERT OR IGNORE INTO price_moves SELECT seq, ?1, ?2 FROM forecasts"
            " WHERE market_id = ?3 AND outcome = ?4 AND mode = 'live'"
            " AND julianday(?5) - julianday(made_at) BETWEEN ?1 AND ?6",
            *(days, price, market_id, outcome, stamp(now()), before),
        )


async def moves(tx: Transaction) -> list[dict[str, Any]]:
    """For 1 and 7 days: how often, and how far, the price went the judge's way."""
    return await tx.rows(
        """
        SELECT days, COUNT(*) AS n, SUM(move > 0) AS toward, SUM(move < 0) AS away,
               100 * AVG(move) AS mean_points_toward
        FROM (SELECT MIN(seq), days, (price_moves.price - forecasts.price)
                     * CASE WHEN judge > forecasts.price THEN 1 ELSE -1 END AS move
              FROM price_moves JOIN forecast_results AS forecasts ON seq = forecast_seq
              WHERE model != 'baseline' AND was_open AND untradable IS NULL
                  AND judge != forecasts.price
              GROUP BY counts_as, days)
        GROUP BY days
        """
    )
