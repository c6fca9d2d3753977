"""How a duel is run, whatever its market: as a user asks for it, and as it is then settled.

A new option is a field of both classes and a line of `settled`. It then reaches HTTP, MCP,
proposals, scans, watches, backtests and `StartDuel` with no other change.
"""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from mesh.errors import BAD_REQUEST, MeshError
from shared.config.settings import MAX_TURNS, Research, Settings
from shared.duel.lineup import BASELINE_LINEUP, Lineup, choose_lineup

ModelName = Annotated[str, Field(min_length=1, max_length=200)]


class DuelSetup(BaseModel):
    turns: int = Field(4, ge=2, le=MAX_TURNS)
    models: Lineup | None = None
    """None leaves the choice to the mesh's own settings."""
    research: Research | None = None
    """Whether the built-in specialists take part. None leaves it to the mesh."""

    @property
    def lineup(self) -> Lineup:
        return self.models or BASELINE_LINEUP

    def pinned(self, settings: Settings) -> "DuelSetup":
        """With nothing left to the mesh, so that a job's duels are alike across restarts."""
        research = self.research or settings.mesh_research
        return self.model_copy(update={"models": self.lineup, "research": research})


class ModelChoice(BaseModel):
    """Each is `provider:model`, a provider's name, or `baseline`."""

    model_config = ConfigDict(extra="forbid", strict=True)

    model: ModelName | None = Field(None, description="For every role that has none of its own.")
    bull_model: ModelName | None = None
    bear_model: ModelName | None = None
    judge_model: ModelName | None = None

    @property
    def named_models(self) -> dict[str, str]:
        """By role, for the roles that were given one."""
        names = {role: getattr(self, f"{role}_model") or self.model for role in Lineup.model_fields}
        return {role: name for role, name in names.items() if name}


class DuelOptions(ModelChoice):
    """What is left out comes from the settings."""

    turns: int | None = Field(None, ge=2, le=MAX_TURNS)

    def settled(self, settings: Settings) -> DuelSetup:
        try:
            models = choose_lineup(settings, by_role=self.named_models)
        except MeshError as error:
            raise MeshError(str(error), BAD_REQUEST if self.named_models else error.code) from None
        is_research_set = "mesh_research" in settings.model_fields_set
        return DuelSetup(
            turns=self.turns or settings.delphi_duel_turns,
            models=models,
            research=settings.mesh_research if is_research_set else None,
        )
