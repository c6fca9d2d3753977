"""What a model must answer with. Each shape is also spelt out in its agent's prompt."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationInfo
from pydantic.json_schema import SkipJsonSchema

from mesh.text import printable
from shared.llm.truncate import first_sentences

MAX_VERDICT_SENTENCES = 3
MOST_KEY_FACTS = 4

Probability = Annotated[float, Field(ge=0, le=1, strict=True)]
Winner = Literal["bull", "bear", "inconclusive"]
_Shown = AfterValidator(printable)
_NoneAsEmpty = BeforeValidator(lambda text: "" if text is None else text)


class _Answer(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, str_strip_whitespace=True)


# Fields are in the order a model should write them: its reasons before its numbers.
class Argument(_Answer):
    reasoning: Annotated[str, Field(min_length=1, max_length=1800), _Shown]
    message_to_peer: Annotated[str, Field(min_length=1, max_length=1200), _Shown]
    probability: Probability
    confidence: Probability


def _ask_for_all(schema: dict[str, Any]) -> None:
    schema["required"] = list(schema["properties"])
    for field in schema["properties"].values():
        field.pop("default", None)


class Explained(_Answer):
    reasoning: Annotated[str, Field(min_length=1, max_length=900), _Shown]


_Remark = Annotated[str, Field(max_length=300), _Shown, _NoneAsEmpty]


class Takeaways(_Answer):
    """What a judge writes for the trader's brief. A verdict from an older prompt has none."""

    decided_by: _Remark = ""
    rules_trap: _Remark = ""
    key_facts: Annotated[list[_Remark], AfterValidator(lambda facts: facts[:MOST_KEY_FACTS])] = []
    missing_facts: _Remark = ""
    would_change: _Remark = ""
    next_date: Annotated[str, Field(max_length=100), _Shown, _NoneAsEmpty] = ""
    next_event: Annotated[str, Field(max_length=150), _Shown, _NoneAsEmpty] = ""


class Judgement(Explained, Takeaways):
    """All of a ruling but its probabilities."""

    # An older prompt does not ask about the facts. Silence claims nothing, so earns no position.
    model_config = ConfigDict(json_schema_extra=_ask_for_all)

    had_facts: bool | SkipJsonSchema[None] = None
    winner: Winner
    confidence: Probability


class Ruling(Judgement):
    probability: Probability

    def chances(self, debated: str) -> dict[str, float]:
        """Return the probabilities that go on the record, by outcome."""
        return {debated: self.probability}

    def in_brief(self) -> Self:
        """Return it with its reasoning cut to the length that the verdict card shows."""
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


def _leaves_room(bear_probability: float, others: ValidationInfo) -> float:
    if round(others.data.get("probability", 0) + bear_probability, 9) > 1:
        raise ValueError("probability and bear_probability add up to more than 1")
    return bear_probability


_Rivals = Annotated[Probability, AfterValidator(_leaves_room)]


class HeadToHeadRuling(Ruling):
    bear_probability: _Rivals


class ReviewAnswer(Explained):
    """The reviewer's answer."""

    probability: Probability


class HeadToHeadReviewAnswer(ReviewAnswer):
    bear_probability: _Rivals


class QuestionAnswer(_Answer):
    answer: Annotated[str, Field(min_length=1, max_length=1500), _Shown]
    search_for: Annotated[str, Field(max_length=300), _Shown] = ""
