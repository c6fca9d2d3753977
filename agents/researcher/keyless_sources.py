"""The keyless sources. Only their configured addresses are called, and no link is followed."""

import asyncio
import html
import re
import time
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from typing import Any, ClassVar

import httpx2
import mwparserfromhell
from defusedxml import ElementTree

from agents.researcher.excerpts import best_passages
from agents.researcher.links import is_blocked
from agents.researcher.pages import passages
from agents.researcher.source_client import SourceRefused, as_json, explained, read
from mesh.errors import MeshError
from shared.clock import stamp
from shared.config.settings import Settings
from shared.specialists.searches import PageFound

_MOST_ITEMS = 6
_LOOK_BACK = timedelta(days=30)
_GDELT_GAP_S = 5.0
_SECTION_CHARS, _ARTICLE_CHARS = 20_000, 200_000
_REFERENCE = re.compile(r"<ref\b[^<>]*/>|<ref\b(?:(?!<ref\b).)*?</ref>", re.DOTALL)
_TAG_OR_STYLE = re.compile(r"</?\w[^<>]*>|<!--[^<>]*-->|<|'{2,}")
_BRACKET = re.compile(r"[\[\]{}]")
_OPENERS, _DEEPEST = {"]": "[", "}": "{"}, 10


@dataclass(frozen=True)
class Sources:
    settings: Settings
    client: httpx2.AsyncClient
    as_of: datetime
    were_readable: list[bool] = field(default_factory=list)
    """For each item that a source has sent, whether it had a title and a date."""
    _gdelt_free_at: ClassVar[float] = 0.0

    @property
    def _latest(self) -> datetime:
        return self.as_of + timedelta(days=1)

    async def gdelt(self, terms: str) -> list[PageFound]:
        """Search GDELT, at its pace. Waiting for a turn does not count against the timeout."""
        within_s = self.settings.mesh_gdelt_timeout_s
        wait_s = max(Sources._gdelt_free_at - time.monotonic(), 0)
        if wait_s > within_s / 2:
            raise MeshError("allows one search in 5 s, and other duels have just used it")
        Sources._gdelt_free_at = time.monotonic() + wait_s + _GDELT_GAP_S
        await asyncio.sleep(wait_s)
        async with explained(within_s):
            return await self._from_gdelt(terms)

    async def _from_gdelt(self, terms: str) -> list[PageFound]:
        is_latin = all(unicodedata.name(c, "").startswith("LATIN") for c in terms if c.isalpha())
        found = await self._json(
            self.settings.gdelt_api_url,
            # Words in another script are in no English article.
            query=f"{terms} sourcelang:english" if is_latin else terms,
            mode="artlist",
            format="json",
            maxrecords="25",
            startdatetime=f"{self.as_of - _LOOK_BACK:%Y%m%d%H%M%S}",
            enddatetime=f"{self.as_of:%Y%m%d%H%M%S}",
        )
        return self._newest(
            PageFound(
                title=each["title"],
                source=each.get("domain") or "GDELT",
                url=each.get("url"),
                published_at=datetime.fromisoformat(each["seendate"]),
            )
            for each in found.get("articles", [])
        )

    async def news(self, terms: str) -> list[PageFound]:
        after, before = self.as_of - _LOOK_BACK, self._latest
        feed = await self._get(
            str(self.settings.news_rss_url),
            q=f"{terms} after:{after:%Y-%m-%d} before:{before:%Y-%m-%d}",
            hl="en-US",
            gl="US",
            ceid="US:en",
        )
        root = ElementTree.fromstring(feed)
        if root.tag != "rss":
            raise ValueError(root.tag)
        return self._newest(map(self._story, root.iter("item")))

    def _story(self, entry: Any) -> PageFound | None:
        source = entry.findtext("source") or "News"
        try:
            published_at = parsedate_to_datetime(entry.findtext("pubDate")).astimezone(UTC)
        except (TypeError, ValueError):
            return None
        title = (entry.findtext("title") or "").removesuffix(f" - {source}")
        link = entry.findtext("link")
        return PageFound(title=title, source=source, url=link, published_at=published_at)

    async def wikipedia(self, subject: str, wanted: str = "") -> list[PageFound]:
        """Return the best article's opening, or those of all its passages that fit `wanted`."""
        url, common = self.settings.wikipedia_api_url, {"format": "json", "formatversion": "2"}
        search = await self._json(
            url, action="query", list="search", srsearch=subject, srlimit="1", srprop="", **common
        )
        items = []
        for hit in search["query"]["search"][:1]:
            found = await self._json(
                url,
                action="query",
                prop="revisions",
                pageids=str(int(hit["pageid"])),
                rvstart=stamp(self.as_of)[:19] + "Z",
                rvdir="older",
                rvlimit="1",
                rvprop="ids|timestamp|content",
                rvslots="main",
                **({} if wanted else {"rvsection": "0"}),
                **common,
            )
            items += [
                PageFound(
                    title=hit["title"],
                    passages=await asyncio.to_thread(
                        _excerpt, revision["slots"]["main"]["content"], wanted
                    ),
                    source="Wikipedia (CC BY-SA)",
                    url=f"{url.rpartition('/')[0]}/index.php?oldid={int(revision['revid'])}",
                    published_at=revision["timestamp"],
                )
                for revision in found["query"]["pages"][0].get("revisions", [])[:1]
            ]
        return self._newest(items)

    def _newest(self, items: Iterable[PageFound | None]) -> list[PageFound]:
        """Return the best-ranked items that are dated in time and not blocked, newest first."""
        latest, timely = self._latest, []
        for each in items:
            self.were_readable.append(bool(each and each.title and each.published_at))
            if each and each.title and each.published_at and each.published_at < latest:
                timely.append(each)
        allowed = [each for each in timely if not is_blocked(each.url or "")]
        return sorted(allowed[:_MOST_ITEMS], key=lambda e: e.published_at or latest, reverse=True)

    async def _json(self, url: str, **params: str) -> Any:
        return as_json(await self._get(url, **params))

    async def _get(self, url: str, **params: str) -> bytes:
        request = self.client.build_request("GET", httpx2.URL(url).copy_merge_params(params))
        try:
            return await read(self.client, request)
        except SourceRefused as refusal:
            is_throttled = url == self.settings.wikipedia_api_url and refusal.status in (403, 429)
            if is_throttled and not self.settings.mesh_contact:
                raise MeshError(f"{refusal}; put your email or site in MESH_CONTACT") from None
            raise


def _excerpt(wikitext: str, wanted: str) -> list[str]:
    sections = re.split(r"\n(?===)", wikitext[:_ARTICLE_CHARS])
    return best_passages(passages("\n".join(map(_plain, sections))), wanted)


def _plain(wikitext: str) -> str:
    """Strip wiki markup, bounding it first: the parser takes minutes over unclosed markup."""
    bare = _TAG_OR_STYLE.sub("", _REFERENCE.sub("", wikitext[:_SECTION_CHARS]))
    return html.unescape(mwparserfromhell.parse(_while_shallow(bare)).strip_code())


def _while_shallow(wikitext: str) -> str:
    unclosed: list[str] = []
    for bracket in _BRACKET.finditer(wikitext):
        if bracket[0] not in _OPENERS:
            unclosed.append(bracket[0])
        elif unclosed[-1:] == [_OPENERS[bracket[0]]]:
            unclosed.pop()
        if len(unclosed) > _DEEPEST:
            return wikitext[: bracket.start()]
    return wikitext
