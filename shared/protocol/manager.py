"""Messages for the co-manager's chat, and for proposing, approving and making changes."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from mesh.envelope import Token
from mesh.message import Message
from shared.names import COMANAGER, MANAGER, MODERATOR, OPERATOR, PLANNER, SCHEDULER

Kind = Literal[
    "settings_patch",
    "overlay",
    "candidate_set",
    "target_game",
    "clear_target_game",
    "duel",
    "autopilot",
]
MAX_CHAT_CHARS = 8000

# Failure codes.
STALE = "stale"
EXPIRED = "expired"


class Answer(Message):
    """The reply to a request that has something to report."""

    senders = frozenset({PLANNER, MODERATOR, SCHEDULER, COMANAGER})
    type: Literal["answer"] = "answer"
    content: dict[str, Any]


class Change(BaseModel):
    kind: Kind
    payload: dict[str, Any] | None = None

    @property
    def owner(self) -> str:
        return {"duel": MODERATOR, "autopilot": SCHEDULER}.get(self.kind, PLANNER)


class Suggestion(Change):
    model_config = ConfigDict(extra="forbid")

    title: str = Field(min_length=1, max_length=200)
    why: str = Field("", max_length=2000)


class Propose(Message):
    senders = frozenset({OPERATOR, MANAGER})
    type: Literal["propose"] = "propose"
    suggestion: Suggestion


class Chat(Message):
    senders = frozenset({OPERATOR})
    type: Literal["chat"] = "chat"
    text: str = Field(min_length=1, max_length=MAX_CHAT_CHARS)
    about: Token | None = None
    """The proposal that this is guidance on."""


class Approval(Message):
    """The operator's signed approval, without which a proposal's owner does nothing."""

    senders = frozenset({OPERATOR})
    type: Literal["approval"] = "approval"
    action_id: Token
    change: Change
    revision: str | None
    is_revert: bool = False


class CarryOut(Message):
    """An approval passed on as the operator signed it. Sending it again repeats nothing."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    senders = frozenset({COMANAGER})
    type: Literal["carry_out"] = "carry_out"
    approval: bytes


class Dismiss(Message):
    senders = frozenset({OPERATOR})
    type: Literal["dismiss"] = "dismiss"
    action_id: Token
    how: Literal["reject", "hide"]
    note: str | None = None


class ClearChat(Message):
    senders = frozenset({OPERATOR})
    type: Literal["clear_chat"] = "clear_chat"
    empties_queue: bool = True


class ProviderChange(BaseModel):
    enabled: bool | None = None
    model: str | None = None
    endpoint_url: str | None = None
    boxed_key: str | None = None
    """The API key, encrypted for the co-manager, since the router keeps mail on disk."""
    clear_api_key: bool = False


class ConfigureModel(Message):
    senders = frozenset({OPERATOR})
    type: Literal["configure_model"] = "configure_model"
    active_provider: str | None = None
    auto_apply: bool | None = None
    providers: dict[str, ProviderChange] = {}


class DetectModel(Message):
    senders = frozenset({OPERATOR})
    type: Literal["detect_model"] = "detect_model"
    prefer: Literal["any", "ollama", "local"] = "any"


class DryRun(Message):
    senders = frozenset({COMANAGER})
    type: Literal["dry_run"] = "dry_run"
    change: Change


MESSAGES = (
    Answer,
    Propose,
    Chat,
    Approval,
    CarryOut,
    Dismiss,
    ClearChat,
    ConfigureModel,
    DetectModel,
    DryRun,
)
