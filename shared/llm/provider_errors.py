"""What a provider's error means. Statuses are used loosely, so its words count as well."""

import re
from collections.abc import Mapping
from enum import Enum, auto
from typing import TYPE_CHECKING, Any

from mesh.errors import MeshError
from mesh.text import Redactor, one_line
from shared.llm import error_codes
from shared.llm.backend import ModelRequest
from shared.llm.providers import ModelRef, Provider
from shared.llm.send_tracker import has_sent
from shared.retry_after import retry_after_s

if TYPE_CHECKING:
    import httpx2


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


_NO_CREDIT = _any_of(
    r"insufficient_quota|credit.balance|spend(ing)?.(limit|cap)",  # OpenAI, Anthropic, Gemini
    r"usage.limit",  # The same, and Ollama's cloud
    r"credits are depleted|quotaId\W+\w*PerDay",  # Gemini
    r"key limit exceeded|free-models-per-day",  # OpenRouter
)
_BAD_KEY = _any_of(r"api.key.(not valid|invalid|expired|was reported)", r"(in|a )valid.api.key")
_NOT_FOR_THIS_PLAN = _any_of(r"subscription|pro users|not authorized|member of an organization")
_FLAGGED = _any_of(r"flagged|content.(filter|policy)")
_NO_MODEL = _any_of(r"model.not.(found|supported)|not a valid model|no models? loaded")
_TOO_LONG = _any_of(
    r"context.(length|size|window)|prompt is (too long|longer)",
    r"max(imum)?.(model.len|number of tokens)",
)
_ABOUT_OUTPUT = _any_of(
    r"max_(completion_|new_)?tokens|(completion|output) tokens|in the (completion|output)"
)
_SCHEMA = _any_of(r"schema|response_format|output_config|output.format|structured.output|grammar")
_EFFORT = _any_of(r"effort|thinking|think value")
_NO_MEMORY = _any_of(r"requires more system memory|insufficient system resources")
_MASKED_KEY = re.compile(r"\S*\*{3}\S*")
_RETRY_DELAY = re.compile(r"retryDelay\W+(\d+(?:\.\d+)?)s")
_MOST_READ = 4000


class Fault(Enum):
    PERMANENT = auto()
    BUSY = auto()
    PASSING = auto()
    EFFORT_REFUSED = auto()
    SCHEMA_REFUSED = auto()
    OUTPUT_LIMIT_REFUSED = auto()


class ProviderError(MeshError):
    """A provider's failure. Its text may quote secrets, so show it only through `redacted`."""

    def __init__(
        self,
        reason: str,
        code: str,
        fault: Fault = Fault.PERMANENT,
        *,
        may_be_billed: bool = False,
        wait_s: float | None = None,
    ) -> None:
        super().__init__(reason, code)
        self.fault = fault
        self.may_be_billed = may_be_billed
        self.wait_s = wait_s

    def redacted(self, redact: Redactor) -> str:
        return one_line(redact(str(self)), 400).rstrip(".")


def json_of(call: ModelRequest, response: "httpx2.Response") -> Any:
    """Return a reply's JSON, or raise the `ProviderError` that it stands for."""
    try:
        body = response.json()
    except (ValueError, RecursionError):
        if response.is_success:
            raise unreadable_reply(call) from None
        body = response.text
    if not response.is_success:
        raise status_error(call, response.status_code, response.headers, body)
    return body


def status_error(
    call: ModelRequest, status: int, headers: Mapping[str, str], body: Any
) -> ProviderError:
    model, whole = call.model, str(body)[:_MOST_READ]
    message = _MASKED_KEY.sub("[secret]", _message_in(body)[:1000])
    answered = f"HTTP {status}: {message}" if message else f"HTTP {status}"
    if error := _about_the_account(model, status, whole, answered):
        return error
    if error := _about_the_request(call, status, whole, answered):
        return error
    reason = f"{model.provider.name} answered {answered}"
    # Gemini says how long to wait in the body alone.
    delay = _RETRY_DELAY.search(whole)
    wait_s = retry_after_s(headers) or (float(delay[1]) if delay else None)
    if status in (429, 529):
        return ProviderError(reason, error_codes.BUSY, Fault.BUSY, wait_s=wait_s)
    if _NO_MEMORY.search(whole):
        return ProviderError(reason, error_codes.UNAVAILABLE)
    if status in (408, 409) or status >= 500:
        return ProviderError(reason, error_codes.UNAVAILABLE, Fault.PASSING, wait_s=wait_s)
    return ProviderError(reason, error_codes.REQUEST_REJECTED)


