"""`Models.ask` over real HTTP, against replies in the forms that each provider sends."""

import json
import socket

import pytest

from mesh.errors import MeshError
from shared.duel.model_answers import Ruling
from shared.llm.models import Models
from shared.llm.prompt import Prompt
from shared.llm.providers import PROVIDERS
from shared.llm.web_search import WebTools
from tests.support.model_server import Said, declined, refusal
from tests.support.server import HANG_UP, Reply

ANSWER = json.dumps({"explanation": "So.", "winner": "bear", "confidence": 1, "probability": 0.2})
DRAFT = ANSWER.replace("0.2", "0.9")


class Tab:
    def __init__(self):
        self.results, self.notes = [], []

    async def reserve(self, *_):
        return "call"

    async def settle(self, result):
        self.results.append(result)

    async def waiting(self, note):
        self.notes.append(note)


async def ask(server, model, rules="", thinks_hard=True, **settings):
    user = json.dumps({"mode": "binary", "rules": rules})
    async with Models(server.settings.model_copy(update=settings)) as models:
        return await models.ask(
            model, Prompt("Judge."), user, Ruling, Tab(), within_s=40, thinks_hard=thinks_hard
        )


def chat(finish_reason="stop", **choice):
    return Reply({"choices": [{"finish_reason": finish_reason, **choice}]})


def error(status, message, **more):
    return Reply({"error": {"message": message, **more}}, status)


def gemini(status, message, *details):
    return Reply([{"error": {"code": status, "message": message, "details": details}}], status)


PARTS = [{"type": "reasoning", "text": DRAFT}, {"type": "text", "text": ANSWER}]


@pytest.mark.parametrize(
    ("model", "reply"),
    [
        ("local", Said("", thinking=ANSWER)),
        ("local", Said(ANSWER, thinking=DRAFT)),
        ("local", chat(message={"content": None, "reasoning": f"Not {DRAFT}. {ANSWER}"})),
        ("local", f"Perhaps {DRAFT}</think>\n{ANSWER}"),
        ("openrouter", chat(message={"content": PARTS})),
        ("ollama", Said("", thinking=ANSWER)),
        ("ollama", Said(ANSWER, thinking=DRAFT)),
    ],
)
async def test_a_thinking_models_answer_is_taken_and_never_its_draft(server, model, reply):
    server.script = lambda call: reply
    assert ((await ask(server, model)).probability, len(server.calls)) == (0.2, 1)


@pytest.mark.parametrize("model", ["anthropic", "openai", "ollama"])
async def test_thinking_that_fills_the_limit_gets_twice_the_room_and_then_advice(server, model):
    server.script = lambda call: Said("", is_cut_off=True, thinking=DRAFT)
    with pytest.raises(MeshError, match="raise MESH_MAX_OUTPUT_TOKENS") as failure:
        await ask(server, model)
    assert failure.value.code == "model_cut_off"
    assert [call.output_limit for call in server.calls] == [8000, 16_000]


@pytest.mark.parametrize(
    "words",
    [
        "max_tokens is too large: 8000. This model supports at most 4096 completion tokens",
        "This model's maximum context length is 8192 tokens. However, you requested 9500 tokens "
        "(1500 in the messages, 8000 in the completion).",
    ],
)
async def test_a_model_with_a_lower_output_limit_is_asked_for_less(server, words):
    server.script = lambda call: call.output_limit > 4096 and error(400, words)
    await ask(server, "local")
    assert [call.output_limit for call in server.calls] == [8000, 4000]


