"""What a model must answer with. Each shape is also spelt out in its agent's prompt."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from mesh.text import printable
from shared.llm.prose import first_sentences

MAX_VERDICT_SENTENCES = 3

Probability = Annotated[float, Field(ge=0, le=1, strict=True)]
Winner = Literal["bull", "bear", "inconclusive"]
_Shown = AfterValidator(printable)


class _Answer(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, str_strip_whitespace=True)


# Fields are in the order a model should write them: its reasons before its numbers.
class Argument(_Answer):
    reasoning: Annotated[str, Field(min_length=1, max_length=1800), _Shown]
    message_to_peer: Annotated[str, Field(min_length=1, max_length=1200), _Shown]
    probability: Probability
    confidence: Probability


class Judgement(_Answer):
    """All of a ruling but its probabilities."""

    reasoning: Annotated[str, Field(min_length=1, max_length=900), _Shown]
    winner: Winner
    confidence: Probability


class Ruling(Judgement):
    probability: Probability

    def chances(self, debated: str) -> dict[str, float]:
        """What goes on the record, by outcome."""
        return {debated: self.probability}

    def in_brief(self) -> Self:
        """As the verdict card shows it."""
        reasoning = first_sentences(self.reasoning, MAX_VERDICT_SENTENCES)
        return self.model_copy(update={"reasoning": reasoning})


class EventRuling(Ruling):
    """Made from an `EventAnswer`. Its `probability` is that of the outcome that was debated."""

    probabilities: dict[str, Probability]
    """By outcome, and coherent."""

    def chances(self, debated: str) -> dict[str, float]:
        return self.probabilities

    def on(self, outcome: str) -> Self:
        return self.model_copy(update={"probability": self.probabilities[outcome]})


class HeadToHeadRuling(Ruling):
    bear_probability: Probability

    @model_validator(mode="after")
    def _leaves_room(self) -> Self:
        if round(self.probability + self.bear_probability, 9) > 1:
            raise ValueError("probability and bear_probability add up to more than 1")
        return self