def _about_the_account(
    model: ModelRef, status: int, whole: str, answered: str
) -> ProviderError | None:
    provider = model.provider
    if status == 403 and _FLAGGED.search(answered):
        return ProviderError(f"{model} declined to answer ({answered})", error_codes.REFUSED)
    if status == 402 or (status in (400, 403, 429) and _NO_CREDIT.search(whole)):
        return out_of_credit(provider, answered)
    is_bad_key = status in (400, 403) and _BAD_KEY.search(whole)
    if is_bad_key or (status == 401 and not _NOT_FOR_THIS_PLAN.search(whole)):
        # The body is left out, since some providers quote part of the key.
        reason = f"{provider.name} refused the key in {provider.key_setting} (HTTP {status})"
        return ProviderError(reason, error_codes.NEEDS_KEY)
    if status in (401, 403):
        return ProviderError(f"{provider.name} denied access ({answered})", error_codes.FORBIDDEN)
    return None


def _about_the_request(
    call: ModelRequest, status: int, whole: str, answered: str
) -> ProviderError | None:
    model = call.model
    if status in (400, 422):
        for setting, is_named in (
            ("temperature", call.temperature is not None and "temperature" in answered.lower()),
            ("effort", call.effort and _EFFORT.search(answered)),
        ):
            if is_named:
                reason = f"{model} rejects the {setting} setting, so unset MESH_{setting.upper()}"
                error = ProviderError(f"{reason} ({answered})", error_codes.SETTING_REJECTED)
                if setting == "effort":
                    error.fault = Fault.EFFORT_REFUSED
                return error
        if _ABOUT_OUTPUT.search(answered) and re.search(r"\d{4}", answered):
            return too_long(model, answered, Fault.OUTPUT_LIMIT_REFUSED)
    # OpenAI answers 429 to one request that is over a whole minute's allowance.
    is_oversized = status == 413 or (status == 429 and "Request too large" in answered)
    if is_oversized or (status in (400, 422, 500) and _TOO_LONG.search(answered)):
        return too_long(model, answered)
    if call.schema and status in (400, 404, 422, 500, 501) and _SCHEMA.search(answered):
        reason = f"{model.provider.name} answered {answered}"
        return ProviderError(reason, error_codes.REQUEST_REJECTED, Fault.SCHEMA_REFUSED)
    if status == 404 or (status == 400 and _NO_MODEL.search(whole)):
        return unknown_model(model, answered)
    return None


def out_of_credit(provider: Provider, evidence: str) -> ProviderError:
    reason = f"{provider.name} says that the account is out of credit or at a limit ({evidence})"
    return ProviderError(reason, error_codes.OUT_OF_CREDIT)


def too_long(model: ModelRef, evidence: str, fault: Fault = Fault.PERMANENT) -> ProviderError:
    return ProviderError(
        f"{model} has no room for this prompt and its answer; give it a longer context, "
        f"or choose another model ({evidence})",
        error_codes.CONTEXT_TOO_SMALL,
        fault,
    )


def unknown_model(model: ModelRef, evidence: str) -> ProviderError:
    provider = model.provider
    reason = f"{provider.name} knows no model {model.name} at {provider.url_setting} ({evidence})"
    remedy = (
        f"; fetch it in a terminal, with: ollama pull {model.name}"
        if provider.id == "ollama"
        else ""
    )
    return ProviderError(reason + remedy, error_codes.NOT_FOUND)


def connection_error(call: ModelRequest, cause: BaseException | None) -> ProviderError:
    provider = call.model.provider
    if isinstance(cause, MeshError):
        return ProviderError(str(cause), error_codes.UNAVAILABLE)
    trouble = "broke off the call" if has_sent() else "cannot be reached"
    return ProviderError(
        f"{provider.name} {trouble} ({type(cause).__name__}); check {provider.url_setting}",
        error_codes.UNAVAILABLE,
        Fault.PASSING,
        may_be_billed=has_sent(),
    )


def unreadable_reply(call: ModelRequest) -> ProviderError:
    provider = call.model.provider
    return ProviderError(
        f"{provider.name} answered, but not in its API's form; check {provider.url_setting}",
        error_codes.WRONG_API,
        may_be_billed=True,
    )


def _message_in(body: Any) -> str:
    while isinstance(body, list | dict) and body:
        if isinstance(body, list):
            inner = body[0]
        else:
            # OpenRouter says only "Provider returned error", and keeps the cause under `metadata`.
            metadata = body.get("metadata")
            inner = isinstance(metadata, dict) and metadata.get("raw")
            inner = inner or body.get("error") or body.get("message")
        if not inner:
            break
        body = inner
    return str(body or "")
