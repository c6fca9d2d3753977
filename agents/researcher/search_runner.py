"""Runs a note's searches side by side. One that gave its results is never run again."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

import httpx2
from pydantic import Field, create_model

from agents.researcher import angles
from agents.researcher.angles import Angle
from agents.researcher.engines import NAMES, SearchEngine
from agents.researcher.keyless_sources import Sources
from agents.researcher.odds_sites import BLOCKED_SITES, host_of, is_blocked
from agents.researcher.pages import readable
from agents.researcher.source_client import explained
from mesh.errors import MeshError
from shared.duel.user_message import dossier
from shared.llm.answer_schema import for_a_model
from shared.llm.prompt import Prompt
from shared.llm.providers import ModelRef
from shared.llm.web_search import WebTools
from shared.protocol.budget import BUDGET_SPENT
from shared.protocol.specialist import INTERRUPTIONS
from shared.specialists.job import Job
from shared.specialists.research import Route
from shared.specialists.searches import ResearchSearch

_SHARE_OF_TIME = 0.6
"""The share of a note's time for searching. The rest is kept for sifting."""
_LONGEST_S = 600
"""A backstop. Each kind of search has a shorter limit of its own."""
_LINK = re.compile(r"https?://[^\s<>\"')\]]{4,240}")
_MOST_LINKS = 3

Ending = dict[str, Any]
"""The fields of a search that its result changes."""
Search = Callable[[Angle, str], Awaitable[Ending]]


