"""Errors, sorted by what happens next."""

from pydantic import ValidationError

from mesh.text import one_line

# The `code` of a failure that its sender can put right.
BAD_REQUEST = "bad_request"
NOT_FOUND = "not_found"


class MeshError(Exception):
    """Stop and tell a person. The text is a sentence that they can act on."""

    def __init__(self, reason: str, code: str = "failed") -> None:
        super().__init__(reason)
        self.code = code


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


def explain(error: ValidationError, most: int = 3) -> str:
    """Name the first few invalid fields. Values are left out, since one may be a secret."""
    problems = []
    for problem in error.errors()[:most]:
        field = one_line(".".join(str(part) for part in problem["loc"]), 80)
        cause = one_line(problem["msg"].removeprefix("Value error, "), 400)
        problems.append(f"{field}: {cause}" if field else cause)
    return "; ".join(problems)
