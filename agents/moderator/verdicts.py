"""Stores a duel's verdicts and its review, and works out the advice from them."""

import asyncio
import logging
from weakref import WeakValueDictionary

from agents.moderator.final_quote import assess_against, fresh_quote, trust_in, view_for_review
from agents.moderator.forecast_entries import ForecastSender
from agents.moderator.other_venues import prices_elsewhere
from agents.moderator.progress import Progress, advance, existing
from agents.moderator.quote_batcher import QuoteBatcher
from agents.moderator.requests import DuelState
from mesh.errors import MeshError
from mesh.node import Delivery
from shared.context import Context
from shared.duel.advice import VerdictAnswer
from shared.duel.assessment import Margins
from shared.duel.deliberation import Deliberation, JudgeOpinion, Review
from shared.duel.terms import VERDICT_STEPS
from shared.markets.market import Market
from shared.markets.venues import Venues
from shared.protocol.duel import DuelReview, DuelVerdict
from shared.store import duels, paper_bets
from shared.store.database import Database
from shared.store.duels import Duel

log = logging.getLogger(__name__)

_Answer = Delivery[DuelVerdict] | Delivery[DuelReview]


class Verdicts:
    """Stores each answer together with all that follows from it, so a crash strands no duel.

    The last verdict needs a quote first, so a duel's answers are taken one at a time.
    """

    def __init__(
        self, context: Context, database: Database, venues: Venues, progress: Progress
    ) -> None:
        self._settings = context.settings
        self._database = database
        self._venues = venues
        self._quotes = QuoteBatcher(venues)
        self._progress = progress
        self.forecasts = ForecastSender(context.node, database)
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def store_verdict(self, delivery: Delivery[DuelVerdict]) -> None:
        verdict = delivery.message
        async with self._locks.setdefault(verdict.duel_id, asyncio.Lock()):
            async with self._database.reading() as tx:
                duel = await existing(tx, verdict.duel_id)
                plan = (await DuelState.read(tx, duel)).plan
            if duel.status == "done" or verdict.seat in duel.deliberation.seats_heard:
                return
            is_due = any(task.name == VERDICT_STEPS[verdict.seat - 1] for task in plan.due)
            if not (is_due and _fits(verdict, duel)):
                raise MeshError("That verdict does not fit its duel.")
            opinion = JudgeOpinion.of(verdict.ruling, duel.framing, verdict.seat, verdict.model)
            reached = duel.deliberation.with_opinion(opinion, len(duel.judges), duel.framing)
            quote = None
            if reached.blind:
                quote = await fresh_quote(self._quotes, duel.market)
                reached.other_prices = await prices_elsewhere(
                    self._venues, self._database, duel, quote
                )
            if reached.blind and plan.has_review:
                reached.shown = await view_for_review(self._venues, duel, quote, reached.blind)
            if reached.shown:
                reached.shown.other_venues = reached.other_prices
            await self._store(delivery, duel, reached, quote)

    async def store_review(self, delivery: Delivery[DuelReview]) -> None:
        answer = delivery.message
        async with self._locks.setdefault(answer.duel_id, asyncio.Lock()):
            async with self._database.reading() as tx:
                duel = await existing(tx, answer.duel_id)
            if duel.status == "done":
                return
            is_whole = answer.chances.keys() == set(duel.framing.priced)
            if not (duel.deliberation.shown and is_whole and answer.market_id == duel.market_id):
                raise MeshError("That review does not fit its duel.")
            review = Review(
                model=answer.model, reasoning=answer.reasoning, probabilities=answer.chances
            )
            reached = duel.deliberation.model_copy(update={"review": review})
            await self._store(delivery, duel, reached, await fresh_quote(self._quotes, duel.market))

    async def _store(
        self, answer: _Answer, duel: Duel, reached: Deliberation, quote: Market | None
    ) -> None:
        """Store a verdict or review, even if its duel has stopped, because it is paid for."""
        if reached.is_over:
            await self._conclude(answer, duel.model_copy(update={"deliberation": reached}), quote)
            return
        async with self._database.writing() as tx:
            state = await DuelState.read(tx, await existing(tx, duel.duel_id))
            await duels.add_judged(tx, state.duel, answer.message, answer.sealed, reached)
            duel, requests = await advance(tx, state, answer.envelope.signer)
        await self._progress.send(duel, requests)

    async def _conclude(self, answer: _Answer, duel: Duel, quote: Market | None) -> None:
        async with self._database.reading() as tx:
            trust = await trust_in(tx, duel, self._settings)
            bankroll_usd = (await paper_bets.rules(tx, self._settings)).bankroll_usd
        ruling = duel.deliberation.ruling(duel.framing)
        margins = Margins.of(self._settings, bankroll_usd)
        assessment = assess_against(quote, duel, ruling, margins, trust)
        async with self._database.writing() as tx:
            await duels.add_judged(tx, duel, answer.message, answer.sealed, duel.deliberation)
            await duels.add_verdict(tx, duel, ruling, answer.message.produced_at, assessment, quote)
            await duels.end(tx, duel, "done")
        log.info("verdict: %s", VerdictAnswer.of(assessment).headline)
        await self.forecasts.record(duel.duel_id)


def _fits(verdict: DuelVerdict, duel: Duel) -> bool:
    return verdict.market_id == duel.market_id and duel.framing.fits(verdict.ruling)
