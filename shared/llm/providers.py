"""The eight providers: where each is, what unlocks it, and what it accepts."""

import hashlib
from dataclasses import dataclass, field
from ipaddress import ip_address
from typing import Literal, Self
from urllib.parse import urlsplit

from pydantic import SecretStr

from mesh.errors import MeshError
from mesh.text import one_line
from shared.config.json_toml import nearest
from shared.config.settings import Settings
from shared.llm import error_codes

BASELINE = "baseline"
BASELINE_LABEL = "baseline, no model"
HOW_TO_CONNECT = (
    "To connect a model, put ANTHROPIC_API_KEY (or another provider's key) in the environment "
    "or in .env.local."
)
_PRIVATE_DOMAINS = (".localhost", ".local", ".lan", ".internal", ".home.arpa", ".ts.net")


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
    has_general_key: bool = False
    """People hold its key for other purposes, so having one is no choice of this provider."""
    backend: Literal["Anthropic", "Ollama", "OpenAI"] = "OpenAI"
    cheap_model: str | None = None
    """Does routine work, such as searching and sifting, in place of the judge's model."""

    @property
    def backend_module(self) -> str:
        return f"shared.llm.{self.backend.lower()}_backend"

    @property
    def switch(self) -> str:
        """The setting that sets it up."""
        return self.url_setting if self.is_local else self.key_setting


# The order breaks ties in `first_choice`.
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
            backend="Anthropic",
            cheap_model="claude-haiku-5-5",
        ),
        Provider(
            "openai",
            "OpenAI",
            "OPENAI_API_KEY",
            "OPENAI_BASE_URL",
            "https://api.openai.com/v1",
            "gpt-5.4-mini",
            output_limit_field="max_completion_tokens",
            cheap_model="gpt-5.4-mini",
        ),
        Provider(
            "google",
            "Google Gemini",
            "GEMINI_API_KEY",
            "GEMINI_BASE_URL",
            "https://generativelanguage.googleapis.com/v1beta/openai",
            "gemini-flash-latest",
            cheap_model="gemini-flash-latest",
        ),
        Provider(
            "openrouter",
            "OpenRouter",
            "OPENROUTER_API_KEY",
            "OPENROUTER_BASE_URL",
            "https://openrouter.ai/api/v1",
            "openai/gpt-oss-120b",
            cheap_model="openai/gpt-oss-120b",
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
            has_general_key=True,
        ),
        Provider(
            "ollama",
            "Ollama",
            "OLLAMA_API_KEY",
            "OLLAMA_BASE_URL",
            "http://127.0.0.1:11434/v1",
            "llama3.1:8b",
            is_local=True,
            backend="Ollama",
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

    @property
    def is_ollama_cloud(self) -> bool:
        """A local Ollama passes these on to its own paid service."""
        return self.provider.id == "ollama" and self.name.lower().endswith((":cloud", "-cloud"))

    @classmethod
    def parse(cls, text: str) -> Self:
        """Parse `provider:model`, or a provider alone for its default model."""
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
        return cls(provider, base_url, key, bool(getattr(settings, provider.switch.lower())))

    @property
    def is_usable(self) -> bool:
        return self.provider.is_local or self.key is not None

    @property
    def fingerprint(self) -> str:
        """A hash that tells two addresses apart without showing either."""
        return f"{self.provider.id}@{hashlib.sha256(self.base_url.encode()).hexdigest()[:12]}"

    @property
    def headers(self) -> dict[str, str]:
        """The headers for a request made without the provider's SDK."""
        key = self.key.get_secret_value() if self.key else "none"
        if self.provider.id == "anthropic":
            return {"x-api-key": key, "anthropic-version": "2023-06-01"}
        return {"Authorization": f"Bearer {key}"}

    def url(self, path: str) -> str:
        parts = urlsplit(self.base_url)
        base = parts.path.rstrip("/")
        if self.provider.id == "ollama":
            base = base.removesuffix("/v1").removesuffix("/api")
        return parts._replace(path=base + path).geturl()

    def is_hosted(self, model: ModelRef) -> bool:
        """Return whether a call may be billed. `local` and `ollama` can point at a paid service."""
        if not self.provider.is_local or model.is_ollama_cloud:
            return True
        host = (urlsplit(self.base_url).hostname or "").rstrip(".")
        try:
            return ip_address(host).is_global
        except ValueError:
            return "." in host and not host.endswith(_PRIVATE_DOMAINS)

    def require_usable(self) -> None:
        if not self.is_usable:
            raise MeshError(
                f"{self.provider.name} needs a key; set {self.provider.key_setting} "
                "in the environment or in .env.local.",
                error_codes.NEEDS_KEY,
            )


def endpoints(settings: Settings) -> list[Endpoint]:
    return [Endpoint.of(provider, settings) for provider in PROVIDERS.values()]


def first_choice(settings: Settings) -> str | None:
    """Return the default provider: one set up in the home, or else in the shell."""
    set_up = [each.provider for each in endpoints(settings) if each.is_set_up]
    chosen = [provider for provider in set_up if not provider.has_general_key]
    in_home = [provider for provider in chosen if settings.is_in_home(provider.switch)]
    return next((provider.id for provider in in_home or chosen), None)
