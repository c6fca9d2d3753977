"""A scan's ranking."""

from typing import Literal

from shared.services.duels.summary import DuelLine, lines_in_scan
from shared.store import model_calls, scans
from shared.store.database import Transaction


class RankedDuel(DuelLine):
    """`lead` is repeated under the name of the scan's measure."""

    edge: float | None = None
    disagreement: float | None = None


class ScanReport(scans.Scan):
    measure: Literal["edge", "disagreement"]
    """Until a judge is proven, its lead over the price is only a disagreement."""
    spend: model_calls.Spend
    unfinished: int
    failed: list[DuelLine]
    results: list[RankedDuel]
    """Best first."""


async def scan_report(tx: Transaction, scan_id: str | None) -> ScanReport | None:
    """With no id, the newest."""
    scan = await scans.get(tx, scan_id)
    if scan is None:
        return None
    lines = await lines_in_scan(tx, scan.scan_id)
    done = [line for line in lines if line.status == "done"]
    is_proven = bool(done) and all(line.proven for line in done)
    measure: Literal["edge", "disagreement"] = "edge" if is_proven else "disagreement"
    done.sort(key=lambda line: -2 if line.lead is None else line.lead, reverse=True)
    return ScanReport(
        **dict(scan),
        measure=measure,
        spend=await model_calls.spent_by_scan(tx, scan.scan_id),
        unfinished=len(lines) - len(done),
        failed=[line for line in lines if line.status == "failed"],
        results=[RankedDuel(**dict(line), **{measure: line.lead}) for line in done],
    )
