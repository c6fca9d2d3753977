"""Which model plays which role."""

from collections.abc import Mapping
from typing import Annotated

from pydantic import BaseModel, Field

from mesh.errors import MeshError
from shared.config.settings import DuelDepth, Settings
from shared.duel.depths import judges_at
from shared.llm.providers import BASELINE, BASELINE_LABEL, Endpoint, ModelRef, first_choice

ROLES = ("bull", "bear", "judge")
FURTHER_JUDGES = ("second_judge", "third_judge")
JUDGE_ROLES = ("judge", *FURTHER_JUDGES)
_Further = Annotated[str | None, Field(exclude_if=lambda name: name is None)]


class Lineup(BaseModel):
    """Each role's `provider:model`, or `baseline` for all three."""

    bull: str
    bear: str
    judge: str
    """The judge's model, which also researches, checks facts and reviews."""
    second_judge: _Further = None
    third_judge: _Further = None
    """A deep duel's other judges. One that is left out has the first judge's model."""

    @property
    def by_role(self) -> dict[str, str]:
        return {role: name for role, name in self if name}

    def at(self, depth: DuelDepth) -> "Lineup":
        """Return the lineup without the judges that this depth does not use."""
        return self.model_copy(update=dict.fromkeys(JUDGE_ROLES[judges_at(depth) :]))

    def judges(self, depth: DuelDepth) -> list[str]:
        seats = JUDGE_ROLES[: 1 if self.judge == BASELINE else judges_at(depth)]
        return [getattr(self, role) or self.judge for role in seats]


BASELINE_LINEUP = Lineup(bull=BASELINE, bear=BASELINE, judge=BASELINE)


def choose_lineup(
    settings: Settings, everyone: str | None = None, by_role: Mapping[str, str | None] = {}
) -> Lineup | None:
    """Return each role's model, from flags and then settings. None if nothing names one."""
    names = {
        role: by_role.get(role)
        or everyone
        or getattr(settings, f"mesh_{role}_model")
        or _default_model(settings)
        for role in ROLES
    }
    if not any(names.values()):
        return None
    for role, name in names.items():
        if not name:
            raise MeshError(
                f"The {role} has no model; set MESH_MODEL or MESH_{role.upper()}_MODEL."
            )
    further = {
        role: by_role.get(role) or everyone or getattr(settings, f"mesh_{role}_model")
        for role in FURTHER_JUDGES
    }
    return checked(Lineup(**names, **further))


def checked(lineup: Lineup) -> Lineup:
    on_baseline = [name.strip().lower() == BASELINE for name in lineup.by_role.values()]
    if all(on_baseline):
        return BASELINE_LINEUP
    if any(on_baseline):
        raise MeshError("The baseline quotes the price, so it cannot share a duel with a model.")
    names = {role: str(ModelRef.parse(name)) for role, name in lineup.by_role.items()}
    return Lineup(**{s: name for s, name in names.items() if s in ROLES or name != names["judge"]})


def agent_for(role: str) -> str:
    """Return the agent that plays a role. One process plays every judge."""
    return "judge" if role in FURTHER_JUDGES else role


def models_in(lineup: Lineup | None) -> dict[str, ModelRef]:
    """Return each role's model. The baseline has none."""
    if lineup is None or lineup == BASELINE_LINEUP:
        return {}
    return {role: ModelRef.parse(name) for role, name in lineup.by_role.items()}


def require_usable(lineup: Lineup | None, settings: Settings) -> None:
    for model in models_in(lineup).values():
        Endpoint.of(model.provider, settings).require_usable()


def describe_lineup(lineup: Lineup) -> str:
    if lineup == BASELINE_LINEUP:
        return BASELINE_LABEL
    if len(set(lineup.by_role.values())) == 1:
        return lineup.judge
    return ", ".join(f"{role.replace('_', ' ')} {name}" for role, name in lineup.by_role.items())


def _default_model(settings: Settings) -> str | None:
    if settings.mesh_model:
        return settings.mesh_model
    if claude := settings.delphi_duel_model:
        return claude if ":" in claude else f"anthropic:{claude}"
    return first_choice(settings)
