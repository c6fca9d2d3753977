from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from agents.moderator.deadlines import Deadlines
from agents.moderator.formula_forecasts import FormulaForecasts
from agents.moderator.moderator import Moderator
from agents.moderator.outside_forecasts import OutsideForecasts
from agents.moderator.progress import Progress
from agents.moderator.questions import Questions
from agents.moderator.rejudge import Rejudger
from agents.moderator.search_keeper import SearchKeeper
from agents.moderator.verdicts import Verdicts
from mesh.agent import Handlers
from mesh.loop import alongside
from mesh.message import Failure
from shared.context import Context
from shared.markets.venues import Venues
from shared.protocol.duel import (
    CancelDuel,
    DuelReview,
    DuelVerdict,
    Rejudge,
    ResumeDuel,
    StartDuel,
    Turn,
    Waiting,
)
from shared.protocol.manager import CarryOut
from shared.protocol.questions import AskAboutDuel
from shared.protocol.record import Estimate, RecordEstimate, SubmitForecast
from shared.protocol.specialist import KeepSearches, Note, RecallSearches
from shared.services.stop_orders import obey_orders
from shared.store.database import Database


@asynccontextmanager
async def open_agent(context: Context) -> AsyncIterator[Handlers]:
    settings = context.settings
    async with (
        Database.open(settings.database(context.home)) as database,
        Venues.open(settings) as venues,
    ):
        progress = Progress(context, database)
        outside = OutsideForecasts(context.node, database, venues)
        moderator = Moderator(context, database, venues, progress, outside)
        verdicts = Verdicts(context, database, venues, progress)
        deadlines = Deadlines(database, venues, progress)
        searches, formulas = (
            SearchKeeper(database),
            FormulaForecasts(context.node, database, venues),
        )
        await deadlines.take_over(context.home.runtime.supervisor())
        async with (
            alongside(obey_orders(context.home, database, "duel")),
            alongside(deadlines.enforce()),
            alongside(verdicts.forecasts.catch_up()),
        ):
            yield {
                StartDuel: moderator.start,
                CarryOut: moderator.start_approved,
                ResumeDuel: moderator.resume,
                CancelDuel: moderator.cancel,
                Note: moderator.store_note,
                KeepSearches: searches.keep,
                RecallSearches: searches.recall,
                Estimate: formulas.record,
                RecordEstimate: formulas.record_alone,
                SubmitForecast: outside.record,
                Turn: moderator.store_turn,
                DuelVerdict: verdicts.store_verdict,
                DuelReview: verdicts.store_review,
                Failure: moderator.note_failure,
                Waiting: moderator.note_waiting,
                AskAboutDuel: Questions(context, database).answer,
                Rejudge: Rejudger(context, database).rejudge,
            }
