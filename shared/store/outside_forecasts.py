"""What the record holds of forecasts from outside, and the limits on their names and rate."""

import json
from collections.abc import Mapping
from datetime import timedelta

from mesh.errors import BAD_REQUEST, MeshError
from shared.clock import now, stamp
from shared.duel.forecaster import ME, Forecaster
from shared.protocol.record import TOO_MANY_FORECASTS, Forecast
from shared.store.database import Transaction

MOST_NAMES = 20
"""Besides `me`, for which there is always room."""
MOST_FORECASTS = {"minute": (300, timedelta(minutes=1)), "day": (5000, timedelta(days=1))}
"""For each name, so that a bot in a loop shuts out no other."""

NAMES_THAT_BET = """SELECT forecaster FROM outside_names
    WHERE first_bet_seq IS NOT NULL ORDER BY first_bet_seq"""

IS_REPEAT = """EXISTS (SELECT 1 FROM forecast_results AS earlier
    WHERE earlier.market_id IN (known.market_id, known.counts_as, known.contract)
    AND +earlier.forecaster = known.forecaster AND +earlier.seq < known.seq
    AND +earlier.mode = 'live' AND earlier.untradable IS NULL
    AND earlier.counts_as = known.counts_as)"""
"""Whether the author of the row `known` had already made a forecast that is scored in its place."""


async def names_that_bet(tx: Transaction) -> list[str]:
    """Return the outside forecasters in the wealth test, in the order of their first bets."""
    return [row["forecaster"] for row in await tx.rows(NAMES_THAT_BET)]


async def require_room(tx: Transaction, forecaster: Forecaster) -> None:
    """Raise if one more forecast under this name would pass a limit."""
    me = Forecaster.outside(ME).id
    names = {row["forecaster"] for row in await tx.rows("SELECT forecaster FROM outside_names")}
    if forecaster.id not in {*names, me} and len(names - {me}) >= MOST_NAMES:
        raise MeshError(
            f"The record has {MOST_NAMES} names besides {ME}, which is the limit; "
            "use one that is already on it.",
            BAD_REQUEST,
            hint="`mesh league` lists them.",
        )
    at = now()
    for period, (most, length) in MOST_FORECASTS.items():
        (row,) = await tx.rows(
            "SELECT COUNT(DISTINCT seq) AS made FROM forecasts INDEXED BY forecasts_from_outside"
            " WHERE forecaster GLOB '* (outside)' AND forecaster = ? AND made_at BETWEEN ? AND ?",
            *(forecaster.id, stamp(at - length), stamp(at)),
        )
        if row["made"] >= most:
            raise MeshError(
                f"{forecaster.id} has made {most:,} forecasts in the last {period}, which is the "
                "limit; send this one later.",
                TOO_MANY_FORECASTS,
            )


async def entry(tx: Transaction, forecast_id: str) -> tuple[int, Forecast] | None:
    """Return a forecast's number on the record, and the forecast."""
    row = await tx.row(
        "SELECT seq, sealed FROM record WHERE type = 'forecast' AND subject = ?", forecast_id
    )
    if row is None:
        return None
    return row["seq"], Forecast.model_validate(json.loads(row["sealed"][96:])["payload"])


async def repeated_outcomes(tx: Transaction, seq: int) -> set[str]:
    """Return an entry's outcomes, case-folded, in markets that its author had forecast before."""
    query = f"SELECT outcome FROM forecast_results AS known WHERE seq = ? AND {IS_REPEAT}"
    return {row["outcome"] for row in await tx.rows(query, seq)}


async def already_forecast(
    tx: Transaction, market_id: str, contracts: Mapping[str, str | None]
) -> list[str]:
    """Return the outcomes of which a forecast by `me` would be a repeat, given their contracts."""
    rows = await tx.rows(
        f"""SELECT outcome FROM (
            SELECT key AS outcome, value AS contract, ?1 AS market_id, ?2 AS forecaster,
                (SELECT MAX(seq) + 1 FROM record) AS seq,
                COALESCE((SELECT market_id FROM forecasts
                    WHERE COALESCE(contract, market_id) = COALESCE(value, ?1) AND mode = 'live'
                    ORDER BY seq LIMIT 1), ?1) AS counts_as
            FROM json_each(?3)) AS known WHERE {IS_REPEAT}""",
        *(market_id, Forecaster.outside(ME).id, json.dumps(contracts)),
    )
    return [row["outcome"] for row in rows]


async def awaits_a_result(tx: Transaction) -> bool:
    """Return whether any forecast from outside is on a market that has no result yet."""
    return bool(
        await tx.row(
            "SELECT 1 FROM followed_markets WHERE ended_seen_at IS NULL AND EXISTS ("
            " SELECT 1 FROM forecasts WHERE market_id = followed_markets.market_id"
            " AND +forecaster GLOB '* (outside)') LIMIT 1"
        )
    )
