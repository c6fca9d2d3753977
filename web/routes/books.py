"""Paper bets, and the settings of the books that hold them."""

from dataclasses import asdict
from decimal import Decimal

from shared.names import BOOKKEEPER
from shared.protocol.record import BookSettings, ChangeBookSettings
from shared.store import paper
from web.api import Routes
from web.reading import Flag, Page
from web.routes.duels import OneDuel
from web.services import Json, Services

routes = Routes()
_NETWORK = "paper"


class BetsQuery(Page):
    include_skipped: Flag = False


@routes.get("/api/bet", polled=True)
async def bet(services: Services, query: OneDuel) -> Json:
    async with services.database.reading() as tx:
        found = await paper.bet_of(tx, query.duel_id)
        is_on = (await paper.rules(tx, services.settings)).auto_bet
    return {"duel_id": query.duel_id, "bet": found, "auto_bet_enabled": is_on, "network": _NETWORK}


@routes.get("/api/bets", polled=True)
async def bets(services: Services, query: BetsQuery) -> Json:
    async with services.database.reading() as tx:
        found = await paper.newest_bets(
            tx, with_skipped=query.include_skipped, most=query.limit, offset=query.offset
        )
    return {"bets": found, "network": _NETWORK}


@routes.get("/api/duel-settings", polled=True)
async def book_settings(services: Services) -> Json:
    async with services.database.reading() as tx:
        rules = asdict(await paper.rules(tx, services.settings))
    in_force = {k: float(v) if isinstance(v, Decimal) else v for k, v in rules.items()}
    return {"settings": in_force, "path": services.settings.database(services.home)}


@routes.post("/api/duel-settings")
async def change_book_settings(services: Services, body: BookSettings) -> Json:
    order = ChangeBookSettings(values=body, names=sorted(body.model_fields_set))
    await services.tell(BOOKKEEPER, order)
    return await book_settings(services)
