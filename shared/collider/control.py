"""Whether the planner is playing, and what it last saw."""

import secrets
from typing import Any, Literal

from pydantic import Field

from shared.clock import Moment, now
from shared.collider.eligibility import Eligibility
from shared.collider.schema import Camel
from shared.collider.units import Units

Action = Literal["start", "stop", "target_game", "clear_target_game"]
AutoPause = Literal["auto_pause_target_profit", "auto_pause_max_throws", "auto_pause_stop_loss"]


def new_session_id() -> str:
    return secrets.token_hex(8)


class LastAction(Camel):
    action: Action | AutoPause
    ts: Moment = Field(default_factory=now)
    game_id: str | None = None


class Control(Camel):
    state: Literal["live", "paused"] = "live"
    mode: str = "regular"
    last_action: LastAction | None = None
    last_message: str | None = None
    target_game_id: str | None = None
    session_id: str = Field(default_factory=new_session_id)
    """What the throw cap, profit target and stop-loss count over. It outlasts a restart."""
    is_session_over: bool = False
    """The planner paused itself at a limit, so that starting it again begins a new session."""

    def after(
        self, action: Action | AutoPause, message: str, game_id: str | None = None
    ) -> "Control":
        changes: dict[str, Any] = {
            "last_action": LastAction(action=action, game_id=game_id),
            "last_message": message,
        }
        if action in ("target_game", "clear_target_game"):
            changes["target_game_id"] = game_id
        elif action == "start":
            changes |= {"state": "live", "is_session_over": False}
            if self.is_session_over:
                changes["session_id"] = new_session_id()
        else:
            changes |= {
                "state": "paused",
                "is_session_over": self.is_session_over or action != "stop",
            }
        return self.model_copy(update=changes)


class Holding(Camel):
    asset: str
    symbol: str
    decimals: int
    amount: Units


class Sighting(Camel):
    """The planner's latest word, for whoever asks how it is doing."""

    seat: str = ""
    user: str | None = None
    problem: str | None = None
    """Why it cannot play, if it cannot."""
    balances: list[Holding] = []
    latest_eligibility: Eligibility | None = None
    latest_candidates: dict[str, Any] | None = None
