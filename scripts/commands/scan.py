"""`mesh markets scan`."""

import uuid
from dataclasses import asdict
from datetime import timedelta
from decimal import Decimal
from typing import Annotated, Any

import typer

from mesh import loop
from mesh.envelope import derived_id
from mesh.errors import MeshError
from mesh.text import one_line
from scripts.commands.options import VenuesOption, dollars_in, duration
from scripts.scanning import Filters, run_scan
from scripts.views.duel import percent
from scripts.views.terminal import (
    HomeOption,
    JsonOption,
    err,
    new_app,
    open_home,
    out,
    print_json,
    say,
    table,
)
from shared.duel.lineup import BASELINE_LINEUP, choose_lineup, describe_lineup
from shared.llm.providers import BASELINE_LABEL, HOW_TO_CONNECT
from shared.markets.venues import VENUES
from shared.money import dollars
from shared.protocol.desk import OpenScan

app = new_app()


@app.command(epilog="Example: mesh markets scan --venue polymarket --closes-within 14d --budget 2")
def scan(
    only: VenuesOption = None,
    category: Annotated[str | None, typer.Option(help="Part of a category or tag.")] = None,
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
    report = loop.run(run_scan(home, settings, filters, lineup, order, limit, afresh))
    (print_json if as_json else _show)(report)
    if lineup == BASELINE_LINEUP:
        say(
            f"This is the {BASELINE_LABEL}, which only repeats prices. {HOW_TO_CONNECT}",
            "yellow",
            err,
        )
    if report["failure"]:
        raise MeshError(report["failure"])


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
    if failed := len(report["failed"]):
        say(f"{failed} failed; `mesh duels list` has them.", "yellow")
    if report["stopped_at_budget"]:
        say("It stopped at its budget; run it again with a larger one to go on.", "yellow")
    if rows and report["measure"] == "disagreement":
        say("This model is unproven, so a gap shows only that it disagrees with the market.", "dim")
