"""Talking to the co-manager, and deciding on its proposals."""

from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, StrictBool, StringConstraints

from mesh.envelope import Token
from shared.collider.camel_models import Camel
from shared.config.values import Key, Url
from shared.llm.providers import PROVIDERS
from shared.manager.conversation import Conversation, Said
from shared.manager.proposal import AuditEntry, Proposal
from shared.names import COMANAGER
from shared.protocol.manager import (
    MAX_CHAT_CHARS,
    Chat,
    ClearChat,
    ConfigureModel,
    DetectModel,
    Dismiss,
    Propose,
    ProviderChange,
    Suggestion,
)
from shared.services import proposals
from shared.services.manager_view import ManagerState
from shared.store import manager
from web.api import Routes
from web.request_parsing import Limit, Page
from web.services import Services

routes = Routes()
PREFIX = "/api/manager/llm"
_DRAFTING_S = 120.0


def _holds_no_key(url: str) -> str:
    parts = urlsplit(url)
    if "@" in parts.netloc or parts.query or not parts.hostname or parts.port == 0:
        raise ValueError("it must be a plain address; a key goes in apiKey")
    return url


_ProviderId = Annotated[str, Field(pattern=f"^({'|'.join(PROVIDERS)})$")]
_Words = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_CHAT_CHARS)
]


class ProviderConfig(Camel):
    enabled: StrictBool | None = None
    model: str | None = Field(None, pattern=r"^[!-~]{1,200}$")
    endpoint_url: Annotated[Url, AfterValidator(_holds_no_key)] | None = None
    api_key: Key | None = None
    """The provider's key. Blank keeps the stored one."""
    clear_api_key: StrictBool = False


class ModelConfig(Camel):
    active_provider: _ProviderId | None = None
    auto_apply: StrictBool | None = None
    providers: dict[_ProviderId, ProviderConfig] = {}


class Detection(Camel):
    prefer: Literal["any", "ollama", "local"] = "any"


class ChatText(Camel):
    message: _Words


class ProposalDecision(Camel):
    action_id: Token


class Rejection(ProposalDecision):
    note: str | None = Field(None, max_length=2000)


class Guidance(ProposalDecision):
    message: _Words


class AuditQuery(Page):
    limit: Limit = 20


class ChatState(Camel):
    state: Conversation


class AuditRows(Camel):
    rows: list[AuditEntry]
    revertible: list[str]
    """The `actionId` of each of these proposals that can still be reverted, hidden or not."""


class LocalModel(Camel):
    provider: str
    model: str
    endpoint_url: str


class Detected(ChatState):
    detected: LocalModel
    candidates: list[LocalModel]
    setup_plan: None


class ChatReply(ChatState):
    assistant_message: Said
    summary: str | None
    actions: list[Proposal]


class Proposed(ChatState):
    action: Proposal


class Decided(ChatState):
    applied: proposals.Applied
    manager_state: ManagerState


@routes.get(PREFIX, polled=True)
async def state(services: Services) -> ChatState:
    """The chat and the proposals."""
    return ChatState(state=await services.view.conversation())


@routes.get(f"{PREFIX}/audit", polled=True)
async def audit(services: Services, query: AuditQuery) -> AuditRows:
    """The log of decisions."""
    async with services.database.reading() as tx:
        rows = await manager.audit(tx, query.limit, query.offset)
        named = [await manager.existing(tx, id) for id in sorted({row.action_id for row in rows})]
    return AuditRows(rows=rows, revertible=[each.id for each in named if each.is_revertible])


@routes.post(f"{PREFIX}/config")
async def configure(services: Services, body: ModelConfig) -> ChatState:
    """Choose its model."""
    roster = services.operator.node.roster
    providers = {
        id: ProviderChange(
            **each.model_dump(exclude={"api_key"}, by_alias=False),
            boxed_key=roster.box(COMANAGER, each.api_key.get_secret_value())
            if each.api_key
            else None,
        )
        for id, each in body.providers.items()
    }
    await services.tell(COMANAGER, ConfigureModel(**dict(body) | {"providers": providers}))
    return await state(services)


@routes.post(f"{PREFIX}/autodetect")
async def autodetect(services: Services, body: Detection) -> Detected:
    """Switch to a local model, if one is found.

    It tries the ports in `MESH_DETECT_PORTS`.
    """
    found = await services.ask(COMANAGER, DetectModel(prefer=body.prefer))
    return Detected(**found, state=await services.view.conversation())


@routes.post(f"{PREFIX}/clear-chat")
async def clear_chat(services: Services) -> ChatState:
    """Clear the chat.

    The proposals are kept.
    """
    await services.tell(COMANAGER, ClearChat(empties_queue=False))
    return await state(services)


@routes.post(f"{PREFIX}/reset")
async def reset(services: Services) -> ChatState:
    """Also reject or hide every proposal.

    It clears the chat, rejects each open proposal and hides the rest.
    """
    await services.tell(COMANAGER, ClearChat())
    return await state(services)


@routes.post(f"{PREFIX}/chat")
async def chat(services: Services, body: ChatText) -> ChatReply:
    """Send a message."""
    return await _converse(services, Chat(text=body.message))


@routes.post(f"{PREFIX}/guide")
async def guide(services: Services, body: Guidance) -> ChatReply:
    """Ask for a changed proposal.

    The proposal stays open, and the model answers.
    """
    return await _converse(services, Chat(text=body.message, about=body.action_id))


@routes.post(f"{PREFIX}/propose")
async def propose(services: Services, body: Suggestion) -> Proposed:
    """Queue a proposal of your own.

    No model is involved.
    """
    action = await services.ask(COMANAGER, Propose(suggestion=body), _DRAFTING_S)
    return Proposed(action=action, state=await services.view.conversation())


@routes.post(f"{PREFIX}/apply")
async def apply(services: Services, body: ProposalDecision) -> Decided:
    """Approve a proposal.

    It becomes `applied`, or `failed` if it is stale or refused.
    """
    return await _approve(services, body.action_id, "apply")


@routes.post(f"{PREFIX}/revert")
async def revert(services: Services, body: ProposalDecision) -> Decided:
    """Undo it.

    Only what it changed is restored, and only if that has not been changed since.
    """
    return await _approve(services, body.action_id, "revert")


@routes.post(f"{PREFIX}/reject")
async def reject(services: Services, body: Rejection) -> ChatState:
    """Reject it."""
    await services.tell(COMANAGER, Dismiss(action_id=body.action_id, how="reject", note=body.note))
    return await state(services)


@routes.post(f"{PREFIX}/hide")
async def hide(services: Services, body: ProposalDecision) -> ChatState:
    """Hide a decided one.

    An applied one can still be reverted.
    """
    await services.tell(COMANAGER, Dismiss(action_id=body.action_id, how="hide"))
    return await state(services)


async def _converse(services: Services, message: Chat) -> ChatReply:
    within_s = services.settings.mesh_turn_timeout_s + _DRAFTING_S
    answer = await services.ask(COMANAGER, message, within_s)
    return ChatReply(**answer, state=await services.view.conversation())


async def _approve(services: Services, action_id: str, move: Literal["apply", "revert"]) -> Decided:
    applied = await proposals.approve(services.operator, services.database, action_id, move)
    now = await services.view.state()
    return Decided(applied=applied, state=now.llm_manager, manager_state=now)
