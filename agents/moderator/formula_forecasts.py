"""Puts a formula's forecast on the record, as a forecaster of its own.

It goes on at once, at prices read just after it was made. By the verdict they may have moved on.
"""

from dataclasses import dataclass

from agents.moderator.final_quote import fresh_quote
from agents.moderator.forecast_entries import is_play_money, quoted, was_open
from agents.moderator.progress import existing
from mesh.envelope import unseal
from mesh.errors import BAD_REQUEST, MeshError
from mesh.message import Done
from mesh.node import Delivery, Node
from shared.duel.forecaster import FORMULA, Forecaster
from shared.markets.market import Market
from shared.markets.venues import Venues
from shared.names import BOOKKEEPER
from shared.protocol import CATALOGUE
from shared.protocol.record import (
    Estimate,
    FollowMarket,
    Forecast,
    Mode,
    Probability,
    RecordEstimate,
)
from shared.specialists.declaration import built_in
from shared.store.database import Database

_KEPT_S = 6 * 86_400.0
"""How long the entry waits in the mailbox, since a temporary mesh may stop first."""


@dataclass(frozen=True)
class FormulaForecasts:
    node: Node
    database: Database
    venues: Venues

    async def record(self, delivery: Delivery[Estimate]) -> None:
        estimate, envelope = delivery.message, delivery.envelope
        async with self.database.reading() as tx:
            duel = await existing(tx, envelope.thread or "")
        if not (envelope.signer in built_in() and estimate.model):
            raise MeshError("Only a built-in specialist's formula goes on the record.")
        quote = await fresh_quote(self.venues, duel.market)
        forecast = _forecast(estimate, delivery.sealed, duel.market, quote, duel.mode)
        await self.node.send(
            BOOKKEEPER, forecast, id=forecast.id, thread=duel.duel_id, ttl_s=_KEPT_S
        )

    async def record_alone(self, delivery: Delivery[RecordEstimate]) -> Done:
        """Record an estimate made outside a duel. With no fresh price, refuse it."""
        market, sealed = delivery.message.market, delivery.message.estimate
        estimate = CATALOGUE.read(unseal(sealed, self.node.roster, is_stored=True))
        if not (isinstance(estimate, Estimate) and estimate.model):
            raise MeshError("That is not a formula's estimate.", BAD_REQUEST)
        forecast = _forecast(estimate, sealed, market, await self.venues.requote(market), "live")
        follow = FollowMarket(market=market, outcomes=[each.name for each in forecast.outcomes])
        await self.node.send(BOOKKEEPER, follow, ttl_s=_KEPT_S)
        await self.node.send(BOOKKEEPER, forecast, id=forecast.id, ttl_s=_KEPT_S)
        return Done()


def _forecast(
    estimate: Estimate, sealed: bytes, market: Market, quote: Market | None, mode: Mode
) -> Forecast:
    outcomes = market.outcomes[:1] if market.is_binary else market.outcomes
    return Forecast(
        id=estimate.duel_id,
        mode=mode,
        forecaster=Forecaster.formula(estimate.model or ""),
        prompt_sha256=None,
        market_id=market.ref,
        event=market.event_id,
        question=market.question,
        category=market.category,
        made_at=estimate.produced_at,
        play_money=is_play_money(market, quote),
        was_open=was_open(market, quote, estimate.produced_at),
        outcomes=[
            quoted(market, quote, each, (quote or market).why_untradable(each.name))
            for each in outcomes
            if each.name in estimate.chances
        ],
        probabilities=[Probability(name=FORMULA, chances=estimate.chances, signed=sealed)],
        final=FORMULA,
    )
