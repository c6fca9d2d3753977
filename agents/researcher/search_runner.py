"""Runs a round's searches side by side. One that gave its results is never run again."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import httpx2

from agents.researcher.counters import COUNTER, read_counter
from agents.researcher.engines import SearchEngine
from agents.researcher.keyless_sources import Sources
from agents.researcher.links import BLOCKED_SITES, host_of
from agents.researcher.pages import readable
from agents.researcher.searches import FEED, GDELT, WIKIPEDIA
from agents.researcher.source_client import explained
from mesh.errors import MeshError
from shared.duel.user_message import dossier
from shared.llm.prompt import Prompt
from shared.llm.web_search import Found, WebTools
from shared.protocol.budget import BUDGET_SPENT
from shared.protocol.specialist import INTERRUPTIONS
from shared.specialists.findings import Item
from shared.specialists.job import Job
from shared.specialists.research import Route
from shared.specialists.searches import Draft, PageFound, ResearchSearch

_SHARE_OF_TIME = 0.6
"""The share of a note's time for searching. The rest is kept for sifting."""
_LONGEST_S = 600
"""A backstop. Each kind of search has a shorter limit of its own."""
_COUNTER_S = 15

Ending = dict[str, Any]
"""The fields of a search that its result changes."""


def raise_if_interrupted(error: MeshError, job: Job) -> None:
    """Leave the work for a resume, unless the day's last money can still buy a debate."""
    may_go_on = error.code == BUDGET_SPENT and job.request.may_be_incomplete
    if error.code in INTERRUPTIONS and not may_go_on:
        raise error


@dataclass(frozen=True)
class SearchRunner:
    job: Job
    route: Route
    client: httpx2.AsyncClient
    stored: dict[str, ResearchSearch]
    """The note's searches by id, kept up to date."""

    async def run(
        self, wanted: Sequence[ResearchSearch], draft: Draft | None = None
    ) -> list[ResearchSearch]:
        """Store the searches with the draft that planned them, and make those that are due."""
        new = [each for each in wanted if each.id not in self.stored]
        if new or draft:
            await self.job.log.keep(*new, draft=draft)
        runs = [asyncio.ensure_future(self._one(self.stored.get(s.id, s))) for s in wanted]
        # Those in flight are paid for, so each is seen out and kept before any error is raised.
        await asyncio.gather(*runs, return_exceptions=True)
        return [run.result() for run in runs]

    @property
    def known(self) -> list[ResearchSearch]:
        """The duel's searches so far, in this note and the first."""
        first = self.job.request.first_note
        return [*(first.searches if first else ()), *self.stored.values()]

    async def _one(self, due: ResearchSearch) -> ResearchSearch:
        attempt = self.job.request.step.attempt
        if not due.is_due_in(attempt):
            return due
        try:
            async with explained(_LONGEST_S):
                ending = {"status": "done", "problem": None, **await self._search(due)}
        except MeshError as error:
            raise_if_interrupted(error, self.job)
            ending = {"status": "failed", "problem": str(error)}
        as_sent = ResearchSearch(**dict(due) | ending | {"attempt": attempt}).model_dump_json()
        ended = ResearchSearch.model_validate_json(self.job.settings.redactor()(as_sent))
        await self.job.log.keep(ended)
        self.stored[ended.id] = ended
        return ended

    async def _search(self, search: ResearchSearch) -> Ending:
        job, kind = self.job, self.route.kind
        if search.id == COUNTER:
            async with explained(_COUNTER_S):
                return {"pages": await read_counter(job, self.client)}
        if kind == "keyless" or search.id.startswith((GDELT, WIKIPEDIA, FEED)):
            return {"pages": await self._keyless(search)}
        ending: Ending = {}
        if kind == "provider":
            found = await self._by_provider(search)
            results, problem = list(found.pages.values()), "; ".join(dict.fromkeys(found.problems))
            ending = {"query": "; ".join(found.queries) or search.query, "problem": problem or None}
        else:
            engine = SearchEngine(kind, job.settings, self.client, job.require_access())
            results = await (
                engine.read_page(search.link, self._within_s)
                if search.link
                else engine.search(search.query, self._within_s, is_news=search.is_news)
            )
        pages = await asyncio.to_thread(readable, results, f"{search.query} {search.fact}")
        if ending.get("problem") and not pages:
            ending["status"] = "failed"
        return ending | {"pages": [self._as_listed(page, bool(search.link)) for page in pages]}

    def _as_listed(self, page: PageFound, is_fetched: bool) -> PageFound:
        """Give a page the date that the duel already has for it, and not the day of a fetch."""
        first = self.job.request.first_note
        found = [each for search in self.known if not search.link for each in search.pages]
        seen: list[PageFound | Item] = [*found, *(first.items if first else ())]
        same = [each for each in seen if each.url == page.url]
        if not same or (page.published_at and not is_fetched):
            return page
        date = next((each.published_at for each in same if each.published_at), None)
        return page.model_copy(update={"title": page.title or same[0].title, "published_at": date})

    async def _keyless(self, search: ResearchSearch) -> list[PageFound]:
        settings = self.job.settings
        sources = Sources(settings, self.client, self.job.brief.as_of)
        if search.id == GDELT:
            return await sources.gdelt(search.query)
        async with explained(settings.mesh_source_timeout_s):
            if search.id.startswith(WIKIPEDIA):
                return await sources.wikipedia(search.query, search.fact)
            return await sources.news(search.query)

    async def _by_provider(self, search: ResearchSearch) -> Found:
        task: dict[str, Any] = {"query": search.query}
        web = WebTools(searches=1, blocked=BLOCKED_SITES)
        if search.link:
            task, web = {"link": search.link}, WebTools(fetch_from=(host_of(search.link),))
        user = dossier(self.job.brief, you_are="researcher", look_for=search.fact, **task)
        access, prompt = self.job.require_access(), Prompt.of(__package__, "search-prompt.md")
        return await access.models.search(
            self.route.model, prompt, user, web, access.meter, self._within_s
        )

    @property
    def _within_s(self) -> float:
        return self.job.require_access().seconds_left * _SHARE_OF_TIME
