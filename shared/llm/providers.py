"""The eight providers: where each is, what unlocks it, and what it accepts."""

import hashlib
from dataclasses import dataclass, field
from typing import Literal, Self

from pydantic import SecretStr

from mesh.errors import MeshError
from mesh.text import one_line
from shared.config.documents import nearest
from shared.config.settings import Settings

BASELINE = "baseline"
BASELINE_LABEL = "baseline, no model"
HOW_TO_CONNECT = (
    "To connect a model, put ANTHROPIC_API_KEY (or another provider's key) in the environment "
    "or in .env.local."
)


@dataclass(frozen=True)
class Provider:
    id: str
    name: str
    key_setting: str
    url_setting: str
    default_url: str
    default_model: str
    is_local: bool = False
    """Runs on the user's own machine: it needs no key, and enforces schemas with a grammar."""
    output_limit_field: Literal["max_tokens", "max_completion_tokens"] = "max_tokens"


# With several keys and no MESH_MODEL, the first in this order is used.
PROVIDERS = {
    provider.id: provider
    for provider in (
        Provider(
            "anthropic",
            "Anthropic",
            "ANTHROPIC_API_KEY",
            "ANTHROPIC_BASE_URL",
            "https://api.anthropic.com",
            "claude-sonnet-5-6",
        ),
        Provider(
            "openai",
            "OpenAI",
            "OPENAI_API_KEY",
            "OPENAI_BASE_URL",
            "https://api.openai.com/v1",
            "gpt-5.4-mini",
            output_limit_field="max_completion_tokens",
        ),
        Provider(
            "google",
            "Google Gemini",
            "GEMINI_API_KEY",
            "GEMINI_BASE_URL",
            "https://generativelanguage.googleapis.com/v1beta/openai",
            "gemini-flash-latest",
        ),
        Provider(
            "openrouter",
            "OpenRouter",
            "OPENROUTER_API_KEY",
            "OPENROUTER_BASE_URL",
            "https://openrouter.ai/api/v1",
            "openai/gpt-oss-120b",
        ),
        Provider(
            "venice",
            "Venice",
            "VENICE_API_KEY",
            "VENICE_BASE_URL",
            "https://api.venice.ai/api/v1",
            "zai-org-glm-4.7",
        ),
        Provider(
            "huggingface",
            "Hugging Face",
            "HF_TOKEN",
            "HF_BASE_URL",
            "https://router.huggingface.co/v1",
            "openai/gpt-oss-120b",
        ),
        Provider(
            "ollama",
            "Ollama",
            "OLLAMA_API_KEY",
            "OLLAMA_BASE_URL",
            "http://127.0.0.1:11434/v1",
            "llama3.1:8b",
            is_local=True,
        ),
        Provider(
            "local",
            "The local model server",
            "LOCAL_API_KEY",
            "LOCAL_BASE_URL",
            "http://127.0.0.1:1234/v1",
            "local-model",
            is_local=True,
        ),
    )
}


@dataclass(frozen=True)
class ModelRef:
    provider: Provider
    name: str

    def __str__(self) -> str:
        return f"{self.provider.id}:{self.name}"

    @classmethod
    def parse(cls, text: str) -> Self:
        """`provider:model`, or a provider alone for its default model."""
        id, _, name = text.partition(":")
        provider = PROVIDERS.get(id.strip().lower())
        if provider is None:
            guess = nearest(id[:50], PROVIDERS)
            hint = f"did you mean {guess}?" if guess else f"providers: {', '.join(PROVIDERS)}."
            raise MeshError(f'The model "{one_line(text, 80)}" is not provider:model; {hint}')
        return cls(provider, one_line(name, 200) or provider.default_model)


@dataclass(frozen=True)
class Endpoint:
    provider: Provider
    base_url: str = field(repr=False)
    key: SecretStr | None
    is_set_up: bool
    """The user has given its key or, for a local server, its address."""

    @classmethod
    def of(cls, provider: Provider, settings: Settings) -> Self:
        key = getattr(settings, provider.key_setting.lower()) or None
        url = getattr(settings, provider.url_setting.lower())
        base_url = url or provider.default_url
        # Local servers print their bare address, and all of them serve this API under /v1.
        if provider.is_local and base_url.count("/") == 2:
            base_url += "/v1"
        return cls(provider, base_url, key, bool(url if provider.is_local else key))

    @property
    def is_usable(self) -> bool:
        return self.provider.is_local or self.key is not None

    @property
    def fingerprint(self) -> str:
        """Tells two addresses apart without showing either."""
        return f"{self.provider.id}@{hashlib.sha256(self.base_url.encode()).hexdigest()[:12]}"

    def require_usable(self) -> None:
        if not self.is_usable:
            raise MeshError(
                f"{self.provider.name} needs a key; set {self.provider.key_setting} "
                "in the environment or in .env.local."
            )


def endpoints(settings: Settings) -> list[Endpoint]:
    return [Endpoint.of(provider, settings) for provider in PROVIDERS.values()]
