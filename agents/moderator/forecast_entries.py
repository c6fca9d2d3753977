"""Sends each verdict to the bookkeeper, until it confirms that the record has it."""

import asyncio
import logging
from contextlib import suppress
from datetime import datetime

from agents.moderator.signed_probabilities import signed_probabilities_of
from mesh.errors import MeshError
from mesh.message import Done
from mesh.node import Node
from shared.config.venues import VENUES
from shared.duel.assessment import Assessment
from shared.duel.forecaster import Forecaster
from shared.markets.market import Market, Outcome
from shared.names import BOOKKEEPER
from shared.protocol.record import Estimate, Forecast, Mode, Probability, QuotedOutcome
from shared.store import duels, matches
from shared.store.database import Database, Transaction
from shared.store.duels import Duel

log = logging.getLogger(__name__)

_WAIT_S = 15.0
_RETRY_S = 2.0
KEPT_S = 6 * 86_400.0
"""How long an entry with no duel waits in the mailbox, since a temporary mesh may stop first."""


class ForecastSender:
    def __init__(self, node: Node, database: Database) -> None:
        self._node = node
        self._database = database
        self._pending: set[str] = set()

    async def record(self, duel_id: str) -> None:
        if duel_id in self._pending:
            return
        self._pending.add(duel_id)
        try:
            async with self._database.reading() as tx:
                forecast = await _forecast_of(tx, duel_id, self._node)
            forecast = await with_matches(self._database, forecast)
            await self._node.request(BOOKKEEPER, forecast, Done, timeout_s=_WAIT_S, thread=duel_id)
            async with self._database.writing() as tx:
                await duels.mark_recorded(tx, duel_id)
        except MeshError as error:
            log.warning("not on the record yet: %s", error, extra={"topic": duel_id})
        finally:
            self._pending.discard(duel_id)

    async def catch_up(self) -> None:
        while True:
            with suppress(MeshError):
                async with self._database.reading() as tx:
                    waiting = await duels.unrecorded(tx, most=50)
                await asyncio.gather(*map(self.record, waiting))
            await asyncio.sleep(_RETRY_S)


async def _forecast_of(tx: Transaction, duel_id: str, node: Node) -> Forecast:
    duel, (verdict, assessment) = await duels.get(tx, duel_id), await duels.verdict_of(tx, duel_id)
    if not (duel and verdict and assessment):
        raise MeshError("The duel has no verdict.")
    stated, outcome = await signed_probabilities_of(tx, duel, node), duel.framing.bull_outcome
    signed = stated.first_verdict
    quote = await duels.quote_of(tx, duel_id)
    return Forecast(
        id=duel_id,
        mode=duel.mode,
        forecaster=duel.forecaster,
        prompt_sha256=signed.prompt_sha256,
        market_id=duel.market_id,
        event=duel.market.event_id,
        game=duel.market.game,
        question=duel.market.question,
        category=duel.market.category,
        starts_at=(quote or duel.market).starts_at,
        made_at=stated.made_at,
        play_money=is_play_money(duel.market, quote),
        was_open=was_open(duel.market, quote, duel.ended_at),
        outcomes=[
            _assessed(duel, name, assessment, quote) for name in signed.ruling.chances(outcome)
        ],
        probabilities=stated.probabilities,
        final=stated.final,
        lacked_research=duel.no_research is not None,
    )


def forecast_of_estimate(
    depth: str, estimate: Estimate, sealed: bytes, market: Market, quote: Market | None, mode: Mode
) -> Forecast:
    """Return the entry of a formula's or an outside forecast, whose one probability is `depth`."""
    outcomes = market.outcomes[:1] if market.is_binary else market.outcomes
    return Forecast(
        id=estimate.duel_id,
        mode=mode,
        forecaster=Forecaster(depth=depth, models=(estimate.model or "",)),
        prompt_sha256=None,
        market_id=market.ref,
        event=market.event_id,
        game=market.game,
        question=market.question,
        category=market.category,
        starts_at=(quote or market).starts_at,
        made_at=estimate.produced_at,
        play_money=is_play_money(market, quote),
        was_open=was_open(market, quote, estimate.produced_at),
        outcomes=[
            quoted(market, quote, each, (quote or market).why_untradable(each.name))
            for each in outcomes
            if each.name in estimate.chances
        ],
        probabilities=[Probability(name=depth, chances=estimate.chances, signed=sealed)],
        final=depth,
    )


async def with_matches(database: Database, forecast: Forecast) -> Forecast:
    """Return a forecast that names every market that may be the same, for the wealth test."""
    ids = [forecast.market_id, *filter(None, (each.contract for each in forecast.outcomes))]
    async with database.reading() as tx:
        return forecast.model_copy(update={"same_as": await matches.paired_with(tx, ids)})


def was_open(market: Market, quote: Market | None, at: datetime | None) -> bool:
    """Return whether the market was open, by its fresh quote or else by its closing date."""
    if quote:
        return quote.status == "open"
    return bool(market.closes_at and at and at < market.closes_at)


def is_play_money(market: Market, quote: Market | None) -> bool:
    return market.play_money or bool(quote and quote.play_money)


def quoted(
    market: Market, quote: Market | None, outcome: Outcome, untradable: str | None
) -> QuotedOutcome:
    """Return an outcome with its fresh prices only, since beating a stale one is no skill."""
    fresh = quote and quote.named(outcome.name)
    if market.venue in VENUES and not (fresh and fresh.price is not None):
        untradable = untradable or "no fresh price could be read"
    return QuotedOutcome.model_validate(
        {
            "name": outcome.name,
            "contract": outcome.contract,
            "ends_at": (quote or market).end_of(outcome.name),
            "untradable": untradable,
            "price": fresh and fresh.price,
            "cost_to_back": fresh and fresh.cost_to_back,
            "cost_to_oppose": fresh and fresh.cost_to_oppose,
        }
    )


def _assessed(duel: Duel, name: str, assessment: Assessment, quote: Market | None) -> QuotedOutcome:
    outcome, assessed = duel.market.outcomes[duel.market.index_of(name)], assessment.of(name)
    found, yes = quoted(duel.market, quote, outcome, assessed.untradable_reason), assessed.yes
    return QuotedOutcome(**dict(found) | {"price": yes.price, "blend": yes.fair_probability})
