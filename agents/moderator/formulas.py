"""Putting a formula's forecast on the record, as a forecaster of its own.

It goes on at once, at prices read just after it was made. By the verdict they may have moved on.
"""

from dataclasses import dataclass

from agents.moderator.progress import existing
from agents.moderator.quotes import fresh_quote
from agents.moderator.recording import quoted, was_open
from mesh.errors import MeshError
from mesh.node import Delivery, Node
from shared.duel.forecaster import FORMULA, Forecaster
from shared.markets.venues import Venues
from shared.names import BOOKKEEPER
from shared.protocol.record import Estimate, Forecast, Probability
from shared.specialists.declaration import built_in
from shared.store.database import Database

_KEPT_S = 6 * 86_400.0
"""A temporary mesh may stop before its bookkeeper has the entry."""


@dataclass(frozen=True)
class Formulas:
    node: Node
    database: Database
    venues: Venues

    async def record(self, delivery: Delivery[Estimate]) -> None:
        estimate, envelope = delivery.message, delivery.envelope
        async with self.database.reading() as tx:
            duel = await existing(tx, envelope.thread or "")
        if not (envelope.signer in built_in() and estimate.model):
            raise MeshError("Only a built-in specialist's formula goes on the record.")
        market, quote = duel.market, await fresh_quote(self.venues, duel.market)
        outcomes = market.outcomes[:1] if market.is_binary else market.outcomes
        forecast = Forecast(
            id=estimate.duel_id,
            mode=duel.mode,
            forecaster=Forecaster(depth=FORMULA, models=(estimate.model,)),
            prompt_sha256=None,
            market_id=duel.market_id,
            event=market.event_id,
            question=market.question,
            category=market.category,
            made_at=estimate.produced_at,
            was_open=was_open(market, quote, estimate.produced_at),
            outcomes=[
                quoted(market, quote, each, (quote or market).why_untradable(each.name))
                for each in outcomes
                if each.name in estimate.chances
            ],
            probabilities=[
                Probability(name=FORMULA, chances=estimate.chances, signed=delivery.sealed)
            ],
            final=FORMULA,
        )
        await self.node.send(
            BOOKKEEPER, forecast, id=forecast.id, thread=duel.duel_id, ttl_s=_KEPT_S
        )
