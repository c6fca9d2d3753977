"""Asks a model which passages to keep, which deciding facts they answer, and where to look next."""

from collections.abc import Iterator, Sequence
from typing import Any

from pydantic import BaseModel

from agents.researcher import queries
from agents.researcher.links import is_worth_reading, links_in
from agents.researcher.passages import CandidatePage, Selection, picked, without_repeats
from shared.llm.truncate import shortened
from shared.specialists.evidence import day_in_words, quotes_odds
from shared.specialists.findings import (
    MOST_DECIDING_FACTS,
    DecidingFact,
    FactStatus,
    Findings,
    Item,
    Lead,
)
from shared.specialists.job import Job
from shared.specialists.research import Route
from shared.specialists.searches import ResearchSearch

_MOST_LINKS, _MOST_READS_FOR_A_FACT = 40, 2
_OPENING_CHARS, _NOTE_CHARS = 80, 2000


class FactReport(BaseModel):
    fact: int
    status: FactStatus
    read: list[str] = []
    look_in_page_for: str = ""
    query: str = ""
    is_news: bool = False


class PassageAt(BaseModel):
    page: int
    passage: int


class Sifted(BaseModel):
    pages: list[Selection]
    overtaken: list[int] = []
    new_fact: PassageAt | None = None
    is_settled: bool = False
    deciding_facts: list[FactReport] = []


async def sift(
    job: Job,
    route: Route,
    so_far: Findings,
    found: Sequence[CandidatePage],
    tried: Sequence[ResearchSearch],
) -> Findings:
    """Return `so_far` with these pages' evidence, each fact's status, and the next leads."""
    first = job.request.first_note
    before = first.items if first else []
    kept = [*before, *so_far.evidence]
    known = dict(enumerate(filter(_is_for_the_debate, kept), 1))
    found = without_repeats(found, kept)
    links = _links(job, route, found, tried)
    only_odds = {item.url for item in kept} - {item.url for item in known.values()}
    unlisted = only_odds | {each.page.url for each in found}
    sifted = await job.ask(
        Sifted,
        model=route.model,
        is_routine=True,
        you_are="researcher",
        trap_in_the_rules=so_far.trap,
        deciding_facts=[
            {"fact": number, "question": fact.question, "status": fact.status}
            for number, fact in enumerate(so_far.deciding_facts, 1)
        ],
        already_known=[
            {
                "item": n,
                "date": day_in_words(e.published_at),
                "source": e.source,
                "text": e.text or e.title,
            }
            for n, e in known.items()
        ],
        already_tried=[_attempt(search) for search in tried if search.query],
        next_search_is="Wikipedia" if route.kind == "keyless" else "the web",
        other_links={link: title for link, title in links.items() if link not in unlisted},
        pages=[
            {
                "page": number,
                "address": each.page.url or each.page.source,
                "date": day_in_words(each.page.published_at),
                "is_from_the_whole_page": each.is_whole,
                "can_be_read": each.page.url in links,
                "passages": dict(enumerate(each.passages)),
            }
            for number, each in enumerate(found, 1)
        ],
    )
    new = picked(found, sifted.pages, so_far.evidence, before)
    reports = {report.fact: report for report in sifted.deciding_facts}
    raised = _raised(sifted.new_fact, found, [*kept, *(each.item for each in new)])
    wanted = {fact.question: fact for fact in so_far.deciding_facts}
    if raised and len(wanted) < MOST_DECIDING_FACTS:
        wanted.setdefault(raised.question, raised)
    facts, leads = [], []
    for number, fact in enumerate(wanted.values(), 1):
        places = [n for n, each in enumerate(new, len(so_far.evidence)) if number in each.answers]
        facts.append(_updated(fact, places, report := reports.get(number)))
        if report and facts[-1].status != "found":
            leads.append(list(_leads(fact.question, report, links)))
    if sifted.is_settled and any(fact.status != "unknown" for fact in facts):
        leads = []
    overtaken = [item for number, item in known.items() if number in sifted.overtaken]
    # Each fact's best lead goes before any fact's second, since the allowance may end.
    ranked = sorted(((rank, x) for own in leads for rank, x in enumerate(own)), key=lambda x: x[0])
    return Findings(
        for_models=_with_overtaken(so_far.for_models, overtaken if new else []),
        evidence=[*so_far.evidence, *(each.item for each in new)],
        deciding_facts=facts,
        trap=so_far.trap,
        leads=[lead for _, lead in ranked],
    )


def _is_for_the_debate(item: Item) -> bool:
    return not (item.quotes_odds or quotes_odds(f"{item.title} {item.text} {item.source}"))


def _raised(
    at: PassageAt | None, found: Sequence[CandidatePage], evidence: Sequence[Item]
) -> DecidingFact | None:
    """Return a fact that quotes the evidence. The model has seen odds, so it may not word one."""
    if at is None or not 1 <= at.page <= len(found):
        return None
    quote = dict(enumerate(found[at.page - 1].passages)).get(at.passage)
    if quote and any(quote in f"{e.title} {e.text}" for e in evidence if _is_for_the_debate(e)):
        return DecidingFact(question=f'What is the latest on this? "{quote}"')
    return None


def _with_overtaken(note: str, items: Sequence[Item]) -> str:
    """Return the debaters' note, with a line for each item. An item keeps its number regardless."""
    lines = [
        f'Newer evidence overtakes "{shortened(item.text or item.title, _OPENING_CHARS)}"'
        for item in items
    ]
    return "\n".join(dict.fromkeys([*note.splitlines(), *lines]))[:_NOTE_CHARS]


def _updated(fact: DecidingFact, places: list[int], report: FactReport | None) -> DecidingFact:
    """Return a fact with its new sources. The model's word alone never makes one found."""
    status: FactStatus = "unknown"
    if places or fact.status != "unknown":
        said = report.status if report else fact.status
        status = "found" if said == "found" else "partly_found"
    return DecidingFact(question=fact.question, status=status, sources=[*fact.sources, *places])


def _leads(fact: str, report: FactReport, links: dict[str, str]) -> Iterator[Lead]:
    words = queries.plain(report.look_in_page_for)
    reads = [Lead(fact=fact, query=words, link=link) for link in report.read if link in links]
    yield from reads[:1]
    if query := queries.plain(report.query):
        yield Lead(fact=fact, query=query, is_news=report.is_news)
    yield from reads[1:_MOST_READS_FOR_A_FACT]


def _links(
    job: Job, route: Route, found: Sequence[CandidatePage], tried: Sequence[ResearchSearch]
) -> dict[str, str]:
    """Return each link that may be read, with its title. A model cannot add one of its own."""
    pages = [*(each.page for each in found), *(p for s in reversed(tried) for p in s.pages)]
    links = {p.url: p.title for p in pages if p.url and is_worth_reading(p.url, route)}
    texts = " ".join(passage for each in found for passage in each.passages)
    for text, title in ((job.brief.rules, "named in the rules"), (texts, "linked from a page")):
        for link in links_in(text, route)[:_MOST_LINKS]:
            links.setdefault(link, title)
    return links


def _attempt(search: ResearchSearch) -> dict[str, Any]:
    what = {"read": search.link, "for": search.query} if search.link else {"query": search.query}
    return {**what, "outcome": search.outcome}
