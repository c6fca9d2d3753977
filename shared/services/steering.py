"""Changing what the planner does. Each change answers with what then stands."""

from dataclasses import dataclass

from mesh.message import Done
from shared.clock import now, stamp
from shared.collider.camel_models import Camel
from shared.collider.control import Control
from shared.collider.overlays import CandidateSet, Overlay
from shared.collider.patch import OnboardingPatch, SettingsPatch
from shared.collider.settings import PlannerSettings
from shared.names import PLANNER
from shared.protocol.collider import ControlPlanner, PatchSettings, SetCandidateSet, SetOverlay
from shared.services.commands import Operator
from shared.services.manager_view import ShownSettings, View

PlannerOrder = ControlPlanner | PatchSettings | SetCandidateSet | SetOverlay


class PatchedSettings(ShownSettings):
    runtime_sync_pending: bool = False
    runtime_sync_error: str | None
    """Names each patched setting that a flag or a variable overrides."""


class StoredSettings(Camel):
    settings: PlannerSettings


class Targeted(Camel):
    control: Control
    target_game_id: str | None


class CurrentOverlay(Camel):
    overlay: Overlay | None


class CurrentCandidateSet(Camel):
    manager_candidate_set: CandidateSet | None


async def tell_planner(operator: Operator, order: PlannerOrder) -> None:
    """Send the planner an order. It needs no settings or store, so a pause always gets through."""
    await operator.request(PLANNER, order, Done)


@dataclass(frozen=True)
class Steering:
    operator: Operator
    view: View

    async def patch_settings(self, patch: SettingsPatch) -> PatchedSettings:
        await tell_planner(self.operator, PatchSettings(patch=patch.given()))
        both = self.view.settings()
        stored, runtime = both.settings.as_json(), both.runtime.as_json()
        beaten = [key for key in patch.given() if stored[key] != runtime[key]]
        warning = f"A flag or COLLIDER_ variable still decides {', '.join(beaten)}."
        return PatchedSettings(**dict(both), runtime_sync_error=warning if beaten else None)

    async def dismiss_welcome(self, patch: OnboardingPatch) -> StoredSettings:
        given = {"welcomeDismissedAt": stamp(now())} | patch.given()
        await tell_planner(self.operator, PatchSettings(patch={"onboarding": given}))
        return StoredSettings(settings=self.view.settings().settings)

    async def control(self) -> Control | None:
        planner = await self.view.planner()
        return planner.control if planner else None

    async def act(self, order: ControlPlanner) -> Control:
        """Send a control action, and return the new state. Targeting no game clears the target."""
        if order.action.endswith("target_game"):
            game_id = order.game_id if order.action == "target_game" else None
            action = "target_game" if game_id else "clear_target_game"
            order = order.model_copy(update={"action": action, "game_id": game_id})
        await tell_planner(self.operator, order)
        return await self.control() or Control()

    async def target(self, game_id: str | None) -> Targeted:
        control = await self.act(ControlPlanner(action="target_game", game_id=game_id))
        return Targeted(control=control, target_game_id=control.target_game_id)

    async def overlay(self) -> CurrentOverlay:
        planner = await self.view.planner()
        return CurrentOverlay(overlay=planner and planner.overlay)

    async def set_overlay(self, overlay: Overlay | None) -> CurrentOverlay:
        await tell_planner(self.operator, SetOverlay(overlay=overlay))
        return await self.overlay()

    async def candidate_set(self) -> CurrentCandidateSet:
        planner = await self.view.planner()
        return CurrentCandidateSet(manager_candidate_set=planner and planner.candidate_set)

    async def set_candidates(self, candidates: CandidateSet | None) -> CurrentCandidateSet:
        await tell_planner(self.operator, SetCandidateSet(candidate_set=candidates))
        return await self.candidate_set()
