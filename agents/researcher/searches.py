"""Turns leads into searches. A search's id comes from what it asks, so none is made twice."""

from collections.abc import Iterable

from agents.researcher import queries
from agents.researcher.counters import COUNTER, venue_counting
from agents.researcher.engines import NAMES
from agents.researcher.links import host_of
from mesh.envelope import derived_id
from shared.duel.terms import Brief, Role
from shared.llm.providers import ModelRef
from shared.specialists.findings import Lead
from shared.specialists.job import Job
from shared.specialists.research import Route
from shared.specialists.searches import Draft, ResearchSearch

GDELT, WIKIPEDIA, FEED = "keyless-gdelt", "keyless-wikipedia", "keyless-feed"
"""How the id of a keyless source's search begins."""
_KEYLESS = "a keyless source"
_ROLES: tuple[Role, ...] = ("bull", "bear")


def for_leads(leads: Iterable[Lead], route: Route) -> list[ResearchSearch]:
    """Return a search for each lead. The keyless route can only read a Wikipedia article."""
    if route.kind == "keyless":
        prefix, engine = WIKIPEDIA, "Wikipedia"
    elif route.kind == "provider":
        prefix, engine = route.kind, ModelRef.parse(route.model).provider.name
    else:
        prefix, engine = route.kind, NAMES[route.kind]
    usable = (lead for lead in leads if route.can_read_pages or not lead.link)
    return list({each.id: each for each in (_search(x, prefix, engine) for x in usable)}.values())


def for_keyless_sources(job: Job, draft: Draft) -> list[ResearchSearch]:
    brief = job.brief
    terms, article = queries.for_gdelt(draft.keywords or brief.question), draft.article
    searches = [
        ResearchSearch(id=GDELT, about="GDELT", engine=_KEYLESS, query=terms),
        ResearchSearch(
            id=WIKIPEDIA,
            about="Wikipedia",
            engine=_KEYLESS,
            query=article or queries.subject(brief),
        ),
    ]
    if not job.settings.news_rss_url:
        return searches
    if not job.has_model:
        return searches + [_case_for(role, brief) for role in _ROLES]
    return searches + [_search(x, FEED, _KEYLESS) for x in draft.findings.leads if not x.link]


def for_a_counter(brief: Brief) -> list[ResearchSearch]:
    search = ResearchSearch(id=COUNTER, about="The count so far", engine="the counter in the rules")
    return [search] if venue_counting(brief) else []


def _search(lead: Lead, prefix: str, engine: str) -> ResearchSearch:
    return ResearchSearch(
        id=f"{prefix}-{derived_id(lead.link or '', lead.query.casefold())[:16]}",
        about=f"A page at {host_of(lead.link)}" if lead.link else lead.fact,
        engine=engine,
        **dict(lead),
    )


def _case_for(role: Role, brief: Brief) -> ResearchSearch:
    about, query = f"News for the {role}", queries.case_for(role, brief)
    return ResearchSearch(id=f"{FEED}-{role}", about=about, engine=_KEYLESS, side=role, query=query)
