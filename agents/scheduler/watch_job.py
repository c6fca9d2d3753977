"""A watch as a job: debating a market again, and noticing when the advice changes or it ends."""

import asyncio
import logging
import uuid
from contextlib import suppress
from datetime import timedelta

from agents.scheduler.alert_delivery import announce
from agents.scheduler.runner import Opened, Runner
from mesh.errors import BAD_REQUEST, MeshError, TryAgain
from mesh.text import one_line
from shared.clock import now
from shared.config.venues import VENUES
from shared.duel.advice import VerdictAnswer, sentences
from shared.duel.forecaster import Forecaster
from shared.duel.options import DuelSetup
from shared.duel.terms import Framing, frame
from shared.markets.market import Market
from shared.markets.moves import REAL_MOVE, Move
from shared.names import OPERATOR
from shared.notices.notice import Event
from shared.protocol.duel import StartDuel
from shared.protocol.jobs import WatchSpec, WatchTerms
from shared.services.duels.order import start_request
from shared.services.my_markets.sentences import change_in_words
from shared.store import duels, watches
from shared.store.database import Transaction
from shared.store.duels import Duel
from shared.store.watches import Watch

log = logging.getLogger(__name__)

MAX_WATCHES = 100
_DUELS_LOOKED_AT = 20
_CHECKS_BETWEEN_DUELS = 10
"""However a price swings, a market is debated no more often than this."""


