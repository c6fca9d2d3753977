"""Changing what the planner does: its settings, controls, overlay and candidates."""

from contextlib import nullcontext
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, StrictBool, model_validator

from shared.collider.camel_models import Camel, Count
from shared.collider.control import Action, Control
from shared.collider.overlays import CandidateSet, Overlay
from shared.collider.patch import OnboardingPatch, SettingsPatch
from shared.collider.settings import PlannerSettings
from shared.collider.units import Id
from shared.protocol.collider import ControlPlanner
from shared.services.steering import (
    CurrentCandidateSet,
    CurrentOverlay,
    PatchedSettings,
    StoredSettings,
    Targeted,
)
from shared.services.stop_orders import noting_a_failed_stop
from web.api import Routes
from web.services import Services

routes = Routes()
_GameOrBlank = Annotated[Id | None, BeforeValidator(lambda id: None if id == "" else id)]


class ControlAction(Camel):
    action: Action
    throws_target: Annotated[Count, Field(ge=1, le=1_000_000)] | None = None
    exclusive: StrictBool = False
    game_id: _GameOrBlank = None


class Target(Camel):
    game_id: _GameOrBlank = None
    clear: StrictBool = False

    @model_validator(mode="after")
    def _says_which(self) -> Self:
        if not self.clear and "game_id" not in self.model_fields_set:
            raise ValueError("it needs a gameId, or clear: true")
        return self


class Dismissal(Camel):
    onboarding: OnboardingPatch = OnboardingPatch()


@routes.get("/api/settings", polled=True)
async def settings(services: Services) -> PlannerSettings:
    """The planner's settings in force.

    They are those of its file, overridden by any flags. Any token in `rpc` is left out.
    """
    return services.view.settings().runtime


@routes.get("/api/runtime-settings", polled=True)
async def runtime_settings(services: Services) -> PlannerSettings:
    """The same settings."""
    return await settings(services)


@routes.post("/api/settings")
async def patch_settings(services: Services, body: SettingsPatch) -> PatchedSettings:
    """Change any but `rpc`, `wasm` and `user`. A null restores the default.

    To remove a limit, edit the file. `goalWeights` and `humanLearning` are merged with their stored
    values.
    """
    return await services.steering.patch_settings(body)


@routes.post("/api/settings/onboarding")
async def dismiss_welcome(services: Services, body: Dismissal) -> StoredSettings:
    """Dismiss the welcome."""
    return await services.steering.dismiss_welcome(body.onboarding)


@routes.get("/api/control/status", polled=True)
async def control(services: Services) -> Control | None:
    """Whether it is playing."""
    return await services.steering.control()


@routes.post("/api/control/action")
async def act(services: Services, body: ControlAction) -> Control:
    """Start, stop or measure play."""
    is_pause = body.action == "stop"
    with noting_a_failed_stop(services.home, "planner", "") if is_pause else nullcontext():
        return await services.steering.act(ControlPlanner(**dict(body)))


@routes.post("/api/manager/target-game")
async def target_game(services: Services, body: Target) -> Targeted:
    """Set or clear the game to play."""
    return await services.steering.target(None if body.clear else body.game_id)


@routes.get("/api/manager/overlay", polled=True)
async def overlay(services: Services) -> CurrentOverlay:
    """The overlay, which reorders throws."""
    return await services.steering.overlay()


@routes.post("/api/manager/overlay")
async def set_overlay(services: Services, body: Overlay) -> CurrentOverlay:
    """Set it."""
    return await services.steering.set_overlay(body)


@routes.delete("/api/manager/overlay")
async def clear_overlay(services: Services) -> CurrentOverlay:
    """Clear it."""
    return await services.steering.set_overlay(None)


@routes.get("/api/manager/candidate-set", polled=True)
async def candidate_set(services: Services) -> CurrentCandidateSet:
    """Your suggested throws."""
    return await services.steering.candidate_set()


@routes.post("/api/manager/candidate-set")
async def set_candidates(services: Services, body: CandidateSet) -> CurrentCandidateSet:
    """Set them."""
    return await services.steering.set_candidates(body)


@routes.delete("/api/manager/candidate-set")
async def clear_candidates(services: Services) -> CurrentCandidateSet:
    """Clear them."""
    return await services.steering.set_candidates(None)
