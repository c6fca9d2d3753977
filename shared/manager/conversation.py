"""The co-manager's public status and chat history. No key is here."""

from typing import Literal

from pydantic import Field

from shared.clock import Moment, now
from shared.collider.camel_models import Camel
from shared.manager.proposal import Proposal


class ProviderView(Camel):
    enabled: bool
    model: str
    endpoint_url: str
    api_key_configured: bool
    api_key_preview: str | None


class ConfigView(Camel):
    active_provider: str = "venice"
    auto_apply: bool = False
    """A flag that clients send. Nothing acts on it."""
    providers: dict[str, ProviderView] = {}


class Said(Camel):
    id: str
    role: Literal["user", "assistant"]
    content: str
    rule_based: bool = False
    created_at: Moment = Field(default_factory=now)


class Status(Camel):
    config: ConfigView = ConfigView()
    busy: bool = False
    last_error: str | None = None
    last_updated_at: Moment | None = None
    last_provider: str | None = None
    last_summary: str | None = None


class Conversation(Status):
    running: bool
    history: list[Said]
    pending_actions: list[Proposal]
