"""`mesh markets scan`."""

import uuid
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import timedelta
from decimal import Decimal
from typing import Annotated, Any

import typer

from mesh import loop
from mesh.envelope import derived_id
from mesh.errors import MeshError
from mesh.message import Done
from mesh.text import one_line
from scripts.batch import Batch
from scripts.duel_view import percent
from scripts.listing_view import markets_in
from scripts.options import VenuesOption, dollars_in, duration
from scripts.preflight import duel_session
from scripts.session import database_in_use
from scripts.stopping import interruptible
from scripts.terminal import (
    HomeOption,
    JsonOption,
    err,
    new_app,
    open_home,
    out,
    print_json,
    progress,
    say,
    table,
)
from shared.clock import now
from shared.commands import Operator
from shared.config.home import Home
from shared.config.settings import Settings
from shared.duel.assessment import bar_of
from shared.duel.lineup import BASELINE_LINEUP, choose_lineup, describe_lineup
from shared.duel.summary import scan_report
from shared.duel.terms import Choice, frame
from shared.llm.providers import BASELINE_LABEL, HOW_TO_CONNECT
from shared.markets.market import Market
from shared.markets.venues import VENUES, Venues
from shared.money import dollars
from shared.protocol.budget import SCAN_BUDGET_SPENT
from shared.protocol.desk import OpenScan
from shared.protocol.duel import Lineup, StartDuel
from shared.protocol.names import MODERATOR
from shared.record.fitting import earn
from shared.store import duels, model_calls, record, scans
from shared.store.database import Database

app = new_app()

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
            and (self.category or "").casefold() in (market.category or "").casefold()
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


@app.command(epilog="Example: mesh markets scan --venue polymarket --closes-within 14d --budget 2")
def scan(
    only: VenuesOption = None,
    category: Annotated[str | None, typer.Option(help="Part of the venue's own category.")] = None,
    min_liquidity: Annotated[
        Decimal, typer.Option(parser=dollars_in, metavar="USD", help="Unknown counts as none.")
    ] = Decimal(0),
    closes_within: Annotated[
        timedelta | None, typer.Option(parser=duration, metavar="TIME", help="Such as 36h or 14d.")
    ] = None,
    budget: Annotated[
        Decimal, typer.Option(parser=dollars_in, metavar="USD", help="For the whole scan.")
    ] = Decimal(1),
    budget_tokens: Annotated[
        int, typer.Option(min=0, max=10**12, help="The same, for a model with no known price.")
    ] = 200_000,
    limit: Annotated[int, typer.Option(min=1, max=4000, help="The most duels.")] = 25,
    model: Annotated[str | None, typer.Option(help="provider:model for every role.")] = None,
    afresh: Annotated[bool, typer.Option("--new", help="Do not resume today's scan.")] = False,
    as_json: JsonOption = False,
    home_folder: HomeOption = None,
) -> None:
    """Debate the best open markets within a budget, and rank them. Run it again to go on."""
    home, settings = open_home(home_folder)
    filters = Filters(sorted(set(only or VENUES)), category, min_liquidity, closes_within)
    lineup = choose_lineup(settings, model) or BASELINE_LINEUP
    order = OpenScan(
        scan_id=uuid.uuid4().hex,
        recipe=derived_id(asdict(filters), lineup),
        about=f"{filters.describe()}; {describe_lineup(lineup)}",
        budget_usd=budget,
        budget_tokens=budget_tokens,
    )
    report = loop.run(_scan(home, settings, filters, lineup, order, limit, afresh))
    (print_json if as_json else _show)(report)
    if lineup == BASELINE_LINEUP:
        say(
            f"This is the {BASELINE_LABEL}, which only repeats prices. {HOW_TO_CONNECT}",
            "yellow",
            err,
        )
    if report["failure"]:
        raise MeshError(report["failure"])


async def _scan(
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
            trust = earn(await record.resolved_for(tx, lineup.judge), bar_of(settings))
        if earlier and not afresh:
            order = order.model_copy(update={"scan_id": earlier.scan_id})
        markets = await _candidates(venues, filters, settings, is_proven=trust.is_proven)
        by_id = {derived_id(order.scan_id, market.ref): market for market in markets}
        run = _Run(settings, database, venues, lineup, order, by_id)
        waiting, failure = await run.still_to_debate(limit), None
        async with duel_session(home, settings, lineup) as node:
            await node.request(MODERATOR, order, Done, timeout_s=30)
            batch = Batch(
                settings, database, Operator(node), lineup, _AT_ONCE, run.request, run.fits
            )
            with progress("Duelling", len(waiting)) as advance:
                failure = await batch.run(waiting, advance)
        is_spent = run.is_spent or SCAN_BUDGET_SPENT in (failure or "")
        is_spent = is_spent and bool(await run.still_to_debate(limit))
        async with database.reading() as tx:
            report = await scan_report(tx, order.scan_id) or {}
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
        """Those half paid for come first."""
        async with self.database.reading() as tx:
            begun = await duels.statuses(tx, self.markets)
            finished = await duels.finished_in_scan(tx, self.order.scan_id)
        waiting = [id for id in self.markets if begun.get(id) != "done"]
        return sorted(waiting, key=lambda id: id not in begun)[: max(limit - finished, 0)]

    async def request(self, duel_id: str) -> StartDuel:
        """A listing leaves out some rules and fees, so the market is read again in full."""
        market = await self.venues.requote(self.markets[duel_id])
        market.require_open()
        return StartDuel(
            duel_id=duel_id,
            market=market,
            turns=self.settings.delphi_duel_turns,
            models=self.lineup,
            research=self.settings.mesh_research,
            scan_id=self.order.scan_id,
        )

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


def _show(report: dict[str, Any]) -> None:
    rows = [
        (
            "-" if row["lead"] is None else f"{100 * row['lead']:+.1f}",
            one_line(row["question"], 60),
            one_line(row["side"]["outcome"], 24),
            *map(percent, (row["side"]["probability"], row["side"]["payable_price"])),
            row["recommended_position"],
            (row["closes_at"] or "-")[:10],
            row["duel_id"][:8],
        )
        for row in report["results"]
    ]
    measure = f"{report['measure'].capitalize()} after costs"
    if rows:
        headings = [measure, "Market", "Side", "Judge", "Cost", "Position", "Closes", "Duel"]
        out.print(table(headings, rows))
    spend = report["spend"]
    cost = f"{dollars(spend.priced_usd)} of ${report['budget_usd']:,.2f}"
    if spend.unpriced_tokens:
        cost = f"{spend.unpriced_tokens:,} of {report['budget_tokens']:,} unpriced tokens"
    say(f"{len(rows)} of {report['candidates']} candidates debated, for {cost}.")
    if report["stopped_at_budget"]:
        say("It stopped at its budget; run it again with a larger one to go on.", "yellow")
    if rows and report["measure"] == "disagreement":
        say("This model is unproven, so a gap shows only that it disagrees with the market.", "dim")
