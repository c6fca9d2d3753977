"""All that a proposal can change on the Collider desk, and what each kind of change touches."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from pydantic import ValidationError

from mesh.errors import BAD_REQUEST, MeshError, explain
from shared.clock import now, stamp
from shared.collider.camel_models import STRICT, Camel
from shared.collider.control import Control
from shared.collider.overlays import CandidateSet, Overlay
from shared.collider.patch import LOCKED, SettingsPatch, patched
from shared.collider.rules import STANDARD_HOLES
from shared.collider.settings import PlannerSettings, in_force, shown
from shared.collider.units import Id
from shared.config.settings import Settings
from shared.manager.raised_limits import loosened
from shared.protocol.manager import Change, Kind

Values = dict[str, Any]
_NOT_FOR_MANAGERS = (*LOCKED, "onboarding", "monitorPort")


class _Target(Camel):
    game_id: Id


@dataclass(frozen=True)
class PlannerConfig:
    chain: str
    settings: PlannerSettings
    control: Control
    overlay: Overlay | None
    candidate_set: CandidateSet | None
    hole_names: Mapping[int, str] = field(default_factory=STANDARD_HOLES.copy)

    def values(self, kind: Kind) -> Values:
        """Return all that a change of this kind can touch."""
        match kind:
            case "settings_patch":
                stored = self.settings.as_json()
                return {key: stored[key] for key in stored if key not in _NOT_FOR_MANAGERS}
            case "overlay":
                return {"overlay": self.overlay and self.overlay.as_json()}
            case "candidate_set":
                return {"managerCandidateSet": self.candidate_set and self.candidate_set.as_json()}
        return {"targetGameId": self.control.target_game_id}

    def revision(self, change: Change) -> str:
        """Return a hash of the state that a change rests on.

        It stays the same for as long as the change would do what the operator was shown.
        """
        shown: object = self.values(change.kind)
        if change.kind == "settings_patch":
            before, after = self.difference(change)
            shown = [_changed_parts(before, after), self.loosened_by(after)]
        return hashlib.sha256(json.dumps([self.chain, shown]).encode()).hexdigest()[:16]

    def loosened_by(self, settings: Values) -> list[str]:
        return loosened(self.settings, self.having("settings_patch", settings).settings)

    def difference(self, change: Change) -> tuple[Values, Values]:
        """Return the values before and after a change, for only the keys that would differ."""
        try:
            wanted = self._wanted(change.kind, change.payload)
        except ValidationError as error:
            raise MeshError(f"The payload is invalid ({explain(error)}).", BAD_REQUEST) from None
        current = self.values(change.kind)
        if barred := wanted.keys() - current.keys():
            raise MeshError(f"A proposal cannot set {min(barred)}.", BAD_REQUEST)
        after = {key: value for key, value in wanted.items() if value != current[key]}
        return {key: current[key] for key in after}, after

    def having(self, kind: Kind, values: Values) -> Self:
        if kind == "settings_patch":
            changed = PlannerSettings.model_validate(self.settings.as_json() | values)
            return replace(self, settings=changed)
        (value,) = values.values()
        if kind == "overlay":
            return replace(self, overlay=value and Overlay.model_validate(value))
        if kind == "candidate_set":
            return replace(self, candidate_set=value and CandidateSet.model_validate(value))
        action: Any = "target_game" if value else "clear_target_game"
        return replace(
            self, control=self.control.after(action, "A proposal set the target.", value)
        )

    def snapshot(self, environment: Settings) -> Values:
        return {
            "capturedAt": stamp(now()),
            "chain": self.chain,
            "settings": shown(self.settings),
            "runtime": shown(in_force(self.settings, environment)),
            "control": self.control.as_json(),
            **self.values("overlay"),
            **self.values("candidate_set"),
        }

    def _wanted(self, kind: Kind, payload: Values | None) -> Values:
        if kind == "settings_patch":
            return patched(self.settings, SettingsPatch.model_validate(payload, context=STRICT))
        if kind == "target_game":
            return {"targetGameId": _Target.model_validate(payload).game_id}
        (key,) = self.values(kind)
        if payload is None or kind == "clear_target_game":
            return {key: None}
        if kind == "candidate_set":
            return {key: CandidateSet.model_validate(payload, context=STRICT).as_json()}
        overlay = Overlay.model_validate(payload, context=STRICT)
        overlay.require_holes_among(self.hole_names)
        return {key: overlay.as_json()}


def _changed_parts(before: object, after: object) -> object:
    """Return before and after, without the parts of a nested setting that stay the same."""
    if not (isinstance(after, dict) and isinstance(before, dict | None)):
        return [before, after]
    pairs = {key: ((before or {}).get(key), after.get(key)) for key in {**(before or {}), **after}}
    return {key: _changed_parts(*pair) for key, pair in sorted(pairs.items()) if pair[0] != pair[1]}
