"""Follows up a large move with what one search finds of its reason."""

from dataclasses import dataclass
from datetime import timedelta

from agents.scheduler.alert_delivery import announce
from agents.scheduler.my_markets.quota import webhook_for
from mesh.errors import MeshError
from mesh.node import Node
from mesh.text import one_line, quoted
from shared.clock import now
from shared.config.settings import Settings
from shared.duel.advice import sentences
from shared.duel.lineup import BASELINE_LINEUP
from shared.duel.terms import Brief, Choice, frame
from shared.llm.usage import Step
from shared.markets.venues import Venues
from shared.protocol.jobs import AUTOPILOT
from shared.protocol.specialist import LookedUp, LookUp
from shared.services.my_markets.entries import my_sides
from shared.services.my_markets.sentences import change_in_words
from shared.specialists.findings import Item
from shared.specialists.research import RESEARCHER
from shared.store import autopilot, jobs, moves
from shared.store.database import Database, Transaction
from shared.store.moves import SEARCH_PREFIX, EventMove, SideMove

MOST_SEARCHES_A_DAY = 5
NONE_FOUND = "No reason was found: a search turned up no dated report from that time."
_DAY = timedelta(days=1)
_EXCERPT_CHARS = 240


async def may_search(tx: Transaction, settings: Settings) -> bool:
    """Return whether the autopilot is on with a model, and the last day has room for a search."""
    searched = sum(each.search != "none" for each in await moves.since(tx, now() - _DAY))
    return searched < MOST_SEARCHES_A_DAY and await _model(tx, settings) is not None


async def _model(tx: Transaction, settings: Settings) -> str | None:
    """Return the judge of the autopilot's cheapest forecaster, if it may search."""
    job, spec = await jobs.get(tx, AUTOPILOT), await autopilot.spec(tx)
    if settings.mesh_research == "off" or not (spec and job and job.status == "running"):
        return None
    lineups = (each.setup.lineup for each in spec.forecasters)
    return next((each.judge for each in lineups if each != BASELINE_LINEUP), None)


@dataclass
class MoveReasons:
    settings: Settings
    database: Database
    venues: Venues
    node: Node

    async def check(self) -> None:
        async with self.database.reading() as tx:
            recent = await moves.since(tx, now() - _DAY)
        for move in reversed(recent):
            if move.search == "asked":
                await self._follow_up(move, "No reason was found: a restart cut the search short.")
            elif move.search == "due":
                await self._explain(move)

    async def _explain(self, move: EventMove) -> None:
        # It is marked first, so that no crash buys a second search.
        async with self.database.writing() as tx:
            model = await _model(tx, self.settings)
            await moves.note_search(tx, move.id, "asked" if model else "none")
        if model is None:
            return
        try:
            found = await self._search(move, model)
        except MeshError as error:
            found = LookedUp(evidence=[], problem=str(error))
        if item := next((e for e in found.evidence if _may_explain(e, move.sides[0])), None):
            await self._follow_up(move, _cited(item), item)
        else:
            failure = sentences("No reason was found, since the search failed", found.problem)
            await self._follow_up(move, failure if found.problem else NONE_FOUND)

    async def _search(self, move: EventMove, model: str) -> LookedUp:
        first = move.sides[0]
        market = await self.venues.named(first.market_id)
        named = market.named(first.side) or market.named(first.side.removeprefix("Not "))
        choice = Choice(champion=None if market.is_binary or not named else named.name)
        # It asks alike whichever side is held, so that the model cannot tell.
        about = choice.champion or (market.outcomes[0].name if market.is_binary else first.side)
        way = "more" if (first.change > 0) == (about == first.side) else "less"
        request = LookUp(
            step=Step(duel_id=SEARCH_PREFIX + move.id, attempt=0, name="reason", is_duel=False),
            model=model,
            brief=Brief.of(market, frame(market, choice), now()),
            question=(
                f"What has happened since {first.began_at - _DAY:%Y-%m-%d} that makes "
                f'"{about}" {way} likely on this question: {first.question}'
            ),
        )
        timeout_s = self.settings.mesh_turn_timeout_s
        return await self.node.request(RESEARCHER, request, LookedUp, timeout_s=timeout_s)

    async def _follow_up(self, move: EventMove, reason: str, item: Item | None = None) -> None:
        first, keys = move.sides[0], {each.key for each in move.sides}
        reason = one_line(self.settings.redactor()(reason))
        message = f"{quoted(first.question)} {change_in_words(first.side, first)}. {reason}"
        source = item and item.model_dump(mode="json", include={"title", "url", "published_at"})
        async with self.database.writing() as tx:
            sides = [each for each in await my_sides(tx) if each.key in keys]
            await moves.note_search(tx, move.id, "done", reason)
            await announce(
                *(tx, self.settings, move.id, "reason", message),
                webhook=await webhook_for(tx, self.settings, sides),
                market_id=first.market_id,
                move_id=move.id,
                source=source,
            )


def _may_explain(item: Item, move: SideMove) -> bool:
    """Whether it is a cited report from the time of the move, and not only of the price itself.

    A page may give only its day, or a day in another time zone, so a day either way is allowed.
    """
    if item.quotes_odds or not (item.url and item.published_at):
        return False
    return move.began_at - _DAY * 1.5 <= item.published_at <= move.ended_at + _DAY


def _cited(item: Item) -> str:
    words = one_line(item.text or item.title, _EXCERPT_CHARS)
    day = f"{item.published_at:%d %B %Y}".lstrip("0")
    return f'Reported at the time by {item.source}, on {day}: "{words}" {item.url}'
