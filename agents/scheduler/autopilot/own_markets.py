"""Which of the markets that the trader holds or watches are due a duel, the most at stake first."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal

from agents.scheduler.candidates import Candidate, Candidates
from agents.scheduler.event_ranking import Covered
from shared.clock import now
from shared.config.venues import VENUES
from shared.duel.holding_advice import FORECAST_LASTS
from shared.duel.lineup import BASELINE_LINEUP
from shared.markets.market import Market
from shared.markets.moves import REAL_MOVE
from shared.services.holdings.report import judged_by
from shared.services.jobs.autopilot.budget_pace import DAY
from shared.services.my_markets.entries import MySide, my_sides
from shared.store import autopilot, duels, holdings
from shared.store.database import Transaction

_LONGEST_REST = timedelta(days=14)
_SHARE_OF_TIME_LEFT = 0.25


@dataclass(frozen=True)
class MyMarket:
    """An open market that is held or watched."""

    market: Market
    at_stake_usd: Decimal
    is_watched: bool
    forecast_at: datetime | None
    """When a model last priced it. The baseline's duels do not count."""
    has_moved: bool
    """Whether its price is five points or more from where it was then."""


@dataclass(frozen=True)
class OwnEvent:
    candidate: Candidate
    at_stake_usd: Decimal
    reason: str


async def due_own_events(
    tx: Transaction, forecasters: Collection[str], play_money_at: Collection[str]
) -> list[OwnEvent]:
    """Return the events that are due. None is debated twice in a day, nor on a second venue."""
    due = [
        each
        for each in await my_markets(tx)
        if each.market.venue in (play_money_at if each.market.play_money else VENUES)
        and _need(each)
    ]
    if not due:
        return []
    today, ever = await Covered.by(tx, forecasters, now() - DAY), await Covered.by(tx, forecasters)
    today.names.update(pick.event for pick in await autopilot.picks_since(tx, now() - DAY))
    events, members = Candidates(), dict[str, list[MyMarket]]()
    for each in due:
        alone = Candidates.alone(each.market)
        if not (today.has(alone) or (each.forecast_at is None and ever.has_twin_of(alone))):
            events.add(each.market)
            members.setdefault(alone.event, []).append(each)
    found = [_own_event(events[event], markets) for event, markets in members.items()]
    return sorted(found, key=lambda each: -each.at_stake_usd)


async def my_markets(tx: Transaction) -> list[MyMarket]:
    """Return each open market that is held or watched, the most at stake first."""
    by_market = defaultdict[str, list[MySide]](list)
    for side in await my_sides(tx):
        if side.market.status == "open" and not side.is_paid:
            by_market[side.market_id].append(side)
    found = []
    for sides in by_market.values():
        (forecast_at, was), price = await _last_forecast(tx, sides[0]), sides[0].price
        found.append(
            MyMarket(
                market=sides[0].market,
                at_stake_usd=sum((each.at_stake_usd for each in sides), Decimal(0)),
                is_watched=any(each.watch_id for each in sides),
                forecast_at=forecast_at,
                has_moved=was is not None and price is not None and abs(price - was) >= REAL_MOVE,
            )
        )
    return sorted(found, key=lambda each: -each.at_stake_usd)


async def _last_forecast(tx: Transaction, side: MySide) -> tuple[datetime | None, Decimal | None]:
    """Return when a model last priced a side, and the side's price at that verdict."""
    for duel_id in await holdings.forecasts_on(tx, side.market):
        duel, (_, assessment) = await duels.get(tx, duel_id), await duels.verdict_of(tx, duel_id)
        is_a_models = duel is not None and duel.models != BASELINE_LINEUP
        if duel and assessment and is_a_models and (seen := judged_by(duel, assessment).on(side)):
            return duel.started_at, seen[1]
    return None, None


def _need(mine: MyMarket) -> str | None:
    """Return why a market needs a duel, if it does."""
    if mine.forecast_at is None:
        return "it has no forecast"
    if mine.has_moved:
        # A watch buys its own duel after a move.
        return None if mine.is_watched else "its price has moved since its forecast"
    # Or fifty quiet markets that end next year would take every day's budget.
    end, age = mine.market.closes_at, now() - mine.forecast_at
    rest = min((end - now()) * _SHARE_OF_TIME_LEFT, _LONGEST_REST) if end else _LONGEST_REST
    is_due = age > FORECAST_LASTS and age >= rest
    return f"its forecast is {age.days} days old" if is_due else None


def _own_event(candidate: Candidate, markets: list[MyMarket]) -> OwnEvent:
    at_stake_usd = sum((each.at_stake_usd for each in markets), Decimal(0))
    whose = f"You have ${at_stake_usd:,.0f} on it" if at_stake_usd else "It is one of your markets"
    return OwnEvent(candidate, at_stake_usd, f"{whose}, and {_need(markets[0])}.")
