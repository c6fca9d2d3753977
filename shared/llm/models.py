"""Ask any model for a validated answer, within a deadline and a budget."""

import asyncio
import importlib
import json
import random
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Self, TypeVar

from pydantic import BaseModel

from mesh.errors import MeshError
from mesh.text import one_line, printable
from shared.config.settings import Settings
from shared.llm.backend import Backend, Call, Completion, Fault, ProviderError
from shared.llm.prompt import Prompt
from shared.llm.providers import Endpoint, ModelRef, Provider
from shared.llm.strict_json import InvalidAnswer, read_answer
from shared.llm.usage import MAX_RAW_REPLY_CHARS, CallResult, Meter, Usage

T = TypeVar("T", bound=BaseModel)

_TRIES = {Fault.BUSY: 8, Fault.PASSING: 4}
_LONGEST_WAIT_S = 30.0
_FRAMING_TOKENS = 1000
"""Room for what a provider adds around a prompt, such as its chat template."""
_TOKENS_PER_SEARCH = 50_000
"""An allowance, since the provider states no limit on what a search adds to the prompt."""
_NOTHING_USED = Usage(input_tokens=0, output_tokens=0)
_CUT_OFF = ("max_tokens", "length")


@dataclass
class _Connection:
    backend: Backend
    slots: asyncio.Semaphore
    quiet_until: float = 0.0
    """One call told to slow down holds back all the others."""
    schemaless: set[str] = field(default_factory=set)


class Models:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._redact = settings.redactor()
        self._connections: dict[str, _Connection] = {}
        self._connecting = asyncio.Lock()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        for connection in self._connections.values():
            await connection.backend.close()

    async def connect(self, provider: Provider) -> _Connection:
        async with self._connecting:
            if provider.id not in self._connections:
                endpoint = Endpoint.of(provider, self._settings)
                endpoint.require_usable()
                self._connections[provider.id] = _Connection(
                    await asyncio.to_thread(_load_backend, endpoint),
                    asyncio.Semaphore(self._settings.mesh_max_concurrent_calls),
                )
            return self._connections[provider.id]

    async def ask(
        self,
        model: str,
        prompt: Prompt,
        user: str,
        shape: type[T],
        meter: Meter,
        within_s: float,
        *,
        searches: int = 0,
    ) -> T:
        """An unusable answer is asked for once more, saying what was wrong with it."""
        deadline = time.monotonic() + within_s
        call = Call(
            model=ModelRef.parse(model),
            system=prompt.text,
            user=user,
            schema=None if searches else shape,
            searches=searches,
            max_output_tokens=self._settings.mesh_max_output_tokens,
            temperature=self._settings.mesh_temperature,
        )
        try:
            return await self._persist(call, shape, meter, deadline)
        except InvalidAnswer as invalid:
            await meter.waiting(f"asking {model} again, as its answer was unusable ({invalid})")
            firmer = replace(call, user=f"{user}\n\n{_reminder(str(invalid), shape)}")
        try:
            return await self._persist(firmer, shape, meter, deadline)
        except InvalidAnswer as invalid:
            raise MeshError(f"{model} gave no usable answer in two tries ({invalid}).") from None

    async def _persist(self, call: Call, shape: type[T], meter: Meter, deadline: float) -> T:
        """Repeat the call through faults that may pass."""
        connection = await self.connect(call.model.provider)
        faults: Counter[Fault] = Counter()
        while True:
            if call.model.name in connection.schemaless:
                call = replace(call, schema=None)
            try:
                async with connection.slots:
                    hold_s = min(connection.quiet_until, deadline) - time.monotonic()
                    await asyncio.sleep(max(hold_s, 0))
                    return await self._attempt(connection.backend, call, shape, meter, deadline)
            except ProviderError as error:
                if error.fault is Fault.SCHEMA_REFUSED:
                    connection.schemaless.add(call.model.name)
                    continue
                faults[error.fault] += 1
                wait_s = self._wait_after(error, faults[error.fault], deadline)
                if error.fault is Fault.BUSY:
                    connection.quiet_until = max(connection.quiet_until, time.monotonic() + wait_s)
                await meter.waiting(f"{self._tell(error)}; trying again in {wait_s:.0f} s")
                await asyncio.sleep(wait_s)

    def _wait_after(self, error: ProviderError, tries: int, deadline: float) -> float:
        """How long to wait before the next try. Raises if there should be none."""
        reason = self._tell(error).rstrip(".")
        if error.fault is Fault.PERMANENT:
            raise MeshError(f"{reason}.") from None
        if tries >= _TRIES[error.fault]:
            raise MeshError(f"{reason} (gave up after {tries} tries).") from None
        wait_s = error.wait_s or min(2 ** (tries - 1) * random.uniform(0.6, 1), _LONGEST_WAIT_S)
        if time.monotonic() + wait_s >= deadline:
            raise MeshError(
                f"{reason}, and a wait of {wait_s:.0f} s would pass MESH_TURN_TIMEOUT_S."
            ) from None
        return wait_s

    async def _attempt(
        self, backend: Backend, call: Call, shape: type[T], meter: Meter, deadline: float
    ) -> T:
        """One reservation, one request and one settlement."""
        left_s = deadline - time.monotonic()
        if left_s <= 0:
            raise MeshError(f"The turn passed MESH_TURN_TIMEOUT_S while queued for {call.model}.")
        call_s = min(self._settings.mesh_call_timeout_s, left_s)
        call_id = await meter.reserve(str(call.model), _worst_case(call), call_s, left_s)
        result = CallResult(call_id=call_id, status="lost", usage=None, error="It was interrupted.")
        try:
            completion = await _within(min(call_s, deadline - time.monotonic()), backend, call)
            reply = printable(self._redact(completion.text))
            try:
                answer = read_answer(reply, shape)
            except InvalidAnswer as invalid:
                problem = _explain_stop(completion.stopped_early) or str(invalid)
                result = CallResult(
                    call_id=call_id,
                    status="invalid",
                    usage=completion.usage,
                    error=problem,
                    raw_reply=reply[:MAX_RAW_REPLY_CHARS],
                )
                raise InvalidAnswer(problem) from None
            result = CallResult(call_id=call_id, status="ok", usage=completion.usage)
            return answer
        except ProviderError as error:
            result = CallResult(
                call_id=call_id,
                status="lost" if error.may_be_billed else "refused",
                usage=None if error.may_be_billed else _NOTHING_USED,
                error=self._tell(error),
            )
            raise
        finally:
            # An agent that is being stopped may have no link left; the call then counts in full.
            task = asyncio.current_task()
            if task and not task.cancelling():
                with suppress(MeshError):
                    await meter.settle(result)

    def _tell(self, error: ProviderError) -> str:
        return one_line(self._redact(str(error)), 400)


