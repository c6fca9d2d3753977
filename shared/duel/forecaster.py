"""Whom trust belongs to: a depth and a set of models. A new prompt makes no new forecaster."""

from typing import Annotated, Self, get_args

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from shared.config.settings import DuelDepth
from shared.duel.lineup import BASELINE_LINEUP, Lineup
from shared.llm.providers import BASELINE, BASELINE_LABEL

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
    def of(cls, lineup: Lineup, depth: DuelDepth) -> Self:
        """Return a lineup's forecaster. The baseline is the same one at every depth."""
        models = tuple(lineup.by_role.values())
        return cls(depth=QUICK if lineup == BASELINE_LINEUP else depth, models=models)

    @classmethod
    def formula(cls, name: str) -> Self:
        return cls(depth=FORMULA, models=(name,))

    @property
    def id(self) -> str:
        return " + ".join(self.models) + ("" if self.depth == QUICK else f" ({self.depth})")


def is_formula(forecaster_id: str) -> bool:
    return forecaster_id.endswith(f" ({FORMULA})")


def display_name(forecaster_id: str) -> str:
    """Return a forecaster's name for people. Unlike its id, that always gives the depth."""
    if forecaster_id == BASELINE:
        return BASELINE_LABEL
    has_depth = forecaster_id.endswith(tuple(f" ({d})" for d in (*get_args(DuelDepth), FORMULA)))
    return forecaster_id if has_depth else f"{forecaster_id} ({QUICK})"
