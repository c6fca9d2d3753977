"""What a probability is about. It is signed with it, so that it cannot be moved to another."""

from typing import Self

from pydantic import BaseModel, ConfigDict

from shared.duel.terms import Brief


class Asked(BaseModel):
    model_config = ConfigDict(frozen=True)

    question: str
    outcomes: list[str]
    outcome: str | None
    """The one whose chance is given, or None where each chance names its own."""
    is_rejudging: bool

    @classmethod
    def of(cls, brief: Brief, *, is_rejudging: bool) -> Self:
        return cls(
            question=brief.question,
            outcomes=brief.outcomes,
            outcome=brief.framing.bull_outcome,
            is_rejudging=is_rejudging,
        )
