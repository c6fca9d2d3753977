"""Research with a model, through the real SDKs, against stand-ins."""

import json
import threading
import unicodedata
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.researcher.links import is_blocked
from agents.researcher.pages import date_of, passages
from shared.clock import now
from shared.config.settings import Settings
from shared.llm.prices import cost_micro_usd
from shared.specialists.evidence import numbered, split_odds
from shared.specialists.research import likely_calls, route_for, worst_calls
from tests.support.model_server import refusal
from tests.support.server import HANG_UP, Reply
from tests.support.web_search import (
    FACTS,
    OUTLOOK,
    SEARCH_KEY,
    Engines,
    Hit,
    claude_search,
    message,
    planned,
    searched,
)

VENUE = Hit("https://www.Polymarket.com./event/rain", "Rain?", "Yes is at 44.", summary="It is 44.")
PREVIEW = Hit(
    "https://sport.example/preview",
    "Irish laying 24 against the Spartans",
    "The starting quarterback will miss the game with a sprain. "
    "Books opened the game at Notre Dame -24.5 on Monday. "
    "Traders see a 7-in-10 likelihood of a blowout in South Bend.",
    date=None,
)
_, HISTORY, _ = FACTS
ENGINES = ["tavily", "exa", "searxng"]


def engine_settings(desk, engine):
    if engine == "searxng":
        return {"searxng_url": f"{desk.engines.url}/searxng"}
    return {f"{engine}_api_key": SEARCH_KEY}


def on_searches(desk, reply, angle=""):
    def script(call):
        return "look_for" in call.dossier and angle in call.dossier["look_for"] and reply(call)

    desk.model.script = script


def on_planning(desk, **changes):
    desk.model.script = lambda call: (
        "links_in_the_rules" in call.dossier and json.dumps(planned(call) | changes)
    )


def total_usd(calls):
    return sum(cost_micro_usd(model, usage, {}) for model, usage in calls) / 1e6


@pytest.mark.parametrize("provider", ["anthropic", "openai", "openrouter"])
async def test_a_providers_search_gives_cited_passages_and_none_from_a_venue(desk, provider):
    on_searches(desk, lambda call: searched(call, [VENUE, OUTLOOK]))
    findings = await desk.research(provider)
    (item,) = findings.evidence
    assert (item.url, item.title, item.side) == (OUTLOOK.url, OUTLOOK.title, "both")
    assert item.text == OUTLOOK.text
    assert [(f.question, f.status, f.sources) for f in findings.deciding_facts] == [
        (fact, "found", [0]) for fact in FACTS
    ]
    assert list(findings.figures.values()) == ["1 found"] * 3
    searches, (sifting,) = desk.calls("look_for"), desk.calls("pages")
    assert len({call.dossier["look_for"] for call in searches}) == len(desk.model.calls) - 2 == 3
    assert not any(leak in sifting.user for leak in ("is 44", "at 44", "opinion", OUTLOOK.summary))
    (tool,) = searches[0].body["tools"]
    limits = searches[0].body | tool | tool.get("parameters", {})
    assert (limits.get("max_uses") or limits["max_tool_calls"]) == 1
    assert "kalshi.com" in json.dumps(tool)
    assert sum(result.usage.web_searches for result in desk.results) == 3
    assert desk.news.requests == []


async def test_the_searches_run_at_once_even_with_one_call_allowed(desk):
    all_three = threading.Barrier(3, timeout=30)
    on_searches(desk, lambda call: all_three.wait() and None)
    findings = await desk.research("anthropic", mesh_max_concurrent_calls=1)
    assert list(findings.figures.values()) == ["1 found"] * 3


async def test_claude_fetches_only_the_page_that_the_rules_name(desk):
    rules = (
        "See https://kalshi.com/x, https://a.example/r.PDF, https://b.example/en/, "
        "https://x.com/ipma, https://c.example/app#/rain or https://ipma.example/lisbon."
    )
    findings = await desk.research("anthropic", brief={"rules": rules})
    (call,) = desk.calls("link")
    (tool,) = call.body["tools"]
    assert (tool["name"], tool["allowed_domains"]) == ("web_fetch", ["ipma.example"])
    (item,) = (item for item in findings.evidence if item.url == "https://ipma.example/lisbon")
    assert (f"{item.published_at:%F}", item.text.endswith(OUTLOOK.text)) == ("2020-06-02", True)


