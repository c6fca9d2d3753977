"""Errors, sorted by what happens next."""

import re
from collections.abc import Callable

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from mesh.text import one_line

# The `code` of a failure that its sender can put right.
BAD_REQUEST = "bad_request"
NOT_FOUND = "not_found"

UNDELIVERED = frozenset({"no_answer", "try_again", "expired", "full"})
"""The codes of a request that met an absent agent, a busy store, a jump of the clock or a full
mailbox. They say nothing of the request itself."""

# Where pydantic's own sentence speaks of Python.
_CAUSES = {
    "missing": "it is missing",
    "extra_forbidden": "there is no such field",
    "model_type": "it should be an object",
    "dict_type": "it should be an object",
    "tuple_type": "it should be a list",
    "decimal_type": "it should be a number",
    "decimal_parsing": "it should be a number",
    "float_parsing": "it should be a number",
    "int_type": "it should be a whole number",
    "int_parsing": "it should be a whole number",
    "int_from_float": "it should be a whole number",
    "bool_type": "it should be true or false",
    "bool_parsing": "it should be true or false",
    "string_type": "it should be text",
}


class MeshError(Exception):
    """An error to show to a person. The text is a sentence that they can act on.

    A sentence that can reach a page or a program names no command and no flag. Those go in `hint`:
    one line of at most 80 columns, which only a terminal prints.
    """

    def __init__(self, reason: str, code: str = "failed", *, hint: str | None = None) -> None:
        super().__init__(reason)
        self.code = code
        self.hint = hint

    @property
    def with_hint(self) -> str:
        """The sentence and its hint as one line, for a command that reports and carries on."""
        return f"{self} {self.hint}" if self.hint else str(self)


class Refused(MeshError):
    """An envelope was not accepted. `code` is the heading that the router counts it under."""


class NoAnswer(MeshError):
    """The router or an agent stayed silent until the deadline."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason, "no_answer")


class TryAgain(MeshError):
    """A passing fault, such as a locked database. The same work may be repeated."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason, "try_again")


class Interrupted(Exception):
    """A stop signal came. The command ends with status 130."""


def explain(error: ValidationError, most: int = 3, naming: Callable[[str], str] = str) -> str:
    """Name the first few invalid fields. Values are left out, since one may be a secret."""
    problems = []
    for problem in error.errors()[:most]:
        # A step such as `function-after[check(), str]` is a validator, and no field.
        path = (str(step) for step in problem["loc"] if not str(step).endswith("]"))
        field, cause = one_line(naming(".".join(path)), 80), one_line(cause_of(problem), 400)
        problems.append(f"{field}: {cause}" if field else cause)
    return "; ".join(problems)


def cause_of(problem: ErrorDetails) -> str:
    """Describe what is wrong with one value, for a reader who knows no Python."""
    if pattern := problem.get("ctx", {}).get("pattern"):
        return _form_in_words(str(pattern))
    said = _CAUSES.get(problem["type"]) or problem["msg"].removeprefix("Value error, ")
    said = re.sub(r"Decimal\('([^']*)'\)", r"\1", said).replace(" after validation", "")
    return re.sub(r"^(Input|String|Decimal input|Dictionary|List|Tuple) should", "it should", said)


def _form_in_words(pattern: str) -> str:
    """Say what a pattern asks for, without showing it."""
    if pattern == r"\S":
        return "it should not be blank"
    if choices := re.fullmatch(r"\^\(([\w|-]+)\)\$", pattern):
        return f"it should be one of {choices[1].replace('|', ', ')}"
    if digits := re.fullmatch(r"\^(0x)?\[0-9a-f(?:A-F)?\]\{(\d+)\}\$", pattern):
        return f"it should be {'0x and ' if digits[1] else ''}{digits[2]} hexadecimal digits"
    return "it has a character that is not allowed, or the wrong length or form"
