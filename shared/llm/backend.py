"""One attempt at a model call, whichever SDK carries it, and the ways that it can fail."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, Protocol

from pydantic import BaseModel, ValidationError

from shared.llm.providers import ModelRef
from shared.llm.usage import Usage
from shared.retry_after import retry_after_s

_SCHEMA_WORDS = re.compile(
    r"schema|response_format|output_config|output.format|structured.output|grammar", re.IGNORECASE
)


@dataclass(frozen=True)
class Call:
    model: ModelRef
    system: str
    user: str
    schema: type[BaseModel] | None
    max_output_tokens: int
    temperature: float | None
    searches: int = 0
    """How many web searches Claude may make. Its answer is then the pages that it cited."""


class Page(BaseModel):
    url: str
    title: str
    text: str
    age: str | None


class Cited(BaseModel):
    pages: list[Page]


@dataclass(frozen=True)
class Completion:
    text: str
    usage: Usage | None
    stopped_early: str | None = None
    """Why the model did not finish, if it did not."""


class Backend(Protocol):
    async def complete(self, call: Call) -> Completion: ...

    async def close(self) -> None: ...


class Fault(Enum):
    PERMANENT = auto()
    BUSY = auto()
    PASSING = auto()
    SCHEMA_REFUSED = auto()


class ProviderError(Exception):
    def __init__(
        self, reason: str, fault: Fault, *, may_be_billed: bool = False, wait_s: float | None = None
    ) -> None:
        super().__init__(reason)
        self.fault = fault
        self.may_be_billed = may_be_billed
        self.wait_s = wait_s


def status_error(call: Call, status: int, headers: Mapping[str, str], body: Any) -> ProviderError:
    provider, said = call.model.provider, _message_in(body)
    answered = f"HTTP {status}: {said}" if said else f"HTTP {status}"
    if status in (401, 403):
        # The body is left out, since some providers quote part of the key.
        reason = f"{provider.name} refused the key in {provider.key_setting} (HTTP {status})"
        return ProviderError(reason, Fault.PERMANENT)
    if status in (400, 422) and call.temperature is not None and "temperature" in said.lower():
        reason = f"{call.model} rejects the temperature setting, so unset MESH_TEMPERATURE"
        return ProviderError(f"{reason} ({answered})", Fault.PERMANENT)
    if status == 404 and not _SCHEMA_WORDS.search(said):
        reason = f"{provider.name} knows no model {call.model.name} at {provider.url_setting}"
        return ProviderError(f"{reason} ({answered})", Fault.PERMANENT)
    if call.schema and status in (400, 404, 422, 500, 501) and _SCHEMA_WORDS.search(said):
        fault = Fault.SCHEMA_REFUSED
    elif status in (429, 529) and "insufficient_quota" not in str(body):
        fault = Fault.BUSY
    else:
        fault = Fault.PASSING if status in (408, 409) or status >= 500 else Fault.PERMANENT
    return ProviderError(
        f"{provider.name} answered {answered}", fault, wait_s=retry_after_s(headers)
    )


def connection_error(call: Call, cause: BaseException | None) -> ProviderError:
    provider = call.model.provider
    import httpx2  # The SDK has loaded it by now, and a duel with no model never needs it.

    never_sent = isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout)
    trouble = "cannot be reached" if never_sent else "broke off the call"
    return ProviderError(
        f"{provider.name} {trouble} ({type(cause).__name__}); check {provider.url_setting}",
        Fault.PASSING,
        may_be_billed=not never_sent,
    )


def unreadable_reply(call: Call) -> ProviderError:
    provider = call.model.provider
    return ProviderError(
        f"{provider.name} answered, but not in its API's form; check {provider.url_setting}",
        Fault.PERMANENT,
        may_be_billed=True,
    )


def usage_from(**counts: object) -> Usage | None:
    """A server that reports nothing, or no tokens at all, has not said what the call cost."""
    try:
        usage = Usage.model_validate(counts)
    except ValidationError:
        return None
    return usage if usage.input_tokens + usage.output_tokens else None


def _message_in(body: Any) -> str:
    while isinstance(body, list | dict) and body:
        inner = body[0] if isinstance(body, list) else body.get("error") or body.get("message")
        if not inner:
            break
        body = inner
    return str(body or "")
