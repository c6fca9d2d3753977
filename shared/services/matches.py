"""Finding a market on other venues, comparing the rules, and confirming or rejecting a pair."""

from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from mesh.envelope import new_id
from mesh.errors import BAD_REQUEST, MeshError
from mesh.message import Done
from mesh.runtime_folder import SupervisorState
from mesh.text import one_line, quoted
from shared.config.settings import Settings
from shared.config.venues import VENUES
from shared.duel.lineup import BASELINE_LINEUP, Lineup
from shared.duel.options import DuelOptions
from shared.llm.usage import Step
from shared.markets.market import BAD_MARKET, Market
from shared.markets.matches import Match, as_contracts, game_matches, proposal
from shared.markets.other_prices import MatchSummary
from shared.markets.venues import Venues
from shared.names import BOOKKEEPER, JUDGE
from shared.protocol.matches import CompareRules, RulesCompared, SaveMatches
from shared.services.commands import Operator
from shared.services.duels.costs import effective_setup
from shared.store import matches
from shared.store.database import Database

_COMPARING_S = 120.0
_OBJECTIONS = {
    "different": ["The model reads these as different contracts."],
    "opposite": ["The model reads the outcomes as paired the other way round."],
}


class MatchOrder(BaseModel):
    """With only `market_id` it searches. With `other_id` it compares the two, with any model."""

    model_config = ConfigDict(extra="forbid")

    market_id: str = Field(min_length=1, max_length=2000)
    other_id: str | None = Field(None, min_length=1, max_length=2000)
    decision: Literal["confirm", "reject"] | None = None
    opposite: bool | None = Field(
        None, description="Whether the first outcome of one pays with the second of the other."
    )


class MatchList(BaseModel):
    matches: list[MatchSummary]


def comparing_models(settings: Settings, mesh: SupervisorState | None) -> Lineup | None:
    """Return the models whose judge reads the rules, or None if there is no model."""
    lineup = effective_setup(DuelOptions().settled(settings), settings, mesh).lineup
    return None if lineup == BASELINE_LINEUP else lineup


@dataclass(frozen=True)
class MatchService:
    venues: Venues
    database: Database
    operator: Operator
    models: Lineup | None

    async def carry_out(self, order: MatchOrder) -> MatchList:
        if not order.other_id and (order.decision or order.opposite is not None):
            raise MeshError("Give the other venue's market too.", BAD_REQUEST)
        market = await self._market(order.market_id)
        if order.other_id:
            found = [await self._pair(market, await self._market(order.other_id), order)]
        else:
            found = await self._search(market)
        # A game is matched afresh whenever it is needed.
        if kept := [each for each in found if each.state != "game"]:
            await self.operator.request(BOOKKEEPER, SaveMatches(matches=kept), Done)
        return MatchList(matches=[*map(MatchSummary.of, found)])

    async def _market(self, typed: str) -> Market:
        market = await self.venues.find(typed)
        if market.venue not in VENUES:
            said = f'"{one_line(typed, 80)}" is not a venue\'s market; give its link or its id.'
            raise MeshError(said, BAD_MARKET)
        market.require_open()
        return market

    async def _search(self, market: Market) -> list[Match]:
        if not market.game:
            _require_one_contract(market)
        contracts = as_contracts(market)
        found = await self.venues.same_game(contracts) if contracts else []
        if not market.game:
            found = [proposal(market, other) for other in await self.venues.alike(market)]
        async with self.database.reading() as tx:
            known = await matches.of_markets(tx, [each.ref for each in contracts])
        judged = [match for each in known.values() for match in each if match.state != "game"]
        requote = self.venues.requote
        fresh = [e.requoted(await requote(e.market), await requote(e.other)) for e in judged]
        pairs = {(each.market.ref, each.other.ref): each for each in (*found, *fresh) if each}
        return [*pairs.values()]

    async def _pair(self, market: Market, other: Market, order: MatchOrder) -> Match:
        for each in (market, other):
            _require_one_contract(each)
        if market.venue == other.venue:
            raise MeshError("Both markets are on one venue; give one from another.", BAD_MARKET)
        async with self.database.reading() as tx:
            stored = await matches.get(tx, market.ref, other.ref)
        known = stored and stored.requoted(market, other)
        match = known or next(iter(game_matches(market, [other])), proposal(market, other))
        if order.decision == "reject":
            return match.model_copy(update={"state": "rejected"})
        if order.opposite not in (None, match.is_opposite):
            match = proposal(market, other).model_copy(update={"is_opposite": order.opposite})
        if match.state == "game":
            return match
        if self.models and not match.compared_by:
            compared = await self._compare(match, self.models.judge)
            objections = _OBJECTIONS.get(compared.verdict, [])
            read = {"differences": objections + compared.differences}
            match = match.model_copy(update=read | {"compared_by": self.models.judge})
            # The user confirms over an objection only once they have seen it.
            if objections and match.state != "rejected":
                return match.model_copy(update={"state": "proposed"})
            if objections:
                return match
        return match.model_copy(update={"state": "confirmed"}) if order.decision else match

    async def _compare(self, match: Match, model: str) -> RulesCompared:
        step = Step(duel_id=f"match-{new_id()}", attempt=1, name="compare", is_duel=False)
        request = CompareRules(step=step, model=model, match=match)
        return await self.operator.request(JUDGE, request, RulesCompared, _COMPARING_S)


def _require_one_contract(market: Market) -> None:
    if not market.is_binary:
        example = next(filter(None, (each.contract for each in market.open_by_interest)), None)
        hint = f"; give one of its contracts, such as {example}" if example else ""
        said = f"{quoted(market.question)} is not one contract with two outcomes{hint}."
        raise MeshError(said, BAD_MARKET)
