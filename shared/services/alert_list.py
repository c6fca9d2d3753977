"""The recent alerts of every kind, each with what it is about."""

from datetime import timedelta

from pydantic import BaseModel

from shared.clock import now
from shared.notices.notice import Event
from shared.services.my_markets.report import OF_MY_MARKETS, NewsItem, news_since
from shared.store import alerts
from shared.store.database import Transaction

_LISTED_FOR = timedelta(days=7)
_EVENTS: tuple[Event, ...] = (*OF_MY_MARKETS, "proven", "suspended", "worse", "paused", "replaced")


class AlertList(BaseModel):
    alerts: list[NewsItem]
    """The newest 100 of the last seven days, sent or not, newest first."""
    undelivered: str | None
    """Why the last alert or digest that was sent did not arrive, if it did not."""


async def alert_list(tx: Transaction) -> AlertList:
    return AlertList(
        alerts=await news_since(tx, now() - _LISTED_FOR, _EVENTS),
        undelivered=await alerts.last_trouble(tx),
    )
