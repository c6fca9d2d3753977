"""Whom trust belongs to: a depth and a set of models. A new prompt makes no new forecaster."""

from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from shared.duel.lineup import Lineup

QUICK = "quick"
FORMULA = "formula"
"""The depth of a forecaster that uses no model."""


class Forecaster(BaseModel):
    model_config = ConfigDict(frozen=True)

    depth: str = Field(QUICK, pattern=r"^[a-z]{1,20}$")
    models: Annotated[
        tuple[str, ...], Field(min_length=1), AfterValidator(lambda m: tuple(sorted(set(m))))
    ]
    """Each a `provider:model`, or the name of a formula."""

    @classmethod
    def of(cls, lineup: Lineup) -> Self:
        return cls(models=tuple(model for _, model in lineup))

    @property
    def id(self) -> str:
        return " + ".join(self.models) + ("" if self.depth == QUICK else f" ({self.depth})")
