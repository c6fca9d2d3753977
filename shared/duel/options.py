"""How a duel is run, whatever its market: as a user asks for it, and as it is then settled.

A new option is a field of both classes and a line of `settled`. It then reaches HTTP, MCP,
proposals, scans, watches, backtests and `StartDuel` with no other change.
"""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from mesh.errors import BAD_REQUEST, MeshError
from shared.config.settings import MAX_TURNS, DuelDepth, Settings
from shared.duel.depths import judges_at
from shared.duel.lineup import BASELINE_LINEUP, FURTHER_JUDGES, Lineup, choose_lineup

ModelName = Annotated[str, Field(min_length=1, max_length=200)]


class DuelSetup(BaseModel):
    turns: int = Field(4, ge=2, le=MAX_TURNS)
    models: Lineup | None = None
    """None leaves the choice to the mesh's own settings."""
    depth: DuelDepth | None = None
    """None leaves this to the mesh too."""

    @property
    def lineup(self) -> Lineup:
        return self.models or BASELINE_LINEUP

    def pinned(self, settings: Settings) -> "DuelSetup":
        """Return it with its models and depth fixed, so a job's duels are alike across restarts."""
        depth = self.depth or settings.depth
        return self.model_copy(update={"models": self.lineup.at(depth), "depth": depth})


class ModelChoice(BaseModel):
    """Each is `provider:model`, a provider's name, or `baseline`."""

    model_config = ConfigDict(extra="forbid", strict=True)

    model: ModelName | None = Field(None, description="For every role that has none of its own.")
    bull_model: ModelName | None = None
    bear_model: ModelName | None = None
    judge_model: ModelName | None = None
    second_judge_model: ModelName | None = Field(None, description="For a deep duel.")
    third_judge_model: ModelName | None = Field(None, description="For a deep duel.")

    @property
    def names_further_judges(self) -> bool:
        return any(getattr(self, f"{role}_model") for role in FURTHER_JUDGES)

    def require_judges_at(self, depth: DuelDepth | None) -> None:
        if self.names_further_judges and not (depth and judges_at(depth) > 1):
            raise MeshError(
                f"A {depth} duel has one judge; only a deep one has three.", BAD_REQUEST
            )

    @property
    def named_models(self) -> dict[str, str]:
        """The models that were named, by role."""
        names = {role: getattr(self, f"{role}_model") or self.model for role in Lineup.model_fields}
        return {role: name for role, name in names.items() if name}


class DuelOptions(ModelChoice):
    """What is left out comes from the settings."""

    turns: int | None = Field(None, ge=2, le=MAX_TURNS)
    depth: DuelDepth | None = Field(
        None,
        description="quick only debates and judges, so its answer is always pass until its "
        "forecaster is proven. standard also researches, and reviews the "
        "verdict against the price. deep adds more searches, a fact-check and two more judges.",
    )

    def settled(self, settings: Settings) -> DuelSetup:
        depth = self.depth or ("deep" if self.names_further_judges else settings.chosen_depth)
        self.require_judges_at(depth)
        try:
            models = choose_lineup(settings, by_role=self.named_models)
        except MeshError as error:
            raise MeshError(str(error), BAD_REQUEST if self.named_models else error.code) from None
        return DuelSetup(
            turns=self.turns or settings.delphi_duel_turns,
            models=models and models.at(depth or settings.depth),
            depth=depth,
        )