class WatchRunner(Runner[WatchSpec]):
    async def open(self, tx: Transaction, job_id: str, spec: WatchSpec, asker: str) -> Opened:
        market, outcome, boxed = spec.terms.market, spec.terms.outcome, spec.boxed_webhook
        if boxed and asker != OPERATOR:
            raise MeshError("Only the operator can set a webhook.", BAD_REQUEST)
        if asker != OPERATOR:
            _require_no_more_spending(spec, await watches.get(tx, market.ref, outcome))
        known = (await watches.jobs_on(tx, market.ref)).get(outcome)
        if not known and len(await watches.every(tx)) >= MAX_WATCHES:
            raise MeshError(f"There are {MAX_WATCHES} watches, which is the limit.", BAD_REQUEST)
        webhook = boxed and self.context.node.identity.unbox(boxed)
        await watches.add(tx, job_id, spec.terms, spec.view, webhook)
        return Opened(known or job_id, f"{outcome}: " * bool(outcome) + market.question)

    async def run(self, job_id: str) -> None:
        """Check the market until it ends, which removes its watch."""
        while watch := await self._watch(job_id):
            await asyncio.sleep(self.settings.mesh_watch_every_s)
            with suppress(TryAgain):
                await self._check(job_id, watch.terms.market)

    async def clean_up(self, job_id: str) -> None:
        async with self.database.writing() as tx:
            await watches.remove(tx, job_id)

    async def _watch(self, job_id: str) -> Watch | None:
        async with self.database.reading() as tx:
            return await watches.of_job(tx, job_id)

    async def _check(self, job_id: str, market: Market) -> None:
        try:
            quote = await self.venues.requote(market)
            async with self.database.writing() as tx:
                request = await self._review(tx, job_id, quote)
            if request:
                await self.operator.start_duel(request)
        except TryAgain:
            raise
        except MeshError as error:
            trouble = self.settings.redactor()(str(error))
            async with self.database.writing() as tx:
                if watch := await watches.of_job(tx, job_id):
                    await watches.update(tx, job_id, watch.model_copy(update={"trouble": trouble}))
        except Exception:
            log.exception("the watch on %s hit a bug", market.ref)

    async def _review(self, tx: Transaction, job_id: str, quote: Market) -> StartDuel | None:
        watch = await watches.of_job(tx, job_id)
        if watch is None:
            return None
        if quote.has_ended:
            no_winner = "was voided" if quote.status == "void" else "ended in a split"
            ending = f"resolved to {quote.resolution}" if quote.resolution else no_winner
            news = f'"{quote.question}" {ending}.'
            await self._alert(tx, job_id, quote, "resolved", news, resolution=quote.resolution)
            await watches.remove(tx, job_id)
            return None
        duel = await duels.get(tx, watch.duel_id) if watch.duel_id else None
        # A verdict with no fresh quote is neutral by default, which is no news.
        has_advice = bool(duel and await duels.quote_of(tx, duel.duel_id))
        watch.trouble = duel.error if duel else None
        if duel and duel.status == "done":
            watch.view = None
        if has_advice:
            watch.misses = 0
            await self._compare_position(tx, job_id, watch, quote)
        request = None
        if quote.status == "open":
            framing = frame(quote, watch.terms.choice)
            watch.price = quote.outcomes[framing.bull_index].price
            if quote.venue in VENUES and (reason := framing.why_untradable(quote)):
                # In play, every swing of the price would buy a duel that can advise nothing.
                watch.trouble = f"It cannot be traded: {reason}."
            elif duel is None or (duel.status != "running" and self._is_due(watch, has_advice)):
                watch.misses += duel is not None and not has_advice
                setup = watch.terms.options.settled(self.settings)
                if adopted := await self._with_recent_duel(tx, watch, framing, setup, duel):
                    watch = adopted
                else:
                    # The id is stored first, so a crash before the duel begins is made good later.
                    watch.duel_id, watch.debated_at = str(uuid.uuid4()), now()
                    watch.debated_price = watch.price
                    request = start_request(watch.duel_id, quote, setup, watch.terms.choice)
                    request = request.model_copy(update=dict(watch.view or {}))
        await watches.update(tx, job_id, watch)
        return request

    async def _with_recent_duel(
        self, tx: Transaction, watch: Watch, framing: Framing, setup: DuelSetup, last: Duel | None
    ) -> Watch | None:
        """Return the watch with another's duel as its own, if its next would only repeat that."""
        if watch.view:
            return None
        ref = watch.terms.market.ref
        forecaster = Forecaster.of(setup.lineup, setup.depth or self.settings.depth)
        running = [each for each in await duels.running(tx) if each.market_id == ref]
        for duel in [*running, *await duels.judged_on(tx, ref, _DUELS_LOOKED_AT)]:
            if (duel.mode, duel.framing, duel.forecaster) != ("live", framing, forecaster):
                continue
            taken = {
                "duel_id": duel.duel_id,
                "debated_at": duel.started_at,
                "debated_price": duel.market.outcomes[framing.bull_index].price,
            }
            adopted = watch.model_copy(update=taken)
            is_newer = last is None or duel.started_at > last.started_at
            may_advise = duel.status == "running" or await duels.quote_of(tx, duel.duel_id)
            if is_newer and may_advise and not self._is_due(adopted, has_advice=True):
                return adopted
        return None

    async def _compare_position(
        self, tx: Transaction, job_id: str, watch: Watch, quote: Market
    ) -> None:
        _, assessment = await duels.verdict_of(tx, watch.duel_id or "")
        if assessment is None:
            return
        answer, position = VerdictAnswer.of(assessment), assessment.recommended_position
        is_order, move = answer.action == "buy", _move_since_last_verdict(watch)
        watch.advised_price, watch.advised_at = watch.debated_price, watch.debated_at
        if (position, is_order) == (watch.position, watch.is_order):
            return
        facts = {
            "duel_id": watch.duel_id,
            "action": answer.action,
            "outcome": answer.side.outcome,
            "watched_outcome": watch.terms.outcome,
            "position": position,
            "previous": watch.position,
            "stake_usd": float(assessment.stake_usd),
            "move": move and move.model_dump(mode="json"),
        }
        side = watch.terms.outcome or quote.outcomes[0].name
        message = sentences(
            change_in_words(side, move) if move else None, answer.about(f'"{quote.question}"')
        )
        await self._alert(tx, job_id, quote, "position", message, **facts)
        watch.position, watch.is_order = position, is_order

    async def _alert(
        self, tx: Transaction, job_id: str, market: Market, event: Event, news: str, **facts: object
    ) -> None:
        """Queue an alert. Two watches of one market share it, unless their webhooks differ."""
        webhook = await watches.webhook_of(tx, job_id)
        key = f"{market.ref} {facts.get('duel_id')} {webhook and job_id}"
        message = one_line(news)
        await announce(
            tx, self.settings, key, event, message, webhook=webhook, market_id=market.ref, **facts
        )

    def _is_due(self, watch: Watch, has_advice: bool) -> bool:
        age = abs(now() - (watch.debated_at or now()))
        rest_s = _CHECKS_BETWEEN_DUELS * self.settings.mesh_watch_every_s
        price, was = watch.price, watch.debated_price
        has_moved = price is not None and was is not None and abs(price - was) >= watch.terms.move
        wait_s = rest_s if has_moved else max(rest_s, watch.terms.every_s)
        if not has_advice:
            wait_s = min(wait_s, rest_s * 2 ** min(watch.misses, 30))
        return age >= timedelta(seconds=wait_s)


def _move_since_last_verdict(watch: Watch) -> Move | None:
    was, price = watch.advised_price, watch.debated_price
    if was is None or price is None or not (watch.advised_at and watch.debated_at):
        return None
    move = Move(
        from_price=was, to_price=price, began_at=watch.advised_at, ended_at=watch.debated_at
    )
    return move if abs(move.change) >= min(REAL_MOVE, watch.terms.move) else None


def _require_no_more_spending(spec: WatchSpec, known: Watch | None) -> None:
    """Refuse terms that would spend more than the watch's own, or a new one's defaults."""
    terms = spec.terms
    was = known.terms if known else WatchTerms(market=terms.market)
    if terms.every_s < was.every_s or terms.move < was.move:
        raise MeshError(
            f"Only the operator can have it debated more often than every {was.every_s:.0f} "
            f"seconds, or on a move of less than {was.move}.",
            BAD_REQUEST,
        )
    if spec.view and spec.view.mine is not None:
        raise MeshError("Only the operator can give a watch their own forecast.", BAD_REQUEST)
    # A new view is debated at once, and another model's cost may not be known.
    if known and (spec.view or terms.options != was.options):
        raise MeshError(
            "Only the operator can change a watch's models, depth or turns, "
            "or give it a new forecast or note.",
            BAD_REQUEST,
        )
