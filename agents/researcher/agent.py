import asyncio
from collections.abc import Awaitable
from contextlib import suppress
from datetime import datetime
from xml.etree.ElementTree import ParseError

import httpx2

from agents.researcher import queries
from agents.researcher.sources import Sources
from mesh.errors import MeshError
from shared.duel.terms import Role
from shared.http import http_client, user_agent
from shared.llm.backend import Cited
from shared.markets.dates import read_deadline
from shared.specialists.findings import Findings, Item
from shared.specialists.job import Job

_WEB_SEARCH_S = 65.0
_MOST_FROM_THE_WEB = 5
_ROLES: tuple[Role, ...] = ("bull", "bear")
_UNREADABLE = (ValueError, LookupError, TypeError, AttributeError, RecursionError, ParseError)


async def write_note(job: Job) -> Findings:
    brief, is_replay = job.brief, job.request.is_replay
    settings, within_s = job.settings, job.settings.mesh_source_timeout_s
    agent = user_agent(settings.mesh_contact)
    # Each search has a limit of its own, which the client's default of 5 s would cut short.
    async with http_client(headers={"User-Agent": agent}, timeout=None) as client:
        sources = Sources(settings, client, brief.as_of, is_replay)
        searches = {
            "GDELT": _from_gdelt(sources, queries.spelt_out(queries.topic(brief.question))),
            "Wikipedia": _from(sources.wikipedia(queries.subject(brief)), within_s),
        }
        for role in _ROLES:
            if feed := settings.news_rss_url:
                searches[f"News for the {role}"] = _from(
                    sources.news(feed, queries.case_for(role, brief), role), within_s
                )
            # A web search has no date filter, so in a replay it would find the outcome.
            if settings.mesh_web_search_model and job.has_model and not is_replay:
                searches[f"Web for the {role}"] = _from(_search_web(job, role), _WEB_SEARCH_S)
        results = dict(zip(searches, await asyncio.gather(*searches.values()), strict=True))
    items = [item for found, _ in results.values() for item in found]
    return Findings(
        for_models="" if items else "The search found no evidence. Say when a fact is from memory.",
        figures={name: outcome for name, (_, outcome) in results.items()},
        evidence=items,
    )


async def _from(search: Awaitable[list[Item]], within_s: float) -> tuple[list[Item], str]:
    """A source that fails costs only itself."""
    try:
        items = await asyncio.wait_for(search, within_s)
    except TimeoutError:
        return [], f"took over {within_s:g} s"
    except httpx2.RequestError:
        return [], "cannot be reached"
    except MeshError as error:
        return [], str(error)
    except _UNREADABLE:
        return [], "answered in a form that cannot be read"
    return items, f"{len(items)} found"


async def _from_gdelt(sources: Sources, terms: list[str]) -> tuple[list[Item], str]:
    """The wait for a turn does not count against the time to answer."""
    within_s = sources.settings.mesh_gdelt_timeout_s
    if not await sources.wait_for_gdelt(most_s=within_s / 2):
        return [], "allows one search in 5 s, and other duels have just used it"
    return await _from(sources.gdelt(terms), within_s)


async def _search_web(job: Job, role: Role) -> list[Item]:
    cited = await job.ask(
        Cited,
        model=job.settings.mesh_web_search_model,
        searches=1,
        you_are="researcher",
        look_for=job.brief.framing.backed_by(role),
    )
    return [
        Item(
            title=page.title,
            text=page.text,
            source=httpx2.URL(page.url).host,
            url=page.url,
            published_at=_date_of(page.age),
            side=role,
        )
        for page in cited.pages[:_MOST_FROM_THE_WEB]
    ]


def _date_of(age: str | None) -> datetime | None:
    with suppress(ValueError):
        return read_deadline(age)
    return None
