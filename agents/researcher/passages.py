"""Turns pages into evidence. A model only points at passages, so it can invent none."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, zip_longest

from pydantic import BaseModel

from agents.researcher.counters import COUNTER
from agents.researcher.pages import date_of
from shared.llm.truncate import shortened
from shared.specialists.evidence import looks_like_odds, title_key
from shared.specialists.findings import Item, Side
from shared.specialists.searches import PageFound, ResearchSearch

_MOST_READ_CHARS = 24_000
"""For search results. A page that was read whole has been cut to its best passages already."""
_MOST_FACTS, _MOST_ODDS = 14, 6
_MOST_IN_A_NOTE = 30
_TITLE_CHARS, _ITEM_CHARS = 240, 900
_MOST_PARTS = 3
_MOST_COPIES = 2
"""Of one sentence among search results. A second page confirms it, and a third adds nothing."""


class Selection(BaseModel):
    page: int
    facts: list[int]
    odds: list[int]
    answers: list[int] = []
    favours: Side = "both"
    published: str | None = None


@dataclass
class CandidatePage:
    page: PageFound
    side: Side
    passages: list[str]
    """The first is the title."""
    is_whole: bool = False
    is_count: bool = False


@dataclass(frozen=True)
class Picked:
    item: Item
    answers: list[int]
    """The numbers of the deciding facts that it bears on."""


def candidates(searches: Sequence[ResearchSearch]) -> list[CandidatePage]:
    """Return the pages to sift, each once and cut to fit, with each search's best first."""
    by_address: dict[str, CandidatePage] = {}
    searches = sorted(searches, key=lambda each: (each.id != COUNTER, not each.link))
    for rank in zip_longest(*(search.pages for search in searches)):
        for search, page in zip(searches, rank, strict=True):
            if page:
                kind = bool(search.link), search.id == COUNTER
                new = CandidatePage(page, search.side, [page.title], *kind)
                candidate = by_address.setdefault(page.url or page.title, new)
                candidate.passages += [p for p in page.passages if p not in candidate.passages]
                if page.published_at and not candidate.page.published_at:
                    candidate.page = page
                if candidate.side != search.side:
                    candidate.side = "both"
    room = _MOST_READ_CHARS
    # Short pages leave their share to the long ones.
    results = (each for each in by_address.values() if not (each.is_whole or each.is_count))
    shortest_first = sorted(results, key=lambda each: sum(map(len, each.passages)))
    for done, candidate in enumerate(shortest_first):
        share = room / (len(shortest_first) - done)
        fitting = sum(size <= share for size in accumulate(map(len, candidate.passages)))
        del candidate.passages[max(fitting, 2) :]
        room -= sum(map(len, candidate.passages))
    return list(by_address.values())


def without_repeats(found: Sequence[CandidatePage], kept: Sequence[Item]) -> list[CandidatePage]:
    """Drop the search results that `kept` holds in full, and sentences that many pages repeat."""
    told, copies, left = " ".join(item.text for item in kept), Counter[str](), []
    for each in found:
        title, *body = each.passages
        copies.update(body)
        if each.is_whole or each.is_count or not body:
            left.append(each)
        elif any(passage not in told for passage in body):
            rare = [passage for passage in body if copies[passage] <= _MOST_COPIES]
            left.append(replace(each, passages=[title, *rare]))
    return left


def by_phrases(found: Sequence[CandidatePage]) -> list[Item]:
    """Return the evidence when no model can sift. A whole page is too likely to hide a price."""
    choices = [
        Selection(page=number, facts=list(range(len(each.passages))), odds=[], favours=each.side)
        for number, each in enumerate(found, 1)
        if not each.is_whole
    ]
    return [each.item for each in picked(found, choices, [], [])]


