"""Asking for a scan, and its ranking."""

from datetime import timedelta
from decimal import Decimal
from typing import Literal

from pydantic import Field

from shared.config.settings import Settings
from shared.config.venues import VENUES
from shared.duel.options import DuelOptions
from shared.markets.venues import venue_named
from shared.protocol.jobs import SCAN_BUDGET_TOKENS, SCAN_BUDGET_USD, ScanFilters, ScanSpec
from shared.services.duels.summary import DuelLine, lines_in_scan
from shared.services.jobs.control import JobPlan
from shared.store import jobs, model_calls, scans
from shared.store.database import Transaction


class ScanOrder(DuelOptions):
    venues: list[str] = Field([], max_length=20, description="All of them, if none is named.")
    category: str | None = Field(None, max_length=100, description="Part of a category or tag.")
    min_liquidity_usd: Decimal = Field(Decimal(0), ge=0, le=10**8, strict=False)
    closes_within_s: float | None = Field(None, gt=0, le=10**10)
    budget_usd: Decimal = Field(SCAN_BUDGET_USD, ge=0, le=10**8, strict=False)
    budget_tokens: int = Field(
        SCAN_BUDGET_TOKENS, ge=0, le=10**12, description="For an unpriced model."
    )
    limit: int = Field(25, ge=1, le=4000, description="The most duels.")
    new: bool = Field(False, description="Do not go on with an unfinished scan like it.")

    def plan(self, settings: Settings) -> JobPlan:
        filters = ScanFilters(
            venues=sorted(set(map(venue_named, self.venues or VENUES))),
            category=self.category,
            min_liquidity_usd=self.min_liquidity_usd,
            closes_within=timedelta(seconds=self.closes_within_s) if self.closes_within_s else None,
        )
        spec = ScanSpec(
            filters=filters,
            setup=self.settled(settings).pinned(settings),
            budget_usd=self.budget_usd,
            budget_tokens=self.budget_tokens,
            limit=self.limit,
            afresh=self.new,
        )
        return JobPlan(spec, spec.setup.models)


class RankedDuel(DuelLine):
    """A duel in a scan's ranking, with `lead` repeated under the name of the scan's measure."""

    edge: float | None = None
    disagreement: float | None = None


class ScanReport(scans.Scan):
    measure: Literal["edge", "disagreement"]
    """Until a judge is proven, its lead over the price is only a disagreement."""
    spend: model_calls.Spend
    failure: str | None
    """What stopped it, other than its budget."""
    why_nothing: str | None
    """Why it ended with nothing debated, if it did. Its job's notices count what was left out."""
    unfinished: int
    failed: list[DuelLine]
    results: list[RankedDuel]
    """Best first."""


def _why_nothing(scan: scans.Scan) -> str:
    if scan.stopped_at_budget:
        return "Its budget is too small for one duel. Raise it, or choose a cheaper depth."
    if scan.candidates:
        return "Another duel had already begun on each event that it chose."
    return "It found no new market that is worth a duel. Widen its filters, or try again tomorrow."


async def scan_report(tx: Transaction, scan_id: str | None) -> ScanReport | None:
    """Return a scan's report, or with no id the newest scan's."""
    scan = await scans.get(tx, scan_id)
    if scan is None:
        return None
    job = await jobs.get(tx, scan.scan_id)
    lines = await lines_in_scan(tx, scan.scan_id)
    done = [line for line in lines if line.status == "done"]
    is_proven = bool(done) and all(line.proven for line in done)
    measure: Literal["edge", "disagreement"] = "edge" if is_proven else "disagreement"
    done.sort(key=lambda line: -2 if line.lead is None else line.lead, reverse=True)
    return ScanReport(
        **dict(scan),
        measure=measure,
        spend=await model_calls.spent_by_scan(tx, scan.scan_id, in_flight=False),
        failure=job.error if job else None,
        why_nothing=_why_nothing(scan) if job and job.status == "done" and not done else None,
        unfinished=len(lines) - len(done),
        failed=[line for line in lines if line.status == "failed"],
        results=[RankedDuel(**dict(line), **{measure: line.lead}) for line in done],
    )
