"""Every model call and what it was charged. Only the bookkeeper writes this table."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from pydantic import BaseModel

from shared.clock import now, stamp
from shared.duel.lineup import Lineup
from shared.money import Amount, dollars, from_micro_usd
from shared.protocol.budget import Reserve, Settle
from shared.protocol.specialist import NOTE_STEP
from shared.store.database import Transaction
from shared.store.moves import SEARCH_PREFIX

_SUMS = """
       COUNT(*) AS calls,
       COALESCE(SUM(charged_tokens), 0) AS tokens,
       COALESCE(SUM(cost_micro_usd), 0) AS micro_usd,
       COALESCE(SUM(charged_tokens) FILTER (WHERE cost_micro_usd IS NULL), 0) AS unpriced_tokens,
       COALESCE(SUM(cost_micro_usd) FILTER (WHERE is_price_assumed), 0) AS assumed_micro_usd,
       COALESCE(SUM(cost_micro_usd) FILTER (WHERE input_tokens IS NULL), 0) AS unreported_micro_usd,
       COUNT(*) FILTER (WHERE status IN ('reserved', 'lost')) AS unsettled_calls
"""


class Spend(BaseModel):
    calls: int
    tokens: int
    priced_usd: Amount
    unpriced_tokens: int
    unsettled_calls: int
    """Calls with no result, which count at their worst case."""
    calls_in_flight: int = 0
    """A duel's calls that have yet to end. They are in no other figure, so none of those falls."""
    assumed_usd: Amount = from_micro_usd(0)
    """The part of `priced_usd` that rests on the price assumed for an unpriced hosted model."""
    unreported_usd: Amount = from_micro_usd(0)
    """The part of `priced_usd` that is the worst case of calls with no reported usage."""

    @property
    def assumptions(self) -> str:
        """The parts of the sum that are assumed, as a clause to follow it. Empty if none is."""
        return assumptions_in_words(self.unreported_usd, self.assumed_usd)

    @property
    def cost_usd(self) -> Amount | None:
        """The total cost, or None unless every model's price is known."""
        return None if self.unpriced_tokens or self.assumed_usd else self.priced_usd


def assumptions_in_words(unreported_usd: Amount, assumed_usd: Amount) -> str:
    parts = {
        "is assumed for calls that reported no cost": unreported_usd,
        "is at an assumed price": assumed_usd,
    }
    clause = " and ".join(f"{dollars(usd)} {words}" for words, usd in parts.items() if usd)
    return clause and f", of which {clause}"


NOTHING_SPENT = Spend(
    calls=0, tokens=0, priced_usd=from_micro_usd(0), unpriced_tokens=0, unsettled_calls=0
)


@dataclass(frozen=True)
class Charge:
    tokens: int
    micro_usd: int | None
    is_price_assumed: bool = False


class SpendHistory(BaseModel):
    days: dict[str, Spend]
    """Each UTC day, oldest first and ending with today. A call in flight is left out."""
    models: dict[str, Spend]
    """Each model's spend over the same days."""


async def get(tx: Transaction, call_id: str) -> dict[str, Any] | None:
    return await tx.row("SELECT * FROM model_calls WHERE call_id = ?", call_id)


async def reserve(
    tx: Transaction, agent: str, request: Reserve, charge: Charge, at: datetime
) -> None:
    await tx.insert(
        "model_calls",
        call_id=request.call_id,
        agent=agent,
        duel_id=request.step.duel_id,
        step=request.step.name,
        model=request.model,
        status="reserved",
        charged_tokens=charge.tokens,
        cost_micro_usd=charge.micro_usd,
        is_price_assumed=charge.is_price_assumed,
        reserved_at=stamp(at),
        ends_by=stamp(request.ends_by),
    )


async def settle(tx: Transaction, result: Settle, charge: Charge) -> None:
    usage = result.usage
    await tx.rows(
        "UPDATE model_calls SET status = ?, input_tokens = ?, output_tokens = ?,"
        " charged_tokens = ?, cost_micro_usd = ?, error = ?, raw_reply = ? WHERE call_id = ?",
        *(result.status, usage and usage.input_tokens, usage and usage.output_tokens),
        *(charge.tokens, charge.micro_usd, result.error, result.raw_reply, result.call_id),
    )


async def write_off(tx: Transaction, ended_before: datetime, request: Reserve) -> None:
    """Mark as lost the calls that are overdue, or that this request has come to repeat."""
    lost = "UPDATE model_calls SET status = 'lost', error = 'No result was reported.'"
    await tx.rows(f"{lost} WHERE status = 'reserved' AND ends_by < ?", stamp(ended_before))
    # A specialist may make several calls at once, so only a turn or a verdict repeats itself.
    if not request.step.name.startswith(NOTE_STEP):
        await tx.rows(
            f"{lost} WHERE status = 'reserved' AND duel_id = ? AND step = ?",
            *(request.step.duel_id, request.step.name),
        )


async def spent_on(tx: Transaction, day: datetime, *, in_flight: bool = True) -> Spend:
    """Return the spend on one UTC day."""
    date = stamp(day)[:10]
    return await _spend(
        tx,
        "reserved_at >= ? AND reserved_at < ? AND (? OR status != 'reserved')",
        *(date, f"{date}U", in_flight),
    )