async def _within(limit_s: float, backend: Backend, call: Call) -> Completion:
    try:
        async with asyncio.timeout(limit_s):
            return await backend.complete(call)
    except TimeoutError:
        raise ProviderError(
            f"{call.model} did not answer within {limit_s:.0f} s", Fault.PASSING, may_be_billed=True
        ) from None


def _load_backend(endpoint: Endpoint) -> Backend:
    if endpoint.provider.id == "anthropic":
        module, name = "shared.llm.anthropic_backend", "AnthropicBackend"
    else:
        module, name = "shared.llm.openai_backend", "OpenAIBackend"
    backend: Backend = getattr(importlib.import_module(module), name)(endpoint)
    return backend


def _worst_case(call: Call) -> Usage:
    """No tokenizer makes more than one token of a byte."""
    schema = json.dumps(call.schema.model_json_schema()) if call.schema else ""
    size = len((call.system + call.user + schema).encode())
    return Usage(
        input_tokens=size + _FRAMING_TOKENS + call.searches * _TOKENS_PER_SEARCH,
        output_tokens=call.max_output_tokens,
        web_searches=call.searches,
    )


def _explain_stop(reason: str | None) -> str | None:
    if reason in _CUT_OFF:
        return "it was cut off at the output limit, MESH_MAX_OUTPUT_TOKENS"
    return reason and f"the model stopped with {one_line(reason, 60)}"


def _reminder(problem: str, shape: type[BaseModel]) -> str:
    return (
        f"Your last reply could not be used: {problem}. Reply again, briefly, with exactly one "
        f"JSON object and no other text. Its fields are {', '.join(shape.model_fields)}."
    )
