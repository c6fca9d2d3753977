"""Tests a model's key and name with requests that cost nothing."""

import asyncio
from contextlib import suppress
from typing import Any
from urllib.parse import quote

import httpx2

from mesh.errors import MeshError
from mesh.text import one_line
from shared.config.json_toml import nearest
from shared.config.settings import Settings
from shared.http import http_client
from shared.llm import error_codes
from shared.llm.backend import ModelRequest
from shared.llm.provider_errors import (
    ProviderError,
    connection_error,
    json_of,
    out_of_credit,
    unknown_model,
    unreadable_reply,
)
from shared.llm.providers import Endpoint, ModelRef

_ABOUT_THE_ACCOUNT = (error_codes.NEEDS_KEY, error_codes.FORBIDDEN, error_codes.OUT_OF_CREDIT)
_WAIT_S, _BRIEF_WAIT_S = 10, 5


async def try_model(model: ModelRef, settings: Settings) -> str | None:
    """Test a model, raising what a duel would. Return a doubt that only a real call can settle."""
    endpoint = Endpoint.of(model.provider, settings)
    endpoint.require_usable()
    call = ModelRequest(model, "", "", None, max_output_tokens=1, temperature=None)
    try:
        async with http_client(headers=endpoint.headers, timeout=_WAIT_S) as client:
            probe = _Probe(call, endpoint, client)
            await probe.try_key()
            return await probe.try_name()
    except httpx2.RequestError as error:
        failure = connection_error(call, error)
    except (AttributeError, TypeError, LookupError):
        failure = unreadable_reply(call)
    except ProviderError as error:
        failure = error
    raise MeshError(f"{failure.redacted(settings.redactor())}.", failure.code)


async def rule_out_certain_failure(model: ModelRef, settings: Settings) -> None:
    """Raise if a model is sure to fail, before other calls are paid for. An odd reply passes."""
    if not Endpoint.of(model.provider, settings).is_set_up:
        return  # A running mesh may have a key or an address that this shell lacks.
    try:
        with suppress(TimeoutError):
            await asyncio.wait_for(try_model(model, settings), _BRIEF_WAIT_S)
    except MeshError as error:
        # A hosted provider may serve a name that it does not list.
        is_missing = error.code == error_codes.NOT_FOUND and model.provider.is_local
        if is_missing or error.code in (error_codes.NEEDS_KEY, error_codes.OUT_OF_CREDIT):
            raise


class _Probe:
    def __init__(self, call: ModelRequest, endpoint: Endpoint, client: httpx2.AsyncClient) -> None:
        self._call, self._endpoint, self._client = call, endpoint, client
        self._model, self._provider = call.model, call.model.provider

    async def try_key(self) -> None:
        """Test the key of a provider that lists its models to anyone."""
        if self._provider.id == "venice":
            if (await self._get("/api_keys/rate_limits"))["data"]["accessPermitted"] is False:
                raise out_of_credit(self._provider, "the key may not call models")
        elif self._provider.id == "openrouter":
            left = (await self._get("/key"))["data"].get("limit_remaining")
            if left is not None and left <= 0:
                raise out_of_credit(self._provider, "the key has reached its limit")
        elif self._provider.id in ("huggingface", "local"):
            # With no messages nothing can be generated, and the key is checked before they are.
            url, body = self._endpoint.url("/chat/completions"), {"model": self._model.name}
            try:
                json_of(self._call, await self._client.post(url, json=body))
            except ProviderError as error:
                if error.code in _ABOUT_THE_ACCOUNT:
                    raise

    async def try_name(self) -> str | None:
        id, name = self._provider.id, self._model.name
        if id == "anthropic":
            # The list leaves out aliases, which this route resolves.
            await self._get(f"/v1/models/{quote(name, safe='')}", missing_is_the_model=True)
            return None
        if id == "ollama":
            listed = (await self._get("/api/tags"))["models"] or []
            names = [each["name"].removesuffix(":latest") for each in listed]
            name = name.removesuffix(":latest")
        else:
            listed = (await self._get("/models"))["data"]
            names = [each["id"].removeprefix("models/") for each in listed]
        # After a colon, the two routers take a choice of host or of speed.
        bare = name.partition(":")[0] if id in ("openrouter", "huggingface") else name
        if {name.lower(), bare.lower().removeprefix("models/")} & set(map(str.lower, names)):
            return None
        closest = nearest(name, names, cutoff=0)
        evidence = f"the nearest listed is {one_line(closest, 80)}" if closest else "it lists none"
        # Venice maps other names to its own. llama.cpp and LM Studio take any; vLLM does not.
        is_vllm = any(each.get("owned_by") == "vllm" for each in listed)
        is_lenient = id in ("venice", "local") and not is_vllm
        if (names and is_lenient) or self._model.is_ollama_cloud:
            return f"{self._model} is not listed, but may be served; {evidence}."
        raise unknown_model(self._model, evidence)

    async def _get(self, path: str, *, missing_is_the_model: bool = False) -> Any:
        response = await self._client.get(self._endpoint.url(path))
        if response.status_code == 404 and not missing_is_the_model:
            raise unreadable_reply(self._call)
        return json_of(self._call, response)
