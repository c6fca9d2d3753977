"""The record, and the tables that repeat its figures. Only the bookkeeper writes these."""

import json
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any, NamedTuple

from mesh.identity import Identity
from shared.clock import now, stamp
from shared.protocol.chain import NO_PREVIOUS, chained, projection
from shared.protocol.record import Entry, Forecast, Resolution
from shared.store import later_prices
from shared.store.database import Transaction

_LONGEST_READ = timedelta(minutes=1)
"""A reader may see a market's end pass, and not yet the price that was marked just before it."""

_SECONDS = "ROUND((julianday({}) - 2440587.5) * 86400000) / 1000".format
_FIRST_READ = """COALESCE(
    (SELECT read_at FROM first_results WHERE first_results.market_id = call.market_id), read_at)"""
_CALL = f"""claim, event, topics, {_SECONDS("made_at")} AS made_s, {_SECONDS("ends_at")} AS ends_s,
    final, price, cost_to_back, cost_to_oppose,
    IIF(result IS NULL, 9e999, {_SECONDS(_FIRST_READ)}) AS settled_s"""
"""A `Call`'s fields, in its order. 9e999 is SQL for infinity."""
_FOR_MONEY = "NOT play_money"
"""Beating a play-money price earns no stake in dollars."""
_CALLS = f"""SELECT {_CALL}, backed_worth, opposed_worth, seq, forecaster
    FROM calls AS call WHERE {_FOR_MONEY}"""
CALLS = f"{_CALLS} ORDER BY forecaster, row"
_NEXT_FORECASTER = f"""(SELECT forecaster FROM forecasts INDEXED BY forecasts_that_bet
    WHERE can_earn_trust AND {_FOR_MONEY} AND forecaster > name ORDER BY forecaster LIMIT 1)"""
_NAMES = f"""WITH RECURSIVE names (name) AS (
    SELECT '' UNION ALL SELECT {_NEXT_FORECASTER} FROM names WHERE name IS NOT NULL)"""
FORECASTERS = f"""{_NAMES}
    SELECT COUNT(DISTINCT IIF(name GLOB '* (outside)', 'outside', name)) - 1 AS count FROM names"""
"""A count of forecasters that skips through the index. All the outside names are one."""
SCORED = f"""SELECT {_CALL}, happened, seq, forecaster, counts_as, category, prompt_sha256, blend,
    named, is_self_reported FROM scored_forecasts AS call ORDER BY row"""
FORECASTS_MADE = """SELECT forecaster, COUNT(DISTINCT seq) FROM forecasts WHERE mode = 'live'
    GROUP BY forecaster"""


class Scored(NamedTuple):
    """One outcome of a forecast that is scored. It begins as a `Call` does."""

    claim: str
    event: str
    topics: str
    made_s: float
    ends_s: float | None
    final: float
    price: float | None
    cost_to_back: float | None
    cost_to_oppose: float | None
    settled_s: float
    happened: int
    seq: int
    forecaster: str
    counts_as: str
    category: str | None
    prompt_sha256: str | None
    blend: float | None
    named: str
    """JSON: every probability, by its name."""
    is_self_reported: int


async def has(tx: Transaction, type: str, subject: str) -> bool:
    return bool(await tx.row("SELECT 1 FROM record WHERE type = ? AND subject = ?", type, subject))


async def append(
    tx: Transaction, keeper: Identity, entry: Entry, sealed: bytes, author: str
) -> bool:
    """Append an entry. Return False if the record already has it."""
    if await has(tx, entry.type, entry.subject):
        return False
    last = await tx.row("SELECT seq, hash FROM record ORDER BY seq DESC LIMIT 1")
    seq, previous = (last["seq"] + 1, last["hash"]) if last else (1, NO_PREVIOUS)
    await tx.insert("record", **chained(keeper, seq, previous, entry, sealed))
    for table, row in projection(seq, entry, author):
        await tx.insert(table, **row)
    if isinstance(entry, Forecast):
        await later_prices.add_forecast(tx, seq, entry)
    return True


async def latest_resolution(tx: Transaction, market_id: str) -> Resolution | None:
    row = await tx.row(
        "SELECT sealed FROM resolutions JOIN record USING (seq) WHERE market_id = ?", market_id
    )
    return Resolution.model_validate(json.loads(row["sealed"][96:])["payload"]) if row else None


async def count_forecasters(tx: Transaction) -> int:
    (row,) = await tx.rows(FORECASTERS)
    return int(row["count"])


async def forecasters_that_bet(tx: Transaction) -> list[str]:
    return [name for (name,) in await tx.tuples(f"{_NAMES} SELECT name FROM names") if name]


async def calls_of(tx: Transaction, forecaster: str) -> list[Any]:
    """Return one forecaster's rows of `CALLS`."""
    query = f"{_CALLS} AND forecaster = ? AND mode = 'live' ORDER BY seq, row"
    return await tx.tuples(query, forecaster)


async def last_forecast_of(tx: Transaction, forecaster: str) -> int | None:
    query = "SELECT MAX(seq) AS seq FROM forecasts WHERE forecaster = ? AND mode = 'live'"
    (row,) = await tx.rows(query, forecaster)
    return row["seq"] or None