CAP = {"error_code": "enforced_spend_limit_reached"}
DAILY = {"violations": [{"quotaId": "GenerateRequestsPerDayPerProjectPerModel-FreeTier"}]}
UPSTREAM = {"code": 400, "metadata": {"raw": "Bad role"}}
FAILURES = {
    "model_out_of_credit": [
        ("anthropic", error(429, "Paused", details=CAP), "Paused"),
        ("anthropic", error(400, "Your credit balance is too low"), "too low"),
        ("anthropic", error(400, "You have reached your specified API usage limits"), "limits"),
        ("openai", error(429, "Over", code="project_spend_limit_exceeded"), "Over"),
        ("openai", error(429, "Empty", code="credit_balance_exhausted"), "Empty"),
        ("google", gemini(429, "Your project has exceeded its monthly spending cap"), "cap"),
        ("google", gemini(429, "You exceeded your current quota", DAILY), "quota"),
        ("openrouter", error(403, "Key limit exceeded"), "Key limit"),
        ("venice", Reply({"error": "Insufficient USD or Diem balance"}, 402), "Diem"),
        ("huggingface", Reply({"error": "No included credits"}, 402), "credits"),
    ],
    "model_needs_key": [
        ("openai", error(401, "Incorrect API key provided: a-se***ey"), "OPENAI_API_KEY"),
        ("google", gemini(400, "API key not valid. Please pass a valid API key."), "GEMINI_API"),
    ],
    "model_forbidden": [
        ("openai", error(403, "Country, region, or territory not supported"), "territory"),
        ("anthropic", error(403, "a-se***ey may not use this model"), "may not use"),
        ("venice", Reply({"error": "This model is only available to Pro users"}, 401), "Pro"),
    ],
    "model_refused": [
        ("anthropic", declined("reasoning_extraction"), "category reasoning_extraction"),
        ("anthropic", declined(None), "no category"),
        ("openai", chat(message={"content": None, "refusal": "I will not."}), "I will not"),
        ("google", chat("content_filter: PROHIBITED_CONTENT"), "PROHIBITED_CONTENT"),
        ("venice", chat("content_filter", message={"content": ANSWER}), "content_filter"),
        ("openrouter", error(403, "Your input was flagged for violence"), "violence"),
    ],
    "model_not_found": [
        ("ollama", Reply({"error": "model 'x' not found"}, 404), "ollama pull llama3.1:8b"),
        ("openrouter", error(400, "x is not a valid model ID"), "knows no model"),
    ],
    "model_context_too_small": [
        ("local", error(400, "the request exceeds the available context size"), "longer context"),
        ("ollama", Reply({"error": "the input length exceeds the context length"}, 400), "room"),
        ("openai", error(429, "Request too large for x on tokens per min"), "per min"),
    ],
    "model_request_rejected": [
        ("openrouter", error(400, "Provider returned error", **UPSTREAM), "Bad role"),
        ("openrouter", chat("error", error={"code": 400, "message": "Midway"}), "Midway"),
    ],
    "model_unavailable": [
        ("ollama", Reply({"error": "model requires more system memory"}, 500), "memory"),
    ],
    "model_busy": [
        ("google", gemini(429, "Check your billing", {"retryDelay": "44s"}), "a wait of 44 s"),
    ],
    "model_wrong_api": [("ollama", Reply(b"<html>"), "check OLLAMA_BASE_URL")],
}


