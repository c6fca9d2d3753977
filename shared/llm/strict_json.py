"""Finding the one valid JSON answer in whatever a model wrote."""

import json
import re
from itertools import islice
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from mesh.errors import explain

MAX_REPLY_CHARS = 200_000
_MOST_CANDIDATES = 50
_OBJECT_START = re.compile(r'\{\s*"')
_DECODER = json.JSONDecoder(strict=False)

T = TypeVar("T", bound=BaseModel)


class InvalidAnswer(ValueError):
    """The text says what was wrong, in words that can be sent back to the model."""


def read_answer(reply: str, shape: type[T]) -> T:
    if len(reply) > MAX_REPLY_CHARS:
        raise InvalidAnswer("it was far too long")
    # A draft inside a model's thinking is not its answer.
    text = reply
    if reply.lstrip().startswith("<think>"):
        text = reply.partition("</think>")[2]
    answers: list[T] = []
    problem = None
    for start in islice(_OBJECT_START.finditer(text), _MOST_CANDIDATES):
        try:
            answer = shape.model_validate(_DECODER.raw_decode(text, start.start())[0])
        except ValidationError as error:
            problem = problem or explain(error)
        except (ValueError, RecursionError):
            continue
        else:
            answers.append(answer)
    if not answers:
        raise InvalidAnswer(problem or "it held no complete JSON object")
    if any(answer != answers[0] for answer in answers):
        raise InvalidAnswer("it held more than one answer")
    return answers[0]