async def spent_since(tx: Transaction, moment: datetime) -> Spend:
    return await _spend(tx, "reserved_at >= ? AND status != 'reserved'", stamp(moment))


async def spend_history(tx: Transaction, today: datetime, days: int) -> SpendHistory:
    dates = [stamp(today - timedelta(days=ago))[:10] for ago in reversed(range(days))]
    rows = await tx.rows(
        f"SELECT substr(reserved_at, 1, 10) AS day, model, {_SUMS} FROM model_calls"
        " WHERE day BETWEEN ? AND ? AND status != 'reserved' GROUP BY day, model",
        *(dates[0], dates[-1]),
    )
    by_day, by_model = (defaultdict[str, Counter[str]](Counter) for _ in range(2))
    for row in rows:
        for sums in (by_day[row.pop("day")], by_model[row.pop("model")]):
            sums.update(row)
    return SpendHistory(
        days={day: _read(by_day[day]) if day in by_day else NOTHING_SPENT for day in dates},
        models={model: _read(sums) for model, sums in sorted(by_model.items())},
    )


async def duels_ahead_of(tx: Transaction, duel_id: str) -> int:
    """Count the running duels that have begun to spend, or return 0 if this is one of them."""
    rows = await tx.rows(
        "SELECT duel_id FROM duels WHERE status = 'running'"
        " AND EXISTS (SELECT 1 FROM model_calls WHERE duel_id = duels.duel_id)"
    )
    return 0 if {"duel_id": duel_id} in rows else len(rows)


async def spent_by_duel(tx: Transaction, duel_id: str) -> Spend:
    """Return a duel's spend. A call counts once it has ended, or is overdue."""
    in_flight, at = "status = 'reserved' AND ends_by >= ?", stamp(now())
    (row,) = await tx.rows(
        f"SELECT {_SUMS}, (SELECT COUNT(*) FROM model_calls WHERE duel_id = ? AND {in_flight})"
        f" AS calls_in_flight FROM model_calls WHERE duel_id = ? AND NOT ({in_flight})",
        *(duel_id, at, duel_id, at),
    )
    return _read(row)


async def spent_by_like_duels(
    tx: Transaction, depth: str, lineup: Lineup, turns: int, most: int
) -> list[Spend]:
    """Return the spend of the newest whole duels with these terms, among the last 500."""
    rows = await tx.rows(
        "SELECT duel_id FROM"
        " (SELECT * FROM duels WHERE mode = 'live' ORDER BY started_at DESC LIMIT 500)"
        " WHERE status = 'done' AND depth = ? AND turns = ? AND json(models) = json(?)"
        " AND no_research IS NULL AND json_extract(market, '$.venue') != 'example'"
        " ORDER BY started_at DESC LIMIT ?",
        *(depth, turns, lineup.model_dump_json(), most),
    )
    return [await spent_by_duel(tx, row["duel_id"]) for row in rows]


async def spent_by_scan(tx: Transaction, scan_id: str, *, in_flight: bool = True) -> Spend:
    return await _spend(
        tx,
        "duel_id IN (SELECT duel_id FROM duels WHERE scan_id = ?) AND (? OR status != 'reserved')",
        *(scan_id, in_flight),
    )


async def spent_by_autopilot(
    tx: Transaction, since: datetime, forecaster: str | None = None, *, in_flight: bool = True
) -> Spend:
    """Return the cost of the autopilot's calls made since then, whenever the event was chosen.

    The searches for moves' reasons count, as no forecaster's. A call that is dated after today was
    made before the clock was put back, and is left out.
    """
    return await _spend(
        tx,
        "reserved_at >= ?1 AND reserved_at < ?4 AND (?2 OR status != 'reserved') AND (EXISTS"
        " (SELECT 1 FROM autopilot_picks AS picks WHERE picks.duel_id = model_calls.duel_id"
        " AND (?3 IS NULL OR forecaster = ?3)) OR ?3 IS NULL AND duel_id GLOB ?5)",
        *(stamp(since), in_flight, forecaster, f"{now():%Y-%m-%d}U", f"{SEARCH_PREFIX}*"),
    )


async def has_ok_call(tx: Transaction, duel_id: str, step: str) -> bool:
    """Return whether a step has had an answer that it could use."""
    row = await tx.row(
        "SELECT 1 FROM model_calls WHERE duel_id = ? AND step = ? AND status = 'ok'", duel_id, step
    )
    return row is not None


async def any_in_flight(tx: Transaction, duel_ids: Collection[str]) -> bool:
    row = await tx.row(
        "SELECT 1 FROM model_calls WHERE status = 'reserved'"
        " AND duel_id IN (SELECT value FROM json_each(?))",
        json.dumps(list(duel_ids)),
    )
    return row is not None


async def _spend(tx: Transaction, where: str, *values: object) -> Spend:
    (row,) = await tx.rows(f"SELECT {_SUMS} FROM model_calls WHERE {where}", *values)
    return _read(row)


def _read(row: dict[str, Any]) -> Spend:
    return Spend(
        priced_usd=from_micro_usd(row.pop("micro_usd")),
        assumed_usd=from_micro_usd(row.pop("assumed_micro_usd")),
        unreported_usd=from_micro_usd(row.pop("unreported_micro_usd")),
        **row,
    )