@pytest.mark.parametrize("pauses", [1, 9])
async def test_a_paused_turn_is_sent_back_once_under_its_own_reservation(desk, pauses):
    blocks = claude_search([OUTLOOK])

    def reply(call):
        if len(call.messages) == 1:
            return message(blocks[:1], "pause_turn", searches=0)
        assert call.messages[1] == {"role": "assistant", "content": blocks[:1]}
        return message(blocks[1:], "pause_turn" if pauses > 1 else "end_turn")

    on_searches(desk, reply, "How often")
    findings = await desk.research("anthropic")
    said = "1 found; stopped early (pause_turn)" if pauses > 1 else "1 found"
    assert (findings.figures[HISTORY], len(desk.reserved)) == (said, 6)


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        (message(claude_search(error_code="max_uses_exceeded")), "max uses exceeded"),
        (message(claude_search()), "0 found"),
        (message([{"type": "web_search_tool_result", "content": 7}]), "not in its API's form"),
        (refusal(400, "No a-secret-key here"), "HTTP 400: No [secret] here"),
        (HANG_UP, "broke off the call"),
    ],
)
async def test_a_search_that_fails_costs_only_itself_and_is_not_repeated(desk, reply, outcome):
    on_searches(desk, lambda _: reply, "How often")
    findings = await desk.research("anthropic")
    assert outcome in findings.figures[HISTORY]
    assert findings.for_models.endswith(f"either way: {HISTORY}")
    assert (len(findings.evidence), len(desk.calls("look_for"))) == (1, 3)


async def test_with_web_search_switched_off_at_the_provider_the_keyless_sources_serve(desk):
    on_searches(desk, lambda _: refusal(400, "Web search is not enabled for this organization"))
    findings = await desk.research("anthropic")
    assert "Storm nears Portugal" in [item.title for item in findings.evidence]
    assert "Web search is not enabled" in findings.incomplete


async def test_keyless_sources_get_a_models_queries(desk):
    written = {"keywords": "US Iran strikes domain:x", "article": 'insource:/a/ "Iran crisis"'}
    on_planning(desk, **written)
    await desk.research("google")
    asked = {name: value for each in desk.news.requests for name, value in each.query.items()}
    assert asked["query"] == '"United States" Iran strikes domain sourcelang:english'
    assert asked["srsearch"] == "insource a Iran crisis"
    assert desk.calls("look_for") == desk.engines.requests == []


@pytest.mark.parametrize("engine", ENGINES)
async def test_an_engine_searches_for_any_model_with_the_models_queries(desk, engine):
    queries = []
    desk.engines.script = lambda query: queries.append(query) or [VENUE, OUTLOOK]
    (item,) = (await desk.research("local", **engine_settings(desk, engine))).evidence
    assert (item.url, item.text, f"{item.published_at:%F}") == (
        OUTLOOK.url,
        OUTLOOK.text,
        OUTLOOK.date,
    )
    assert sorted(queries) == sorted(FACTS.values())
    billed = [call for call in desk.reserved if call[0] == engine]
    assert total_usd(billed) == {"tavily": 0.024, "exa": 0.021, "searxng": 0}[engine]
    assert len(desk.results) == len(desk.reserved)


@pytest.mark.parametrize("engine", [*ENGINES, None])
async def test_a_query_reaches_its_engine_whole_in_any_language(desk, engine):
    written = "चुनाव เลือกตั้ง 中国 雨 대선 الانتخاباتُ می\u200cخواهم Đà Nẵng выборы"  # noqa: RUF001
    answer = unicodedata.normalize("NFD", written).replace("中国 ", "中国、")
    on_planning(desk, facts=[{"question": "?", "query": answer}], keywords=answer, article=answer)
    settings = engine_settings(desk, engine) if engine else {"news_rss_url": f"{desk.news.url}/rss"}
    await desk.research("local", **settings)
    if engine:
        sent = {each.query.get("q") or each.body["query"] for each in desk.engines.requests}
        assert sent == {written}
    else:
        sent = {name: value for each in desk.news.requests for name, value in each.query.items()}
        assert (sent["srsearch"], sent["q"].partition(" after:")[0]) == (written, written)
        assert sent["query"].split() == ["Đà", "Nẵng", *written.split()[:4]]


