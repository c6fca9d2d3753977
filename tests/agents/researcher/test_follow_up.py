"""The follow-up, whole pages and the counter: what they find, keep out and cost."""

import asyncio
import json
from datetime import timedelta
from itertools import count

import pytest

from mesh.errors import MeshError
from shared.clock import now
from shared.protocol.budget import BUDGET_SPENT
from tests.support.server import Reply, StandIn
from tests.support.web_search import OUTLOOK, SEARCH_KEY, Hit, gauge_missing, searched

TAVILY = {"tavily_api_key": SEARCH_KEY}
GAUGE = "The gauge at Geofisico has collected 4 mm since midnight."
HINT = "Those who back the gauge lean wet, seven to three."
LISTED = "On Kalshi the gauge contract is at 44 cents."
FILLER = [f"Station {n} reported light wind and a mild night on the coast." for n in range(3000)]
LONG_PAGE = "\n".join([*FILLER[:2500], GAUGE, HINT, LISTED, *FILLER[2500:]])
READ = {"read": ["https://made-up.example/page", OUTLOOK.url], "look_in_page_for": "gauge mm"}


def finds_the_gauge(call):
    """It keeps all that names the gauge, and marks the hint but not the listed phrase."""
    if "link" in call.dossier:
        return searched(call, [Hit(OUTLOOK.url, "", LONG_PAGE)])
    if "pages" not in call.dossier:
        return None
    page, *_ = call.dossier["pages"]
    if not page["is_from_the_whole_page"]:
        return gauge_missing(call, **READ)
    facts = [int(n) for n, text in page["passages"].items() if "gauge" in text]
    choice = {"page": 1, "facts": facts, "odds": facts[1:2], "answers": [3], "favours": "bull"}
    return json.dumps({"pages": [choice], "deciding_facts": [{"fact": 3, "status": "found"}]})


def never_finds_it(desk):
    tries = count()
    desk.model.script = lambda call: (
        "pages" in call.dossier and gauge_missing(call, query=f"gauge {next(tries)}", **READ)
    )


@pytest.mark.parametrize("settings", [TAVILY, {"exa_api_key": SEARCH_KEY}, {}])
async def test_a_fact_deep_in_a_page_reaches_both_sides_and_no_price_does(desk, settings):
    desk.model.script = finds_the_gauge
    desk.engines.script = lambda asked: [Hit("", "", LONG_PAGE) if "//" in asked else OUTLOOK]
    first = await desk.research("anthropic", **settings)
    notes = await desk.follow_up("anthropic", first, **settings)
    *_, fact = notes.deciding_facts
    (item,) = fact.evidence
    assert (fact.status, item.text, item.side) == ("found", GAUGE, "both")
    assert (item.title, f"{item.published_at:%F}") == (OUTLOOK.title, OUTLOOK.date)
    told = json.dumps(notes.for_models().for_a_model())
    assert not any(price in told for price in ("seven to", "44 cents"))
    (sifting,) = desk.calls("pages")
    assert len(sifting.user) < len(LONG_PAGE) / 15
    assert [search.link for search in desk.log.searches] == [OUTLOOK.url]


async def test_a_whole_page_that_no_model_sifted_is_left_out(desk):
    desk.model.script = finds_the_gauge
    first = await desk.research("anthropic")
    desk.model.script = lambda call: "No." if "pages" in call.dossier else finds_the_gauge(call)
    notes = await desk.follow_up("anthropic", first)
    assert [item.text for item in notes.evidence] == [OUTLOOK.text]
    assert notes.deciding_facts[-1].status == "unknown"


@pytest.mark.parametrize(("passage", "is_added"), [(1, True), (2, False), (9, False)])
async def test_a_fact_that_results_raise_is_pursued_unless_it_tells_odds(desk, passage, is_added):
    raised = {
        "pages": [{"page": 1, "facts": [1, 2], "odds": [2]}],
        "new_fact": {"page": 1, "passage": passage},
        "deciding_facts": [{"fact": 4, "status": "unknown", "query": "Geofisico gauge"}],
    }
    desk.engines.script = lambda asked: [Hit(OUTLOOK.url, "Rain", f"{GAUGE} {HINT}")]
    desk.model.script = lambda call: "pages" in call.dossier and json.dumps(raised)
    findings = await desk.research("anthropic", **TAVILY)
    assert [GAUGE in fact.question for fact in findings.deciding_facts[3:]] == [True] * is_added
    assert [lead.query for lead in findings.leads] == ["Geofisico gauge"] * is_added


