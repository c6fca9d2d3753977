"""`mesh markets scan`."""

from datetime import timedelta
from decimal import Decimal
from typing import Annotated

import typer

from mesh import loop
from scripts.commands.job_control import require_done, run_job
from scripts.commands.options import (
    DepthOption,
    VenuesOption,
    build_order,
    parse_dollars,
    parse_duration,
)
from scripts.runtime.session import database_in_use
from scripts.views.jobs import show_scan
from scripts.views.terminal import HomeOption, JsonOption, err, new_app, open_home, print_json, say
from shared.config.home import Home
from shared.config.settings import Settings
from shared.config.venues import EXAMPLE_VENUE
from shared.duel.lineup import BASELINE_LINEUP
from shared.llm.providers import BASELINE_LABEL, HOW_TO_CONNECT
from shared.services.jobs.control import JobPlan
from shared.services.jobs.report import JobReport, job_report
from shared.services.jobs.scans import ScanOrder
from shared.store.database import Database

app = new_app()


@app.command(epilog=f"Example: mesh markets scan --venue {EXAMPLE_VENUE} --closes-within 14d")
def scan(
    only: VenuesOption = None,
    category: Annotated[str | None, typer.Option(help="Part of a category or tag.")] = None,
    min_liquidity: Annotated[
        Decimal, typer.Option(parser=parse_dollars, metavar="USD", help="Unknown counts as none.")
    ] = Decimal(0),
    closes_within: Annotated[
        timedelta | None,
        typer.Option(parser=parse_duration, metavar="TIME", help="Such as 36h or 14d."),
    ] = None,
    budget: Annotated[
        Decimal, typer.Option(parser=parse_dollars, metavar="USD", help="For the whole scan.")
    ] = Decimal(1),
    budget_tokens: Annotated[
        int, typer.Option(min=0, max=10**12, help="The same, for a model with no known price.")
    ] = 200_000,
    limit: Annotated[int, typer.Option(min=1, max=4000, help="The most duels.")] = 25,
    model: Annotated[str | None, typer.Option(help="provider:model for every role.")] = None,
    depth: DepthOption = None,
    afresh: Annotated[bool, typer.Option("--new", help="Do not resume today's scan.")] = False,
    as_json: JsonOption = False,
    home_folder: HomeOption = None,
) -> None:
    """Debate the best open markets within a budget, and rank them. Run it again to go on."""
    home, settings = open_home(home_folder, may_start_mesh=True)
    plan = build_order(
        ScanOrder,
        venues=only,
        category=category,
        min_liquidity_usd=min_liquidity,
        closes_within_s=closes_within and closes_within.total_seconds(),
        budget_usd=budget,
        budget_tokens=budget_tokens,
        limit=limit,
        model=model,
        depth=depth,
        new=afresh,
    ).plan(settings)
    report = loop.run(_scan(home, settings, plan))
    # With no candidates listed there is only the failure to tell.
    if report.scan and report.scan.candidates is not None:
        (print_json if as_json else show_scan)(report.scan)
    if plan.models == BASELINE_LINEUP and report.status == "done":
        say(
            f"This is the {BASELINE_LABEL}, which only repeats prices. {HOW_TO_CONNECT}",
            "yellow",
            err,
        )
    require_done(report)


async def _scan(home: Home, settings: Settings, plan: JobPlan) -> JobReport:
    async with Database.open(database_in_use(home, settings)) as database:
        job = await run_job(home, settings, database, plan, "Duelling")
        return await job_report(database, settings, job.job_id)
