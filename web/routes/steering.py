"""Changing what the planner does: its settings, controls, overlay and candidates."""

from typing import Annotated, Self

from pydantic import BeforeValidator, Field, StrictBool, model_validator

from shared.clock import now, stamp
from shared.collider.control import Action, Control
from shared.collider.patch import OnboardingPatch, SettingsPatch
from shared.collider.schema import Camel, Count
from shared.collider.settings import shown
from shared.collider.steering import CandidateSet, Overlay
from shared.collider.units import Id
from shared.names import PLANNER
from shared.protocol.collider import ControlPlanner, PatchSettings, SetCandidateSet, SetOverlay
from web.api import Routes
from web.services import Json, Services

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


class Welcome(Camel):
    onboarding: OnboardingPatch = OnboardingPatch()


@routes.get("/api/settings", polled=True)
async def settings(services: Services) -> Json:
    """The file's settings, under any flags."""
    return shown(services.view.settings()[1])


@routes.get("/api/runtime-settings", polled=True)
async def runtime_settings(services: Services) -> Json:
    return await settings(services)


@routes.post("/api/settings")
async def patch_settings(services: Services, body: SettingsPatch) -> Json:
    """A null unsets a setting, so that it takes its default."""
    await services.tell(PLANNER, PatchSettings(patch=body.given()))
    stored, runtime = map(shown, services.view.settings())
    beaten = [key for key in body.given() if stored[key] != runtime[key]]
    warning = f"A flag or COLLIDER_ variable still decides {', '.join(beaten)}."
    return {
        "settings": stored,
        "runtime": runtime,
        "runtimeSyncPending": False,
        "runtimeSyncError": warning if beaten else None,
    }


@routes.post("/api/settings/onboarding")
async def dismiss_welcome(services: Services, body: Welcome) -> Json:
    given = {"welcomeDismissedAt": stamp(now())} | body.onboarding.given()
    await services.tell(PLANNER, PatchSettings(patch={"onboarding": given}))
    return {"settings": shown(services.view.settings()[0])}


@routes.get("/api/control/status", polled=True)
async def control(services: Services) -> Control | None:
    planner = await services.view.planner()
    return planner.control if planner else None


@routes.post("/api/control/action")
async def act(services: Services, body: ControlAction) -> Json:
    if body.action.endswith("target_game"):
        body.game_id = body.game_id if body.action == "target_game" else None
        body.action = "target_game" if body.game_id else "clear_target_game"
    await services.tell(PLANNER, ControlPlanner(**dict(body)))
    return (await control(services) or Control()).as_json()


@routes.post("/api/manager/target-game")
async def target_game(services: Services, body: Target) -> Json:
    game_id = None if body.clear else body.game_id
    state = await act(services, ControlAction(action="target_game", game_id=game_id))
    return {"control": state, "targetGameId": state["targetGameId"]}


@routes.get("/api/manager/overlay", polled=True)
async def overlay(services: Services) -> Json:
    planner = await services.view.planner()
    return {"overlay": planner and planner.overlay}


@routes.post("/api/manager/overlay")
async def set_overlay(services: Services, body: Overlay) -> Json:
    await services.tell(PLANNER, SetOverlay(overlay=body))
    return await overlay(services)


@routes.delete("/api/manager/overlay")
async def clear_overlay(services: Services) -> Json:
    await services.tell(PLANNER, SetOverlay(overlay=None))
    return await overlay(services)


@routes.get("/api/manager/candidate-set", polled=True)
async def candidate_set(services: Services) -> Json:
    planner = await services.view.planner()
    return {"managerCandidateSet": planner and planner.candidate_set}


@routes.post("/api/manager/candidate-set")
async def set_candidates(services: Services, body: CandidateSet) -> Json:
    await services.tell(PLANNER, SetCandidateSet(candidate_set=body))
    return await candidate_set(services)


@routes.delete("/api/manager/candidate-set")
async def clear_candidates(services: Services) -> Json:
    await services.tell(PLANNER, SetCandidateSet(candidate_set=None))
    return await candidate_set(services)
