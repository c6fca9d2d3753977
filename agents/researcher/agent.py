import asyncio
from weakref import WeakValueDictionary

from agents.researcher import passages
from agents.researcher.search_runner import SearchRunner
from mesh.errors import MeshError
from shared.http import http_client, user_agent
from shared.protocol.specialist import INTERRUPTIONS
from shared.specialists.findings import Findings, Item
from shared.specialists.job import Job
from shared.specialists.research import Route, route_for
from shared.specialists.searches import ResearchSearch

_UNDER_WAY: WeakValueDictionary[tuple[str, str], asyncio.Lock] = WeakValueDictionary()
"""Locks by duel and step, so a resumed duel waits for calls in flight and pays once."""


async def write_note(job: Job) -> Findings:
    """Search, and sift the pages. Once there are turns, it looks for what they left unknown."""
    step = job.request.step
    if job.request.turns and not job.has_model:
        return Findings(for_trader="A second search needs a model.")
    async with _UNDER_WAY.setdefault((step.duel_id, step.name), asyncio.Lock()):
        searches, refusal = await _search(job)
        found, remark, failure = passages.candidates(searches), "", ""
        try:
            evidence, remark = await passages.sift(job, found)
        except MeshError as error:
            if error.code in INTERRUPTIONS or not job.request.may_be_incomplete:
                raise
            evidence = passages.by_phrases(found)
            failure = (
                f"No model sifted the pages, so only a list of phrases held odds back. {error}"
            )
    return Findings(
        for_models=_caution(searches, evidence, is_first=not job.request.turns),
        for_trader=(failure or remark)[:2000],
        figures={search.about: search.outcome for search in searches},
        evidence=evidence,
        incomplete=refusal or failure,
    )


async def _search(job: Job) -> tuple[list[ResearchSearch], str]:
    """Return the searches and, if every one by the chosen route failed, why."""
    request, settings = job.request, job.settings
    route = route_for(settings, request.model) if job.has_model else Route("keyless")
    stored = {search.id: search for search in await job.log.recall()}
    headers = {"User-Agent": user_agent(settings.mesh_contact)}
    # Each search has a limit of its own, which the client's default of 5 s would cut short.
    async with http_client(headers=headers, timeout=None) as client:
        runner, is_keyless = SearchRunner(job, client, stored), route.kind == "keyless"
        searches = await (runner.search_keyless() if is_keyless else runner.search_web(route))
        refusal = _refusal(searches)
        if refusal and not request.may_be_incomplete:
            raise MeshError(f"{refusal} Put that right, or choose another MESH_SEARCH.")
        if not (is_keyless or any(search.pages for search in searches)):
            searches += await runner.search_keyless()
    return searches, refusal


def _refusal(searches: list[ResearchSearch]) -> str:
    if any(search.status == "done" for search in searches):
        return ""
    first = searches[0]
    return f"Every search by {first.engine} failed: {first.outcome.rstrip('.')}."


def _caution(searches: list[ResearchSearch], evidence: list[Item], *, is_first: bool) -> str:
    """Return the note for the debaters. Code writes it, since the sifting model has seen odds."""
    if all(item.quotes_odds for item in evidence):
        if is_first:
            return "The search found no evidence. Say when a fact is from memory."
        return "A second search, on what the openings left unknown, found nothing more."
    empty = "; ".join(search.about for search in searches if not search.pages)
    return empty and f"These searches gave nothing, which shows nothing either way: {empty}."
