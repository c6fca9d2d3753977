"""The record, and the markets being followed to their end. Only the bookkeeper writes these."""

from datetime import datetime
from typing import Any

from pydantic import BaseModel, Json

from mesh.identity import Identity
from shared.clock import Moment, now, stamp
from shared.markets.market import Market
from shared.protocol.chain import NO_PREVIOUS, chained, projection
from shared.protocol.record import Entry
from shared.store.database import Transaction

MOVE_WINDOWS = {1: 2, 7: 9}
"""A price counts as the one after so many days if it was read before so many."""


class Followed(BaseModel):
    market_id: str
    market: Json[Market]
    closed_seen_at: Moment | None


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
    if insertion := projection(seq, entry, author):
        await tx.insert(insertion[0], **insertion[1])
    return True


async def resolved_for(tx: Transaction, model: str) -> list[tuple[float, float, int]]:
    """What a model's trust rests on: its first forecast on each market that a venue resolved."""
    rows = await tx.rows(
        "SELECT MIN(seq), price, judge, happened FROM scored_forecasts"
        " WHERE model = ? AND price IS NOT NULL AND NOT is_self_reported GROUP BY market_id",
        model,
    )
    return [(row["price"], row["judge"], row["happened"]) for row in rows]


async def yes_rate(tx: Transaction, category: str) -> tuple[int, int]:
    """How many yes-or-no markets of a category have resolved here, and how many to Yes."""
    (row,) = await tx.rows(
        "SELECT COUNT(*) AS resolved, COALESCE(SUM(happened), 0) AS yes FROM (SELECT happened"
        " FROM scored_forecasts WHERE category = ? COLLATE NOCASE AND outcome = 'yes'"
        " AND NOT is_self_reported GROUP BY market_id)",
        category,
    )
    return row["resolved"], row["yes"]


async def scored(tx: Transaction) -> list[dict[str, Any]]:
    return await tx.rows(
        "SELECT market_id, category, model, prompt_sha256, judge, price, blend, bull_opening,"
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


async def tally(tx: Transaction) -> dict[str, int]:
    """Forecasts by what has become of them."""
    rows = await tx.rows(
        """
        SELECT CASE
            WHEN mode != 'live' THEN mode
            WHEN result IS NULL THEN 'awaiting a result'
            WHEN result != 'resolved' THEN result
            WHEN NOT was_open OR forecasts.seq > resolutions.seq OR made_at >= closed_at
                THEN 'made after the close'
            WHEN is_self_reported THEN 'self-reported'
            WHEN price IS NULL THEN 'resolved with no price'
            ELSE 'resolved' END AS fate, COUNT(*) AS count
        FROM forecasts LEFT JOIN resolutions USING (market_id) GROUP BY fate
        """
    )
    return {row["fate"]: row["count"] for row in rows}


async def follow(tx: Transaction, market: Market) -> None:
    await tx.rows(
        "INSERT OR IGNORE INTO followed_markets (market_id, market, checked_at) VALUES (?, ?, ?)",
        *(market.ref, market.model_dump_json(), stamp(now())),
    )


async def due_for_a_check(tx: Transaction, checked_before: datetime, most: int) -> list[Followed]:
    """A check that is dated in the future was made before the clock was put back."""
    rows = await tx.rows(
        "SELECT * FROM followed_markets WHERE checked_at NOT BETWEEN ? AND ?"
        " ORDER BY checked_at LIMIT ?",
        *(stamp(checked_before), stamp(now()), most),
    )
    return [Followed.model_validate(row) for row in rows]


async def note_check(
    tx: Transaction, market_id: str, quote: Market | None, trouble: str | None
) -> None:
    await tx.rows(
        "UPDATE followed_markets SET checked_at = ?2, trouble = ?3, market = COALESCE(?4, market),"
        " closed_seen_at = CASE ?5 WHEN 'open' THEN NULL WHEN 'closed'"
        " THEN COALESCE(closed_seen_at, ?2) ELSE closed_seen_at END WHERE market_id = ?1",
        *(market_id, stamp(now()), trouble),
        *((quote.model_dump_json(), quote.status) if quote else (None, None)),
    )


async def unfollow(tx: Transaction, market_id: str) -> None:
    await tx.rows("DELETE FROM followed_markets WHERE market_id = ?", market_id)


async def troubled(tx: Transaction) -> dict[str, str]:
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
              FROM price_moves JOIN forecasts ON seq = forecast_seq
              WHERE model != 'baseline' AND was_open AND judge != forecasts.price
              GROUP BY market_id, days)
        GROUP BY days
        """
    )
