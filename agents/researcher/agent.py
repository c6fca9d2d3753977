import asyncio
from typing import Any
from weakref import WeakValueDictionary

from agents.researcher import passages, research_plan, searches
from agents.researcher.passage_selection import sift
from agents.researcher.search_runner import SearchRunner, raise_if_interrupted
from mesh.errors import MeshError
from shared.http import http_client, user_agent
from shared.protocol.specialist import INTERRUPTIONS
from shared.specialists.findings import Findings
from shared.specialists.job import Job
from shared.specialists.research import Route, most_rounds, route_for
from shared.specialists.searches import MOST_SEARCHES, Draft, ResearchSearch

_UNDER_WAY: WeakValueDictionary[tuple[str, str], asyncio.Lock] = WeakValueDictionary()
"""Locks by duel and step, so a resumed duel waits for calls in flight and pays once."""
_LEAST_ROUND_S = 30
"""With less time left, a follow-up hands in what it has rather than be late with all of it."""


async def write_note(job: Job) -> Findings:
    """Search for the facts that would decide the market, or follow up those still missing."""
    request, settings = job.request, job.settings
    first = request.first_note and request.first_note.findings
    if request.allowance and not (first and first.leads):
        return Findings(for_trader="There was nothing to follow up.")
    route = route_for(settings, request.model) if job.has_model else Route("keyless")
    headers = {"User-Agent": user_agent(settings.mesh_contact)}
    async with (
        _UNDER_WAY.setdefault((request.step.duel_id, request.step.name), asyncio.Lock()),
        # Each search has a limit of its own, which the client's default of 5 s would cut short.
        http_client(headers=headers, timeout=None) as client,
    ):
        stored, draft = await job.log.recall()
        runner = SearchRunner(job, route, client, {search.id: search for search in stored})
        return await (_follow_up(runner, first, draft) if first else _research(runner, draft))


async def _research(runner: SearchRunner, draft: Draft | None) -> Findings:
    job, unplanned = runner.job, ""
    if draft is None and job.has_model and not job.request.question:
        try:
            draft = await research_plan.plan(job, runner.route)
        except MeshError as error:
            raise_if_interrupted(error, job)
            if not job.request.may_be_incomplete:
                raise
            unplanned = f"No model named the deciding facts. {error}"
    planned = draft or research_plan.from_words(job.brief, job.request.question)
    made, refusal = await _first_searches(runner, planned, draft)
    found, failure = passages.candidates(made), ""
    findings = planned.findings.model_copy(update={"leads": []}) if job.has_model else Findings()
    try:
        if found and job.has_model:
            findings = await sift(job, runner.route, findings, found, made)
    except MeshError as error:
        if error.code in INTERRUPTIONS or not job.request.may_be_incomplete:
            raise
        failure = f"No model sifted the pages, so only a list of phrases held odds back. {error}"
    if failure or not job.has_model:
        findings = findings.model_copy(update={"evidence": passages.by_phrases(found)})
    if job.request.question and job.has_model and not failure:
        answers = findings.deciding_facts[0].sources
        kept = [e for n, e in enumerate(findings.evidence) if n in answers or e.quotes_odds]
        return Findings(evidence=kept, incomplete=refusal)
    caution, incomplete = _caution(made, findings), refusal or failure or unplanned
    report = _report(findings, made, unplanned, failure)
    return Findings(**report | {"for_models": caution, "incomplete": incomplete})


async def _first_searches(
    runner: SearchRunner, planned: Draft, to_store: Draft | None
) -> tuple[list[ResearchSearch], str]:
    """Return the searches and, if every one by the chosen route failed, why."""
    job, is_keyless = runner.job, runner.route.kind == "keyless"
    keyless = searches.for_keyless_sources(job, planned)
    wanted = keyless if is_keyless else searches.for_leads(planned.findings.leads, runner.route)
    made = await runner.run([*wanted, *searches.for_a_counter(job.brief)], to_store)
    refusal = _refusal(made[: len(wanted)])
    if refusal and not job.request.may_be_incomplete:
        raise MeshError(f"{refusal} Put that right, or choose another MESH_SEARCH.")
    if not (is_keyless or any(search.pages for search in made)):
        made += await runner.run(keyless)
    # Those of an earlier plan or route are paid for too.
    ids = {search.id for search in made}
    return made + [s for s in runner.stored.values() if s.pages and s.id not in ids], refusal


async def _follow_up(runner: SearchRunner, first: Findings, draft: Draft | None) -> Findings:
    """Search and sift in rounds, until nothing is missing or the allowance is spent."""
    job, remark = runner.job, ""
    if draft is None:
        facts = [fact.model_copy(update={"sources": []}) for fact in first.deciding_facts]
        start = Findings(deciding_facts=facts, trap=first.trap, leads=first.leads)
        draft = _next_round(runner, start, 0)
    while draft.findings.leads:
        if job.require_access().seconds_left < _LEAST_ROUND_S and draft.round:
            remark = "The follow-up ran out of time."
            break
        made = await runner.run(searches.for_leads(draft.findings.leads, runner.route), draft)
        if all(search.status == "failed" and not search.link for search in made):
            break
        try:
            found = passages.candidates(made)
            sifted = await sift(job, runner.route, draft.findings, found, runner.known)
        except MeshError as error:
            raise_if_interrupted(error, job)
            remark = f"No model sifted the follow-up's last pages, so they were left out. {error}"
            break
        draft = _next_round(runner, sifted, draft.round + 1)
    await job.log.keep(draft=draft)
    return Findings(
        **_report(draft.findings, list(runner.stored.values())) | {"incomplete": remark}
    )


def _next_round(runner: SearchRunner, findings: Findings, round: int) -> Draft:
    """Return a draft whose leads are new, and within what is left of the allowance."""
    allowance, tried = runner.job.request.allowance, {search.id for search in runner.known}
    left = allowance - len(runner.stored) if round < most_rounds(allowance) else 0
    new = [
        lead
        for lead in findings.leads
        if any(search.id not in tried for search in searches.for_leads([lead], runner.route))
    ]
    # The first round leaves some for what its own results point to.
    most = max(left if round else left * 2 // 3, 0)
    return Draft(round=round, findings=findings.model_copy(update={"leads": new[:most]}))


def _report(findings: Findings, made: list[ResearchSearch], *remarks: str) -> dict[str, Any]:
    """Return the fields of a note, with what the trader is told of its searches."""
    said = list(remarks)
    for status, label in (("unknown", "Not found"), ("partly_found", "Only partly found")):
        if missing := [fact.question for fact in findings.deciding_facts if fact.status == status]:
            said.append(f"{label}: {' '.join(missing)}")
    return dict(findings) | {
        "for_trader": " ".join(filter(None, said))[:2000],
        "figures": {search.about: search.outcome for search in made[:MOST_SEARCHES]},
    }


def _refusal(made: list[ResearchSearch]) -> str:
    if not made or any(search.status == "done" for search in made):
        return ""
    return f"Every search by {made[0].engine} failed: {made[0].outcome.rstrip('.')}."


def _caution(made: list[ResearchSearch], findings: Findings) -> str:
    """Return the note for the debaters. Code writes it, since the sifting model has seen odds."""
    if all(item.quotes_odds for item in findings.evidence):
        return "The first searches found no evidence. Say when a fact is from memory."
    empty = "; ".join(search.about for search in made if not search.pages)
    return empty and f"These searches gave nothing, which shows nothing either way: {empty}"
