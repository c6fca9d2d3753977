"""Finds the one valid JSON answer in whatever a model wrote."""

import json
import re
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from functools import reduce
from operator import getitem
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from mesh.errors import MeshError, explain
from shared.llm import error_codes
from shared.llm.answer_schema import field_names
from shared.llm.truncate import shortened

MAX_REPLY_CHARS = 200_000
_MOST_CANDIDATES = 200
_SHORTEST_PROSE = 100
"""A field with a lower limit holds a name or a code, which a cut would make into another."""
_TAG = r"(?:\w+:)?(?:think|thinking|thought|reasoning)"
# How each family of open models marks its thinking, when the server leaves the marks in.
_LANDMARK = re.compile(
    rf"(?P<opens><{_TAG}>|\[THINK\]|◁think▷|<\|channel\|?>(?:analysis|thought)|<\|START_THINKING\|>)"
    rf"|(?P<closes></{_TAG}>|\[/THINK\]|◁/think▷|<\|channel\|>final|<channel\|>|assistantfinal"
    r'|<\|END_THINKING\|>)|\{\s*"',
    re.IGNORECASE,
)
_FENCE = re.compile(r"\s*(?:```(?:json)?\s*)?")
_DECODER = json.JSONDecoder(strict=False)

T = TypeVar("T", bound=BaseModel)


class InvalidAnswer(MeshError):
    """An unusable answer. Its text says what was wrong, in words fit to send to the model."""

    def __init__(self, problem: str, code: str = error_codes.BAD_ANSWER) -> None:
        super().__init__(problem, code)


@dataclass
class _Found:
    fields: dict[str, Any]
    start: int
    end: int
    is_draft: bool


def read_answer(reply: str, shape: type[T], *, thinking: str = "", is_cut_off: bool = False) -> T:
    """Return a reply's one valid answer. `thinking` is what the server sent apart from it."""
    if thinking and not reply.strip():
        reply = f"<think>{thinking}</think>"
    if len(reply) > MAX_REPLY_CHARS:
        raise InvalidAnswer("it was far too long")
    answers: list[T] = []
    problem = None
    for fields in _candidates(reply, is_cut_off):
        try:
            answers.append(_validated(fields, shape))
        except ValidationError as error:
            problem = problem or _in_the_models_words(error, shape)
        except RecursionError:
            continue
    if not answers:
        raise InvalidAnswer(problem or "it held no complete JSON object")
    if any(answer != answers[0] for answer in answers):
        raise InvalidAnswer("it held more than one answer")
    return answers[0]


def _candidates(reply: str, is_cut_off: bool) -> list[dict[str, Any]]:
    found: list[_Found] = []
    closed: re.Match[str] | None = None
    is_thinking = False
    for mark in _landmarks(reply):
        if isinstance(mark, _Found):
            mark.is_draft = is_thinking
            found.append(mark)
        elif mark["closes"]:
            # Many chat templates open the thinking themselves, so only its end is in the reply.
            for each in () if is_thinking else found:
                each.is_draft = True
            is_thinking, closed = False, mark
        else:
            is_thinking = True
    final = [each for each in found if not each.is_draft]
    if is_cut_off:
        # Other text before the object may be thinking whose end was never reached.
        is_answering = final and (closed or _FENCE.fullmatch(reply, 0, final[0].start))
        final = final if is_answering else []
    elif not final and closed and not reply[closed.end() :].strip():
        # A schema's grammar can trap the answer in the thinking. It is then the last thing said.
        final = [each for each in found if _FENCE.fullmatch(reply, each.end, closed.start())]
    return [each.fields for each in final]


def _landmarks(reply: str) -> Iterator[_Found | re.Match[str]]:
    """Yield each JSON object, and each mark of thinking that is not merely quoted inside one."""
    quoted_until = tries = 0
    for mark in _LANDMARK.finditer(reply):
        if mark.lastgroup:
            if mark.start() >= quoted_until:
                yield mark
        elif (tries := tries + 1) > _MOST_CANDIDATES:
            return
        else:
            try:
                fields, end = _DECODER.raw_decode(reply, mark.start())
            except (ValueError, RecursionError):
                continue
            quoted_until = max(quoted_until, end)
            yield _Found(fields, mark.start(), end, is_draft=False)


def _validated(fields: dict[str, Any], shape: type[T]) -> T:
    """Validate fields, correcting only letter case and the length of prose."""
    ours = {name.lower(): name for name in shape.model_fields}
    ours |= {theirs.lower(): name for theirs, name in field_names(shape).items()}
    named = {ours.get(name.lower(), name): value for name, value in fields.items()}
    try:
        return shape.model_validate(named)
    except ValidationError as error:
        corrections = [
            (each, corrected) for each in error.errors() if (corrected := _corrected(each))
        ]
        if not corrections:
            raise
    named = deepcopy(named)
    for problem, corrected in corrections:
        *path, last = problem["loc"]
        try:
            reduce(getitem, path, named)[last] = corrected  # type: ignore[arg-type, index]
        except (LookupError, TypeError):
            continue  # The path names a member of a union, which is no key.
    return shape.model_validate(named)


def _corrected(problem: ErrorDetails) -> str | None:
    value, limits = problem["input"], problem.get("ctx", {})
    if not isinstance(value, str):
        return None
    if problem["type"] == "string_too_long" and limits["max_length"] >= _SHORTEST_PROSE:
        return shortened(value.strip(), limits["max_length"])
    if problem["type"] in ("literal_error", "enum"):
        choices: list[str] = re.findall(r"'([^']*)'", limits["expected"])
        return next((each for each in choices if each.lower() == value.strip().lower()), None)
    return None


def _in_the_models_words(error: ValidationError, shape: type[BaseModel]) -> str:
    problem = explain(error)
    for theirs, ours in field_names(shape).items():
        problem = problem.replace(f"{ours}:", f"{theirs}:")
    return problem
