"""A duel as a program asks for one: over HTTP, over MCP, or in a proposal."""

from pydantic import BaseModel, ConfigDict, Field

from shared.config.settings import MAX_TURNS, Settings
from shared.duel.terms import Choice, frame
from shared.markets.venues import Venues
from shared.protocol.duel import StartDuel


class DuelOrder(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    market_id: str = Field(min_length=1, max_length=2000, examples=["example"])
    """A venue's link or id, a question, or `example`."""
    bull_outcome: str | None = None
    bear_outcome: str | None = None
    champion_outcome: str | None = None
    turns: int | None = Field(None, ge=2, le=MAX_TURNS)

    async def checked(self, duel_id: str, venues: Venues, settings: Settings) -> StartDuel:
        choice = Choice(
            bull=self.bull_outcome, bear=self.bear_outcome, champion=self.champion_outcome
        )
        choice.require_sensible()
        market = await venues.find(self.market_id)
        market.require_open()
        frame(market, choice)
        turns = self.turns or settings.delphi_duel_turns
        return StartDuel(duel_id=duel_id, market=market, choice=choice, turns=turns)
