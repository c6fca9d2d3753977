"""Duels a line each, for the history and for a scan's ranking."""

from typing import Any

from pydantic import BaseModel

from shared.clock import Moment
from shared.duel.advice import VerdictAnswer
from shared.duel.assessment import Assessment, Recommendation, Side
from shared.money import Amount
from shared.services.duels.result import MarketResult, result_of
from shared.store import duels, record
from shared.store.database import Transaction


class DuelLine(BaseModel):
    """A duel in one line. The fields from `advice` on are null until there is a verdict."""

    duel_id: str
    market_id: str
    status: duels.Status
    error: str | None
    failure_code: str | None
    started_at: Moment
    question: str
    closes_at: Moment | None
    model: str
    advice: VerdictAnswer | None = None
    outcome: str | None = None
    """The bull's outcome, which `probability` and `price` are for. `advice` has its own."""
    probability: float | None = None
    price: Amount | None = None
    recommended_position: Recommendation | None = None
    proven: bool | None = None
    stake_usd: Amount | None = None
    side: Side | None = None
    lead: float | None = None
    """How far the better side is rated above its payable price."""
    result: MarketResult | None = None


async def history(tx: Transaction, most: int, offset: int) -> list[DuelLine]:
    rows = await duels.newest_summaries(tx, most, offset)
    return [await _line(tx, row) for row in rows]


async def lines_in_scan(tx: Transaction, scan_id: str) -> list[DuelLine]:
    return [await _line(tx, row) for row in await duels.summaries_in_scan(tx, scan_id)]


async def _line(tx: Transaction, row: dict[str, Any]) -> DuelLine:
    if row["assessment"] is None:
        return DuelLine(**row)
    advice = Assessment.model_validate_json(row["assessment"])
    lead = advice.lead(advice.best_side)
    resolution = await record.latest_resolution(tx, row["market_id"]) if row["has_result"] else None
    return DuelLine(
        **row,
        **advice.yes.model_dump(include={"outcome", "probability", "price"}),
        **advice.model_dump(include={"recommended_position", "proven", "stake_usd"}),
        side=advice.best_side,
        lead=None if lead is None else float(lead),
        advice=VerdictAnswer.of(advice),
        result=result_of(resolution, advice.yes.outcome, advice),
    )
