"""Advice as a trader reads it. YES and NO stand for a duel's sides; here they get their names."""

from typing import Self

from pydantic import BaseModel

from shared.duel.assessment import Assessment, Lean, Recommendation, Side
from shared.duel.terms import against
from shared.duel.whole_event import THE_FIELD


class PlainAdvice(BaseModel):
    recommended_position: Recommendation
    proven: bool
    position: str
    """In words that name what to buy, such as `moderate: buy Tigers`."""
    lean: str
    side: Side
    """What to buy, with its own figures. With no position, the bull's outcome."""

    @classmethod
    def of(cls, assessment: Assessment) -> Self:
        position, side = assessment.recommended_position, assessment.yes
        if position.endswith("NO"):
            name = assessment.no.outcome if has_a_rival(assessment) else against(side.outcome)
            side = assessment.no.model_copy(update={"outcome": name})
        return cls(
            recommended_position=position,
            proven=assessment.proven,
            position=named(position, assessment),
            lean=named(assessment.suggested_lean, assessment),
            side=side,
        )

    def in_words(self) -> str:
        """With its standing, for a place that shows no other."""
        is_opinion = self.recommended_position != "neutral" and not self.proven
        return self.position + ", unproven" * is_opinion


def has_a_rival(assessment: Assessment) -> bool:
    """Whether NO is an outcome of its own, and not the other side of the bull's contract."""
    return assessment.no.outcome not in (THE_FIELD, against(assessment.yes.outcome))


def named(advice: Recommendation | Lean, sides: Assessment) -> str:
    strength, _, word = advice.partition(" ")
    side = {"YES": sides.yes, "NO": sides.no}.get(word)
    if side is None:
        return advice
    if not has_a_rival(sides):
        return f"{advice} on {sides.yes.outcome}"
    if side.outcome.upper() == word:
        return advice
    return f"lean {side.outcome}" if strength == "lean" else f"{strength}: buy {side.outcome}"
