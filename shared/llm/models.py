"""Ask any model for a validated answer, within a deadline and a budget."""

import asyncio
import importlib
import json
import random
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Self, TypeVar

from pydantic import BaseModel

from mesh.errors import MeshError
from mesh.text import one_line, printable
from shared.config.settings import Settings
from shared.llm import error_codes
from shared.llm.answer_schema import field_names, schema_text
from shared.llm.backend import Backend, Completion, ModelRequest
from shared.llm.effort import effort_for, usual_effort
from shared.llm.prompt import Prompt
from shared.llm.prompt_cache import CachePlan
from shared.llm.provider_errors import Fault, ProviderError, too_long
from shared.llm.providers import Endpoint, ModelRef, Provider
from shared.llm.send_tracker import has_sent, track_sending
from shared.llm.strict_json import InvalidAnswer, read_answer
from shared.llm.usage import MAX_RAW_REPLY_CHARS, CallResult, Meter, Usage
from shared.llm.web_search import SEARCHES_AT_ONCE, TOKENS_PER_FETCH, Found, WebTools

T = TypeVar("T", bound=BaseModel)
A = TypeVar("A")
Reader = Callable[[ModelRequest, Completion], A]

_TRIES = {Fault.BUSY: 8, Fault.PASSING: 4}
_LONGEST_WAIT_S = 30.0
_FRAMING_TOKENS = 1000
"""Room for what a provider adds around a prompt, such as its chat template."""
_TOKENS_PER_WEB_USE = 15_000
"""An allowance, since no provider limits what a search adds. Recorded ones add under 10,000."""
_SEARCH_OUTPUT_TOKENS = 4000
_NOTHING_USED = Usage(input_tokens=0, output_tokens=0)
_CUT_OFF = ("max_tokens", "length")
_MORE_ROOM = 2
"""A cut-off answer is asked for again with this many times the tokens, and the time."""
_LEAST_OUTPUT_TOKENS = 1000


