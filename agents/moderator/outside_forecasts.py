"""Puts a person's or a bot's forecast on the record, at a price read after it was given."""

import asyncio
from dataclasses import dataclass
from datetime import datetime

from agents.moderator.forecast_entries import KEPT_S, forecast_of_estimate, with_matches
from mesh.envelope import derived_id
from mesh.errors import BAD_REQUEST, MeshError
from mesh.message import Done
from mesh.node import Delivery, Node
from shared.clock import now
from shared.config.venues import EXAMPLE_MARKET, VENUES
from shared.duel.forecaster import ME, OUTSIDE, Forecaster
from shared.duel.outside_chances import chances_on
from shared.duel.terms import Asked
from shared.json_service import SERVICE_FAILED
from shared.markets.market import BAD_MARKET, Market
from shared.markets.venues import Venues
from shared.names import BOOKKEEPER, MANAGER
from shared.protocol.record import Estimate, FollowMarket, Forecast, Submission, SubmitForecast
from shared.store import outside_forecasts, record
from shared.store.database import Database
from shared.store.duels import Duel

_QUOTE_S, _RECORDING_S = 12.0, 15.0


@dataclass(frozen=True)
class OutsideForecasts:
    node: Node
    database: Database
    venues: Venues

    async def record(self, delivery: Delivery[SubmitForecast]) -> Done:
        """Quote the market and record the forecast. It answers once the record has it."""
        order = delivery.message
        forecaster = Forecaster.outside(order.name)
        if delivery.envelope.signer == MANAGER and order.name == ME:
            raise MeshError(f"Only the operator can forecast as {ME}; give a name.", BAD_REQUEST)
        async with self.database.reading() as tx:
            if await record.has(tx, "forecast", order.forecast_id):
                return Done()
            await outside_forecasts.require_room(tx, forecaster)
        market = await self._quote(order.market_id)
        chances = chances_on(market, order.chances)
        forecast = await self._entry(order.forecast_id, forecaster, market, chances, now(), order)
        await self._follow(market, forecast)
        return await self.node.request(
            BOOKKEEPER, forecast, Done, timeout_s=_RECORDING_S, ttl_s=KEPT_S
        )

    async def record_mine(self, duel: Duel) -> None:
        """Record the trader's own chance for `me`, as the duel begins and at its opening price.

        Left until the verdict, it could be withdrawn by cancelling the duel.
        """
        if duel.mine is None or duel.market.venue not in VENUES:
            return
        chances = chances_on(duel.market, {duel.framing.bull_outcome: duel.mine})
        id = derived_id(ME, duel.duel_id)
        forecast = await self._entry(
            id, Forecaster.outside(ME), duel.market, chances, duel.started_at
        )
        await self._follow(duel.market, forecast)
        await self.node.send(BOOKKEEPER, forecast, id=id, ttl_s=KEPT_S)

    async def _quote(self, typed: str) -> Market:
        try:
            market = await asyncio.wait_for(self.venues.named(typed), _QUOTE_S)
        except TimeoutError:
            said = "The venue gave no price in time, so nothing was recorded; try again."
            raise MeshError(said, SERVICE_FAILED) from None
        if market.venue not in VENUES:
            raise MeshError(
                "A forecast is scored against a venue's price, so give a market's link or its id, "
                f"such as {EXAMPLE_MARKET}.",
                BAD_MARKET,
                hint="`mesh markets search WORDS` finds one.",
            )
        market.require_open()
        return market

    async def _follow(self, market: Market, forecast: Forecast) -> None:
        follow = FollowMarket(market=market, outcomes=[each.name for each in forecast.outcomes])
        await self.node.send(BOOKKEEPER, follow, ttl_s=KEPT_S)

    async def _entry(
        self,
        id: str,
        forecaster: Forecaster,
        market: Market,
        chances: dict[str, float],
        at: datetime,
        order: SubmitForecast | None = None,
    ) -> Forecast:
        market = await self.venues.checked_against_book(market, chances)
        names = [each.name for each in market.outcomes]
        estimate = Estimate(
            duel_id=id,
            market_id=market.ref,
            asked=Asked(question=market.question, outcomes=names, outcome=None, is_rejudging=False),
            chances=chances,
            model=forecaster.models[0],
            produced_at=at,
        )
        sealed = self.node.attest(estimate)
        forecast = forecast_of_estimate(OUTSIDE, estimate, sealed, market, market, "live")
        forecast = await with_matches(self.database, forecast)
        return forecast.model_copy(update={"submission": order and Submission.of(order, market)})
