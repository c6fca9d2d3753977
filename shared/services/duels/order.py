"""A duel as a user asks for one, and the checks that it passes before a cent is spent."""

import uuid

from pydantic import Field

from mesh.envelope import Token
from mesh.errors import BAD_REQUEST, MeshError
from mesh.text import one_line
from shared.config.settings import Settings
from shared.duel.lineup import checked
from shared.duel.options import DuelOptions, DuelSetup, ModelChoice
from shared.duel.terms import Choice, frame
from shared.markets.market import Market
from shared.markets.venues import Venues
from shared.protocol.duel import ResumeDuel, StartDuel
from shared.protocol.jobs import TradersView
from shared.services.duels.report import find_duel
from shared.store.database import Database


def start_request(
    duel_id: str,
    market: Market,
    setup: DuelSetup,
    choice: Choice | None = None,
    *,
    mine: float | None = None,
    scan_id: str | None = None,
) -> StartDuel:
    """Check a market and a choice, and return the request that starts their duel."""
    choice = choice or Choice()
    market.require_open()
    frame(market, choice)
    return StartDuel(
        duel_id=duel_id, market=market, choice=choice, mine=mine, scan_id=scan_id, **dict(setup)
    )


class DuelOrder(DuelOptions):
    market_id: str = Field(min_length=1, max_length=2000, examples=["example"])
    """A venue's link or id, a question, or `example`."""
    bull_outcome: str | None = None
    bear_outcome: str | None = None
    champion_outcome: str | None = None

    async def checked(
        self, duel_id: str, venues: Venues, settings: Settings, *, may_read_files: bool = False
    ) -> StartDuel:
        choice = Choice(
            bull=self.bull_outcome, bear=self.bear_outcome, champion=self.champion_outcome
        )
        choice.require_sensible()
        setup = self.settled(settings)
        market = await venues.find(self.market_id, may_read_files=may_read_files)
        return start_request(duel_id, market, setup, choice)


class NewDuel(TradersView, DuelOrder):
    """An order with what only the trader may add. A proposal has none of it."""

    duel_id: Token | None = None
    """Lets a caller repeat a request whose answer it lost, without starting a second duel."""
    mine_for: str | None = Field(None, max_length=300)
    """The outcome that `mine` is meant for. The order is refused if the bull's is another."""
    unless_running: bool = False
    """If a duel on this market is running, reply with that one and buy nothing."""

    async def request(
        self, venues: Venues, settings: Settings, *, may_read_files: bool = False
    ) -> StartDuel:
        duel_id = self.duel_id or str(uuid.uuid4())
        request = await self.checked(duel_id, venues, settings, may_read_files=may_read_files)
        if self.mine is not None and not (request.market.exclusive or self.champion_outcome):
            raise MeshError(
                "This event has several contracts; name the one that your own forecast is for "
                "as the champion.",
                BAD_REQUEST,
            )
        if self.mine is not None and self.mine_for:
            _require_bull(request, self.mine_for)
        return request.model_copy(update={"mine": self.mine, "note": self.note})


def _require_bull(request: StartDuel, outcome: str) -> None:
    """Refuse unless the bull backs `outcome`. The favourite can change as a form is filled in."""
    market = request.market
    framing = frame(market, request.choice)
    if market.index_of(outcome) != framing.bull_index:
        raise MeshError(
            f"Your own forecast is for {one_line(outcome)}, but the bull now backs "
            f"{framing.bull_outcome}. Choose the bull's outcome, or find the market again.",
            BAD_REQUEST,
        )


class ResumeOrder(ModelChoice):
    """An order to resume a duel. A role that is given no model keeps the one that it had."""

    duel_id: str
    """The id, or the start of it."""

    async def request(self, database: Database) -> ResumeDuel:
        stored = await find_duel(database, self.duel_id)
        self.require_judges_at(stored.depth)
        try:
            models = checked(stored.models.model_copy(update=self.named_models)).at(stored.depth)
        except MeshError as error:
            raise MeshError(str(error), BAD_REQUEST) from None
        return ResumeDuel(duel_id=stored.duel_id, models=models)
