"""The trader's markets as one view: worth, news, risks, and each holding and watch."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from decimal import Decimal

from pydantic import BaseModel

from shared.clock import Moment, now
from shared.markets.moves import price_a_day_before
from shared.money import Amount
from shared.notices.notice import MARKET_NEWS, Event
from shared.services.holdings.report import HoldingsList, holdings_report
from shared.services.jobs.watches import WatchLine, watchlist
from shared.services.my_markets.entries import MySide, my_sides
from shared.services.my_markets.exposure import EventExposure, exposure
from shared.services.my_markets.sentences import move_in_words
from shared.store import alerts, holdings, moves
from shared.store.database import Transaction
from shared.store.moves import FollowedSide

OF_MY_MARKETS: tuple[Event, ...] = (*MARKET_NEWS, "holding", "position", "resolved")
_NEWS_LASTS = timedelta(days=3)
_MOST_NEWS = 100
_PRICES_LAST = timedelta(hours=12)
_CHECKED_WITHIN = timedelta(minutes=15)
"""A side with no stored check for so long is taken to have no mesh reading it."""


class NewsItem(BaseModel):
    id: str
    event: Event
    market_id: str | None
    message: str
    at: Moment
    duel_id: str | None = None
    """The duel whose answer it gives."""
    forecaster: str | None = None
    """The forecaster that it is about."""
    reason: str | None = None
    """For a move, what a search found of its reason, if one was made."""
    trouble: str | None = None
    """The last delivery error, if a channel has not taken it."""


class HoldingsReport(HoldingsList):
    """All that is held or watched."""

    watches: list[WatchLine]
    day_change_usd: Amount | None
    """What the last day's prices did to the holdings. Null unless a mesh has been reading them."""
    news: list[NewsItem]
    """The alerts of the last three days, sent or not, newest first."""
    exposure: list[EventExposure]
    """Each event in which real money is open, the largest risk first."""


async def my_markets_report(tx: Transaction) -> HoldingsReport:
    every = await holdings.every(tx)
    held, sides, at = await holdings_report(tx, every), await my_sides(tx, every), now()
    followed = await followed_as_valued(tx, sides)
    side_of = {each.id: side for side in sides for each in side.held}
    for line in held.holdings:
        side = side_of[line.key]
        state = followed.get(side.key)
        line.is_confirming_move = _is_confirming(side, state, at)
        if state and at - state.read_at < _PRICES_LAST:
            line.day_move = _day_move(state, at)
    return HoldingsReport(
        **dict(held),
        watches=(await watchlist(tx)).watches,
        day_change_usd=day_change_usd(followed.values()),
        news=await news_since(tx, at - _NEWS_LASTS),
        exposure=await exposure(tx, sides),
    )


async def followed_as_valued(tx: Transaction, sides: list[MySide]) -> dict[str, FollowedSide]:
    """Return the followed sides, each at the price that its holding's worth rests on.

    The two are read separately, and a day's change must end at the price shown beside it.
    """
    followed = await moves.followed(tx)
    for each in sides:
        if each.held and each.key in followed:
            quote = max((held.quote for held in each.held), key=lambda quote: quote.read_at)
            if quote.price is not None and not (quote.paid or quote.untradable_reason):
                followed[each.key].price = quote.price
    return followed


def day_change_usd(followed: Iterable[FollowedSide]) -> Decimal | None:
    held, at = [each for each in followed if each.real_shares], now()
    is_read = any(at - each.read_at < _PRICES_LAST for each in held)
    if not is_read or any(_has_a_gap(each, at) for each in held):
        return None
    return sum((each.real_shares * (_day_move(each, at) or 0) for each in held), Decimal(0))


def _is_confirming(side: MySide, state: FollowedSide | None, at: datetime) -> bool:
    if not (side.held and state and state.range) or state.has_untold_move:
        return False
    newest = max(side.held, key=lambda each: each.quote.read_at)
    reading = side.reading_in(newest.market, at)
    return bool(
        reading and at - state.read_at < _CHECKED_WITHIN and state.range.is_left_by(reading)
    )


def _day_move(side: FollowedSide, at: datetime) -> Decimal | None:
    was = None if _has_a_gap(side, at) else price_a_day_before(side.marks, at)
    return None if side.price is None or was is None else side.price - was


def _has_a_gap(side: FollowedSide, at: datetime) -> bool:
    return side.resumed_at is not None and at - side.resumed_at < timedelta(days=1)


async def news_since(
    tx: Transaction, since: datetime, events: tuple[Event, ...] = OF_MY_MARKETS
) -> list[NewsItem]:
    """Return the alerts of these kinds, each move with its late rungs and its reason."""
    moved = {each.id: each for each in await moves.since(tx, since)}
    found = []
    for notice, trouble in await alerts.newest(tx, events, _MOST_NEWS, since):
        item = NewsItem(**notice.model_dump(include=set(NewsItem.model_fields)), trouble=trouble)
        if move := moved.get(notice.id):
            item.message, item.reason = move_in_words(move), move.reason
        found.append(item)
    return found
