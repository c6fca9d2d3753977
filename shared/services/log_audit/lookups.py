"""Filling in a log's missing results and prices from the venues of its markets."""

import asyncio
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import numpy as np

from mesh.errors import MeshError
from mesh.text import counted, one_line
from shared.config.venues import venue_of
from shared.json_service import SERVICE_FAILED
from shared.markets.links import link_in, read_link
from shared.markets.market import BAD_MARKET, Market, Outcome
from shared.markets.venues import Venues
from shared.record.log_audit.log import VOID, Log, Places, folded_label, groups

MOST_MARKETS = 5000
_AT_ONCE = 4
_FAILURES_IN_A_ROW = 4
_OLDEST_PRICE = timedelta(days=1)


async def fill_from_venues(log: Log, venues: Venues, venue: str | None, within_s: float) -> None:
    """Fill in what the venues know, and add a note on what was found and what was not."""
    wanted = await asyncio.to_thread(_markets_to_read, log, venue)
    if not wanted:
        return
    lookups, waiting = _Lookups(log, venues), iter(wanted[:MOST_MARKETS])

    async def work() -> None:
        for market in waiting:
            await lookups.read(*market)

    with suppress(TimeoutError):
        async with asyncio.timeout(within_s):
            await asyncio.gather(*(work() for _ in range(_AT_ONCE)))
    log.notes.append(
        f"Looked up {counted(lookups.results, 'result')} and {counted(lookups.prices, 'price')}."
        + " A past price has no quote, so its row earns no trust." * bool(lookups.prices)
    )
    if troubles := lookups.troubles:
        log.notes.append(f"Could not look up {counted(len(troubles), 'market')}: {troubles[0]}")
    if unread := len(wanted) - lookups.done:
        log.notes.append(
            f"Did not look up {counted(unread, 'market')}: an audit reads at most "
            f"{MOST_MARKETS:,}, for at most {within_s:g} s."
        )


def _markets_to_read(log: Log, venue: str | None) -> list[tuple[str, str, Places]]:
    """Return the venue, the id and all the rows of each market that lacks something."""
    lacking = set(log.market[np.isnan(log.result) | np.isnan(log.price)].tolist()) - {""}
    rows = np.flatnonzero([each in lacking for each in log.market.tolist()])
    wanted, homeless = [], []
    for id, places in groups(log.market[rows]).items():
        if named := _venue_in(id):
            wanted.append((named, id, rows[places]))
        elif venue:
            wanted.append((venue, f"{venue}:{id}", rows[places]))
        else:
            homeless.append(id)
    if homeless:
        log.notes.append(
            f"Did not look up {counted(len(homeless), 'market')} whose id names no venue, such as "
            f"{one_line(homeless[0], 60)}; choose a venue to have them looked up."
        )
    return wanted


def _venue_in(id: str) -> str | None:
    try:
        return read_link(link).venue if (link := link_in(id)) else venue_of(id)
    except MeshError:
        return None


class _Lookups:
    def __init__(self, log: Log, venues: Venues) -> None:
        self._log, self._venues = log, venues
        self._failures = Counter[str]()
        self.troubles: list[str] = []
        self.done = self.results = self.prices = 0

    async def read(self, venue: str, id: str, rows: Places) -> None:
        """Fill in one market's rows, unless its venue has failed several times in a row."""
        if self._failures[venue] >= _FAILURES_IN_A_ROW:
            self.troubles.append(self.troubles[-1])
        else:
            try:
                market = await self._venues.named(id)
                for row in rows.tolist():
                    await self._fill(row, market)
                self._failures[venue] = 0
            except MeshError as error:
                self._failures[venue] += error.code == SERVICE_FAILED
                self.troubles.append(f"{one_line(id, 80)}: {error}")
        self.done += 1

    async def _fill(self, row: int, market: Market) -> None:
        log, outcome = self._log, _outcome_named(market, self._log.outcome[row])
        log.question[row] = log.question[row] or market.question
        log.venues_event[row] = market.event_id and f"{market.venue} {market.event_id}"
        payout = outcome.payout
        closed_at = (payout.closed_at if payout else None) or market.closed_at
        too_late = filter(None, (market.starts_at, closed_at))
        log.starts[row] = np.fmin.reduce([log.starts[row], *(at.timestamp() for at in too_late)])
        if np.isnan(log.ends[row]) and (ends := outcome.closes_at or market.closes_at):
            log.ends[row] = ends.timestamp()
        if np.isnan(log.result[row]) and payout:
            log.result[row] = float(payout.per_share or 0) if payout.result == "resolved" else VOID
            self.results += 1
        if np.isnan(log.price[row]):
            await self._fill_price(row, market, outcome)

    async def _fill_price(self, row: int, market: Market, outcome: Outcome) -> None:
        """Take the last price before the forecast, since a later one may know the result."""
        log = self._log
        if not 0 < log.time[row] < datetime.now(UTC).timestamp():
            return
        made_at = datetime.fromtimestamp(log.time[row], UTC)
        history = await self._venues.history(market, outcome, made_at - _OLDEST_PRICE)
        if before := [price for moment, price in history if moment <= made_at]:
            log.price[row], log.is_price_looked_up[row] = before[-1], True
            self.prices += 1


def _outcome_named(market: Market, name: str) -> Outcome:
    wanted = name or "yes"
    for outcome in (*market.outcomes, *market.left_out):
        if folded_label(outcome.name) == wanted:
            return outcome
    raise MeshError(f'It has no outcome "{one_line(wanted, 60)}"; give its own name.', BAD_MARKET)
