"""Choosing a scan's markets, and debating them until its budget is spent."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal
from typing import Any

from mesh.envelope import derived_id
from mesh.errors import MeshError
from mesh.message import Done
from scripts.batch import Batch
from scripts.runtime.preflight import duel_session
from scripts.runtime.session import database_in_use
from scripts.runtime.stopping import interruptible
from scripts.views.listing import markets_in
from scripts.views.terminal import (
    err,
    progress,
    say,
)
from shared.clock import now
from shared.config.home import Home
from shared.config.settings import Settings
from shared.duel.assessment import bar_of
from shared.duel.lineup import Lineup
from shared.duel.options import DuelSetup
from shared.duel.terms import Choice, frame
from shared.markets.market import Market
from shared.markets.venues import Venues
from shared.names import MODERATOR
from shared.protocol.budget import SCAN_BUDGET_SPENT
from shared.protocol.desk import OpenScan
from shared.protocol.duel import StartDuel
from shared.scoring.fitting import fit_trust
from shared.services.commands import Operator
from shared.services.duels.order import start_request
from shared.services.jobs.scans import scan_report
from shared.store import duels, model_calls, record, scans
from shared.store.database import Database

_LISTED_PER_VENUE = 1000
_AT_ONCE = 4
_RESUMED_WITHIN = timedelta(hours=24)
_TOO_SOON = timedelta(hours=1)


@dataclass(frozen=True)
class Filters:
    venues: Sequence[str]
    category: str | None
    min_liquidity_usd: Decimal
    closes_within: timedelta | None

    def admit(self, market: Market, long_shot: Decimal) -> bool:
        """No position is ever advised on a long shot, so debating one could only cost."""
        price = market.outcomes[frame(market, Choice()).bull_index].price
        left = market.closes_at - now() if market.closes_at else timedelta.max
        return (
            price is not None
            and long_shot <= price <= 1 - long_shot
            and _TOO_SOON < left <= (self.closes_within or timedelta.max)
            and (self.category or "").casefold() in " ".join(_subjects(market)).casefold()
            and (market.liquidity_usd or 0) >= self.min_liquidity_usd
        )

    def describe(self) -> str:
        parts = [
            ", ".join(self.venues),
            self.category,
            f"liquidity from ${self.min_liquidity_usd:,}" if self.min_liquidity_usd else None,
            self.closes_within
            and f"closing within {self.closes_within / timedelta(days=1):g} days",
        ]
        return "; ".join(part for part in parts if isinstance(part, str))


def _subjects(market: Market) -> list[str]:
    return [each for each in (market.category, *market.tags) if each]


async def run_scan(
    home: Home,
    settings: Settings,
    filters: Filters,
    lineup: Lineup,
    order: OpenScan,
    limit: int,
    afresh: bool,
) -> dict[str, Any]:
    async with (
        interruptible(),
        Database.open(database_in_use(home, settings)) as database,
        Venues.open(settings) as venues,
    ):
        async with database.reading() as tx:
            earlier = await scans.resumable(tx, order.recipe, now() - _RESUMED_WITHIN)
            trust = fit_trust(await record.resolved_for(tx, lineup.judge), bar_of(settings))
        if earlier and not afresh:
            order = order.model_copy(update={"scan_id": earlier.scan_id})
        markets = await _candidates(venues, filters, settings, is_proven=trust.is_proven)
        by_id = {derived_id(order.scan_id, market.ref): market for market in markets}
        run = _Run(settings, database, venues, lineup, order, by_id)
        waiting = await run.still_to_debate(limit)
        async with duel_session(home, settings, lineup) as node:
            await node.request(MODERATOR, order, Done, timeout_s=30)
            batch = Batch(
                settings, database, Operator(node), lineup, _AT_ONCE, run.request, run.fits
            )
            with progress("Duelling", len(waiting)) as advance:
                failure = await batch.run(waiting, advance)
        async with database.reading() as tx:
            found = await scan_report(tx, order.scan_id)
        report = found.model_dump(mode="json") | {"spend": found.spend} if found else {}
        codes = {each.failure_code for each in found.failed} if found else set()
        is_spent = run.is_spent or SCAN_BUDGET_SPENT in codes
        is_spent = is_spent and bool(await run.still_to_debate(limit))
    outcome = {"stopped_at_budget": is_spent, "failure": None if is_spent else failure}
    return report | {"candidates": len(markets)} | outcome


async def _candidates(
    venues: Venues, filters: Filters, settings: Settings, *, is_proven: bool
) -> list[Market]:
    """An unproven model needs results soon. A proven one needs room to trade."""
    with err.status("Listing markets"):
        listings = await venues.open_markets(_LISTED_PER_VENUE, filters.venues)
    if all(isinstance(each, MeshError) for each in listings.values()):
        raise MeshError(" ".join(map(str, listings.values())))
    listed = markets_in(listings)
    markets = [each for each in listed if filters.admit(each, settings.mesh_long_shot_price)]
    say(f"{len(markets)} of {len(listed)} listed markets pass the filters.", console=err)
    if filters.category and (count := sum(not _subjects(each) for each in listed)):
        say(f"{count} are listed with no category, and were left out.", "yellow", err)
    if filters.min_liquidity_usd and (count := sum(e.liquidity_usd is None for e in listed)):
        say(f"{count} are listed with no figure for liquidity, and were left out.", "yellow", err)
    if is_proven:
        return sorted(markets, key=lambda each: each.liquidity_usd or 0, reverse=True)
    return sorted(markets, key=lambda each: (each.closes_at is None, each.closes_at or now()))


@dataclass
class _Run:
    settings: Settings
    database: Database
    venues: Venues
    lineup: Lineup
    order: OpenScan
    markets: dict[str, Market]
    """By the id of each one's duel, best first."""
    is_spent: bool = False

    async def still_to_debate(self, limit: int) -> list[str]:
        """Those half paid for come first, and last any that failed for a cause of their own."""
        async with self.database.reading() as tx:
            begun = await duels.statuses(tx, self.markets)
            finished = await duels.finished_in_scan(tx, self.order.scan_id)
            report = await scan_report(tx, self.order.scan_id)
        failed = report.failed if report else []
        doubtful = {each.duel_id for each in failed if each.failure_code != SCAN_BUDGET_SPENT}
        waiting = [id for id in self.markets if begun.get(id) != "done"]
        waiting.sort(key=lambda id: (id in doubtful, id not in begun))
        return waiting[: max(limit - finished, 0)]

    async def request(self, duel_id: str) -> StartDuel:
        """A listing leaves out some rules and fees, so the market is read again in full."""
        market = await self.venues.requote(self.markets[duel_id])
        turns, research = self.settings.delphi_duel_turns, self.settings.mesh_research
        setup = DuelSetup(turns=turns, models=self.lineup, research=research)
        return start_request(duel_id, market, setup, scan_id=self.order.scan_id)

    async def fits(self, running: int) -> bool:
        """By what its duels have cost so far. The bookkeeper holds the hard limit."""
        async with self.database.reading() as tx:
            spent = await model_calls.spent_by_scan(tx, self.order.scan_id, in_flight=False)
            finished = await duels.finished_in_scan(tx, self.order.scan_id)
        growth = 1 + Decimal(running + 1) / finished if finished else 1
        self.is_spent = (
            spent.priced_usd * growth > self.order.budget_usd
            or spent.unpriced_tokens * growth > self.order.budget_tokens
        )
        return not self.is_spent