@pytest.mark.parametrize(
    ("code", "model", "reply", "words"),
    [(code, *case) for code, cases in FAILURES.items() for case in cases],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_a_lasting_failure_is_tried_once_and_named(server, code, model, reply, words):
    server.script = lambda call: reply
    with pytest.raises(MeshError, match=words) as failure:
        await ask(server, model)
    assert (failure.value.code, len(server.calls)) == (code, 1)
    assert "a-se" not in str(failure.value)


@pytest.mark.parametrize(
    ("model", "read"),
    [
        ("anthropic", lambda body: body["output_config"].get("effort")),
        ("openai:gpt-4.1", lambda body: body.get("reasoning_effort")),
        ("openrouter", lambda body: body.get("reasoning", {}).get("effort")),
        ("ollama", lambda body: body.get("think")),
    ],
)
async def test_effort_is_sent_only_when_set_and_its_rejection_is_named(server, model, read):
    await ask(server, model)
    server.script = lambda call: refusal(400, "This model does not support output_config.effort")
    with pytest.raises(MeshError, match="unset MESH_EFFORT") as failure:
        await ask(server, model, mesh_effort="low")
    assert [read(call.body) for call in server.calls] == [None, "low"]
    assert failure.value.code == "model_setting_rejected"


@pytest.mark.parametrize(
    ("model", "efforts"),
    [
        ("anthropic", ["low", None]),
        ("anthropic:claude-haiku-4-5", [None, None]),
        ("anthropic:claude-3-5-haiku-20241022", [None, None]),
        ("openai", [None, "medium"]),
        ("openai:gpt-5.5", ["low", None]),
        ("local", [None, None]),
    ],
)
async def test_only_a_call_that_asks_to_thinks_hard(server, model, efforts):
    for thinks_hard in (False, True):
        await ask(server, model, thinks_hard=thinks_hard)
    sent = (call.body | call.body.get("output_config", {}) for call in server.calls)
    assert [body.get("effort") or body.get("reasoning_effort") for body in sent] == efforts


async def test_a_temperature_is_not_joined_by_an_effort_that_would_get_it_refused(server):
    await ask(server, "openai", mesh_temperature=0.2)
    assert "reasoning_effort" not in server.calls[0].body


async def test_an_effort_that_nobody_set_is_dropped_if_it_is_refused(server):
    server.script = lambda call: (
        "effort" in call.body["output_config"] and refusal(400, "No effort")
    )
    await ask(server, "anthropic", thinks_hard=False)
    assert [call.body["output_config"].get("effort") for call in server.calls] == ["low", None]


async def test_venice_is_told_to_add_no_prompt_of_its_own(server):
    await ask(server, "venice")
    assert server.calls[0].body["venice_parameters"] == {"include_venice_system_prompt": False}


@pytest.mark.parametrize(("words", "context"), [(4500, 16_384), (12_000, 32_768)])
async def test_ollama_is_asked_for_enough_context_and_to_cut_nothing(server, words, context):
    await ask(server, "ollama", rules="word " * words)
    (call,) = server.calls
    assert (call.request.path, call.body["options"]["num_ctx"]) == ("/api/chat", context)
    assert (call.body["truncate"], call.body["shift"]) == (False, False)
    assert call.body["format"]["required"][-5:-3] == ["explanation", "had_facts"]


@pytest.fixture
def one_try(monkeypatch):
    monkeypatch.setattr("shared.llm.models._TRIES", {})


async def first_result(server, model, **settings):
    """Return how a call that fails is settled."""
    async with Models(server.settings.model_copy(update=settings)) as models:
        await models.connect(PROVIDERS[model])
        with pytest.raises(MeshError):
            await models.ask(model, Prompt("Judge."), "{}", Ruling, tab := Tab(), within_s=40)
    (result,) = tab.results
    return result


@pytest.mark.parametrize("model", ["anthropic", "openai", "ollama"])
async def test_a_request_that_left_and_was_dropped_is_lost(server, one_try, model):
    server.receive = lambda request: HANG_UP
    result = await first_result(server, model)
    assert (result.status, result.usage) == ("lost", None)


async def test_a_request_that_timed_out_before_it_left_costs_nothing(server, one_try):
    with socket.create_server(("127.0.0.1", 0)) as no_handshake:
        address = f"https://127.0.0.1:{no_handshake.getsockname()[1]}"
        result = await first_result(
            server, "anthropic", anthropic_base_url=address, mesh_call_timeout_s=0.5
        )
    assert (result.status, result.error_code) == ("refused", "model_timed_out")


async def test_openai_is_told_which_sites_not_to_search(server):
    server.upcoming = [Reply({"output": []})]
    async with Models(server.settings) as models:
        web = WebTools(searches=1, blocked=("odds.example",))
        await models.search("openai", Prompt("Search."), "{}", web, Tab(), within_s=40)
    (tool,) = server.requests[0].body["tools"]
    assert tool["filters"] == {"blocked_domains": ["odds.example"]}
