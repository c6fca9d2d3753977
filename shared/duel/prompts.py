"""The prompts that each role's process reads when it starts."""

from shared.llm.prompt import Prompt
from shared.names import JUDGE

REVIEW_PROMPT = "review-prompt.md"
ANSWER_PROMPT = "answer-prompt.md"


def prompts_of(role: str) -> list[Prompt]:
    package = f"agents.{role}"
    return [Prompt.of(package), *([Prompt.of(package, REVIEW_PROMPT)] if role == JUDGE else [])]
