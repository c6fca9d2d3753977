"""How a model prices an event, by outcome or by quantiles, and which answers are taken."""

from typing import Any, ClassVar, Self, TypeVar

from pydantic import BaseModel, ConfigDict, create_model, model_validator

from mesh.text import one_line
from shared.duel.model_answers import EventRuling, Explained, Judgement, Probability
from shared.duel.quantiles import Distribution, priced
from shared.duel.whole_event import THE_FIELD, WholeEvent

_MOST_OFF_THE_SUM, _MOST_OUT_OF_ORDER = 0.25, 0.15
"""The largest errors that are put right. More shows that the question was misread."""


class OutcomeChance(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    outcome: str
    probability: Probability


class _EventPrices(BaseModel):
    event: ClassVar[WholeEvent]

    distributions: list[Distribution] = []
    probabilities: list[OutcomeChance] = []

    @model_validator(mode="after")
    def _prices_the_event(self) -> Self:
        self.chances()
        return self

    def chances(self) -> dict[str, float]:
        """Return coherent probabilities by outcome, or raise a `ValueError` for the model."""
        event = self.event
        chances = _named(self.probabilities, event) | _from_quantiles(self.distributions, event)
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


# The last base's fields come first, so a model writes its reasons before its numbers.
class EventAnswer(_EventPrices, Judgement):
    def ruling(self) -> EventRuling:
        chances = self.chances()
        numbers = {"probabilities": chances, "probability": chances[self.event.debated]}
        return EventRuling(**dict(self) | numbers)


class EventReviewAnswer(_EventPrices, Explained):
    pass


_Shape = TypeVar("_Shape", bound=_EventPrices)


def answer_for(event: WholeEvent, shape: type[_Shape]) -> type[_Shape]:
    """Return the shape, checked against this event. Its schema is the same for every event."""
    checked: Any = create_model(shape.__name__, __base__=shape)
    checked.event = event
    return checked  # type: ignore[no-any-return]


def _named(given: list[OutcomeChance], event: WholeEvent) -> dict[str, float]:
    names = {name.casefold(): name for name in event.asked_for}
    chances: dict[str, float] = {}
    for each in given:
        name = names.get(one_line(each.outcome).casefold())
        if name is None or name in chances:
            problem = "is given twice" if name else "is not in `give_a_probability_for`"
            raise ValueError(f'"{one_line(each.outcome, 200)}" {problem}')
        chances[name] = each.probability
    return chances


def _from_quantiles(given: list[Distribution], event: WholeEvent) -> dict[str, float]:
    scales = dict(enumerate(event.scales, 1))
    chances: dict[str, float] = {}
    for each in given if scales else ():
        if (scale := scales.pop(each.scale, None)) is None:
            raise ValueError(f"scale {each.scale} is given twice, or is not in `scales`")
        chances |= priced(scale, each)
        if THE_FIELD in event.asked_for:
            chances[THE_FIELD] = max(1 - sum(chances.values()), 0)
    return chances
