"""What `mesh doctor --online` finds out about a model, at no cost."""

import pytest

from mesh.errors import MeshError
from shared.llm.probe import try_model
from shared.llm.providers import PROVIDERS, ModelRef
from tests.support.model_server import refusal
from tests.support.server import Reply

TAGS = Reply({"models": [{"name": "qwen3:latest"}, {"name": "llama3.1:70b"}]})


async def tried(server, model):
    return await try_model(ModelRef.parse(model), server.settings)


@pytest.mark.parametrize("id", PROVIDERS)
async def test_a_sound_set_up_passes_with_no_model_call(server, id):
    name = PROVIDERS[id].default_model
    server.listed = [f"models/{name}" if id == "google" else name]
    server.upcoming = [Reply({"models": [{"name": name}]})] * (id == "ollama")
    assert (await tried(server, id), server.calls) == (None, [])


@pytest.mark.parametrize("id", ["venice", "openrouter", "huggingface", "local"])
async def test_a_wrong_key_fails_though_anyone_may_list_the_models(server, id):
    public = server.answer
    server.answer = lambda asked: public(asked) if "models" in asked.path else refusal(401, "No")
    with pytest.raises(MeshError, match=f"refused the key in {PROVIDERS[id].key_setting}"):
        await tried(server, id)


@pytest.mark.parametrize(
    ("model", "replies", "words"),
    [
        ("ollama", [TAGS], "llama3.1:70b.*ollama pull llama3.1:8b"),
        ("ollama", [Reply({"models": []})], "it lists none"),
        ("anthropic:sonet", [], "knows no model sonet"),
        ("openai:scriptd", [], "the nearest listed is scripted"),
        ("local", [Reply({}), Reply({"data": [{"id": "q", "owned_by": "vllm"}]})], "knows no"),
        ("venice", [Reply({"data": {"accessPermitted": False}})], "out of credit"),
        ("openrouter", [Reply({"data": {"limit_remaining": 0}})], "out of credit"),
        ("openai", [Reply(b"<html>")], "check OPENAI_BASE_URL"),
    ],
)
async def test_what_would_fail_a_duel_is_found(server, model, replies, words):
    server.upcoming = list(replies)
    with pytest.raises(MeshError, match=words):
        await tried(server, model)


async def test_names_are_matched_as_each_server_matches_them(server):
    server.upcoming = [TAGS]
    assert await tried(server, "ollama:Qwen3") is None
    assert await tried(server, "openrouter:scripted:nitro") is None
    assert "may be served" in await tried(server, "local:any-name")


def test_doctor_fails_an_ollama_that_lacks_the_model(product):
    product.model.upcoming = [TAGS]
    report = product.json("mesh", "doctor", "--online", env={"MESH_MODEL": "ollama"}, status=1)
    (failed,) = (each for each in report["checks"] if each["level"] == "fail")
    assert "ollama pull llama3.1:8b" in failed["detail"]
