import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from agents.bookkeeper.holdings import Holdings
from agents.bookkeeper.market_poller import MarketPoller
from agents.bookkeeper.matcher import Matcher
from agents.bookkeeper.recorder import Recorder
from agents.bookkeeper.reservations import Reservations
from agents.bookkeeper.stamper import Stamper
from mesh.agent import Handlers
from mesh.loop import alongside
from shared.context import Context
from shared.duel.lineup import choose_lineup, models_in
from shared.llm.prices import price_note
from shared.markets.venues import Venues
from shared.protocol.budget import Reserve, Settle
from shared.protocol.holdings import (
    FollowAccount,
    RefreshHoldings,
    RemoveHoldings,
    RepriceHoldings,
    SetHoldings,
)
from shared.protocol.matches import SaveMatches
from shared.protocol.record import (
    ChangeBookSettings,
    Commit,
    FollowMarket,
    Forecast,
    ReadResults,
    Resolution,
    Reveal,
)
from shared.store import duels
from shared.store.database import Database

log = logging.getLogger(__name__)


@asynccontextmanager
async def open_agent(context: Context) -> AsyncIterator[Handlers]:
    settings = context.settings
    store = settings.database(context.home)
    for model in dict.fromkeys(models_in(choose_lineup(settings)).values()):
        if note := price_note(model, settings):
            log.info("%s", note)
    async with (
        Database.open(store) as database,
        Venues.open(settings) as venues,
    ):
        async with database.reading() as tx:
            left_over = await duels.left_over(tx, context.home.runtime.supervisor())
        reservations = Reservations(settings, database, {(d.duel_id, d.attempt) for d in left_over})
        stamper = Stamper(settings, database)
        holdings = Holdings(settings, database, venues)
        matcher = Matcher(settings, database, venues)
        recorder = Recorder(context, database, venues, holdings, on_forecast=stamper.wake)
        poller = MarketPoller(context, database, venues)
        async with (
            alongside(poller.follow()),
            alongside(stamper.keep_stamping()),
            alongside(holdings.keep_fresh()),
            alongside(matcher.keep_fresh()),
        ):
            yield {
                Reserve: reservations.reserve,
                Settle: reservations.settle,
                Forecast: recorder.forecast,
                FollowMarket: poller.add_market,
                ReadResults: poller.report_first_poll,
                Commit: recorder.commit,
                Reveal: recorder.reveal,
                Resolution: recorder.self_reported,
                ChangeBookSettings: recorder.change_settings,
                SetHoldings: matcher.after(holdings.set),
                FollowAccount: matcher.after(holdings.follow),
                RemoveHoldings: holdings.remove,
                RefreshHoldings: matcher.after(holdings.refresh),
                SaveMatches: matcher.save,
                RepriceHoldings: matcher.after(holdings.reprice),
            }
            await asyncio.gather(poller.finish_first_poll(), stamper.finish())