@dataclass
class _Connection:
    backend: Backend
    endpoint: Endpoint
    slots: asyncio.Semaphore
    search_slots: asyncio.Semaphore
    quiet_until: float = 0.0
    """When calls may resume. One that is told to slow down holds back all the others."""
    schemaless: set[str] = field(default_factory=set)
    effortless: set[str] = field(default_factory=set)
    """Models that refused an effort which the user had not asked for."""
    cache: CachePlan = field(default_factory=CachePlan)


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
                    endpoint,
                    asyncio.Semaphore(self._settings.mesh_max_concurrent_calls),
                    asyncio.Semaphore(self._settings.mesh_max_concurrent_calls * SEARCHES_AT_ONCE),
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
        lasting: str = "",
        thinks_hard: bool = False,
        is_routine: bool = False,
    ) -> T:
        """Return a model's validated answer. An unusable one is asked for again, with its fault.

        `lasting` is the start of `user`, if a call that follows soon will begin with it too.
        A provider's cheap model does routine work with as little thinking as it allows.
        """
        deadline = time.monotonic() + within_s
        call = self._call(model, prompt, user, thinks_hard=thinks_hard)
        call = replace(call, schema=shape, lasting=len(lasting))
        call = _as_routine(call) if is_routine else call
        read = partial(self._read, shape)
        try:
            return await self._with_retries(call, read, meter, deadline)
        except InvalidAnswer as invalid:
            await meter.waiting(f"asking {model} again, as its answer was unusable ({invalid})")
            firmer = replace(call, user=f"{user}\n\n{_reminder(str(invalid), shape)}")
            if invalid.code == error_codes.CUT_OFF:
                firmer = replace(firmer, max_output_tokens=call.max_output_tokens * _MORE_ROOM)
        try:
            return await self._with_retries(firmer, read, meter, deadline)
        except InvalidAnswer as invalid:
            reason = f"{model} gave no usable answer in two tries ({invalid})"
            if invalid.code == error_codes.CUT_OFF:
                reason += "; raise MESH_MAX_OUTPUT_TOKENS, or lower MESH_EFFORT"
            raise MeshError(f"{reason}.", invalid.code) from None

    async def search(
        self, model: str, prompt: Prompt, user: str, web: WebTools, meter: Meter, within_s: float
    ) -> Found:
        """Let the model use its provider's web search. A paused turn is continued once."""
        deadline = time.monotonic() + within_s
        most_tokens = min(self._settings.mesh_max_output_tokens, _SEARCH_OUTPUT_TOKENS)
        call = replace(self._call(model, prompt, user), web=web, max_output_tokens=most_tokens)
        call = _as_routine(call)
        found = await self._with_retries(call, _found_in, meter, deadline)
        if found.paused:
            rest = replace(call, web=replace(web, paused=found.paused))
            try:
                found = await self._with_retries(rest, _found_in, meter, deadline)
            except MeshError as error:
                found.problems.append(str(error))
        return found

    def _call(
        self, model: str, prompt: Prompt, user: str, *, thinks_hard: bool = False
    ) -> ModelRequest:
        ref = ModelRef.parse(model)
        return ModelRequest(
            model=ref,
            system=prompt.text,
            user=user,
            schema=None,
            max_output_tokens=self._settings.mesh_max_output_tokens,
            temperature=self._settings.mesh_temperature,
            effort=effort_for(ref, self._settings, thinks_hard=thinks_hard),
        )

    async def _with_retries(
        self, call: ModelRequest, read: Reader[A], meter: Meter, deadline: float
    ) -> A:
        """Repeat the call through faults that may pass."""
        connection = await self.connect(call.model.provider)
        faults: Counter[Fault] = Counter()
        while True:
            if call.model.name in connection.schemaless:
                call = replace(call, schema=None)
            if call.model.name in connection.effortless:
                call = replace(call, effort=None)
            try:
                async with connection.search_slots if call.web else connection.slots:
                    hold_s = min(connection.quiet_until, deadline) - time.monotonic()
                    await asyncio.sleep(max(hold_s, 0))
                    with connection.cache.marked(call) as marked:
                        return await self._attempt(connection, marked, read, meter, deadline)
            except ProviderError as error:
                if error.fault is Fault.SCHEMA_REFUSED:
                    connection.schemaless.add(call.model.name)
                    continue
                if error.fault is Fault.EFFORT_REFUSED and not self._settings.mesh_effort:
                    connection.effortless.add(call.model.name)
                    continue
                half = call.max_output_tokens // 2
                if error.fault is Fault.OUTPUT_LIMIT_REFUSED and half >= _LEAST_OUTPUT_TOKENS:
                    call = replace(call, max_output_tokens=half)
                    continue
                if call.web and error.may_be_billed:
                    # A lost search is charged in full, and the duel can do without it.
                    raise MeshError(f"{error.redacted(self._redact)}.", error.code) from None
                faults[error.fault] += 1
                wait_s = self._wait_after(error, faults[error.fault], deadline)
                if error.fault is Fault.BUSY:
                    connection.quiet_until = max(connection.quiet_until, time.monotonic() + wait_s)
                await meter.waiting(
                    f"{error.redacted(self._redact)}; trying again in {wait_s:.0f} s"
                )
                await asyncio.sleep(wait_s)

    def _wait_after(self, error: ProviderError, tries: int, deadline: float) -> float:
        """Return how long to wait before the next try, or raise if there should be none."""
        reason = error.redacted(self._redact)
        if error.fault not in _TRIES:
            raise MeshError(f"{reason}.", error.code) from None
        if tries >= _TRIES[error.fault]:
            raise MeshError(f"{reason} (gave up after {tries} tries).", error.code) from None
        wait_s = error.wait_s or min(2 ** (tries - 1) * random.uniform(0.6, 1), _LONGEST_WAIT_S)
        if time.monotonic() + wait_s >= deadline:
            raise MeshError(
                f"{reason}, and a wait of {wait_s:.0f} s would pass MESH_TURN_TIMEOUT_S.",
                error.code,
            ) from None
        return wait_s

    async def _attempt(
        self,
        connection: _Connection,
        call: ModelRequest,
        read: Reader[A],
        meter: Meter,
        deadline: float,
    ) -> A:
        """Reserve, send and settle one request."""
        left_s = deadline - time.monotonic()
        if left_s <= 0:
            raise MeshError(
                f"The turn passed MESH_TURN_TIMEOUT_S while queued for {call.model}.",
                error_codes.TIMED_OUT,
            )
        room = max(call.max_output_tokens / self._settings.mesh_max_output_tokens, 1)
        call_s = min(self._settings.mesh_call_timeout_s * room, left_s)
        is_hosted = connection.endpoint.is_hosted(call.model)
        call_id = await meter.reserve(str(call.model), _worst_case(call), call_s, left_s, is_hosted)
        result = CallResult(call_id=call_id, status="lost", usage=None, error="It was interrupted.")
        try:
            limit_s = min(call_s, deadline - time.monotonic())
            completion = await _within(limit_s, connection.backend, call)
            try:
                self._raise_if_refused(call, completion)
                answer = read(call, completion)
            except MeshError as error:
                reply = self._clean(completion.text or completion.thinking)
                result = CallResult(
                    call_id=call_id,
                    status="invalid",
                    usage=completion.usage,
                    error=str(error),
                    raw_reply=reply[:MAX_RAW_REPLY_CHARS],
                )
                raise
            result = CallResult(call_id=call_id, status="ok", usage=completion.usage)
            return answer
        except ProviderError as error:
            result = CallResult(
                call_id=call_id,
                status="lost" if error.may_be_billed else "refused",
                usage=None if error.may_be_billed else _NOTHING_USED,
                error=error.redacted(self._redact),
                error_code=error.code,
            )
            raise
        finally:
            # An agent that is being stopped may have no link left; the call then counts in full.
            task = asyncio.current_task()
            if task and not task.cancelling():
                with suppress(MeshError):
                    await meter.settle(result)

    def _raise_if_refused(self, call: ModelRequest, completion: Completion) -> None:
        if completion.refusal:
            grounds = one_line(self._redact(completion.refusal), 300).rstrip(".")
            reason = f"{call.model} declined to answer ({grounds}); try another model."
            raise MeshError(reason, error_codes.REFUSED)

    def _read(self, shape: type[T], call: ModelRequest, completion: Completion) -> T:
        """Parse a completion. Raises `InvalidAnswer` only where asking again may help."""
        stop = completion.stopped_early
        try:
            return read_answer(
                self._clean(completion.text),
                shape,
                thinking=self._clean(completion.thinking),
                is_cut_off=stop in _CUT_OFF,
            )
        except InvalidAnswer:
            if stop in _CUT_OFF:
                raise InvalidAnswer(
                    "it was cut off at the output limit", error_codes.CUT_OFF
                ) from None
            if stop == "model_context_window_exceeded":
                error = too_long(call.model, stop)
                raise MeshError(f"{error}.", error.code) from None
            if stop:
                raise InvalidAnswer(f"the model stopped with {one_line(stop, 60)}") from None
            raise

    def _clean(self, text: str) -> str:
        return printable(self._redact(text))


