"""How a model gives a probability for each outcome of an event, and which answers are taken."""

from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, create_model

from mesh.text import one_line
from shared.duel.model_answers import EventRuling, Judgement, Probability
from shared.duel.whole_event import WholeEvent

_MOST_OFF_THE_SUM, _MOST_OUT_OF_ORDER = 0.25, 0.15
"""The largest errors that are put right. More shows that the question was misread."""


class OutcomeChance(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    outcome: str
    probability: Probability


class EventAnswer(Judgement):
    probabilities: list[OutcomeChance]

    def ruling(self, event: WholeEvent) -> EventRuling:
        chances = read_chances(self.probabilities, event)
        fields = dict(self) | {"probabilities": chances, "probability": chances[event.debated]}
        return EventRuling(**fields)


def chances_field(event: WholeEvent) -> Any:
    """Return the type of an answer's `probabilities`. Its schema is the same for every event."""

    def checked(given: list[OutcomeChance]) -> list[OutcomeChance]:
        read_chances(given, event)
        return given

    return Annotated[list[OutcomeChance], AfterValidator(checked)]


def answer_for(event: WholeEvent) -> type[EventAnswer]:
    return create_model("EventAnswer", __base__=EventAnswer, probabilities=chances_field(event))


def read_chances(given: list[OutcomeChance], event: WholeEvent) -> dict[str, float]:
    """Return coherent probabilities by outcome, or raise a `ValueError` worded for the model."""
    names = {name.casefold(): name for name in event.asked_for}
    chances: dict[str, float] = {}
    for each in given:
        name = names.get(one_line(each.outcome).casefold())
        if name is None or name in chances:
            problem = "is given twice" if name else "is not in `give_a_probability_for`"
            raise ValueError(f'"{one_line(each.outcome, 200)}" {problem}')
        chances[name] = each.probability
    if missing := next((name for name in event.asked_for if name not in chances), None):
        raise ValueError(f'"{missing}" has no probability')
    total = sum(chances.values())
    if event.kind == "exclusive" and abs(total - 1) > _MOST_OFF_THE_SUM:
        raise ValueError(f"they add up to {total:.2f}, and must add up to 1")
    coherent = event.coherent(chances)
    for ladder in event.ladders:
        if any(abs(coherent[name] - chances[name]) > _MOST_OUT_OF_ORDER for name in ladder):
            raise ValueError(f'they must not rise from "{ladder[0]}" to "{ladder[-1]}"')
    return coherent
