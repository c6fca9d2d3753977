"""A change to some of the planner's settings."""

from typing import TYPE_CHECKING, Annotated, Any

from pydantic import BaseModel, create_model, model_validator

from mesh.errors import BAD_REQUEST, MeshError
from shared.clock import Moment
from shared.collider.camel_models import Camel
from shared.collider.doctrine import LABELS_ONLY, STRATEGIES, ChosenWeights
from shared.collider.settings import HumanLearning, PlannerSettings
from shared.collider.unplayable import reasons_unplayable

LOCKED = ("rpc", "wasm", "user")
"""The settings that no patch may change.

They decide whose money is staked, and where. Only the file and the flags can set them.
"""
_MERGED = ("goalWeights", "humanLearning", "onboarding")


class Patch(Camel):
    @model_validator(mode="before")
    @classmethod
    def _refuse_locked(cls, written: object) -> object:
        if isinstance(written, dict) and (locked := [key for key in LOCKED if key in written]):
            raise ValueError(f"{locked[0]} can be set only in the settings file or by a flag")
        return written

    def given(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_unset=True)


def _partial(model: type[BaseModel], **nested: type[Patch]) -> type[Patch]:
    def optional(name: str) -> Any:
        field = model.model_fields[name]
        shape: Any = Annotated[field.annotation, field.description, *field.metadata]
        return (nested.get(name) or shape) | None, None

    fields = {name: optional(name) for name in model.model_fields if name not in LOCKED}
    return create_model(f"{model.__name__}Patch", __base__=Patch, **fields)


class OnboardingPatch(Patch):
    """The one onboarding field that a patch may set. The planner writes the rest."""

    welcome_dismissed_at: Moment | None = None


if TYPE_CHECKING:
    SettingsPatch = Patch
else:
    SettingsPatch = _partial(
        PlannerSettings,
        human_learning=_partial(HumanLearning),
        onboarding=OnboardingPatch,
    )


def patched(stored: PlannerSettings, patch: Patch) -> dict[str, Any]:
    """Return the new value of each key named.

    A null unsets it, so a limit goes back to its default.
    """
    document, changes = stored.as_json(), patch.given()
    if reserve := stored.reserve_on_switching_to(changes.get("asset", stored.asset)):
        changes.setdefault("reserveBalanceBase", reserve)
    for key, value in changes.items():
        if key in _MERGED and value is not None:
            current = document[key] or {}
            if key == "goalWeights":
                current, value = _on_one_scale(stored.goal_weights or ChosenWeights(), value)
            value = {name: each for name, each in (current | value).items() if each is not None}
        document[key] = value
        if value is None:
            del document[key]
    settings = PlannerSettings.model_validate(document)
    result, before = settings.as_json(), stored.as_json()
    changed = {key for key in changes if result[key] != before[key]}
    # Only what the patch changes is judged, so that a file's faults can be fixed one by one.
    for keys, objection in reasons_unplayable(settings):
        if changed & keys:
            raise MeshError(objection, BAD_REQUEST)
    is_known = settings.custom_strategy in (None, *STRATEGIES, *LABELS_ONLY)
    if "customStrategy" in changed and not is_known:
        raise MeshError(
            f"There is no such strategy; customStrategy is one of {', '.join(STRATEGIES)}.",
            BAD_REQUEST,
        )
    return {key: result[key] for key in changes}


def _on_one_scale(stored: ChosenWeights, given: dict[str, Any]) -> list[dict[str, Any]]:
    """Return the stored and the given weights on one scale.

    Weights are fractions or percent. If one side is in percent, the other joins it.
    """
    sides = [{k: v for k, v in stored.as_json().items() if k not in given}, given]
    largest = [max(filter(None, side.values()), default=0) for side in sides]
    return [
        {goal: weight and weight * 100 for goal, weight in side.items()}
        if most < 1 < max(largest)
        else side
        for side, most in zip(sides, largest, strict=True)
    ]
