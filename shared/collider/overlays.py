"""Overlays and candidate sets, which steer the planner but lift no limit."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import Field, StrictBool, model_validator

from mesh.errors import BAD_REQUEST, MeshError
from shared.clock import Moment, now
from shared.collider.camel_models import Camel, Count, Label, Notes, Number
from shared.collider.throws import Controls
from shared.collider.units import AssetId, Id, Units

Source = Literal["grid", "history", "manual", "manager", "copy-seed"]
_HoleType = Annotated[Count, Field(le=65_535)]
_Hash = Annotated[str, Field(pattern=r"^[0-9a-f]{16}$")]
_Tags = Annotated[list[Label], Field(max_length=20)]


class _Expiring(Camel):
    updated_at: Moment = Field(default_factory=now)
    expires_at: Moment | None = None
    notes: Notes = []

    def is_active(self, at: datetime) -> bool:
        return self.expires_at is None or at < self.expires_at


class Overlay(_Expiring):
    id: Label = "manager-overlay"
    preferred_hole_types: list[_HoleType] = Field([], max_length=100)
    preferred_hole_type_bonus: Number = 25_000
    blocked_hole_types: list[_HoleType] = Field([], max_length=100)
    blocked_hole_type_penalty: Number = -100_000
    hole_type_score_deltas: dict[Annotated[int, Field(ge=0, le=65_535)], Number] = Field(
        {}, max_length=100
    )
    asset_score_deltas: dict[AssetId, Number] = Field({}, max_length=100)
    candidate_source_score_deltas: dict[Source, Number] = {}
    candidate_score_deltas: dict[_Hash, Number] = Field({}, max_length=1000)
    pnl_bias_usd: Number = 0
    winner_value_pct_bias: Number = 0

    def require_holes_among(self, names: Mapping[int, str]) -> None:
        """Raise if it names any other type of hole. A stored overlay is not checked."""
        named = {*self.preferred_hole_types, *self.blocked_hole_types, *self.hole_type_score_deltas}
        if unknown := named - names.keys():
            known = ", ".join(f"{type} ({name})" for type, name in names.items())
            raise MeshError(
                f"No board that the planner has searched has hole type {min(unknown)}; "
                f"use one of {known}.",
                BAD_REQUEST,
            )


class _Named(Camel):
    id: Label = ""
    label: Label | None = None
    notes: Notes = []


class _ThrowSpec(_Named):
    x: Number
    y: Number
    angle_deg: Number = Field(ge=-36_000, le=36_000)
    speed_pct: Number
    spin_pct: Number
    asset: AssetId
    amount: Units = Field(gt=0)
    enabled: StrictBool = True
    tags: _Tags = []

    @property
    def controls(self) -> Controls:
        return Controls(self.x, self.y, self.angle_deg, self.speed_pct, self.spin_pct)


class FutureThrow(_ThrowSpec):
    user: Id | None = None
    enter_frame_offset: Count | None = Field(None, le=65_535)
    # The reference takes this, but a block's height has no effect on the physics.
    accepted_at_height_offset: Count | None = None


class FutureScenario(_Named):
    weight: Number = Field(1, gt=0, le=1000)
    future_throws: list[FutureThrow] = Field([], max_length=20)


class CandidateSpec(_ThrowSpec):
    future_scenarios: list[FutureScenario] = Field([], max_length=8)


class CandidateSet(_Expiring):
    id: Label = "manager-candidate-set"
    candidates: list[CandidateSpec] = Field([], max_length=50)

    @model_validator(mode="after")
    def _name_the_unnamed(self) -> Self:
        _number(self.candidates, "manager-candidate")
        for candidate in self.candidates:
            _number(candidate.future_scenarios, "manager-future-scenario")
            for scenario in candidate.future_scenarios:
                _number(scenario.future_throws, "manager-future-throw")
        return self


def _number(items: Sequence[_Named], prefix: str) -> None:
    for position, item in enumerate(items, 1):
        item.id = item.id or f"{prefix}-{position}"
