"""Paper bets, and the settings of the books that hold them."""

from dataclasses import asdict
from pathlib import Path

from pydantic import BaseModel

from shared.names import BOOKKEEPER
from shared.protocol.record import BookSettings, ChangeBookSettings
from shared.store import paper_bets
from web.api import Routes
from web.request_parsing import Flag, Page
from web.routes.duels import OneDuel
from web.services import Services

routes = Routes()


class BetsQuery(Page):
    include_skipped: Flag = False
    forecaster: str | None = None


class DuelBet(BaseModel):
    duel_id: str
    bet: paper_bets.Bet | None
    auto_bet_enabled: bool
    network: str = "paper"


class Bets(BaseModel):
    bets: list[paper_bets.Bet]
    network: str = "paper"


class BookSettingsInForce(BaseModel):
    settings: BookSettings
    path: Path


@routes.get("/api/bet", polled=True)
async def bet(services: Services, query: OneDuel) -> DuelBet:
    """A duel's paper bet.

    `network` is always `paper`.
    """
    async with services.database.reading() as tx:
        found = await paper_bets.bet_of(tx, query.duel_id)
        is_on = (await paper_bets.rules(tx, services.settings)).auto_bet
    return DuelBet(duel_id=query.duel_id, bet=found, auto_bet_enabled=is_on)


@routes.get("/api/bets", polled=True)
async def bets(services: Services, query: BetsQuery) -> Bets:
    """The paper bets."""
    async with services.database.reading() as tx:
        found = await paper_bets.newest_bets(
            tx,
            with_skipped=query.include_skipped,
            most=query.limit,
            offset=query.offset,
            forecaster=query.forecaster,
        )
    return Bets(bets=found)


@routes.get("/api/duel-settings", polled=True)
async def book_settings(services: Services) -> BookSettingsInForce:
    """The paper bets' settings."""
    async with services.database.reading() as tx:
        rules = asdict(await paper_bets.rules(tx, services.settings))
    # The mesh's own settings may lie outside what a request may set.
    in_force = BookSettings.model_construct(**rules)
    return BookSettingsInForce(settings=in_force, path=services.settings.database(services.home))


@routes.post("/api/duel-settings")
async def change_book_settings(services: Services, body: BookSettings) -> BookSettingsInForce:
    """Change `auto_bet`, `bet_size_usdc`, `min_confidence`, `bankroll_usd` or a cap.

    The caps are `max_market_usd`, `max_event_usd` and `max_day_usd`. A null clears a setting.
    """
    order = ChangeBookSettings(values=body, names=sorted(body.model_fields_set))
    await services.tell(BOOKKEEPER, order)
    return await book_settings(services)
