"""Commands to the planner, answered with `Done`, and queries, answered with `Answer`."""

from typing import Any, Literal

from pydantic import Field, NonNegativeInt

from mesh.message import Message
from shared.collider.control import Action
from shared.collider.overlays import CandidateSet, Overlay
from shared.collider.units import Id
from shared.names import CLIENTS, OPERATOR

MOST_REPLAY_FRAMES = 24


class ControlPlanner(Message):
    senders = frozenset({OPERATOR})
    type: Literal["control_planner"] = "control_planner"
    action: Action
    game_id: Id | None = None
    throws_target: int | None = Field(None, ge=1, le=1_000_000)
    exclusive: bool = False


class SetOverlay(Message):
    senders = frozenset({OPERATOR})
    type: Literal["set_overlay"] = "set_overlay"
    overlay: Overlay | None


class SetCandidateSet(Message):
    senders = frozenset({OPERATOR})
    type: Literal["set_candidate_set"] = "set_candidate_set"
    candidate_set: CandidateSet | None


class PatchSettings(Message):
    senders = frozenset({OPERATOR})
    type: Literal["patch_settings"] = "patch_settings"
    patch: dict[str, Any]


class RequestTokens(Message):
    senders = frozenset({OPERATOR})
    type: Literal["request_tokens"] = "request_tokens"


class AskChain(Message):
    senders = frozenset({OPERATOR})
    type: Literal["ask_chain"] = "ask_chain"
    about: Literal["assets", "balances", "appraisal", "game", "sim_input"]
    game_id: Id | None = None


class DrawReplay(Message):
    senders = frozenset(CLIENTS)
    type: Literal["draw_replay"] = "draw_replay"
    game_id: Id
    frames: list[NonNegativeInt] = Field(min_length=1, max_length=MOST_REPLAY_FRAMES)
    exact: bool = False


class TraceGame(Message):
    senders = frozenset({OPERATOR})
    type: Literal["trace_game"] = "trace_game"
    game_id: Id


MESSAGES = (
    ControlPlanner,
    SetOverlay,
    SetCandidateSet,
    PatchSettings,
    RequestTokens,
    AskChain,
    DrawReplay,
    TraceGame,
)