async def last_forecast(tx: Transaction) -> int | None:
    (row,) = await tx.rows("SELECT MAX(seq) AS seq FROM forecasts")
    return row["seq"] or None


async def last_result(tx: Transaction) -> int | None:
    (row,) = await tx.rows("SELECT MAX(seq) AS seq FROM resolutions")
    return row["seq"] or None


async def wealth_revision(tx: Transaction, at: datetime) -> object:
    """Return a value that changes with a result, a scheduled end or an overdue mark."""
    due = "FROM forecasts INDEXED BY {} WHERE can_earn_trust AND ends_at <= ?1".format
    (ended,) = await tx.tuples(
        f"SELECT (SELECT MAX(ends_at) {due('forecasts_by_end')}),"
        f" (SELECT MAX(seq) {due('forecasts_by_seq')}), (SELECT count FROM overdue_repricings)",
        stamp(at),
    )
    return await last_result(tx), ended


async def league_revision(tx: Transaction, at: datetime) -> object:
    """Return a value that changes with a result or a scheduled end."""
    (row,) = await tx.tuples("SELECT MAX(ends_at) FROM forecasts WHERE ends_at <= ?", stamp(at))
    return await last_result(tx), row


async def mark(
    tx: Transaction, market_id: str, outcome: str, backed: Decimal | None, opposed: Decimal | None
) -> None:
    """Store an outcome's selling prices. One that could not be read leaves the last standing."""
    has_changed = await tx.rows(
        "INSERT INTO marks VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE"
        " SET backed = COALESCE(?3, backed), opposed = COALESCE(?4, opposed)"
        " WHERE COALESCE(?3, backed) IS NOT backed OR COALESCE(?4, opposed) IS NOT opposed"
        " RETURNING 1",
        *(market_id, outcome),
        *(None if each is None else float(each) for each in (backed, opposed)),
    )
    if has_changed:
        await tx.rows(
            "UPDATE overdue_repricings SET count = count + 1 WHERE EXISTS (SELECT 1 FROM forecasts"
            " WHERE market_id = ? AND outcome = ? AND can_earn_trust AND ends_at <= ?)",
            *(market_id, outcome, stamp(now() + _LONGEST_READ)),
        )


async def overdue_marks(tx: Transaction, at: datetime) -> list[dict[str, Any]]:
    return await tx.rows(
        "SELECT DISTINCT marks.* FROM marks JOIN calls USING (market_id, outcome)"
        " WHERE ends_at <= ? AND COALESCE(result, 'unreadable') = 'unreadable'",
        stamp(at),
    )


async def scored(tx: Transaction) -> list[Scored]:
    return list(map(Scored._make, await tx.tuples(SCORED)))


async def forecasts_made(tx: Transaction) -> dict[str, int]:
    """Count each forecaster's live forecasts."""
    made = await tx.cached("made", await last_forecast(tx), lambda: tx.tuples(FORECASTS_MADE))
    return dict(made)


async def happened(tx: Transaction, forecast_id: str, outcome: str) -> int | None:
    row = await tx.row(
        "SELECT happened FROM scored_forecasts WHERE id = ? AND outcome = ?"
        " AND NOT is_self_reported",
        *(forecast_id, outcome.casefold()),
    )
    return row["happened"] if row else None


async def outcomes_forecast(tx: Transaction, market_id: str) -> list[str]:
    rows = await tx.rows("SELECT DISTINCT outcome FROM forecasts WHERE market_id = ?", market_id)
    return [row["outcome"] for row in rows]


async def first_named(tx: Transaction, market_id: str) -> dict[str, datetime]:
    """Return when each outcome was first forecast or bet on, by its case-folded name."""
    rows = await tx.rows(
        "SELECT outcome, made_at FROM forecasts WHERE market_id = ?1 AND mode = 'live' UNION"
        " SELECT outcome, opened_at FROM positions WHERE market_id = ?1 ORDER BY made_at DESC",
        market_id,
    )
    return {row["outcome"].casefold(): datetime.fromisoformat(row["made_at"]) for row in rows}


async def tally(tx: Transaction) -> dict[str, int]:
    """Count the forecasts by what has become of them."""
    revision = await last_forecast(tx), await last_result(tx)
    return await tx.cached("tally", revision, lambda: _tally(tx))


async def _tally(tx: Transaction) -> dict[str, int]:
    rows = await tx.rows(
        """
        SELECT CASE
            WHEN mode != 'live' THEN mode
            WHEN result IS NULL THEN 'awaiting a result'
            WHEN result != 'resolved' THEN result
            WHEN NOT was_in_time THEN 'made after the close'
            WHEN is_self_reported THEN 'self-reported'
            WHEN lacked_research THEN 'made without research'
            WHEN untradable IS NOT NULL THEN 'not tradable'
            WHEN price IS NULL THEN 'resolved with no price'
            ELSE 'resolved' END AS fate, COUNT(*) AS count
        FROM forecast_results GROUP BY fate
        """
    )
    return {row["fate"]: row["count"] for row in rows}


async def unreadable_markets(tx: Transaction) -> dict[str, str]:
    """Return the markets whose results cannot be read yet, and why."""
    rows = await tx.rows("SELECT market_id, trouble FROM followed_markets WHERE trouble NOT NULL")
    return {row["market_id"]: row["trouble"] for row in rows}
