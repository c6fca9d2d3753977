"""Tavily, Exa and SearXNG, which search for any model."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import httpx2
from pydantic import SecretStr

from agents.researcher.odds_sites import BLOCKED_SITES
from agents.researcher.source_client import SourceRefused, as_json, explained, read
from mesh.errors import MeshError
from shared.config.settings import Settings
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
        request = self._request(query, is_news)
        if self.id not in BILLED_ENGINES:
            return await self._send(request)
        meter = self.access.meter
        call_id = await meter.reserve(self.id, ONE_SEARCH, _WITHIN_S, within_s, True)
        try:
            pages = await self._send(request)
        except MeshError as error:
            is_free = isinstance(error.__cause__, SourceRefused)
            await self._settle(
                CallResult(
                    call_id=call_id,
                    status="refused" if is_free else "lost",
                    usage=Usage(input_tokens=0, output_tokens=0) if is_free else None,
                    error=str(error),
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
            raise MeshError(f"{name} {error}") from None

    def _request(self, query: str, is_news: bool) -> httpx2.Request:
        settings, setting = self.settings, ENGINE_SETTINGS[self.id]
        given: SecretStr | str | None = getattr(settings, setting.lower())
        if given is None:
            raise MeshError(f"MESH_SEARCH is {self.id}, which needs {setting}")
        if isinstance(given, str):
            url = httpx2.URL(given)
            url = url.copy_with(path=url.path.rstrip("/").removesuffix("/search") + "/search")
            params = {"q": query, "format": "json"}
            return self.client.build_request("GET", url.copy_merge_params(params))
        body: dict[str, Any] = {"query": query}
        if self.id == "tavily":
            base, headers = settings.tavily_api_url, {"Authorization": f"Bearer {_of(given)}"}
            body |= {
                # It dates only news.
                "topic": "news" if is_news else "general",
                "search_depth": "basic",
                "max_results": _RESULTS,
                "exclude_domains": BLOCKED_SITES,
            }
        else:
            base, headers = settings.exa_api_url, {"x-api-key": _of(given)}
            body |= {
                "numResults": _RESULTS,
                "excludeDomains": BLOCKED_SITES,
                "contents": {"highlights": {"maxCharacters": _EXCERPT_CHARS}},
            }
        return self.client.build_request("POST", f"{base}/search", json=body, headers=headers)

    def _remedy(self, status: int) -> str:
        if self.id == "searxng":
            return "; list json under search.formats in its settings.yml" * (status == 403)
        if status in _OUT_OF_CREDIT:
            return "; the account is out of credit"
        return f"; check {ENGINE_SETTINGS[self.id]}" * (status in (401, 403))


def _of(key: SecretStr) -> str:
    return key.get_secret_value()


def _pages(reply: dict[str, Any]) -> list[Page]:
    """Return a reply's pages. The engines differ only in their names for date and text."""
    if not reply["results"] and reply.get("unresponsive_engines"):
        raise MeshError("had no answer from the engines behind it")
    return [
        Page(
            url=each["url"],
            title=each.get("title") or "",
            age=each.get("published_date") or each.get("publishedDate"),
            quotes=each.get("highlights") or [each.get("content") or ""],
        )
        for each in reply["results"]
        if each.get("url")
    ]