def _as_routine(call: ModelRequest) -> ModelRequest:
    """Return a cheap model's call without thinking, or the settings meant for the duel's models."""
    if call.model.name != call.model.provider.cheap_model:
        return call
    effort = usual_effort(call.model, thinks_hard=False)
    return replace(call, may_think=False, effort=effort, temperature=None)


def _found_in(call: ModelRequest, completion: Completion) -> Found:
    found = completion.found or Found()
    if stop := completion.stopped_early:
        found.problems.append(f"stopped early ({one_line(stop, 60)})")
    return found


async def _within(limit_s: float, backend: Backend, call: ModelRequest) -> Completion:
    with track_sending():
        try:
            async with asyncio.timeout(limit_s):
                return await backend.complete(call)
        except TimeoutError:
            raise ProviderError(
                f"{call.model} did not answer within {limit_s:.0f} s",
                error_codes.TIMED_OUT,
                Fault.PASSING,
                may_be_billed=has_sent(),
            ) from None


def _load_backend(endpoint: Endpoint) -> Backend:
    module = importlib.import_module(endpoint.provider.backend_module)
    backend: Backend = getattr(module, f"{endpoint.provider.backend}Backend")(endpoint)
    return backend


def _worst_case(call: ModelRequest) -> Usage:
    """Return the most that a call can use. No tokenizer makes more than one token of a byte."""
    schema = schema_text(call.schema) if call.schema else ""
    web = call.web or WebTools()
    paused = json.dumps(web.paused) if web.paused else ""
    size = len((call.system + call.user + schema + paused).encode()) + _FRAMING_TOKENS
    # The provider bills the whole context again after each use, and after a try past the cap.
    uses_read = [*range(web.uses + 1), web.uses] if web.uses else [0]
    cached = call.system + schema + call.user[: max(call.marks)] if call.marks else ""
    per_use = TOKENS_PER_FETCH if web.fetch_from else _TOKENS_PER_WEB_USE
    return Usage(
        input_tokens=sum(size + uses * per_use for uses in uses_read),
        output_tokens=call.max_output_tokens,
        cache_write_tokens=len(cached.encode()),
        web_searches=web.searches,
    )


def _reminder(problem: str, shape: type[BaseModel]) -> str:
    return (
        f"Your last reply could not be used: {problem}. Reply again, briefly, with exactly one "
        f"JSON object and no other text. Its fields are {', '.join(field_names(shape))}."
    )
