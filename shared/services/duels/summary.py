"""Duels a line each, for the history and for a scan's ranking."""

from typing import Any

from shared.duel.assessment import Assessment
from shared.store import model_calls, scans
from shared.store.database import Transaction

Row = dict[str, Any]
_SELECT = """
SELECT duel_id, duels.market_id, status, error, started_at, assessment,
       json_extract(market, '$.question') AS question,
       json_extract(market, '$.closes_at') AS closes_at,
       json_extract(models, '$.judge') AS model
FROM duels LEFT JOIN assessments USING (duel_id)
"""


async def history(tx: Transaction, most: int, offset: int) -> list[Row]:
    rows = await tx.rows(
        f"{_SELECT} WHERE mode = 'live' ORDER BY started_at DESC LIMIT ? OFFSET ?", most, offset
    )
    return [_line(row) for row in rows]


async def scan_report(tx: Transaction, scan_id: str | None) -> Row | None:
    """Best first. Until a judge is proven, its lead over the price is only a disagreement."""
    scan = await scans.get(tx, scan_id)
    if scan is None:
        return None
    lines = [_line(row) for row in await tx.rows(f"{_SELECT} WHERE scan_id = ?", scan.scan_id)]
    done = [line for line in lines if line["status"] == "done"]
    measure = "edge" if done and all(line["proven"] for line in done) else "disagreement"
    done.sort(key=lambda line: -2 if line["lead"] is None else line["lead"], reverse=True)
    return scan.model_dump(mode="json") | {
        "measure": measure,
        "spend": await model_calls.spent_by_scan(tx, scan.scan_id),
        "unfinished": len(lines) - len(done),
        "failed": [line for line in lines if line["status"] == "failed"],
        "results": [line | {measure: line["lead"]} for line in done],
    }


def _line(row: Row) -> Row:
    stored = row.pop("assessment")
    if stored is None:
        return row
    advice = Assessment.model_validate_json(stored)
    side = advice.best_side
    lead = advice.lead(side)
    return row | {
        "outcome": advice.yes.outcome,
        **advice.yes.model_dump(mode="json", include={"probability", "price"}),
        **advice.model_dump(mode="json", include={"recommended_position", "proven", "stake_usd"}),
        "side": side.model_dump(mode="json"),
        "lead": None if lead is None else float(lead),
    }
