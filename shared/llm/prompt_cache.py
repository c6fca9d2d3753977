"""Where to ask a provider to cache a prompt.

Writing a prefix costs a quarter more than sending it, and reading it a tenth or less. An entry
lasts five minutes, and exists only once the call that wrote it has been answered. So a prefix is
marked only if it is there to be read, or a later call is expected to begin with it.

A debater's rebuttal begins with the same text as its opening, so that a provider that caches
unasked gains too. A provider ignores a mark on a prompt under its minimum, which is from 512 to
4,096 tokens for Claude. Calls through OpenRouter are never marked.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

from shared.llm.backend import ModelRequest

_LIFETIME_S = 300.0
SYSTEM = 0
"""The mark that ends the system prompt: it has none of the user's message before it."""


@dataclass
class _Opening:
    """What is known of calls that share a model, an answer's shape and a system prompt."""

    asked_at: float
    writers: int = 0
    cached_at: dict[str, float] = field(default_factory=dict)
    """When each start of a user's message was cached with them."""


class CachePlan:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._openings: dict[object, _Opening] = {}

    @contextmanager
    def marked(self, call: ModelRequest) -> Iterator[ModelRequest]:
        """Yield the call with its cache marks, which count as cached unless the block raises."""
        now = self._clock()
        self._forget(now - _LIFETIME_S)
        key = (call.model, call.schema, call.system)
        is_repeat = key in self._openings
        opening = self._openings.setdefault(key, _Opening(now))
        opening.asked_at = now
        known = [len(start) for start in opening.cached_at if call.user.startswith(start)]
        marks = {max(known)} if known else set()
        if call.lasting:
            marks |= {SYSTEM, call.lasting}
        elif known or (is_repeat and not opening.writers):
            # A prompt sent twice in five minutes is part of a run, such as a scan. One call pays.
            marks.add(SYSTEM)
        if call.web:
            # A mark would also have the provider cache each search's results, at the premium.
            marks = set()
        opening.writers += bool(marks)
        try:
            yield replace(call, marks=tuple(sorted(marks)))
            opening.cached_at |= {call.user[:mark]: now for mark in marks}
        finally:
            opening.writers -= bool(marks)

    def _forget(self, before: float) -> None:
        self._openings = {key: o for key, o in self._openings.items() if o.asked_at > before}
        for each in self._openings.values():
            each.cached_at = {start: at for start, at in each.cached_at.items() if at > before}


def in_blocks(call: ModelRequest, mark: dict[str, object]) -> tuple[Any, Any]:
    """Return the system prompt and the user's message, with `mark` on each block to cache."""
    if not call.marks:
        return call.system, call.user

    def block(text: str, end: int) -> dict[str, object]:
        return {"type": "text", "text": text, **(mark if end in call.marks else {})}

    cuts = sorted({0, *call.marks, len(call.user)})
    user = [block(call.user[start:end], end) for start, end in pairwise(cuts)]
    return [block(call.system, SYSTEM)], user
