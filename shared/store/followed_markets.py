"""The markets being followed to their end, and a while past it. Only the bookkeeper writes this."""

import json
from collections.abc import Mapping, Sequence
from datetime import datetime

from pydantic import BaseModel, Json

from shared.clock import Moment, now, stamp
from shared.markets.market import Market
from shared.store.database import Transaction


class Followed(BaseModel):
    market_id: str
    market: Json[Market]
    """The market as it was last read."""
    outcome_ids: Json[dict[str, str | None]]
    """The venue's id for each outcome that was debated, by its case-folded name at that time."""
    spacing: int
    """It is read once in this many rounds."""
    closed_seen_at: Moment | None
    ended_seen_at: Moment | None
    """When its present result was first read."""


class OpenForecast(BaseModel):
    """One outcome that a forecaster has forecast, in a market that is still followed."""

    market_id: str
    event: str
    contract: str | None
    topics: str
    category: str | None
    made_at: Moment
    is_undecided: bool
    """Whether it can earn trust, and its end or its result is still to come."""


async def forecasts_by(tx: Transaction, forecaster: str, at: datetime) -> list[OpenForecast]:
    """Return a forecaster's live forecasts on followed markets, which include every open one."""
    rows = await tx.rows(
        "SELECT market_id, event, contract, topics, category, made_at,"
        " can_earn_trust AND (ends_at > ?2 OR result IS NULL) AS is_undecided"
        " FROM forecast_results WHERE market_id IN (SELECT market_id FROM followed_markets)"
        " AND +forecaster = ?1 AND +mode = 'live'",
        *(forecaster, stamp(at)),
    )
    return [OpenForecast(**row) for row in rows]


async def ends_ahead(tx: Transaction, forecaster: str, at: datetime) -> list[datetime]:
    """Return the future ends of the events that a forecaster has forecast, in forecast order."""
    rows = await tx.rows(
        "SELECT MAX(ends_at) AS ends_at FROM forecasts WHERE can_earn_trust"
        " AND forecaster = ? AND ends_at > ? GROUP BY event ORDER BY MIN(seq)",
        *(forecaster, stamp(at)),
    )
    return [datetime.fromisoformat(row["ends_at"]) for row in rows]


async def follow(tx: Transaction, market: Market, outcome_ids: Mapping[str, str | None]) -> None:
    await tx.rows(
        "INSERT INTO followed_markets (market_id, market, checked_at, outcome_ids)"
        " VALUES (?1, ?2, ?3, ?4) ON CONFLICT (market_id)"
        " DO UPDATE SET spacing = 1, outcome_ids = json_patch(?4, outcome_ids)",
        *(market.ref, market.model_dump_json(), stamp(now()), json.dumps(outcome_ids)),
    )


async def outcome_ids(tx: Transaction, market_id: str) -> dict[str, str | None]:
    row = await tx.row("SELECT outcome_ids FROM followed_markets WHERE market_id = ?", market_id)
    return dict(json.loads(row["outcome_ids"])) if row else {}


async def named(tx: Transaction, market_ids: Sequence[str | None]) -> dict[str, Followed]:
    rows = await tx.rows(
        "SELECT * FROM followed_markets WHERE market_id IN (SELECT value FROM json_each(?))",
        json.dumps(market_ids),
    )
    return {row["market_id"]: Followed.model_validate(row) for row in rows}


async def due(
    tx: Transaction, venue: str, began: datetime, round_s: float, most: int
) -> list[Followed]:
    """Return the markets that were due when a round began, the longest unread first.

    A check that is dated in the future was made before the clock was put back.
    """
    rows = await tx.rows(
        "SELECT * FROM followed_markets WHERE venue = ?1 AND (checked_at > ?2 OR checked_at < ?3"
        " AND (julianday(?3) - julianday(checked_at)) * 86400 >= (spacing - 1) * ?4)"
        " ORDER BY checked_at LIMIT ?5",
        *(venue, stamp(now()), stamp(min(began, now())), round_s, most),
    )
    return [Followed.model_validate(row) for row in rows]


async def note_check(tx: Transaction, followed: Followed, trouble: str | None) -> None:
    seen = followed.model_dump(mode="json", include={"closed_seen_at", "ended_seen_at"})
    await tx.rows(
        "UPDATE followed_markets SET checked_at = ?, trouble = ?, market = ?, spacing = ?,"
        " closed_seen_at = ?, ended_seen_at = ? WHERE market_id = ?",
        *(stamp(now()), trouble, followed.market.model_dump_json(), followed.spacing),
        *(seen["closed_seen_at"], seen["ended_seen_at"], followed.market_id),
    )


async def unfollow(tx: Transaction, market_id: str) -> None:
    await tx.rows("DELETE FROM followed_markets WHERE market_id = ?", market_id)
