"""Appends what other agents signed to the record."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

from agents.bookkeeper import bet_orders, position_values
from agents.bookkeeper.holdings import Holdings
from agents.bookkeeper.results import ids_of
from mesh.errors import MeshError
from mesh.message import Done
from mesh.node import Delivery
from shared.config.venues import VENUES
from shared.context import Context
from shared.markets.market import BAD_MARKET
from shared.markets.venues import Venues
from shared.protocol.chain import sha256
from shared.protocol.record import ChangeBookSettings, Commit, Entry, Forecast, Resolution, Reveal
from shared.store import duels, followed_markets, outside_forecasts, paper_bets, record
from shared.store.database import Database, Transaction


@dataclass(frozen=True)
class Recorder:
    context: Context
    database: Database
    venues: Venues
    holdings: Holdings
    on_forecast: Callable[[], None]

    async def forecast(self, delivery: Delivery[Forecast]) -> Done:
        """Record a forecast and then consider its bet, so a slow venue delays only the bet."""
        forecast = delivery.message
        async with self.database.writing() as tx:
            # The moderator has checked too, but of forecasts sent together each saw room.
            if forecast.submission and not await record.has(tx, forecast.type, forecast.subject):
                await outside_forecasts.require_room(tx, forecast.forecaster)
            is_new = await self._append(tx, delivery)
            duel_id = delivery.envelope.thread or forecast.id
            duel = await duels.get(tx, duel_id) if forecast.mode == "live" else None
            if duel and is_new and duel.market.venue in VENUES:
                names = [duel.framing.bear_outcome, *(each.name for each in forecast.outcomes)]
                await followed_markets.follow(tx, duel.market, ids_of(duel.market, names))
        self.on_forecast()
        if duel and duel.duel_id == forecast.id:
            await asyncio.gather(
                bet_orders.consider(self.database, self.venues, self.context.settings, duel),
                self.holdings.price_for_card(duel.market),
            )
        return Done()

    async def commit(self, delivery: Delivery[Commit]) -> Done:
        if sha256(delivery.message.artifact.encode()) != delivery.message.data_commit:
            raise MeshError("The commit does not hash to its data_commit.")
        async with self.database.writing() as tx:
            await self._append(tx, delivery)
        return Done()

    async def reveal(self, delivery: Delivery[Reveal]) -> Done:
        async with self.database.writing() as tx:
            if not await record.has(tx, "commit", delivery.message.data_commit):
                raise MeshError("The record has no such commit.")
            await self._append(tx, delivery)
        return Done()

    async def self_reported(self, delivery: Delivery[Resolution]) -> Done:
        resolution = delivery.message
        if not resolution.can_be_self_reported:
            raise MeshError("Only a question or a market file can be resolved by hand.", BAD_MARKET)
        async with self.database.writing() as tx:
            if resolution.revision or not await self._append(tx, delivery):
                raise MeshError(
                    "That market's result is on the record already, and stays.", BAD_MARKET
                )
            await position_values.settle_by_hand(tx, resolution)
        return Done()

    async def change_settings(self, delivery: Delivery[ChangeBookSettings]) -> Done:
        order = delivery.message
        changes = {name: value for name, value in order.values if name in order.names}
        async with self.database.writing() as tx:
            await paper_bets.choose_settings(
                tx, (await paper_bets.chosen_settings(tx)).model_copy(update=changes)
            )
        return Done()

    async def _append(self, tx: Transaction, delivery: Delivery[Entry]) -> bool:
        keeper, author = self.context.node.identity, delivery.envelope.signer
        return await record.append(tx, keeper, delivery.message, delivery.sealed, author)
