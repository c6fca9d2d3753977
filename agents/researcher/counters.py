"""The count so far on a counter that settles a market, as a page. Only numbers and dates get in."""

from importlib import import_module

import httpx2

from mesh.errors import MeshError
from shared.clock import now
from shared.config.venues import VENUES
from shared.duel.terms import Brief
from shared.markets.counts import Count
from shared.specialists.job import Job
from shared.specialists.searches import PageFound

COUNTER = "counter"
_DAY_S, _DAYS_LISTED = 86_400, 10


def venue_counting(brief: Brief) -> str | None:
    """Return the venue whose counter the rules name, if they name one."""
    sites = {name: each.counter_site for name, each in VENUES.items()}
    return next((n for n, site in sites.items() if site and site in brief.rules.lower()), None)


async def read_counter(job: Job, client: httpx2.AsyncClient) -> list[PageFound]:
    venue = venue_counting(job.brief) or ""
    read_count = import_module(f"shared.venues.{venue}.counter").read_count
    count = await read_count(job.settings, client, job.request.market_link, job.brief.question)
    if count is None:
        raise MeshError("lists no count for this market")
    page = PageFound(
        title="The count so far, on the counter that settles this market",
        source="the counter in the rules",
        url=f"https://{VENUES[venue].counter_site}",
        published_at=now(),
        passages=_in_words(count),
    )
    return [page]


def _in_words(count: Count) -> list[str]:
    at = now()
    window = f"{count.starts_at:%Y-%m-%d %H:%M} to {count.ends_at:%Y-%m-%d %H:%M} UTC"
    said = [f"At {at:%Y-%m-%d %H:%M} UTC it shows {count.total} posts for the window {window}."]
    gone = (min(at, count.ends_at) - count.starts_at).total_seconds() / _DAY_S
    left = max((count.ends_at - at).total_seconds() / _DAY_S, 0)
    if gone <= 0:
        return [*said, "The window has not begun."]
    pace = count.total / gone
    said.append(
        f"That is {pace:.1f} a day over {gone:.2f} days, with {left:.2f} days left. "
        f"The same pace would end at {count.total + pace * left:.0f}."
    )
    if days := sorted(each for each in count.by_day.items() if each[0] <= at.date()):
        listed = ", ".join(f"{day:%m-%d}: {posts}" for day, posts in days[-_DAYS_LISTED:])
        said.append(f"By UTC day, of which the first and last may be partial: {listed}.")
    return said
