"""Which model plays which role."""

from collections.abc import Mapping

from pydantic import BaseModel

from mesh.errors import MeshError
from shared.config.settings import Settings
from shared.llm.providers import BASELINE, BASELINE_LABEL, Endpoint, ModelRef, first_choice


class Lineup(BaseModel):
    """Each role's `provider:model`, or `baseline` for all three."""

    bull: str
    bear: str
    judge: str


BASELINE_LINEUP = Lineup(bull=BASELINE, bear=BASELINE, judge=BASELINE)


def choose_lineup(
    settings: Settings, everyone: str | None = None, by_role: Mapping[str, str | None] = {}
) -> Lineup | None:
    """`everyone` and `by_role` are flags, which beat settings. None if nothing names a model."""
    names = {
        role: by_role.get(role)
        or everyone
        or getattr(settings, f"mesh_{role}_model")
        or _default_model(settings)
        for role in Lineup.model_fields
    }
    if not any(names.values()):
        return None
    for role, name in names.items():
        if not name:
            raise MeshError(
                f"The {role} has no model; set MESH_MODEL or MESH_{role.upper()}_MODEL."
            )
    return checked(Lineup(**names))


def checked(lineup: Lineup) -> Lineup:
    on_baseline = [name.strip().lower() == BASELINE for _, name in lineup]
    if all(on_baseline):
        return BASELINE_LINEUP
    if any(on_baseline):
        raise MeshError("The baseline quotes the price, so it cannot share a duel with a model.")
    return Lineup(**{role: str(ModelRef.parse(name)) for role, name in lineup})


def models_in(lineup: Lineup | None) -> dict[str, ModelRef]:
    """By role. The baseline has none."""
    if lineup is None or lineup == BASELINE_LINEUP:
        return {}
    return {role: ModelRef.parse(name) for role, name in lineup}


def require_usable(lineup: Lineup | None, settings: Settings) -> None:
    for model in models_in(lineup).values():
        Endpoint.of(model.provider, settings).require_usable()


def describe_lineup(lineup: Lineup) -> str:
    if lineup == BASELINE_LINEUP:
        return BASELINE_LABEL
    if lineup.bull == lineup.bear == lineup.judge:
        return lineup.judge
    return ", ".join(f"{role} {name}" for role, name in lineup)


def _default_model(settings: Settings) -> str | None:
    if settings.mesh_model:
        return settings.mesh_model
    if claude := settings.delphi_duel_model:
        return claude if ":" in claude else f"anthropic:{claude}"
    return first_choice(settings)
