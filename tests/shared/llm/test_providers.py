"""Which provider is used when none is named, and which may bill."""

import pytest

from shared.config.home import Home
from shared.config.loader import load_settings
from shared.config.settings import Settings
from shared.llm.providers import Endpoint, ModelRef, first_choice

OLLAMA = "OLLAMA_BASE_URL=http://127.0.0.1:11434"


@pytest.mark.parametrize(
    ("shell", "home", "chosen"),
    [
        ("HF_TOKEN", "", None),
        ("", "HF_TOKEN=x", None),
        ("HF_TOKEN", OLLAMA, "ollama"),
        ("ANTHROPIC_API_KEY", OLLAMA, "ollama"),
        ("ANTHROPIC_API_KEY OPENAI_API_KEY", "OPENAI_API_KEY=x", "openai"),
        ("VENICE_API_KEY OPENAI_API_KEY", "", "openai"),
    ],
)
def test_the_homes_choice_beats_the_shells(tmp_path, monkeypatch, shell, home, chosen):
    for name in shell.split():
        monkeypatch.setenv(name, "x")
    (tmp_path / ".env.local").write_text(home)
    assert first_choice(load_settings(Home(tmp_path))) == chosen


def test_a_duel_uses_the_homes_ollama_whatever_the_shell_holds(product):
    (product.home / ".env.local").write_text(f"OLLAMA_BASE_URL={product.model.url}")
    product.json("run-duel", "example", env={"HF_TOKEN": "x", "OPENAI_API_KEY": "x"})
    assert {call.request.path for call in product.model.calls} == {"/api/chat"}


@pytest.mark.parametrize(
    ("host", "is_hosted"),
    [
        ("localhost:1234", False),
        ("[::1]", False),
        ("192.168.1.20", False),
        ("gpu-box", False),
        ("host.docker.internal", False),
        ("api.example.com", True),
        ("8.8.8.8", True),
    ],
)
def test_a_local_provider_at_a_public_address_may_bill(host, is_hosted):
    model, settings = ModelRef.parse("local"), Settings(local_base_url=f"http://{host}")
    assert Endpoint.of(model.provider, settings).is_hosted(model) is is_hosted
