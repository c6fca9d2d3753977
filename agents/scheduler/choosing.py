"""Which open markets are worth a duel, best first."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal

from mesh.errors import MeshError
from shared.clock import now
from shared.config.settings import Settings
from shared.duel.terms import Choice
from shared.json_service import SERVICE_FAILED
from shared.markets.market import Listing, Market
from shared.markets.venues import Venues
from shared.protocol.jobs import ScanFilters

_MOST_PER_VENUE = 1000
_TOO_SOON = timedelta(hours=1)
_SKIPS_NAMED = 5


@dataclass(frozen=True)
class Chosen:
    events: dict[str, list[Market]]
    """By the event's id, its markets that passed the filters."""
    notices: list[str]


async def choose_markets(
    venues: Venues, filters: ScanFilters, settings: Settings, *, is_proven: bool
) -> Chosen:
    """An unproven model needs results soon. A proven one needs room to trade."""
    unknown = Counter[str]()

    def is_wanted(market: Market) -> bool:
        if filters.category and not _subjects(market):
            unknown["category"] += 1
        if filters.min_liquidity_usd and market.liquidity_usd is None:
            unknown["figure for liquidity"] += 1
        return _admits(filters, market, settings.mesh_long_shot_price)

    answers = (await venues.open_markets(_MOST_PER_VENUE, filters.venues, is_wanted)).values()
    listings = [each for each in answers if isinstance(each, Listing)]
    notices = [str(each) for each in answers if isinstance(each, MeshError)]
    if not listings:
        raise MeshError(" ".join(notices), SERVICE_FAILED)
    markets = [market for each in listings for market in each.markets]
    untradable = sum((Counter(each.untradable) for each in listings), Counter[str]())
    listed = len(markets) + untradable.total() + sum(each.unwanted for each in listings)
    notices += [
        *(f"Skipped: {why}" for each in listings for why in _abridged(each.skipped)),
        f"{len(markets)} of {listed} listed markets pass the filters.",
        *(f"{count} were left out as not tradable: {why}." for why, count in untradable.items()),
        *(
            f"{count} are listed with no {what}, and were left out."
            for what, count in unknown.items()
        ),
    ]
    if is_proven:
        markets.sort(key=lambda each: each.liquidity_usd or 0, reverse=True)
    else:
        markets.sort(key=lambda each: (each.closes_at is None, each.closes_at or now()))
        markets.sort(key=lambda each: each.play_money)  # These can prove nothing.
    events: dict[str, list[Market]] = {}
    for market in markets:
        events.setdefault(market.event_id or market.ref, []).append(market)
    if len(events) < len(markets):
        notices.append(f"Each event is debated once, which leaves {len(events)}.")
    return Chosen(events, notices)


async def to_debate(venues: Venues, listed: Sequence[Market]) -> tuple[Market, Choice]:
    """One event's markets as a whole, or its only one. A listing leaves out some rules and fees."""
    first, *others = listed
    if others and first.event_id:
        contracts = [each.ref for each in listed]
        with suppress(MeshError):  # An event that cannot be read whole still has its best market.
            event = await venues.find(first.event_id)
            # A game's event stands for its winner, which may not have passed.
            if not event.is_binary or event.ref in contracts:
                return event, Choice(contracts=contracts)
    return await venues.requote(first), Choice()


def describe(filters: ScanFilters) -> str:
    parts = [", ".join(filters.venues)]
    if filters.category:
        parts.append(filters.category)
    if filters.min_liquidity_usd:
        parts.append(f"liquidity from ${filters.min_liquidity_usd.normalize():,f}")
    if filters.closes_within:
        parts.append(f"closing within {filters.closes_within / timedelta(days=1):g} days")
    return "; ".join(parts)


def _admits(filters: ScanFilters, market: Market, long_shot: Decimal) -> bool:
    """No position is ever advised on a long shot, so debating one could only cost."""
    price = market.outcomes[0].price if market.is_binary else market.favourite.price
    left = market.closes_at - now() if market.closes_at else timedelta.max
    return (
        price is not None
        and long_shot <= price <= 1 - long_shot
        and _TOO_SOON < left <= (filters.closes_within or timedelta.max)
        and (filters.category or "").casefold() in " ".join(_subjects(market)).casefold()
        and (market.liquidity_usd or 0) >= filters.min_liquidity_usd
    )


def _abridged(reasons: list[str]) -> list[str]:
    """The last is kept, since a listing that broke off says so last."""
    if len(reasons) <= _SKIPS_NAMED + 2:
        return reasons
    return [*reasons[:_SKIPS_NAMED], f"{len(reasons) - _SKIPS_NAMED - 1} more.", reasons[-1]]


def _subjects(market: Market) -> list[str]:
    return [each for each in (market.category, *market.tags) if each]
