"""The prompts that each role's process reads when it starts."""

import re

from shared.llm.prompt import Prompt
from shared.names import JUDGE

REVIEW_PROMPT = "review-prompt.md"
ANSWER_PROMPT = "answer-prompt.md"
_EVENT_SECTION = re.compile(r"\n## Pricing a whole event\n.*?(?=\n## |\Z)", re.DOTALL)


def as_sent(prompt: Prompt, *, is_event: bool) -> Prompt:
    """Return the part of a prompt that a duel needs. The hash on record is of the whole file."""
    return prompt if is_event else Prompt(_EVENT_SECTION.sub("", prompt.text))


def prompts_of(role: str) -> list[Prompt]:
    package = f"agents.{role}"
    return [Prompt.of(package), *([Prompt.of(package, REVIEW_PROMPT)] if role == JUDGE else [])]
