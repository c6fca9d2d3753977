"""The record's forecasts as flat rows, for analysis elsewhere."""

import json

from pydantic import BaseModel

from shared.clock import Moment
from shared.store.database import Transaction
from shared.store.outside_forecasts import IS_REPEAT

MOST_ROWS = 1000
_LATEST = 10


class ForecastRow(BaseModel):
    """One forecast of one `outcome`. `counts` says whether the scoreboard may use the row."""

    seq: int
    id: str
    mode: str
    """`live`, or another mode such as `backtest`."""
    made_at: Moment
    market_id: str
    question: str
    category: str | None
    outcome: str
    """In lower case. Every probability in the row is of this outcome."""
    forecaster: str
    event: str
    ends_at: Moment | None
    price: float | None
    """The market's probability when the forecast was made."""
    cost_to_back: float | None
    cost_to_oppose: float | None
    """What a share against the outcome cost then. `cost_to_back` is a share for it."""
    final: float
    """The forecast."""
    blend: float | None
    """The fair probability: the price, moved toward the forecast by the trust earned."""
    judge: float | None = None
    bull_opening: float | None = None
    bear_opening: float | None = None
    mine: float | None = None
    note: str | None
    """What an outside forecaster said with it."""
    later_price: float | None
    """The outcome's price a day later, or at its game's start, once that has been read."""
    result: str | None
    happened: bool | None
    """None unless `result` is `resolved`."""
    self_reported: bool | None
    """Whether the user gave the result."""
    counts: bool
    """It was live, tradable, in time and is resolved. Only a market's first such row is scored."""
    is_repeat: bool
    """Its forecaster had forecast this market before, so it is not scored."""

    @property
    def result_in_words(self) -> str:
        if self.is_repeat:
            return "a repeat, so not scored"
        if self.happened is None:
            return self.result or "no result yet"
        return "it happened" if self.happened else "it did not happen"


class ForecastRows(BaseModel):
    forecasts: list[ForecastRow]
    next_after: int | None
    """Where the next page begins. None on the last."""


async def forecast_rows(tx: Transaction, after: int, most: int = MOST_ROWS) -> ForecastRows:
    """Return a row for each outcome of each forecast after entry `after`, oldest first."""
    page = "SELECT DISTINCT seq FROM forecasts WHERE seq > ? ORDER BY seq LIMIT ?"
    forecasts = await _rows_of(tx, page, after, most)
    next_after = forecasts[-1].seq if len({each.seq for each in forecasts}) == most else None
    return ForecastRows(forecasts=forecasts, next_after=next_after)


async def latest_from_outside(tx: Transaction) -> list[ForecastRow]:
    """Return the latest outcomes forecast from outside, newest first. No duel lists these."""
    latest = """SELECT DISTINCT seq FROM outside_names AS name
    JOIN forecasts ON forecasts.rowid IN (
        SELECT rowid FROM forecasts INDEXED BY forecasts_from_outside
        WHERE forecaster GLOB '* (outside)' AND forecaster = name.forecaster
        ORDER BY made_at DESC LIMIT ?1) ORDER BY seq DESC LIMIT ?1"""
    return await _newest(tx, latest)


async def latest_of(tx: Transaction, forecaster: str) -> list[ForecastRow]:
    """Return the latest outcomes that a forecaster forecast live, newest first."""
    latest = """SELECT DISTINCT seq FROM forecasts WHERE forecaster = ? AND mode = 'live'
    ORDER BY seq DESC LIMIT ?"""
    return await _newest(tx, latest, forecaster)


async def _newest(tx: Transaction, seqs: str, *values: object) -> list[ForecastRow]:
    rows = await _rows_of(tx, seqs, *values, _LATEST)
    return sorted(rows, key=lambda each: -each.seq)[:_LATEST]


async def _rows_of(tx: Transaction, seqs: str, *values: object) -> list[ForecastRow]:
    """Return the rows of the entries that the query `seqs` selects."""
    # A sealed entry is a 32-byte key and a 64-byte signature, and then its envelope's JSON.
    rows = await tx.rows(
        f"""
        SELECT known.*, is_self_reported AS self_reported,
               json_extract(CAST(substr(sealed, 97) AS TEXT), '$.payload.question') AS question,
               json_extract(CAST(substr(sealed, 97) AS TEXT), '$.payload.submission.note') AS note,
               (SELECT IIF(backs, worth, 1 - worth) FROM later_prices
                WHERE seq = known.seq AND outcome = known.outcome) AS later_price,
               EXISTS (SELECT 1 FROM scored_forecasts WHERE row = known.row) AS counts,
               known.mode = 'live' AND {IS_REPEAT} AS is_repeat
        FROM forecast_results AS known JOIN record USING (seq)
        WHERE known.seq IN ({seqs})
        ORDER BY known.row
        """,
        *values,
    )
    forecasts = [ForecastRow.model_validate(json.loads(row["named"]) | row) for row in rows]
    for each in forecasts:
        if each.result != "resolved":
            each.happened = None
    return forecasts
