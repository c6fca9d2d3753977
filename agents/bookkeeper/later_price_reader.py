"""Reads each call's later price once its time has come."""

import logging
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal

from agents.bookkeeper import results
from mesh.errors import MeshError
from shared.clock import now
from shared.json_service import SERVICE_FAILED
from shared.markets.market import UNKNOWN_MARKET, Market, Outcome
from shared.markets.positions import Lot, side_in
from shared.markets.venues import Venues
from shared.scoring.later_price import due_at
from shared.store import followed_markets, later_prices
from shared.store.database import Database
from shared.store.later_prices import ON_TIME, DueCall, ReadFrom

log = logging.getLogger(__name__)

_MOST_IN_A_ROUND = 200
_FRESH = timedelta(minutes=15)
_LONGEST_PAUSE = timedelta(days=1)
_PATIENCE = timedelta(days=2)
"""How long after a call's time a history that fails is still waited for."""

Reading = tuple[ReadFrom, Decimal | None]


@dataclass(frozen=True)
class LaterPriceReader:
    database: Database
    venues: Venues

    async def read_due(self, venue: str) -> None:
        async with self.database.reading() as tx:
            calls = await later_prices.due(tx, venue, _MOST_IN_A_ROUND)
            followed = await followed_markets.named(tx, [each.market_id for each in calls])
        quotes = await self.venues.requote_many([each.market for each in followed.values()])
        for call in calls:
            reading, is_down = None, False
            try:
                market = quotes.get(call.market_id or "") or await self._market(call)
                if isinstance(market, MeshError):
                    raise market
                known = followed.get(call.market_id or "")
                reading = await self._read(call, market, known.outcome_ids if known else {})
            except MeshError as error:
                # A purchase is private, and an error can name its market.
                about = ("a purchase", error.code) if call.source else (call.market_id, error)
                log.info("No later price for %s: %s", *about)
                is_down = error.code == SERVICE_FAILED
            await self._store(call, reading)
            if is_down:
                return

    async def _store(self, call: DueCall, reading: Reading | None) -> None:
        async with self.database.writing() as tx:
            if reading is None:
                pause = min((now() - call.due_at) / 4, _LONGEST_PAUSE)
                await later_prices.put_off(tx, call.id, now() + pause)
            else:
                read_from, worth = reading
                await later_prices.note(
                    tx, call.id, read_from, worth if worth is None else float(worth)
                )

    async def _market(self, call: DueCall) -> Market:
        if call.market_id:
            return await self.venues.named(call.market_id)
        return await self.venues.market_worded(call.venue, call.question or "", call.made_at)

    async def _read(self, call: DueCall, market: Market, ids: results.OutcomeIds) -> Reading | None:
        """Return what the call's side was worth at its time, or None if that must wait."""
        due, backs = call.due_at, call.backs
        if call.source:
            # A purchase does not say when its game starts.
            due = due_at(call.made_at, market.starts_at)
            lot = Lot(market=market.ref, outcome=call.outcome, book=call.book, shares=Decimal(1))
            outcome, backs = side_in(market, lot)
        elif found := results.outcome_now(market, ids, call.outcome, call.made_at):
            outcome = found
        else:
            raise MeshError("Its outcome is no longer listed.", UNKNOWN_MARKET)
        reading = await self._price_at(market, outcome, call, due)
        if reading is None or backs or reading[1] is None:
            return reading
        return reading[0], 1 - reading[1]

    async def _price_at(
        self, market: Market, outcome: Outcome, call: DueCall, due: datetime
    ) -> Reading | None:
        payout = outcome.payout
        is_open = market.status == "open" and outcome.halt != "closed" and not payout
        closed_at = (payout and payout.closed_at) or market.closed_at
        has_ended = not is_open and (closed_at or now() - _FRESH) <= due
        # A history may give the middle of a wide book, which flatters whoever backs long shots.
        is_quoted = outcome.obstacle in (None, "wide", "one_sided") and outcome.price is not None
        if is_open and is_quoted and now() - due <= _FRESH:
            return "quote", outcome.price
        # A catch-all that has been split since has no history of its own.
        if not has_ended and outcome in (*market.outcomes, *market.left_out):
            try:
                if (
                    past := await self.venues.price_at(market, outcome, call.made_at, due)
                ) is not None:
                    return "history", past
            except MeshError:
                if call.try_at - call.due_at < _PATIENCE:
                    raise
        # To leave these out would keep only the markets that ended early. A price that is right
        # is as fair a judge later on, only a noisier one.
        is_late = not has_ended and now() - due > ON_TIME
        if payout and payout.per_share is None:
            return "void", None
        if payout:
            return "late" if is_late else "payout", payout.per_share
        if is_open and outcome.price is not None:
            return "late" if is_late else "quote", outcome.price
        return None
