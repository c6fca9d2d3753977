"""A call that reaches no server, so that an SDK does now what it puts off until its first."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

import httpx2
from pydantic import BaseModel, SecretStr

from shared.llm.backend import Backend, ModelRequest
from shared.llm.faults import ProviderError
from shared.llm.providers import Endpoint, ModelRef

_REPLY = {
    "content": [{"type": "text", "text": "{}"}],
    "choices": [{"message": {"content": "{}"}}],
    "usage": {"input_tokens": 0, "output_tokens": 0},
}
"""Enough of each SDK's reply to have it build the types that read one."""


class _Answer(BaseModel):
    text: str


def rehearse_with(make: Callable[..., Backend], provider_id: str) -> None:
    """It uses no setting and no key."""
    model = ModelRef.parse(provider_id)
    endpoint = Endpoint(model.provider, "http://localhost", SecretStr("none"), is_set_up=True)
    in_memory = httpx2.MockTransport(lambda _: httpx2.Response(200, json=_REPLY))

    async def call() -> None:
        backend = make(endpoint, transport=in_memory)
        with suppress(ProviderError):
            await backend.complete(ModelRequest(model, "", "", _Answer, 1, None))
        await backend.close()

    asyncio.run(call())