async def test_a_page_that_settles_it_ends_the_search_and_overtakes_the_old_item(desk):
    desk.model.script = finds_the_gauge
    first = await desk.research("anthropic")
    today = f"{now():%F}"
    settled = {
        "pages": [{"page": 1, "facts": [1], "odds": [], "answers": [1], "published": today}],
        "overtaken": [1, 99],
        "is_settled": True,
        "deciding_facts": [{"fact": 3, "status": "unknown", "query": "gauge again"}],
    }
    desk.model.script = lambda call: (
        json.dumps(settled) if "pages" in call.dossier else finds_the_gauge(call)
    )
    notes = await desk.follow_up("anthropic", first)
    assert (len(desk.log.searches), f"{notes.evidence[-1].published_at:%F}") == (1, today)
    assert f'overtakes "{OUTLOOK.text[:30]}' in "".join(notes.for_models().notes.values())


async def test_with_nothing_missing_it_makes_no_call(desk):
    notes = await desk.follow_up("anthropic", await desk.research("anthropic"))
    assert (desk.model.calls, {fact.status for fact in notes.deciding_facts}) == ([], {"found"})


@pytest.mark.parametrize(("model", "allowance"), [("openai", 6), ("anthropic", 2), ("google", 4)])
async def test_a_fact_that_is_nowhere_is_unknown_within_the_allowance(desk, model, allowance):
    never_finds_it(desk)
    notes = await desk.follow_up(model, await desk.research(model), allowance)
    assert [fact.status for fact in notes.deciding_facts] == ["found", "found", "unknown"]
    assert len(desk.log.searches) == len(desk.calls("pages")) == allowance // 2
    assert any(search.link for search in desk.log.searches) == (model == "anthropic")


async def test_it_sends_nothing_that_the_budget_refuses(desk):
    async def refuse(*_):
        raise MeshError("The budget has no room.", BUDGET_SPENT)

    never_finds_it(desk)
    first = await desk.research("anthropic", **TAVILY)
    desk.reserve = refuse
    await desk.follow_up("anthropic", first, **TAVILY)
    assert desk.model.calls == desk.engines.requests == []
    assert {search.problem for search in desk.log.searches} == {"The budget has no room."}


@pytest.mark.parametrize("is_follow_up", [False, True])
async def test_a_kill_after_any_stored_step_repeats_no_stored_call(desk, is_follow_up):
    never_finds_it(desk)
    first = await desk.research("local", **TAVILY)
    if is_follow_up:
        await desk.follow_up("local", first, **TAVILY)
    log, whole, steps = type(desk.log), len(desk.model.calls + desk.engines.requests), []

    async def note_step(*searches, draft=None):
        steps.append((searches, draft))

    desk.log = log()
    desk.log.keep = note_step
    await desk.research("local", **TAVILY)
    for stored in range(len(steps) + 1):
        desk.log, desk.model.calls, desk.engines.requests = log(), [], []
        await asyncio.gather(*(desk.log.keep(*each, draft=draft) for each, draft in steps[:stored]))
        draft, ended = desk.log.draft, sum(s.status == "done" for s in desk.log.searches)
        paid = ended + (draft.round + (not is_follow_up) if draft else 0)
        await desk.research("local", **TAVILY)
        assert len(desk.model.calls + desk.engines.requests) == whole - paid


class Tracker(StandIn):
    """Shaped on polymarket-pandas 0.13.3. The title and `price` are there to be kept out."""

    def answer(self, request):
        began = now() - timedelta(days=2)
        listed = [
            {"id": id, "title": "Yes is at 44", "marketLink": f"https://polymarket.com/event/{id}"}
            for id in ("posts-may-1", "posts-may-19")
        ]
        stats = {"total": 90, "price": 0.44, "daily": [{"date": str(began), "count": 20}] * 2}
        window = {"startDate": str(began), "endDate": str(began + timedelta(days=7))}
        one = listed[1] | window | {"stats": stats}
        data = {"/trackings": listed, "/trackings/posts-may-19": one}[request.path]
        return Reply({"success": True, "data": data})


@pytest.mark.parametrize("model", ["anthropic", "baseline"])
@pytest.mark.parametrize("slug", ["event/posts-may-19", "market/posts-may-19-320-339", "event/x"])
async def test_a_post_count_comes_from_its_counter_with_no_price(desk, model, slug):
    desk.request = {"market_link": f"https://polymarket.com/{slug}"}
    desk.model.script = lambda call: "pages" in call.dossier and json.dumps({"pages": []})
    brief = {"rules": "It resolves by the counter at https://xtracker.polymarket.com."}
    with Tracker() as tracker:
        findings = await desk.research(model, brief=brief, polymarket_xtracker_url=tracker.url)
    counts = [item for item in findings.evidence if "counter" in item.source]
    if slug == "event/x":
        assert (counts, findings.incomplete) == ([], "")
        assert "lists no count" in findings.figures["The count so far"]
        return
    (item,) = counts
    assert all(part in item.text for part in ("90 posts", "45.0 a day", "end at 315", ": 40."))
    assert (item.quotes_odds, item.side) == (False, "both")
    assert not any(price in item.title + item.text for price in ("at 44", "0.44"))
