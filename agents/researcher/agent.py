import asyncio
from weakref import WeakValueDictionary

from agents.researcher import sifting
from agents.researcher.searching import Searching
from mesh.errors import MeshError
from shared.http import http_client, user_agent
from shared.specialists.findings import Findings, Item
from shared.specialists.job import Job
from shared.specialists.research import Route, route_for
from shared.specialists.searches import ResearchSearch

_SEARCHING: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
"""By duel. A resumed one waits for the searches still in flight, instead of paying again."""


async def write_note(job: Job) -> Findings:
    """Once there are turns, this is the second pass."""
    if job.request.turns and not job.has_model:
        return Findings(for_trader="A second pass needs a model.")
    async with _SEARCHING.setdefault(job.request.step.duel_id, asyncio.Lock()):
        searches = await _search(job)
    evidence, remark = await _sift(job, searches)
    return Findings(
        for_models=_caution(searches, evidence, is_first=not job.request.turns),
        for_trader=remark[:2000],
        figures={search.about: search.outcome for search in searches},
        evidence=evidence,
    )


async def _search(job: Job) -> list[ResearchSearch]:
    request, settings = job.request, job.settings
    route = Route("keyless")
    if job.has_model:
        route = route_for(settings, request.model)
    stored = {search.id: search for search in await job.log.recall()}
    headers = {"User-Agent": user_agent(settings.mesh_contact)}
    # Each search has a limit of its own, which the client's default of 5 s would cut short.
    async with http_client(headers=headers, timeout=None) as client:
        searching = Searching(job, client, stored)
        searches = [] if route.kind == "keyless" else await searching.the_web(route)
        if not any(search.pages for search in searches):
            searches += await searching.keyless_sources()
    return searches


async def _sift(job: Job, searches: list[ResearchSearch]) -> tuple[list[Item], str]:
    found, remark = sifting.candidates(searches), ""
    if found and job.has_model:
        try:
            evidence, not_found = await sifting.by_model(job, found)
        except MeshError as error:
            remark = f"No model sifted the pages, so only a list of phrases held odds back. {error}"
        else:
            return evidence, not_found and f"Not found: {not_found}"
    return sifting.by_phrases(found), remark


def _caution(searches: list[ResearchSearch], evidence: list[Item], *, is_first: bool) -> str:
    """Written by code, since the model that sifted has seen the odds."""
    if all(item.quotes_odds for item in evidence):
        if is_first:
            return "The search found no evidence. Say when a fact is from memory."
        return "A second search, on what the openings left unknown, found nothing more."
    empty = "; ".join(search.about for search in searches if not search.pages)
    return empty and f"These searches gave nothing, which shows nothing either way: {empty}."
