"""Claude, through the anthropic SDK. Importing it takes seconds, so it is loaded on demand."""

from dataclasses import replace

import anthropic
import httpx2
from anthropic.types import Message, OutputConfigParam, WebSearchTool20250305Param

from shared.http import http_client
from shared.llm.backend import Call, Cited, Completion, Page, usage_from
from shared.llm.faults import connection_error, status_error, unreadable_reply
from shared.llm.providers import Endpoint
from shared.llm.wire import schema_of


class AnthropicBackend:
    def __init__(self, endpoint: Endpoint) -> None:
        self._client = anthropic.AsyncAnthropic(
            api_key=endpoint.key.get_secret_value() if endpoint.key else None,
            base_url=endpoint.base_url,
            # Each attempt needs its own reservation and deadline, so the caller makes them.
            max_retries=0,
            timeout=httpx2.Timeout(None, connect=10),
            http_client=http_client(),
        )
        self._messages = self._client.messages

    async def complete(self, call: Call) -> Completion:
        output: OutputConfigParam = {"effort": call.effort} if call.effort else {}
        if call.schema:
            schema = anthropic.transform_schema(schema_of(call.schema))
            output["format"] = {"type": "json_schema", "schema": schema}
        try:
            # `messages.parse` would lose the usage of a reply that is cut off or refused.
            reply = await self._messages.create(
                model=call.model.name,
                max_tokens=call.max_output_tokens,
                system=call.system,
                messages=[{"role": "user", "content": call.user}],
                output_config=output or anthropic.omit,
                tools=[_search_tool(call.searches)] if call.searches else anthropic.omit,
                extra_body=None if call.temperature is None else {"temperature": call.temperature},
            )
            completion = _completion(reply)
            return replace(completion, text=_cited(reply)) if call.searches else completion
        except anthropic.APIStatusError as error:
            raise status_error(
                call, error.status_code, error.response.headers, error.body
            ) from None
        except anthropic.APIConnectionError as error:
            raise connection_error(call, error.__cause__) from None
        except (AttributeError, TypeError, ValueError):
            # The SDK hands back whatever a 200 held, unchecked.
            raise unreadable_reply(call) from None

    async def close(self) -> None:
        await self._client.close()


def _search_tool(searches: int) -> WebSearchTool20250305Param:
    return {"type": "web_search_20250305", "name": "web_search", "max_uses": searches}


def _cited(reply: Message) -> str:
    """The pages' own words, and none of the model's. A failed search leaves none."""
    ages = {
        result.url: result.page_age
        for block in reply.content
        if block.type == "web_search_tool_result" and isinstance(block.content, list)
        for result in block.content
    }
    pages = [
        Page(url=cite.url, title=cite.title or cite.url, text=cite.cited_text, age=ages[cite.url])
        for block in reply.content
        if block.type == "text"
        for cite in block.citations or ()
        if cite.type == "web_search_result_location" and cite.url in ages
    ]
    return Cited(pages=pages).model_dump_json()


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