def picked(
    found: Sequence[CandidatePage],
    choices: Iterable[Selection],
    in_note: Sequence[Item],
    before_note: Sequence[Item],
) -> list[Picked]:
    """Return the items to add to a note, those that bear on a deciding fact first."""
    by_page: dict[int, Selection] = {}
    for choice in choices:
        # A page that is listed twice keeps all its marks.
        first = by_page.setdefault(choice.page, choice.model_copy())
        first.facts, first.odds = first.facts + choice.facts, first.odds + choice.odds
        first.answers = first.answers + choice.answers
    for number, each in enumerate(found, 1):
        if each.is_count:
            answers = by_page[number].answers if number in by_page else []
            whole = list(range(len(each.passages)))
            count = Selection(page=number, facts=whole, odds=[], answers=answers)
            by_page = {number: count} | by_page | {number: count}
    odds_told = [f"{e.title} {e.text}" for e in (*before_note, *in_note) if e.quotes_odds]
    real = (choice for choice in by_page.values() if 1 <= choice.page <= len(found))
    items = [
        Picked(item, [] if item.quotes_odds else choice.answers)
        for choice in sorted(real, key=lambda c: not (c.answers or found[c.page - 1].is_count))
        for item in _items(found[choice.page - 1], choice, " ".join(odds_told))
    ]
    facts, odds = ([e for e in items if e.item.quotes_odds == mark] for mark in (False, True))
    new = [*_distinct(facts[:_MOST_FACTS], in_note), *odds[:_MOST_ODDS]]
    return new[: _MOST_IN_A_NOTE - len(in_note)]


def _distinct(items: Iterable[Picked], in_note: Sequence[Item]) -> Iterator[Picked]:
    """Number the repeats of a title or link whose text differs, so none is lost as a duplicate."""
    kept = [item for item in in_note if not item.quotes_odds]
    for each in items:
        item, number = each.item, len(kept) + 1
        if item.text and all(item.text != other.text for other in kept):
            if any(title_key(item.title) == title_key(other.title) for other in kept):
                title = f"{shortened(item.title, _TITLE_CHARS)} ({number})"
                item = item.model_copy(update={"title": title})
            if item.url and any(item.url == other.url for other in kept):
                item = item.model_copy(update={"url": f"{item.url.partition('#')[0]}#{number}"})
        kept.append(item)
        yield Picked(item, each.answers)


def _items(candidate: CandidatePage, choice: Selection, odds_told: str) -> Iterator[Item]:
    """Yield a page's facts and its odds as separate items, so that the facts can still be shown."""
    page, passages = candidate.page, dict(enumerate(candidate.passages))
    shown = {0, *choice.facts} & passages.keys()
    odds = {*choice.odds} & passages.keys()
    odds |= {n for n in shown if looks_like_odds(passages[n]) or (n and passages[n] in odds_told)}
    facts = {n for n in passages if n in choice.facts} - odds
    listed, stated = page.published_at, date_of(choice.published)
    # A page that was just read may have been updated since a search dated it.
    published_at = (stated or listed) if candidate.is_whole else (listed or stated)
    for chosen, is_odds in ((facts, False), (odds, True)):
        has_title = page.title and (is_odds or 0 not in odds)
        parts = _in_parts([passages[n] for n in sorted(chosen - {0})]) if chosen else []
        for text in parts[: _MOST_PARTS if choice.answers and not is_odds else 1]:
            yield Item(
                title=page.title if has_title else f"Result {choice.page}, from {page.source}",
                text=text,
                source=page.source,
                url=page.url,
                published_at=published_at,
                retrieved_at=page.retrieved_at,
                side="both" if choice.answers else choice.favours,
                quotes_odds=is_odds,
            )


def _in_parts(passages: Sequence[str]) -> list[str]:
    """Join passages into texts that each fit an item."""
    parts = [""]
    for passage in passages:
        if len(parts[-1]) + len(passage) >= _ITEM_CHARS:
            parts.append("")
        parts[-1] = f"{parts[-1]} {passage}".strip()
    return parts
