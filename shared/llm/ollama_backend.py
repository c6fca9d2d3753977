"""Ollama, through its own API. Its OpenAI route cannot ask for context, and cuts a long prompt."""

from typing import Any

import httpx2

from shared.http import http_client
from shared.llm.answer_schema import strict_schema_of
from shared.llm.backend import Completion, ModelRequest, usage_from
from shared.llm.provider_errors import connection_error, json_of, unreadable_reply
from shared.llm.providers import Endpoint
from shared.llm.send_tracker import TRACKING_HOOKS

_LEAST_CONTEXT = 16_384
_BYTES_PER_TOKEN = 3


class OllamaBackend:
    def __init__(self, endpoint: Endpoint) -> None:
        self._url = endpoint.url("/api/chat")
        self._client = http_client(
            headers=endpoint.headers,
            timeout=httpx2.Timeout(None, connect=10),
            event_hooks=TRACKING_HOOKS,
        )

    async def complete(self, call: ModelRequest) -> Completion:
        try:
            reply = json_of(call, await self._client.post(self._url, json=_request(call)))
            message, stop = reply["message"], reply.get("done_reason")
            return Completion(
                text=str(message.get("content") or ""),
                thinking=str(message.get("thinking") or ""),
                usage=usage_from(
                    input_tokens=reply.get("prompt_eval_count", 0),
                    output_tokens=reply.get("eval_count", 0),
                ),
                stopped_early=None if stop in ("stop", None) else str(stop),
            )
        except httpx2.RequestError as error:
            raise connection_error(call, error) from None
        except (AttributeError, TypeError, LookupError):
            raise unreadable_reply(call) from None

    async def close(self) -> None:
        await self._client.aclose()


def _request(call: ModelRequest) -> dict[str, Any]:
    options: dict[str, float] = {"num_ctx": _context(call), "num_predict": call.max_output_tokens}
    if call.temperature is not None:
        options["temperature"] = call.temperature
    request = {
        "model": call.model.name,
        "messages": call.messages,
        "options": options,
        "stream": False,
        # What still does not fit is then an error, where Ollama would drop the prompt's start.
        "truncate": False,
        "shift": False,
    }
    if call.schema:
        request["format"] = strict_schema_of(call.schema, for_grammar=True)
    if call.effort:
        request["think"] = call.effort
    return request


def _context(call: ModelRequest) -> int:
    """Return the context size: a power of two, since Ollama reloads the model at each change."""
    needed = len((call.system + call.user).encode()) // _BYTES_PER_TOKEN + call.max_output_tokens
    return max(_LEAST_CONTEXT, 1 << (needed - 1).bit_length())
