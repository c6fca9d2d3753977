import asyncio
from contextlib import suppress
from datetime import timedelta
from decimal import Decimal

from agents.quant.base_rates import class_of
from mesh.errors import MeshError
from shared.markets.market import Market, Outcome
from shared.markets.venues import VENUES, Venues
from shared.specialists.findings import Findings
from shared.specialists.job import Job
from shared.store import record
from shared.store.database import Database

_VENUE_S = 4.0
_TRIAL_USD = Decimal(100)
_FEWEST_OF_OUR_OWN = 20
_HISTORY_DAYS = 30


async def write_note(job: Job) -> Findings:
    """What comes from a price goes in `figures`, which no model reads."""
    market, figures = job.request.market, {}
    if market and market.venue in VENUES:
        outcome = market.outcomes[job.brief.framing.bull_index]
        figures = _quoted(market, outcome)
        async with Venues.open(job.settings) as venues:
            readings = (_depth(venues, market, outcome), _history(venues, market, outcome))
            for found in await asyncio.gather(*readings):
                figures |= found
    return Findings(for_models=" ".join(await _base_rates(job)), figures=figures)


async def _base_rates(job: Job) -> list[str]:
    brief, lines = job.brief, []
    if len(brief.outcomes) > 2:
        count = len(brief.outcomes)
        lines.append(f"With {count} listed outcomes, an equal share is {1 / count:.0%}.")
    if job.request.is_replay:
        return lines  # Either record below may hold this very question's result.
    if [name.lower() for name in brief.outcomes] == ["yes", "no"]:
        kind = class_of(brief.question)
        lines.append(
            f"Of {kind.resolved} past market questions about {kind.name}, "
            f"{kind.yes / kind.resolved:.0%} resolved Yes (ForecastBench, 2024-2026). "
            "That class is broad and full of long shots, so it is only a starting point."
        )
        if brief.category and job.home and job.settings.database(job.home).exists():
            async with Database.open(job.settings.database(job.home)) as db, db.reading() as tx:
                resolved, yes = await record.yes_rate(tx, brief.category)
            if resolved >= _FEWEST_OF_OUR_OWN:
                lines.append(
                    f"Of {resolved} markets in this category debated here, "
                    f"{yes / resolved:.0%} resolved Yes."
                )
    return lines


def _quoted(market: Market, outcome: Outcome) -> dict[str, str]:
    figures = {
        "Spread": (outcome.spread and outcome.spread * 100, "{:.1f} points"),
        "Volume": (market.volume_usd, "${:,.0f}"),
        "Liquidity": (market.liquidity_usd, "${:,.0f}"),
    }
    return {
        name: form.format(value) for name, (value, form) in figures.items() if value is not None
    }


async def _depth(venues: Venues, market: Market, outcome: Outcome) -> dict[str, str]:
    depth = await venues.depth(market, outcome, backs=True)
    fill = depth.buy(_TRIAL_USD, Decimal(1))
    if not fill.payout:
        return {"Depth": "nothing is on offer"}
    average = 100 * fill.cost / fill.payout
    return {"Depth": f"${fill.cost:.0f} fills at {average:.1f}¢ with fees, by {depth.name}"}


async def _history(venues: Venues, market: Market, outcome: Outcome) -> dict[str, str]:
    since, points = market.fetched_at - timedelta(days=_HISTORY_DAYS), []
    with suppress(MeshError, TimeoutError):
        points = await asyncio.wait_for(venues.history(market, outcome, since), _VENUE_S)
    if not points or outcome.price is None:
        return {"Price history": "none could be read"}
    prices = [price for _, price in points]
    figures = {f"{_HISTORY_DAYS}-day range": f"{min(prices):.1%} to {max(prices):.1%}"}
    for days, name in ((1, "Move in a day"), (7, "Move in a week")):
        if then := [p for at, p in points if at <= market.fetched_at - timedelta(days=days)]:
            figures[name] = f"{100 * (outcome.price - then[-1]):+.1f} points"
    return figures
