"""Claude, through the anthropic SDK. It is slow to import, so it is loaded on demand."""

from dataclasses import replace
from typing import Any

import anthropic
import httpx2
from anthropic import AsyncAnthropic
from anthropic.resources.messages import AsyncMessages
from anthropic.types import Message, OutputConfigParam

from shared.http import http_client
from shared.llm.answer_schema import schema_of
from shared.llm.anthropic_search import found_in, tools_for
from shared.llm.backend import Completion, ModelRequest, usage_from
from shared.llm.prompt_cache import in_blocks
from shared.llm.provider_errors import connection_error, status_error, unreadable_reply
from shared.llm.providers import Endpoint
from shared.llm.send_tracker import TRACKING_HOOKS
from shared.llm.web_search import Found, WebTools


class AnthropicBackend:
    def __init__(self, endpoint: Endpoint) -> None:
        self._client = AsyncAnthropic(
            api_key=endpoint.key.get_secret_value() if endpoint.key else None,
            base_url=endpoint.base_url,
            # Each attempt needs its own reservation and deadline, so the caller makes them.
            max_retries=0,
            timeout=httpx2.Timeout(None, connect=10),
            http_client=http_client(event_hooks=TRACKING_HOOKS),
        )
        self._messages = AsyncMessages(self._client)

    async def complete(self, call: ModelRequest) -> Completion:
        output: OutputConfigParam = {"effort": call.effort} if call.effort else {}
        if call.schema:
            schema = anthropic.transform_schema(schema_of(call.schema))
            output["format"] = {"type": "json_schema", "schema": schema}
        system, user = in_blocks(call, {"cache_control": {"type": "ephemeral"}})
        try:
            # `messages.parse` would lose the usage of a reply that is cut off or refused.
            reply = await self._messages.create(
                model=call.model.name,
                max_tokens=call.max_output_tokens,
                system=system,
                messages=_messages(call, user),
                output_config=output or anthropic.omit,
                thinking=anthropic.omit if call.may_think else {"type": "disabled"},
                tools=tools_for(call.web) if call.web else anthropic.omit,
                extra_body=None if call.temperature is None else {"temperature": call.temperature},
            )
            completion = _completion(reply)
            return replace(completion, found=_found(reply, call.web)) if call.web else completion
        except anthropic.APIStatusError as error:
            raise status_error(
                call, error.status_code, error.response.headers, error.body
            ) from None
        except anthropic.APIConnectionError as error:
            raise connection_error(call, error.__cause__) from None
        except (AttributeError, TypeError, ValueError, LookupError):
            # The SDK hands back whatever a 200 held, unchecked.
            raise unreadable_reply(call) from None

    async def close(self) -> None:
        await self._client.close()


def _messages(call: ModelRequest, user: object) -> list[Any]:
    asked = {"role": "user", "content": user}
    paused = call.web and call.web.paused
    return [asked, {"role": "assistant", "content": list(paused)}] if paused else [asked]


def _found(reply: Message, web: WebTools) -> Found:
    blocks = (*web.paused, *(block.to_dict(mode="json", warnings=False) for block in reply.content))
    return replace(found_in(blocks), paused=blocks if reply.stop_reason == "pause_turn" else ())


def _completion(reply: Message) -> Completion:
    usage = None
    if counted := reply.usage:
        read = counted.cache_read_input_tokens or 0
        written = counted.cache_creation_input_tokens or 0
        usage = usage_from(
            input_tokens=counted.input_tokens + read + written,
            output_tokens=counted.output_tokens,
            cache_read_tokens=read,
            cache_write_tokens=written,
            web_searches=counted.server_tool_use.web_search_requests
            if counted.server_tool_use
            else 0,
        )
    return Completion(
        text="".join(block.text for block in reply.content if block.type == "text"),
        usage=usage,
        stopped_early=None if reply.stop_reason == "end_turn" else reply.stop_reason,
        refusal=_grounds(reply) if reply.stop_reason == "refusal" else None,
    )


def _grounds(reply: Message) -> str:
    details = reply.stop_details
    category = f"category {details.category}" if details and details.category else "no category"
    return f"{category}: {details.explanation}" if details and details.explanation else category
