"""Each side that the trader holds or watches, with what is at stake."""

from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal

from shared.markets.exposure import linked
from shared.markets.market import Market, Outcome
from shared.markets.moves import Reading
from shared.markets.positions import side_name, side_with_book
from shared.services.holdings.report import worth_of
from shared.store import holdings, matches, watches
from shared.store.database import Transaction
from shared.store.holdings import Holding
from shared.store.watches import Watch


@dataclass
class MySide:
    """One side of a market, however many sources hold it and whether or not it is watched."""

    market: Market
    """The market as it was last stored, which may lack its rules."""
    market_id: str
    outcome: str
    backs: bool
    contract: str | None
    is_first_side: bool | None
    price: Decimal | None
    event_id: str
    """An id that it shares with every side of its event, at any venue."""
    held: list[Holding] = field(default_factory=list)
    watch_id: str | None = None
    """The job id of the watch on it, or on the other side of its contract."""

    @property
    def key(self) -> str:
        """An id that survives a renamed outcome, if it is held."""
        return " ".join(self.held[0].side_id if self.held else (self.market_id, self.outcome))

    @property
    def side(self) -> str:
        return side_name(self.outcome, self.backs)

    @property
    def shares(self) -> Decimal:
        return sum((each.shares for each in self.held), Decimal(0))

    @property
    def is_paid(self) -> bool:
        return any(each.quote.paid for each in self.held)

    @property
    def at_stake_usd(self) -> Decimal:
        """What the shares are worth. It is 0 for a watch, and for play money."""
        real = (worth_of(each) for each in self.held if not each.market.play_money)
        return sum(filter(None, real), Decimal(0))

    def outcome_in(self, market: Market) -> tuple[Outcome, bool] | None:
        """Return its outcome in a reading of its market, and whether it backs that outcome."""
        if self.held and (found := side_with_book(market, self.held[0].book)):
            return found
        outcome = market.named(self.outcome)
        return (outcome, self.backs) if outcome else None

    def reading_in(self, market: Market, at: datetime) -> Reading | None:
        found = self.outcome_in(market)
        return Reading.of(*found, at) if found and market.status == "open" else None


async def my_sides(tx: Transaction, every: list[Holding] | None = None) -> list[MySide]:
    """Return every side that is held or watched, the most at stake first.

    A caller that has read all the holdings gives them as `every`.
    """
    sides: dict[tuple[str, str], MySide] = {}
    for held in every or await holdings.every(tx):
        sides.setdefault(held.side_id, _held_side(held)).held.append(held)
    for job_id, watch in (await watches.every(tx)).items():
        watched = _watched_side(watch)
        same = [each for each in sides.values() if each.held and _is_same_contract(each, watched)]
        for each in same or [sides.setdefault((watched.market_id, watched.outcome), watched)]:
            each.watch_id = job_id
    await _join_events(tx, [*sides.values()])
    return sorted(sides.values(), key=lambda each: -each.at_stake_usd)


async def _join_events(tx: Transaction, sides: list[MySide]) -> None:
    """Give one id to the events that have a market in common with another venue's."""
    same = await matches.same_sides(tx, {each.market_id for each in sides})
    pairs = [(ours, theirs) for (ours, _), others in same.items() for theirs, _ in others]
    for event_id, shape in (await holdings.event_shapes(tx)).items():
        pairs += ((event_id, contract) for contract in shape.names)
    groups = linked([*pairs, *((each.event_id, each.market_id) for each in sides)])
    own = {each.event_id for each in sides}
    for each in sides:
        each.event_id = next(name for name in groups[each.event_id] if name in own)


def _held_side(held: Holding) -> MySide:
    return MySide(
        market=held.market,
        market_id=held.market_id,
        outcome=held.outcome,
        backs=held.backs,
        contract=held.contract,
        is_first_side=held.is_first_side,
        price=held.quote.price,
        event_id=held.market.event_id or held.market_id,
    )


def _watched_side(watch: Watch) -> MySide:
    market = watch.terms.market
    outcome = market.named(watch.terms.outcome) or market.outcomes[0]
    return MySide(
        market=market,
        market_id=market.ref,
        outcome=outcome.name,
        backs=True,
        contract=outcome.contract or (market.ref if market.is_binary else None),
        is_first_side=not market.is_binary or outcome == market.outcomes[0],
        price=outcome.price if watch.price is None else watch.price,
        event_id=market.event_id or market.ref,
    )


def _is_same_contract(one: MySide, other: MySide) -> bool:
    if one.contract:
        return one.contract == other.contract
    return (one.market_id, one.outcome) == (other.market_id, other.outcome)