@dataclass(frozen=True)
class SearchRunner:
    job: Job
    client: httpx2.AsyncClient
    stored: dict[str, ResearchSearch]

    async def search_web(self, route: Route) -> list[ResearchSearch]:
        job = self.job
        wanted = (angles.after_the_openings if job.request.turns else angles.for_the_web)(job.brief)
        if route.kind in ("provider", "keyless"):
            model = ModelRef.parse(route.searcher)

            async def by_model(angle: Angle, _: str) -> Ending:
                return await self._by_provider(model, angle)

            planned = await self._planned(route.kind, model.provider.name, wanted, ask=False)
            return await self._run(wanted, planned, by_model)
        engine = SearchEngine(route.kind, job.settings, self.client, job.require_access())

        async def by_engine(angle: Angle, query: str) -> Ending:
            pages = await engine.search(query, self._within_s, is_news=angle.is_news)
            return {"pages": readable(pages)}

        planned = await self._planned(route.kind, NAMES[route.kind], wanted, ask=True)
        return await self._run(wanted, planned, by_engine)

    async def search_keyless(self) -> list[ResearchSearch]:
        job, settings = self.job, self.job.settings
        sources = Sources(settings, self.client, job.brief.as_of)

        async def search(angle: Angle, query: str) -> Ending:
            if angle.name == angles.GDELT:
                return {"pages": await sources.gdelt(query)}
            async with explained(settings.mesh_source_timeout_s):
                if angle.name == angles.WIKIPEDIA:
                    return {"pages": await sources.wikipedia(query)}
                return {"pages": await sources.news(query)}

        wanted = angles.for_keyless_sources(job.brief, has_feed=bool(settings.news_rss_url))
        planned = await self._planned("keyless", "a keyless source", wanted, ask=True)
        return await self._run(wanted, planned, search)

    @property
    def _within_s(self) -> float:
        return self.job.require_access().seconds_left * _SHARE_OF_TIME

    async def _planned(
        self, kind: str, engine: str, wanted: list[Angle], *, ask: bool
    ) -> list[ResearchSearch]:
        ids = [f"{kind}-{angle.name}" for angle in wanted]
        if all(each in self.stored for each in ids):
            return [self.stored[each] for each in ids]
        written, problem = await self._queries(wanted) if ask else ({}, None)
        planned = [
            self.stored.get(id)
            or ResearchSearch(
                id=id,
                about=angle.about,
                engine=engine,
                side=angle.side,
                query=written.get(angle.name, ""),
                problem=problem,
            )
            for id, angle in zip(ids, wanted, strict=True)
        ]
        await self.job.log.keep(*planned)
        return planned

    async def _queries(self, wanted: list[Angle]) -> tuple[dict[str, str], str | None]:
        words = {angle.name: angle.words for angle in wanted}
        if not self.job.has_model:
            return words, None
        fields: dict[str, Any] = dict.fromkeys(words, (str, Field(min_length=1, max_length=200)))
        try:
            written = await self.job.ask(
                create_model("Queries", **fields),
                prompt=Prompt.of(__package__, "query-prompt.md"),
                you_are="researcher",
                wanted={angle.name: angle.aim for angle in wanted},
                **debate_so_far(self.job),
            )
        except MeshError as error:
            self._raise_if_interrupted(error)
            return words, f"no model wrote its query: {error}"
        return {angle.name: angle.tidy(getattr(written, angle.name)) for angle in wanted}, None

    async def _run(
        self, wanted: list[Angle], planned: list[ResearchSearch], search: Search
    ) -> list[ResearchSearch]:
        redact, attempt = self.job.settings.redactor(), self.job.request.step.attempt

        async def one(angle: Angle, due: ResearchSearch) -> ResearchSearch:
            if not due.is_due_in(attempt):
                return due
            try:
                async with explained(_LONGEST_S):
                    problem = due.problem if due.status == "due" else None
                    ending = {
                        "status": "done",
                        "problem": problem,
                        **await search(angle, due.query),
                    }
            except MeshError as error:
                self._raise_if_interrupted(error)
                ending = {"status": "failed", "problem": str(error)}
            as_sent = ResearchSearch(**dict(due) | ending | {"attempt": attempt}).model_dump_json()
            ended = ResearchSearch.model_validate_json(redact(as_sent))
            await self.job.log.keep(ended)
            return ended

        runs = [asyncio.ensure_future(run) for run in map(one, wanted, planned)]
        # Those in flight are paid for, so each is seen out and kept before any error is raised.
        await asyncio.gather(*runs, return_exceptions=True)
        return [run.result() for run in runs]

    def _raise_if_interrupted(self, error: MeshError) -> None:
        """Leave the work for a resume, unless the day's last money can still buy a debate."""
        may_go_on = error.code == BUDGET_SPENT and self.job.request.may_be_incomplete
        if error.code in INTERRUPTIONS and not may_go_on:
            raise error

    async def _by_provider(self, model: ModelRef, angle: Angle) -> Ending:
        """Search through the model's provider. One call writes the query and runs it."""
        job, access = self.job, self.job.require_access()
        facts = {"you_are": "researcher", "look_for": angle.aim, **debate_so_far(job)}
        web = WebTools(searches=1, blocked=BLOCKED_SITES)
        can_fetch = angle.name == angles.SOURCE and model.provider.id == "anthropic"
        if can_fetch and (links := _links_in(job.brief.rules)):
            facts["links"] = links
            web = WebTools(fetch_from=tuple(dict.fromkeys(map(host_of, links))))
        prompt, user = Prompt.of(__package__, "search-prompt.md"), dossier(job.brief, **facts)
        found = await access.models.search(
            str(model), prompt, user, web, access.meter, self._within_s
        )
        pages, problem = readable(found.pages.values()), "; ".join(dict.fromkeys(found.problems))
        return {
            "query": "; ".join(found.queries),
            "pages": pages,
            "problem": problem or None,
            "status": "failed" if problem and not pages else "done",
        }


def debate_so_far(job: Job) -> dict[str, Any]:
    """Return the openings and the known evidence for a second search, and nothing for a first."""
    request = job.request
    if not request.turns:
        return {}
    return {
        "openings": [for_a_model(turn.model_dump()) for turn in request.turns],
        "already_known": [item.for_a_model() for item in request.evidence],
    }


def _links_in(rules: str) -> list[str]:
    """Return the rules' links that may be fetched. A PDF may not, as no length cap holds for it."""
    links = dict.fromkeys(link.rstrip(".,;:") for link in _LINK.findall(rules))
    wanted = (each for each in links if host_of(each) and not is_blocked(each))
    return [link for link in wanted if ".pdf" not in link.lower()][:_MOST_LINKS]
