"""Every provider but Anthropic and Ollama, through the openai SDK and the Chat Completions API."""

import os
import re
from dataclasses import replace
from typing import Any

import httpx2
import openai
from openai import AsyncOpenAI
from openai.resources.chat import AsyncCompletions
from openai.types.chat import ChatCompletion

from shared.http import http_client
from shared.llm.answer_schema import strict_schema_of
from shared.llm.backend import Completion, ModelRequest, usage_from
from shared.llm.openai_search import (
    openrouter_found,
    openrouter_tool,
    responses_completion,
    responses_request,
)
from shared.llm.prompt_cache import in_blocks
from shared.llm.provider_errors import connection_error, status_error, unreadable_reply
from shared.llm.providers import Endpoint
from shared.llm.send_tracker import TRACKING_HOOKS


class OpenAIBackend:
    def __init__(self, endpoint: Endpoint) -> None:
        # Given no key, the SDK would send OPENAI_API_KEY to whichever server this is.
        key = endpoint.key.get_secret_value() if endpoint.key else "none"
        self._client = AsyncOpenAI(
            api_key=key,
            base_url=endpoint.base_url,
            # Each attempt needs its own reservation and deadline, so the caller makes them.
            max_retries=0,
            timeout=httpx2.Timeout(None, connect=10),
            http_client=http_client(event_hooks=TRACKING_HOOKS),
        )
        self._completions = AsyncCompletions(self._client)
        self._headers = {} if endpoint.provider.id == "openai" else _without_openai_account(key)

    async def complete(self, call: ModelRequest) -> Completion:
        try:
            if call.web and call.model.provider.id == "openai":
                response = await self._client.responses.create(**responses_request(call, call.web))
                return responses_completion(response.to_dict(warnings=False))
            reply = await self._completions.create(extra_headers=self._headers, **_request(call))
            _raise_failure_in(reply, call)
            return _with_pages(reply) if call.web else _completion(reply)
        except openai.APIStatusError as error:
            raise status_error(
                call, error.status_code, error.response.headers, error.body
            ) from None
        except openai.APIConnectionError as error:
            raise connection_error(call, error.__cause__) from None
        except (AttributeError, TypeError, ValueError, LookupError):
            # The SDK hands back whatever a 200 held, unchecked.
            raise unreadable_reply(call) from None

    async def close(self) -> None:
        await self._client.close()


def _without_openai_account(key: str) -> dict[str, str | openai.Omit]:
    """Return headers that drop the OpenAI account details that the SDK takes from the shell."""
    custom = os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()
    names = ["OpenAI-Organization", "OpenAI-Project"]
    names += [line.partition(":")[0].strip() for line in custom]
    omitted = {name: openai.omit for name in names if name and name.lower() != "authorization"}
    return {**omitted, "Authorization": f"Bearer {key}"}


def _request(call: ModelRequest) -> dict[str, Any]:
    provider = call.model.provider
    request: dict[str, Any] = {
        "model": call.model.name,
        "messages": call.messages,
        provider.output_limit_field: call.max_output_tokens,
    }
    if provider.id == "openai" and _charges_to_cache(call.model.name):
        # Left to itself it would write the whole of every prompt, which no other call repeats.
        system, user = in_blocks(call, {"prompt_cache_breakpoint": {"mode": "explicit"}})
        request["messages"] = [
            {"role": "system", "content": system},
            {"role": "user", "content": user},
        ]
        request["prompt_cache_options"] = {"mode": "explicit"}
    if call.temperature is not None:
        request["temperature"] = call.temperature
    if call.effort and provider.id == "openrouter":
        request["extra_body"] = {"reasoning": {"effort": call.effort}}
    elif call.effort:
        request["reasoning_effort"] = call.effort
    if provider.id == "venice":
        request["extra_body"] = {"venice_parameters": {"include_venice_system_prompt": False}}
    if call.web:
        request["tools"] = [openrouter_tool(call.web)]
    if call.schema:
        schema = strict_schema_of(call.schema, for_grammar=provider.is_local)
        request["response_format"] = {
            "type": "json_schema",
            "json_schema": {"name": call.schema.__name__, "strict": True, "schema": schema},
        }
    return request


def _charges_to_cache(model: str) -> bool:
    """Return whether a model takes cache marks and charges for writes, as from gpt-5.6."""
    version = re.match(r"gpt-(\d+)(?:\.(\d+))?", model)
    return version is not None and (int(version[1]), int(version[2] or 0)) >= (5, 6)


def _raise_failure_in(reply: ChatCompletion, call: ModelRequest) -> None:
    """Raise an upstream failure that OpenRouter put inside a 200, in the reply or its choice."""
    for part in (reply, *(reply.choices or ())):
        if failure := (part.model_extra or {}).get("error"):
            code = str(failure.get("code"))
            error = status_error(call, int(code) if code.isdecimal() else 502, {}, failure)
            error.may_be_billed = part is not reply
            raise error


def _with_pages(reply: ChatCompletion) -> Completion:
    completion = _completion(reply)
    found, searches = openrouter_found(reply.to_dict(warnings=False))
    usage = completion.usage and usage_from(**dict(completion.usage) | {"web_searches": searches})
    return replace(completion, found=found, usage=usage)


def _completion(reply: ChatCompletion) -> Completion:
    choice = reply.choices[0]
    # Gemini leaves the message out when it blocks a reply.
    message = dict(choice.message or {})
    content = message.get("content") or ""
    if isinstance(content, list):
        content = "".join(part["text"] for part in content if part.get("type", "text") == "text")
    usage = None
    if counted := reply.usage:
        details = counted.prompt_tokens_details
        read, written = counted.prompt_tokens or 0, counted.completion_tokens or 0
        usage = usage_from(
            input_tokens=read,
            # Gemini bills its thinking as output, but counts it only in the total.
            output_tokens=max(written, (counted.total_tokens or 0) - read),
            cache_read_tokens=(details.cached_tokens if details else 0) or 0,
            cache_write_tokens=(details.cache_write_tokens if details else 0) or 0,
        )
    stop = str(choice.finish_reason or "stop")
    is_blocked = stop.startswith(("content_filter", "refusal"))
    return Completion(
        text=str(content),
        # LM Studio and llama.cpp use the first name; vLLM and OpenRouter, the second.
        thinking=str(message.get("reasoning_content") or message.get("reasoning") or ""),
        usage=usage,
        stopped_early=None if stop == "stop" else stop,
        refusal=message.get("refusal") or (stop if is_blocked else None),
    )
