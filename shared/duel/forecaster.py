"""Whom trust belongs to: a depth and a set of models. A new prompt makes no new forecaster."""

import re
from typing import Annotated, Self, get_args

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from shared.config.settings import DuelDepth, Settings
from shared.duel.lineup import BASELINE_LINEUP, Lineup
from shared.llm.providers import BASELINE, BASELINE_LABEL, PROVIDERS

QUICK = "quick"
FORMULA = "formula"
"""The depth of a forecaster that uses no model."""
OUTSIDE = "outside"
"""The depth of a person or a bot. It ends the forecaster's id, so none can pose as a model."""
ME = "me"


def _outside_name(typed: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,29}", typed := typed.strip()):
        raise ValueError("it should be 1 to 30 letters, digits, dots, dashes or underscores")
    formulas = Settings.model_fields["mesh_formulas"].default
    models = (each.default_model for each in PROVIDERS.values())
    if (name := typed.lower()) in {BASELINE, FORMULA, *formulas, *PROVIDERS, *models}:
        raise ValueError(f"{name} is a model's or a formula's; choose another, such as my-bot")
    return name


OutsideName = Annotated[str, AfterValidator(_outside_name)]


class Forecaster(BaseModel):
    model_config = ConfigDict(frozen=True)

    depth: str = Field(QUICK, pattern=r"^[a-z]{1,20}$")
    models: Annotated[
        tuple[str, ...], Field(min_length=1), AfterValidator(lambda m: tuple(sorted(set(m))))
    ]
    """Each a `provider:model`, or the name of a formula or of an outside forecaster."""

    @classmethod
    def of(cls, lineup: Lineup, depth: DuelDepth) -> Self:
        """Return a lineup's forecaster. The baseline is the same one at every depth."""
        models = tuple(lineup.by_role.values())
        return cls(depth=QUICK if lineup == BASELINE_LINEUP else depth, models=models)

    @classmethod
    def formula(cls, name: str) -> Self:
        return cls(depth=FORMULA, models=(name,))

    @classmethod
    def outside(cls, name: str) -> Self:
        return cls(depth=OUTSIDE, models=(name,))

    @property
    def id(self) -> str:
        return " + ".join(self.models) + ("" if self.depth == QUICK else f" ({self.depth})")


def is_formula(forecaster_id: str) -> bool:
    return forecaster_id.endswith(f" ({FORMULA})")


def is_outside(forecaster_id: str) -> bool:
    return forecaster_id.endswith(f" ({OUTSIDE})")


def runs_duels(forecaster_id: str) -> bool:
    """Return whether its forecasts come from duels. No other forecaster costs anything."""
    return not (is_formula(forecaster_id) or is_outside(forecaster_id))


def display_name(forecaster_id: str) -> str:
    """Return a forecaster's name for people. Unlike its id, that always says what kind it is."""
    if forecaster_id == BASELINE:
        return BASELINE_LABEL
    if is_outside(forecaster_id):
        name = forecaster_id.removesuffix(f" ({OUTSIDE})")
        return f"{name} ({'own forecasts' if name == ME else 'a person or bot'})"
    depths = (*get_args(DuelDepth), FORMULA)
    has_depth = forecaster_id.endswith(tuple(f" ({depth})" for depth in depths))
    return forecaster_id if has_depth else f"{forecaster_id} ({QUICK})"
