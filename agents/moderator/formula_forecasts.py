"""Puts a formula's forecast on the record, as a forecaster of its own.

It goes on at once, at prices read just after it was made. By the verdict they may have moved on.
"""

from dataclasses import dataclass

from agents.moderator.final_quote import fresh_quote
from agents.moderator.forecast_entries import KEPT_S, forecast_of_estimate, with_matches
from agents.moderator.progress import existing
from mesh.envelope import unseal
from mesh.errors import BAD_REQUEST, MeshError
from mesh.message import Done
from mesh.node import Delivery, Node
from shared.duel.forecaster import FORMULA
from shared.markets.venues import Venues
from shared.names import BOOKKEEPER
from shared.protocol import CATALOGUE
from shared.protocol.record import (
    Estimate,
    FollowMarket,
    RecordEstimate,
)
from shared.specialists.declaration import built_in
from shared.store.database import Database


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
        quote = quote and await self.venues.checked_against_book(quote, estimate.chances)
        forecast = forecast_of_estimate(
            FORMULA, estimate, delivery.sealed, duel.market, quote, duel.mode
        )
        forecast = await with_matches(self.database, forecast)
        await self.node.send(
            BOOKKEEPER, forecast, id=forecast.id, thread=duel.duel_id, ttl_s=KEPT_S
        )

    async def record_alone(self, delivery: Delivery[RecordEstimate]) -> Done:
        """Record an estimate made outside a duel. With no fresh price, refuse it."""
        market, sealed = delivery.message.market, delivery.message.estimate
        estimate = CATALOGUE.read(unseal(sealed, self.node.roster, is_stored=True))
        if not (isinstance(estimate, Estimate) and estimate.model):
            raise MeshError("That is not a formula's estimate.", BAD_REQUEST)
        quote = await self.venues.requote(market)
        quote = await self.venues.checked_against_book(quote, estimate.chances)
        forecast = forecast_of_estimate(FORMULA, estimate, sealed, market, quote, "live")
        forecast = await with_matches(self.database, forecast)
        follow = FollowMarket(market=market, outcomes=[each.name for each in forecast.outcomes])
        await self.node.send(BOOKKEEPER, follow, ttl_s=KEPT_S)
        await self.node.send(BOOKKEEPER, forecast, id=forecast.id, ttl_s=KEPT_S)
        return Done()
