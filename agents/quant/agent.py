import asyncio
from contextlib import suppress
from datetime import timedelta
from decimal import Decimal

from mesh.errors import MeshError
from shared.config.venues import VENUES
from shared.formulas.catalogue import run_formula
from shared.markets.market import Market, Outcome
from shared.markets.order_books import AT_QUOTE
from shared.markets.venues import Venues
from shared.specialists.findings import Findings
from shared.specialists.job import Job

_VENUE_S = 4.0
_TRIAL_USD = Decimal(100)
_HISTORY_DAYS = 30


async def write_note(job: Job) -> Findings:
    """Run the market's formula. Price data goes in `figures`, which no model or formula reads."""
    replayed_at = job.brief.as_of if job.request.is_replay else None
    findings, figures = await asyncio.gather(
        run_formula(job.brief, job.settings, replayed_at), _about_the_price(job)
    )
    return findings.model_copy(update={"figures": figures | findings.figures})


async def _about_the_price(job: Job) -> dict[str, str]:
    market = job.request.market
    if market is None or market.venue not in VENUES:
        return {}
    outcome = market.outcomes[job.brief.framing.bull_index]
    async with Venues.open(job.settings) as venues:
        depth, history = await asyncio.gather(
            _depth(venues, market, outcome), _history(venues, market, outcome)
        )
    return _quoted(market, outcome) | depth | history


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
    if depth.name == AT_QUOTE:
        return {"Depth": "unknown, so a stake may cost more than the quote"}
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
