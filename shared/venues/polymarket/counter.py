"""XTracker, the counter that settles Polymarket's markets on how often somebody posts."""

from collections import Counter
from datetime import date
from typing import Any
from urllib.parse import quote, urlsplit

import httpx2
from pydantic import BaseModel, Field

from shared.clock import Moment
from shared.json_service import JsonService
from shared.markets.counts import Count
from shared.venues.polymarket import PolymarketSettings


class _Bucket(BaseModel):
    date: Moment
    count: int | None = None


class _Stats(BaseModel):
    total: int = Field(ge=0, le=10**9)
    daily: list[_Bucket] | None = None


class _Tracking(BaseModel):
    starts_at: Moment = Field(alias="startDate")
    ends_at: Moment = Field(alias="endDate")
    stats: _Stats


async def read_count(
    settings: PolymarketSettings, http: httpx2.AsyncClient, link: str | None, question: str
) -> Count | None:
    """Fetch the count for a market's window, or None if the counter has no such window."""
    service = JsonService("XTracker", http, settings.polymarket_xtracker_url)
    listed = (await service.get("/trackings"))["data"]
    fits = {str(each["id"]): _fit(each, _slug(link), question) for each in listed}
    best = [id for id, fit in fits.items() if fit and fit == max(fits.values())]
    # A title has no year, so two windows may share one. A wrong count is worse than none.
    if len(best) != 1:
        return None
    reply = await service.get(f"/trackings/{quote(best[0], safe='')}", includeStats="true")
    tracking, by_day = _Tracking.model_validate(reply["data"]), Counter[date]()
    for bucket in tracking.stats.daily or ():
        by_day[bucket.date.date()] += bucket.count or 0
    return Count(tracking.stats.total, tracking.starts_at, tracking.ends_at, dict(by_day))


def _fit(tracking: dict[str, Any], slug: str, question: str) -> int:
    """Return how well a window fits, or 0. A bucket's slug begins with its event's."""
    event = _slug(tracking.get("marketLink"))
    if event and f"{slug}-".startswith(f"{event}-"):
        return 1 + len(event)
    return int((tracking.get("title") or "").strip().casefold() == question.strip().casefold())


def _slug(link: str | None) -> str:
    return urlsplit(link or "").path.rstrip("/").rpartition("/")[2].lower()
