"""Tavily, Exa and SearXNG, which search for any model."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import httpx2
from pydantic import SecretStr

from agents.researcher.links import BLOCKED_SITES
from agents.researcher.source_client import (
    SourceRefused,
    SourceUnreachable,
    as_json,
    explained,
    read,
)
from mesh.errors import MeshError
from shared.config.settings import Settings
from shared.llm import error_codes
from shared.llm.usage import CallResult, Usage
from shared.llm.web_search import Page
from shared.specialists.job import ModelAccess
from shared.specialists.research import BILLED_ENGINES, ENGINE_SETTINGS, ONE_SEARCH, Engine

NAMES: dict[Engine, str] = {"tavily": "Tavily", "exa": "Exa", "searxng": "SearXNG"}
_WITHIN_S = 20.0
_RESULTS = 5
_EXCERPT_CHARS = 1500
_OUT_OF_CREDIT = (402, 432, 433)


@dataclass(frozen=True)
class SearchEngine:
    id: Engine
    settings: Settings
    client: httpx2.AsyncClient
    access: ModelAccess

    async def search(self, query: str, within_s: float, *, is_news: bool) -> list[Page]:
        return await self._metered(self._search_request(query, is_news), within_s)

    async def read_page(self, link: str, within_s: float) -> list[Page]:
        """Return a page's whole text, as Tavily or Exa fetches it. It is counted as one search."""
        if self.id == "tavily":
            request = self._post("extract", {"urls": [link], "extract_depth": "basic"})
        else:
            request = self._post("contents", {"urls": [link], "text": True, "maxAgeHours": 1})
        return await self._metered(request, within_s)

    async def _metered(self, request: httpx2.Request, within_s: float) -> list[Page]:
        if self.id not in BILLED_ENGINES:
            return await self._send(request)
        meter = self.access.meter
        call_id = await meter.reserve(self.id, ONE_SEARCH, _WITHIN_S, within_s, True)
        try:
            pages = await self._send(request)
        except MeshError as error:
            is_free = isinstance(error.__cause__, SourceRefused | SourceUnreachable)
            await self._settle(
                CallResult(
                    call_id=call_id,
                    status="refused" if is_free else "lost",
                    usage=Usage(input_tokens=0, output_tokens=0) if is_free else None,
                    error=str(error),
                    error_code=None if is_free else error_codes.UNAVAILABLE,
                )
            )
            raise
        await self._settle(CallResult(call_id=call_id, status="ok", usage=ONE_SEARCH))
        return pages

    async def _settle(self, result: CallResult) -> None:
        with suppress(MeshError):
            await self.access.meter.settle(result)

    async def _send(self, request: httpx2.Request) -> list[Page]:
        name = NAMES[self.id]
        try:
            async with explained(_WITHIN_S):
                return _pages(as_json(await read(self.client, request)))
        except SourceRefused as refusal:
            raise MeshError(f"{name} {refusal}{self._remedy(refusal.status)}") from refusal
        except MeshError as error:
            raise MeshError(f"{name} {error}") from error

    def _search_request(self, query: str, is_news: bool) -> httpx2.Request:
        if self.id == "searxng":
            url = httpx2.URL(self._setting)
            url = url.copy_with(path=url.path.rstrip("/").removesuffix("/search") + "/search")
            params = {"q": query, "format": "json"}
            return self.client.build_request("GET", url.copy_merge_params(params))
        body: dict[str, Any] = {"query": query}
        if self.id == "tavily":
            body |= {
                # It dates only news.
                "topic": "news" if is_news else "general",
                "search_depth": "basic",
                "max_results": _RESULTS,
                "exclude_domains": BLOCKED_SITES,
            }
        else:
            body |= {
                "numResults": _RESULTS,
                "excludeDomains": BLOCKED_SITES,
                "contents": {"highlights": {"maxCharacters": _EXCERPT_CHARS}},
            }
        return self._post("search", body)

    def _post(self, path: str, body: dict[str, Any]) -> httpx2.Request:
        base, headers = self.settings.exa_api_url, {"x-api-key": self._setting}
        if self.id == "tavily":
            base = self.settings.tavily_api_url
            headers = {"Authorization": f"Bearer {self._setting}"}
        return self.client.build_request("POST", f"{base}/{path}", json=body, headers=headers)

    @property
    def _setting(self) -> str:
        """Its key, or SearXNG's address."""
        name = ENGINE_SETTINGS[self.id]
        given: SecretStr | str | None = getattr(self.settings, name.lower())
        if given is None:
            raise MeshError(f"MESH_SEARCH is {self.id}, which needs {name}")
        return given if isinstance(given, str) else given.get_secret_value()

    def _remedy(self, status: int) -> str:
        if self.id == "searxng":
            return "; list json under search.formats in its settings.yml" * (status == 403)
        if status in _OUT_OF_CREDIT:
            return "; the account is out of credit"
        return f"; check {ENGINE_SETTINGS[self.id]}" * (status in (401, 403))


def _pages(reply: dict[str, Any]) -> list[Page]:
    """Return a reply's pages. The engines differ only in their names for date and text."""
    if not reply["results"] and reply.get("unresponsive_engines"):
        raise MeshError("had no answer from the engines behind it")
    return [
        Page(
            url=each["url"],
            title=each.get("title") or "",
            age=each.get("published_date") or each.get("publishedDate"),
            quotes=each.get("highlights") or [_text_of(each)],
        )
        for each in reply["results"]
        if each.get("url")
    ]


def _text_of(result: dict[str, Any]) -> str:
    return result.get("raw_content") or result.get("text") or result.get("content") or ""
