"""Steering the planner. Each is answered with `Done` once it is stored."""

from typing import Literal

from pydantic import Field

from mesh.message import Message
from shared.collider.control import Action
from shared.collider.steering import CandidateSet, Overlay
from shared.collider.units import Id
from shared.protocol.names import OPERATOR


class ControlPlanner(Message):
    senders = frozenset({OPERATOR})
    type: Literal["control_planner"] = "control_planner"
    action: Action
    game_id: Id | None = None
    throws_target: int | None = Field(None, ge=1, le=1_000_000)


class SetOverlay(Message):
    senders = frozenset({OPERATOR})
    type: Literal["set_overlay"] = "set_overlay"
    overlay: Overlay | None


class SetCandidateSet(Message):
    senders = frozenset({OPERATOR})
    type: Literal["set_candidate_set"] = "set_candidate_set"
    candidate_set: CandidateSet | None


MESSAGES = (ControlPlanner, SetOverlay, SetCandidateSet)
