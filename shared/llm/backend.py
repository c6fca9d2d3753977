"""One attempt at a model call, whichever SDK carries it."""

from dataclasses import dataclass
from typing import Protocol

from pydantic import BaseModel, ValidationError

from shared.config.settings import Effort
from shared.llm.providers import ModelRef
from shared.llm.usage import Usage
from shared.llm.web_search import Found, WebTools


@dataclass(frozen=True)
class ModelRequest:
    model: ModelRef
    system: str
    user: str
    schema: type[BaseModel] | None
    max_output_tokens: int
    temperature: float | None
    effort: Effort | None = None
    may_think: bool = True
    web: WebTools | None = None
    """With these, the answer is `Completion.found`."""
    lasting: int = 0
    """How many characters of `user` a later call with this prompt will begin with."""
    marks: tuple[int, ...] = ()
    """The lengths of `user` at which to cache all that came before. See `prompt_cache.py`."""

    @property
    def messages(self) -> list[dict[str, str]]:
        return [{"role": "system", "content": self.system}, {"role": "user", "content": self.user}]


@dataclass(frozen=True)
class Completion:
    text: str
    usage: Usage | None
    stopped_early: str | None = None
    """Why the model did not finish, if it did not."""
    thinking: str = ""
    refusal: str | None = None
    """The grounds on which the model or its provider declined, if either did."""
    found: Found | None = None


class Backend(Protocol):
    async def complete(self, call: ModelRequest) -> Completion: ...

    async def close(self) -> None: ...


def usage_from(**counts: object) -> Usage | None:
    """Return the reported usage, or None if the counts are missing, invalid or all zero."""
    try:
        usage = Usage.model_validate(counts)
    except ValidationError:
        return None
    return usage if usage.input_tokens + usage.output_tokens else None
