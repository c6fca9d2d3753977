"""Which events prove most for the money, best first, and why.

Only an event's first forecast bets in the wealth test, and only once its end has passed. So the
best is one that no open forecast shares a fact with, and that ends soon.
"""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Self

from agents.scheduler.candidates import Candidate
from shared.clock import now
from shared.markets.games import Game
from shared.markets.positions import contracts_of
from shared.store import duels, followed_markets, matches
from shared.store.autopilot import EventPick
from shared.store.database import Transaction

_HALF_DAY = timedelta(hours=12)
_HALF_DAYS_PER_NEIGHBOUR = 0.5
"""Each open forecast on its subject counts against an event as if it ended six hours later."""


@dataclass
class Covered:
    """What some forecasters have forecast, or are forecasting now."""

    names: set[str] = field(default_factory=set)
    """The ids of the markets and of their events."""
    topics: set[str] = field(default_factory=set)
    """The undecided events' topics. Another forecast on one of these would not count."""
    subjects: dict[str | None, set[str]] = field(default_factory=lambda: defaultdict(set))
    """The undecided events, by subject."""
    games: list[Game] = field(default_factory=list)
    twins: set[str] = field(default_factory=set)
    """Other venues' markets that the user has confirmed to be the same as one of these."""

    @classmethod
    async def by(
        cls, tx: Transaction, forecasters: Collection[str], since: datetime | None = None
    ) -> Self:
        """Read what these forecasters have covered. A market forecast before `since` is free."""
        covered = cls()
        for forecaster in forecasters:
            for each in await followed_markets.forecasts_by(tx, forecaster, now()):
                if since is None or each.made_at >= since:
                    covered.names |= {each.market_id, each.event, each.contract or each.event}
                if each.is_undecided:
                    covered.topics.update(each.topics.split(","))
                    covered.subjects[each.category].add(each.event)
        covered.games = await matches.games_of(tx, covered.names)
        for duel in await duels.running(tx):
            if duel.forecaster.id in forecasters:
                running = Candidate.of(duel.market)
                covered.names |= {duel.market_id, running.event}
                covered.names.update(contracts_of(duel.market))
                covered.topics.update(running.topics)
                covered.games += [running.game] if running.game else []
        pairs = await matches.confirmed_pairs(tx)
        covered.twins = {other for one, other in pairs if one in covered.names}
        return covered

    def has(self, chosen: Candidate | EventPick) -> bool:
        is_named = chosen.event in self.names or not self.names.isdisjoint(chosen.markets)
        return is_named or (isinstance(chosen, Candidate) and self.has_twin_of(chosen))

    def has_twin_of(self, chosen: Candidate) -> bool:
        """Return whether its game, or the same contract on another venue, is covered."""
        is_same_game = chosen.game is not None and any(map(chosen.game.may_be, self.games))
        return is_same_game or not self.twins.isdisjoint(chosen.markets)

    def shares_a_fact_with(self, candidate: Candidate) -> bool:
        return not self.topics.isdisjoint(candidate.topics)


def for_proof(candidates: Iterable[Candidate], covered: Covered) -> Iterator[Candidate]:
    """Yield events soonest to end first, spread over subjects, with ties going to liquidity.

    Play money proves nothing, so it comes last.
    """
    at, load = now(), Counter({name: len(events) for name, events in covered.subjects.items()})

    def rank(each: Candidate) -> tuple[bool, float, float, str]:
        half_days = math.ceil((each.ends_at - at) / _HALF_DAY) if each.ends_at else math.inf
        wait = half_days + _HALF_DAYS_PER_NEIGHBOUR * load[each.subject]
        return each.is_play_money, wait, -float(each.liquidity_usd), each.event

    queues = defaultdict[str | None, list[Candidate]](list)
    for candidate in sorted(candidates, key=rank, reverse=True):
        queues[candidate.subject].append(candidate)
    heads = sorted((rank(queue[-1]), queue) for queue in queues.values())
    while heads:
        _, queue = heapq.heappop(heads)
        yield (best := queue.pop())
        load[best.subject] += 1
        if queue:
            heapq.heappush(heads, (rank(queue[-1]), queue))


def for_a_scan(
    candidates: Iterable[Candidate], covered: Covered, *, is_proven: bool
) -> list[Candidate]:
    """Rank events by liquidity for a proven forecaster, and else by how soon they count."""
    if is_proven:
        return sorted(candidates, key=lambda each: each.liquidity_usd, reverse=True)
    taken, counting, rest = set(covered.topics), [], []
    for each in for_proof(candidates, covered):
        if taken.isdisjoint(topics := each.topics) and not each.is_play_money:
            taken.update(topics)
            counting.append(each)
        else:
            rest.append(each)
    return counting + rest


def each_game_once(candidates: Iterable[Candidate]) -> list[Candidate]:
    """Return the candidates without any whose game an earlier one has."""
    kept, by_topic = [], defaultdict[str, list[Game]](list)
    for each in candidates:
        if game := each.game:
            topics = game.topics
            if any(game.may_be(seen) for name in topics for seen in by_topic[name]):
                continue
            for name in topics:
                by_topic[name].append(game)
        kept.append(each)
    return kept


def why_chosen(candidate: Candidate, covered: Covered) -> str:
    hours = (candidate.ends_at - now()) / timedelta(hours=1) if candidate.ends_at else math.inf
    ends = f"Ends in {hours:.0f} h" if hours < 48 else f"Ends in {hours / 24:.0f} days"
    if candidate.is_play_money:
        return f"{ends}. Nothing for money was left; play money is scored, and earns no trust."
    reason = f"{ends}, has ${candidate.liquidity_usd:,.0f} of liquidity, and is a new event."
    if not candidate.subject:
        return reason
    neighbours = len(covered.subjects.get(candidate.subject, ()))
    return f"{reason} Others open in {candidate.subject}: {neighbours or 'none'}."
