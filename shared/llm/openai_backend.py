"""Every provider but Anthropic, through the openai SDK and the Chat Completions API."""

import os
from typing import Any

import httpx2
import openai
from openai.types.chat import ChatCompletion
from pydantic import BaseModel

from shared.http import http_client
from shared.llm.backend import (
    Call,
    Completion,
    connection_error,
    status_error,
    unreadable_reply,
    usage_from,
)
from shared.llm.providers import Endpoint

_PROBABILITIES = [0.001, 0.005, *(percent / 100 for percent in range(1, 100)), 0.995, 0.999]


class OpenAIBackend:
    def __init__(self, endpoint: Endpoint) -> None:
        # Given no key, the SDK would send OPENAI_API_KEY to whichever server this is.
        key = endpoint.key.get_secret_value() if endpoint.key else "none"
        self._client = openai.AsyncOpenAI(
            api_key=key,
            base_url=endpoint.base_url,
            # Each attempt needs its own reservation and deadline, so the caller makes them.
            max_retries=0,
            timeout=httpx2.Timeout(None, connect=10),
            http_client=http_client(),
        )
        self._completions = self._client.chat.completions
        self._headers = {} if endpoint.provider.id == "openai" else _without_openai_account(key)

    async def complete(self, call: Call) -> Completion:
        options: dict[str, Any] = {call.model.provider.output_limit_field: call.max_output_tokens}
        if call.temperature is not None:
            options["temperature"] = call.temperature
        if call.schema:
            schema = _strict_schema(call.schema, for_grammar=call.model.provider.is_local)
            options["response_format"] = {
                "type": "json_schema",
                "json_schema": {"name": call.schema.__name__, "strict": True, "schema": schema},
            }
        try:
            reply = await self._completions.create(
                model=call.model.name,
                messages=[
                    {"role": "system", "content": call.system},
                    {"role": "user", "content": call.user},
                ],
                extra_headers=self._headers,
                **options,
            )
            # OpenRouter reports a failure upstream inside a 200.
            if failure := (reply.model_extra or {}).get("error"):
                raise status_error(call, int(failure.get("code") or 502), {}, failure)
            return _completion(reply)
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
    """The SDK adds these headers from the environment. They are for OpenAI alone."""
    custom = os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()
    names = ["OpenAI-Organization", "OpenAI-Project"]
    names += [line.partition(":")[0].strip() for line in custom]
    omitted = {name: openai.omit for name in names if name and name.lower() != "authorization"}
    return {**omitted, "Authorization": f"Bearer {key}"}


def _strict_schema(answer: type[BaseModel], *, for_grammar: bool) -> dict[str, Any]:
    schema = answer.model_json_schema()
    for table in (schema, *schema.get("$defs", {}).values()):
        table |= {"additionalProperties": False, "required": list(table["properties"])}
        for field in table["properties"].values():
            field.pop("default", None)
    for field in schema["properties"].values():
        # A grammar cannot bound a fraction, but it can hold a small model to a list of them.
        if for_grammar and (field.get("minimum"), field.get("maximum")) == (0, 1):
            field["enum"] = _PROBABILITIES
    return schema


def _completion(reply: ChatCompletion) -> Completion:
    choice = reply.choices[0]
    content: Any = choice.message.content or ""
    if isinstance(content, list):
        content = "".join(part.get("text", "") for part in content)
    usage = None
    if counted := reply.usage:
        details = counted.prompt_tokens_details
        read, written = counted.prompt_tokens or 0, counted.completion_tokens or 0
        usage = usage_from(
            input_tokens=read,
            # Gemini bills its thinking as output, but counts it only in the total.
            output_tokens=max(written, (counted.total_tokens or 0) - read),
            cache_read_tokens=(details.cached_tokens if details else 0) or 0,
        )
    reason = "refusal" if choice.message.refusal else choice.finish_reason
    return Completion(str(content), usage, None if reason == "stop" else reason)
