"""The real SDKs, on replies that the real services gave.

Pydantic AI recorded them. Clone github.com/pydantic/pydantic-ai, check out 4fda38988f, and give its
folder in SEARCH_RECORDINGS.
"""

import os
from pathlib import Path

import pytest

from tests.support.server import Reply
from tests.support.web_search import FACTS, SEARCH_KEY, claude_search, message

LATEST, *_ = FACTS
FOLDER = os.environ.get("SEARCH_RECORDINGS")
pytestmark = pytest.mark.skipif(not FOLDER, reason="SEARCH_RECORDINGS names no folder")


def recorded(name):
    (path,) = Path(FOLDER).glob(f"tests/**/cassettes/{name}.yaml")
    yaml = pytest.importorskip("yaml", reason="it needs the `ci` group")
    cassette = yaml.safe_load(path.read_text("utf-8"))
    return [each["response"]["parsed_body"] for each in cassette["interactions"]]


async def research(desk, provider, name, field="query", **more):
    """One search gets the recording, and the others find nothing."""
    replies = iter(recorded(name))

    def script(call):
        if call.dossier.get("look_for") == LATEST and field in call.dossier:
            return Reply(next(replies))
        return "look_for" in call.dossier and (
            message(claude_search()) if provider == "anthropic" else "Nothing."
        )

    desk.model.script = script
    findings = await desk.research(provider, **more)
    (search,) = (each for each in desk.log.searches if each.pages)
    return findings.evidence, search


def largest(desk):
    """The recorded call's usage, and what had been reserved for it."""
    result = max(desk.results, key=lambda each: each.usage.input_tokens)
    return result.usage, desk.reserved[int(result.call_id)][1]


async def test_claudes_search(desk):
    items, search = await research(desk, "anthropic", "*/test_anthropic_web_search_tool")
    assert search.query == "San Francisco weather today"
    assert items[0].source == "accuweather.com"
    assert items[0].text
    assert "Temperature: 66°F with clear skies" not in items[0].text
    assert (items[0].retrieved_at - items[0].published_at).days == 6
    used, reserved = largest(desk)
    assert (used.input_tokens, used.web_searches) == (8984, 1)
    assert reserved.input_tokens > 4 * used.input_tokens


async def test_claudes_fetch(desk):
    brief = {"rules": "It resolves by https://ai.pydantic.dev/agents."}
    name = "*/test_anthropic_web_fetch_tool"
    (item, *_), _ = await research(desk, "anthropic", name, "link", brief=brief)
    assert (item.url, f"{item.published_at:%F}") == ("https://ai.pydantic.dev", "2025-11-14")
    assert "Pydantic AI is a Python agent framework" in item.text


async def test_claudes_paused_turn(desk):
    name = "*/test_pause_turn_web_search_vcr"
    items, search = await research(desk, "anthropic", name)
    (second,) = (call for call in desk.model.calls if len(call.messages) == 2)
    assert second.messages[1]["content"] == recorded(name)[0]["content"]
    assert (search.status, search.problem) == ("done", None)
    assert "Sunny. High 68F." in items[0].text
    assert {401_468, 494_549} < {each.usage.input_tokens for each in desk.results}


async def test_openais_search(desk):
    name = "*/test_openai_responses_model_builtin_tools_web_search"
    items, search = await research(desk, "openai", name)
    assert [item.source for item in items] == ["reuters.com", "apnews.com", "reuters.com"]
    assert [item.text for item in items] == [""] * 3
    assert not any("utm_source" in item.url + item.text for item in items)
    assert search.query


async def test_openais_answer_that_cites_nothing_is_no_evidence(desk):
    name = "*/test_openai_responses_model_web_search_tool"
    desk.model.script = lambda call: "look_for" in call.dossier and Reply(recorded(name)[0])
    findings = await desk.research("openai")
    assert (findings.figures[LATEST], largest(desk)[0].web_searches) == ("0 found", 1)
    assert desk.log.searches[0].query == "weather: San Francisco, CA"


async def test_openrouters_search(desk):
    items, _ = await research(desk, "openrouter", "*/test_openrouter_web_search_annotations")
    assert (len(items), items[0].url) == (5, "https://github.com/pydantic/pydantic-ai")
    assert "Stars: 19265" in items[0].text
    assert (largest(desk)[0].input_tokens, largest(desk)[0].web_searches) == (2315, 1)


async def test_tavilys_search(desk):
    (reply,) = recorded("test_tavily/test_basic_search")
    desk.engines.script = lambda _: Reply(reply)
    items = (await desk.research("local", tavily_api_key=SEARCH_KEY)).evidence
    # A long excerpt goes on in further items.
    items = [item for item in items if "#" not in item.url]
    assert [item.url for item in items] == [each["url"] for each in reply["results"]]
    assert items[1].text.startswith("Pydantic AI is a Python agent framework")