@pytest.mark.parametrize(
    ("engine", "reply", "outcome", "status"),
    [
        ("tavily", Reply({}, 432), "the account is out of credit", "refused"),
        ("exa", Reply({}, 401), "check EXA_API_KEY", "refused"),
        ("exa", Reply({"results": [{"url": 7}]}), "cannot be read", None),
        ("tavily", Reply(b" " * 3_000_001), "sent too much", "lost"),
        ("tavily", Reply({}, 302, {"location": "/exa/search"}), "HTTP 302", "refused"),
        ("searxng", Reply(b"", 403), "search.formats", None),
        ("searxng", Reply({"results": [], "unresponsive_engines": [["a", "b"]]}), "behind", None),
    ],
)
async def test_an_engines_failure_is_named(desk, engine, reply, outcome, status):
    desk.engines.script = lambda query: reply if query.endswith("history") else [OUTLOOK]
    findings = await desk.research("local", **engine_settings(desk, engine))
    assert outcome in findings.figures[HISTORY]
    assert {each.status for each in desk.results} == {"ok", status or "ok"}
    assert (len(findings.evidence), len(desk.engines.requests)) == (1, 3)
    assert any(each.error_code for each in desk.results) == (status == "lost")


async def test_an_engine_that_is_down_is_charged_nothing(desk):
    with Engines() as stopped:
        url = stopped.url
    findings = await desk.research("local", tavily_api_key=SEARCH_KEY, tavily_api_url=url)
    assert "Tavily cannot be reached" in findings.incomplete
    assert {each.status for each in desk.results} == {"ok", "refused"}


async def test_research_that_no_model_planned_is_incomplete(desk):
    on_planning(desk, facts=[])
    findings = await desk.research("local", **engine_settings(desk, "tavily"))
    assert findings.incomplete.startswith("No model named the deciding facts")


async def test_the_sifter_can_only_point_and_what_it_marks_is_for_the_reviewer(desk):
    desk.engines.script = lambda _: [PREVIEW]
    pages = [
        {"page": 1, "facts": [1, 2, 99, -1], "odds": [0], "published": "2020-09-18"},
        {"page": 1, "facts": [], "odds": [2, 3]},
        {"page": 0, "facts": [1], "odds": []},
    ]
    answer = json.dumps({"pages": pages, "deciding_facts": [{"fact": 1, "status": "found"}]})
    desk.model.script = lambda call: "pages" in call.dossier and answer
    findings = await desk.research("local", **engine_settings(desk, "exa"))
    (fact,), (odds,) = split_odds(numbered(findings.evidence, None))
    assert fact.for_a_model() == {
        "number": 1,
        "date": "2020-09-18",
        "source": "sport.example",
        "title": "Result 1, from sport.example",
        "text": "The starting quarterback will miss the game with a sprain.",
    }
    assert (odds.title, f"{fact.text} {odds.text}") == (PREVIEW.title, PREVIEW.text)
    assert (findings.for_models, findings.for_trader) == ("", f"Not found: {' '.join(FACTS)}")


async def test_if_the_model_fails_words_and_phrases_stand_in_and_the_note_says_so(desk):
    desk.engines.script, desk.model.script = lambda _: [PREVIEW], lambda _: "No."
    findings = await desk.research("local", **engine_settings(desk, "exa"))
    fact, _ = findings.evidence
    assert fact.text == "The starting quarterback will miss the game with a sprain."
    assert "only a list of phrases" in findings.for_trader
    assert findings.incomplete.startswith("No model sifted")
    assert "No model named the deciding facts" in findings.for_trader


async def test_pages_that_share_a_title_are_one_item_only_if_they_say_the_same(desk):
    said = ["Rates were held in July.", "Rates were cut in September.", "Rates were held in July."]
    hits = [Hit(f"https://fed.example/{n}", "A statement", text) for n, text in enumerate(said)]
    on_searches(desk, lambda call: searched(call, hits))
    evidence = numbered((await desk.research("anthropic")).evidence, None)
    assert [item.text for item in evidence] == said[:2]


