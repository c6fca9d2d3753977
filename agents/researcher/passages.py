"""Sifts pages into evidence. The model only points at passages, so it can invent none."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, zip_longest

from pydantic import BaseModel, Field

from agents.researcher.pages import date_of
from agents.researcher.search_runner import debate_so_far
from shared.llm.truncate import shortened
from shared.specialists.evidence import looks_like_odds, title_key
from shared.specialists.findings import Item, Side
from shared.specialists.job import Job
from shared.specialists.searches import PageFound, ResearchSearch

_MOST_READ_CHARS = 24_000
_MOST_FACTS, _MOST_ODDS = 14, 6
_TITLE_CHARS, _ITEM_CHARS = 240, 700


class Selection(BaseModel):
    page: int
    facts: list[int]
    odds: list[int]
    published: str | None = None


class Sifted(BaseModel):
    pages: list[Selection]
    not_found: str = Field(max_length=300)


@dataclass
class CandidatePage:
    page: PageFound
    side: Side
    passages: list[str]
    """The first is the title."""


def candidates(searches: Sequence[ResearchSearch]) -> list[CandidatePage]:
    """Return the pages to sift, each once and cut to fit, with each search's best first."""
    by_address: dict[str, CandidatePage] = {}
    for rank in zip_longest(*(search.pages for search in searches)):
        for search, page in zip(searches, rank, strict=True):
            if page:
                new = CandidatePage(page, search.side, [page.title])
                candidate = by_address.setdefault(page.url or page.title, new)
                candidate.passages += [p for p in page.passages if p not in candidate.passages]
                if candidate.side != search.side:
                    candidate.side = "both"
    room = _MOST_READ_CHARS
    # Short pages leave their share to the long ones.
    shortest_first = sorted(by_address.values(), key=lambda each: sum(map(len, each.passages)))
    for done, candidate in enumerate(shortest_first):
        share = room / (len(shortest_first) - done)
        fitting = sum(size <= share for size in accumulate(map(len, candidate.passages)))
        del candidate.passages[max(fitting, 2) :]
        room -= sum(map(len, candidate.passages))
    return list(by_address.values())


async def sift(job: Job, found: Sequence[CandidatePage]) -> tuple[list[Item], str]:
    """Return the evidence, and a remark on what the model looked for in vain."""
    if not (found and job.has_model):
        return by_phrases(found), ""
    pages = [
        {
            "page": number,
            "address": (each.page.url or each.page.source)[:150],
            "date": f"{at:%Y-%m-%d}" if (at := each.page.published_at) else "undated",
            "passages": dict(enumerate(each.passages)),
        }
        for number, each in enumerate(found, 1)
    ]
    sifted = await job.ask(Sifted, you_are="researcher", **debate_so_far(job), pages=pages)
    choices: dict[int, Selection] = {}
    for choice in sifted.pages:
        # A page that is listed twice keeps all its marks.
        first = choices.setdefault(choice.page, choice)
        first.facts, first.odds = first.facts + choice.facts, first.odds + choice.odds
    return _evidence(found, choices.values()), sifted.not_found and f"Not found: {sifted.not_found}"


def by_phrases(found: Sequence[CandidatePage]) -> list[Item]:
    choices = [
        Selection(page=number, facts=list(range(len(each.passages))), odds=[])
        for number, each in enumerate(found, 1)
    ]
    return _evidence(found, choices)


def _evidence(found: Sequence[CandidatePage], choices: Iterable[Selection]) -> list[Item]:
    real = (choice for choice in choices if 1 <= choice.page <= len(found))
    items = [item for choice in real for item in _items(found[choice.page - 1], choice)]
    facts, odds = ([e for e in items if e.quotes_odds == mark] for mark in (False, True))
    return [*_with_distinct_titles(facts[:_MOST_FACTS]), *odds[:_MOST_ODDS]]


def _with_distinct_titles(items: Iterable[Item]) -> Iterator[Item]:
    """Number the repeats of a title whose text differs, so that none is dropped as a duplicate."""
    texts: dict[str, set[str]] = {}
    for item in items:
        said = texts.setdefault(title_key(item.title), set())
        if item.text and said and item.text not in said:
            title = f"{shortened(item.title, _TITLE_CHARS)} ({len(said) + 1})"
            yield item.model_copy(update={"title": title})
        else:
            yield item
        said.add(item.text)


def _items(candidate: CandidatePage, choice: Selection) -> Iterator[Item]:
    """Yield a page's facts and its odds as two items, so that the facts can still be shown."""
    page, passages = candidate.page, dict(enumerate(candidate.passages))
    shown = {0, *choice.facts} & passages.keys()
    odds = ({*choice.odds} & passages.keys()) | {n for n in shown if looks_like_odds(passages[n])}
    facts = {n for n in passages if n in choice.facts} - odds
    for chosen, is_odds in ((facts, False), (odds, True)):
        if chosen:
            has_title = page.title and (is_odds or 0 not in odds)
            yield Item(
                title=page.title if has_title else f"Result {choice.page}, from {page.source}",
                text=shortened(" ".join(passages[n] for n in sorted(chosen - {0})), _ITEM_CHARS),
                source=page.source,
                url=page.url,
                published_at=page.published_at or date_of(choice.published),
                retrieved_at=page.retrieved_at,
                side=candidate.side,
                quotes_odds=is_odds,
            )
