"""What a model must answer with. Each shape is also spelt out in its agent's prompt."""

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from mesh.text import printable

MAX_VERDICT_SENTENCES = 3

# A full stop after an initial or a common abbreviation ends no sentence.
_SENTENCE_BREAK = re.compile(
    r"(?<!\b[A-Z])(?<!\bvs)(?<!\b[DJMS]r)(?<!\bMs)(?<!\bSt)(?<!\b(?:Inc|Gov|Sen|Rep|Mrs))"
    r"(?<!\be\.g)(?<!\bi\.e)[.!?][\"')\u201d\u2019]*\s+(?=[\"\u201c(]?[A-ZÀ-Þ])"
    r"|[\u3002\uff01\uff1f](?=.)"
)


def count_sentences(text: str) -> int:
    return len(_SENTENCE_BREAK.findall(text)) + 1


def _short_enough(text: str) -> str:
    if (count := count_sentences(text)) > MAX_VERDICT_SENTENCES:
        raise ValueError(f"it has {count} sentences, and the limit is {MAX_VERDICT_SENTENCES}")
    return text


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


class Ruling(_Answer):
    reasoning: Annotated[
        str, Field(min_length=1, max_length=900), _Shown, AfterValidator(_short_enough)
    ]
    winner: Winner
    confidence: Probability
    probability: Probability


class HeadToHeadRuling(Ruling):
    bear_probability: Probability

    @model_validator(mode="after")
    def _leaves_room(self) -> Self:
        if round(self.probability + self.bear_probability, 9) > 1:
            raise ValueError("probability and bear_probability add up to more than 1")
        return self
