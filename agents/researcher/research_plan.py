"""Reads the rules, before any page, and names the facts that would decide the market."""

from pydantic import BaseModel, Field

from agents.researcher import queries
from agents.researcher.counters import venue_counting
from agents.researcher.links import links_in
from shared.duel.terms import Brief
from shared.llm.prompt import Prompt
from shared.specialists.findings import DecidingFact, Findings, Lead
from shared.specialists.job import Job
from shared.specialists.research import Route
from shared.specialists.searches import Draft

_MOST_FACTS, _MOST_LINKS = 4, 10


class PlannedFact(BaseModel):
    question: str = Field(min_length=1)
    query: str
    is_news: bool = False


class ResearchPlan(BaseModel):
    trap: str = ""
    facts: list[PlannedFact] = Field(min_length=1)
    source_link: str | None = None
    keywords: str = ""
    article: str = ""


async def plan(job: Job, route: Route) -> Draft:
    """Return the deciding facts, all unknown, with a search for each and the source to read."""
    links = links_in(job.brief.rules, route)[:_MOST_LINKS]
    answer = await job.ask(
        ResearchPlan,
        model=route.model,
        prompt=Prompt.of(__package__, "plan-prompt.md"),
        is_routine=True,
        you_are="researcher",
        links_in_the_rules=links,
        post_count_is_supplied=bool(venue_counting(job.brief)),
    )
    planned = {DecidingFact(question=each.question).question: each for each in answer.facts}
    wanted = list(planned.items())[:_MOST_FACTS]
    leads = [
        Lead(fact=fact, query=query, is_news=each.is_news)
        for fact, each in wanted
        if (query := queries.plain(each.query))
    ]
    if answer.source_link in links:
        words = " ".join([*(lead.query for lead in leads), job.brief.question])
        leads.append(Lead(fact=wanted[0][0], query=words, link=answer.source_link))
    facts = [DecidingFact(question=fact) for fact, _ in wanted]
    return Draft(
        findings=Findings(deciding_facts=facts, trap=answer.trap, leads=leads),
        keywords=answer.keywords,
        article=queries.plain(answer.article),
    )


def from_words(brief: Brief, question: str = "") -> Draft:
    """Return a plan of one search that needs no model, for a question or else for the market's."""
    words = queries.plain(" ".join([*queries.topic(brief.question), question]))
    lead = Lead(fact=question or brief.question, query=words, is_news=True)
    return Draft(findings=Findings(deciding_facts=[DecidingFact(question=lead.fact)], leads=[lead]))