async def test_huge_results_make_a_bounded_prompt(desk):
    text = " ".join(f"Sentence {n} says that it may well rain in Lisbon." for n in range(900))
    desk.engines.script = lambda query: [
        Hit(f"https://a.example/{query[-4:]}{n}", "T" * 9000, text) for n in range(30)
    ]
    findings = await desk.research("local", **engine_settings(desk, "tavily"))
    (sifting,) = desk.calls("pages")
    assert (len(sifting.dossier["pages"]), len(sifting.user) < 36_000) == (15, True)
    assert len(findings.evidence) == 14


async def test_the_cheap_model_does_the_work_without_thinking_unless_another_is_named(desk):
    await desk.research("anthropic:claude-opus-5-6", mesh_effort="max", mesh_temperature=0.3)
    for call in desk.model.calls:
        sent = call.body | call.body.get("output_config", {})
        assert (sent["model"], sent["thinking"]) == ("claude-haiku-5-5", {"type": "disabled"})
        assert (sent["effort"], "temperature" in sent) == ("low", False)
    named = Settings(mesh_web_search_model="anthropic:claude-sonnet-5-6")
    assert route_for(named, "ollama").model == "anthropic:claude-sonnet-5-6"


async def test_the_default_model_researches_for_cents_and_holds_no_more_than_is_stated(desk):
    await desk.research("anthropic", brief={"rules": "By https://ipma.example/lisbon."})
    assert 0.03 < total_usd(likely_calls(Settings(), "anthropic", 3)) < 0.05
    assert total_usd(desk.reserved) < total_usd(worst_calls(Settings(), "anthropic", 0)) < 0.12
    assert likely_calls(Settings(), "baseline", 3) == []


async def test_a_look_up_searches_once_and_gives_only_what_answers(desk):
    desk.request, desk.engines.script = {"question": "Is he out?"}, lambda _: [OUTLOOK, PREVIEW]
    pages = [{"page": n, "facts": [1], "odds": [], "answers": [1][: n - 1]} for n in (1, 2)]
    desk.model.script = lambda _: json.dumps({"pages": pages})
    (item,) = (await desk.research("local", **engine_settings(desk, "exa"))).evidence
    assert (item.url, len(desk.model.calls), len(desk.engines.requests)) == (PREVIEW.url, 1, 1)


@pytest.mark.parametrize(
    ("model", "settings", "kind"),
    [
        ("openai", {}, "provider"),
        ("ollama", {}, "keyless"),
        ("openai", {"exa_api_key": SEARCH_KEY}, "exa"),
        ("openai", {"exa_api_key": SEARCH_KEY, "mesh_search": "Provider"}, "provider"),
        ("ollama", {"exa_api_key": SEARCH_KEY, "mesh_web_search_model": "anthropic"}, "provider"),
        ("openai", {"mesh_search": "keyless"}, "keyless"),
        ("baseline", {"exa_api_key": SEARCH_KEY}, "keyless"),
    ],
)
def test_which_search_is_used(model, settings, kind):
    assert route_for(Settings(**settings), model).kind == kind


def test_a_site_is_blocked_with_its_subdomains_and_no_other():
    hosts = ["kalshi.com", "NEWS.kalshi.com:443", "a@kalshi.com.", "discovers.com", "kalshi.com.x"]
    assert [is_blocked(f"https://{host}/") for host in hosts] == [True] * 3 + [False] * 2


@pytest.mark.parametrize(
    ("written", "day"),
    [
        ("August 12, 2025", "2025-08-12"),
        ("Tue, 11 Mar 2025 17:00:00 GMT", "2025-03-11"),
        ("2023-11-16T01:36:32.547Z", "2023-11-16"),
        ("2024-02-03T10:00:00", "2024-02-03"),
        *((each, None) for each in (None, "", "2025", "03/04/2025", "2999-01-01", "0001-01-01")),
    ],
)
def test_a_pages_date_is_certain_or_absent(written, day):
    assert (date_of(written) and f"{date_of(written):%F}") == day


def test_an_age_counts_back_from_now():
    assert abs(now() - timedelta(days=14) - date_of("2 weeks ago")) < timedelta(minutes=5)


@given(
    st.lists(st.sampled_from(["Rain fell.", "Mr. Silva", "3.5", "\n", "|", "x" * 90]), max_size=60)
)
def test_passages_lose_no_word_and_are_short(words):
    text = " ".join(words)
    found = passages(text)
    assert all(len(each) <= 400 for each in found)
    assert " ".join(found).replace("|", "").split() == text.replace("|", "").split()
