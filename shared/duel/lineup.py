"""Which model plays which role."""

from collections.abc import Mapping
from typing import Annotated

from pydantic import BaseModel, Field

from mesh.errors import MeshError
from shared.config.settings import DuelDepth, Settings
from shared.llm.providers import BASELINE, BASELINE_LABEL, Endpoint, ModelRef, first_choice

ROLES = ("bull", "bear", "judge")
FURTHER_JUDGES = ("second_judge", "third_judge")
JUDGE_SEATS = ("judge", *FURTHER_JUDGES)
_Further = Annotated[str | None, Field(exclude_if=lambda name: name is None)]


class Lineup(BaseModel):
    """Each role's `provider:model`, or `baseline` for all three."""

    bull: str
    bear: str
    judge: str
    """It also researches, checks facts and reviews."""
    second_judge: _Further = None
    third_judge: _Further = None
    """A deep duel's other judges. One that is left out has the first judge's model."""

    @property
    def by_seat(self) -> dict[str, str]:
        return {seat: name for seat, name in self if name}

    def at(self, depth: DuelDepth) -> "Lineup":
        """Without the judges that this depth has no seat for."""
        return self if depth == "deep" else self.model_copy(update=dict.fromkeys(FURTHER_JUDGES))

    def judges(self, depth: DuelDepth) -> list[str]:
        if depth != "deep" or self.judge == BASELINE:
            return [self.judge]
        return [self.judge, self.second_judge or self.judge, self.third_judge or self.judge]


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
        seat: by_role.get(seat) or everyone or getattr(settings, f"mesh_{seat}_model")
        for seat in FURTHER_JUDGES
    }
    return checked(Lineup(**names, **further))


def checked(lineup: Lineup) -> Lineup:
    on_baseline = [name.strip().lower() == BASELINE for name in lineup.by_seat.values()]
    if all(on_baseline):
        return BASELINE_LINEUP
    if any(on_baseline):
        raise MeshError("The baseline quotes the price, so it cannot share a duel with a model.")
    names = {seat: str(ModelRef.parse(name)) for seat, name in lineup.by_seat.items()}
    return Lineup(**{s: name for s, name in names.items() if s in ROLES or name != names["judge"]})


def agent_at(seat: str) -> str:
    """One process holds every judge's seat."""
    return "judge" if seat in FURTHER_JUDGES else seat


def models_in(lineup: Lineup | None) -> dict[str, ModelRef]:
    """By seat. The baseline has none."""
    if lineup is None or lineup == BASELINE_LINEUP:
        return {}
    return {seat: ModelRef.parse(name) for seat, name in lineup.by_seat.items()}


def require_usable(lineup: Lineup | None, settings: Settings) -> None:
    for model in models_in(lineup).values():
        Endpoint.of(model.provider, settings).require_usable()


def describe_lineup(lineup: Lineup) -> str:
    if lineup == BASELINE_LINEUP:
        return BASELINE_LABEL
    if len(set(lineup.by_seat.values())) == 1:
        return lineup.judge
    return ", ".join(f"{seat.replace('_', ' ')} {name}" for seat, name in lineup.by_seat.items())


def _default_model(settings: Settings) -> str | None:
    if settings.mesh_model:
        return settings.mesh_model
    if claude := settings.delphi_duel_model:
        return claude if ":" in claude else f"anthropic:{claude}"
    return first_choice(settings)
