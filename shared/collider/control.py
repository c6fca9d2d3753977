"""Whether the planner is playing, and what it last saw."""

import secrets
from typing import Any, Literal

from pydantic import Field

from shared.clock import Moment, now
from shared.collider.camel_models import Camel
from shared.collider.eligibility import Eligibility, Reason
from shared.collider.rules import STANDARD_HOLES
from shared.collider.units import Units

WindowAction = Literal["calibrate", "full_clean", "baseline_reset"]
Action = Literal["start", "stop", "target_game", "clear_target_game", "end_window"] | WindowAction
AutoPause = Literal["auto_pause_target_profit", "auto_pause_max_throws", "auto_pause_stop_loss"]


PLANNING_ONLY, DRY_RUN, TEST_TOKENS = "planning only", "dry run", "test tokens"
"""The words by which a stored `seat` says how the planner plays."""
_REGULAR = {"mode": "regular", "throws_target": None}
_NO_WINDOW = _REGULAR | {"window": None, "exclusive": False}


def new_session_id() -> str:
    return secrets.token_hex(8)


class LastAction(Camel):
    action: Action | AutoPause
    ts: Moment = Field(default_factory=now)
    throws_target: int | None = None
    exclusive: bool = False
    game_id: str | None = None
    """The game that became the target, or whose throw cleared it."""


class Window(Camel):
    """A run of throws to be scored by itself."""

    after_seq: int
    throws: int


class TargetMiss(Camel):
    """Why the target game has had no throw."""

    game_id: str
    reasons: list[Reason] | None = None
    """The reasons.

    Empty if it was searched and no throw was worth making. None if it was never tried.
    """
    note: str | None = None
    """What stopped the last attempt, such as the chain's refusal. A later wait leaves it here."""
    has_closed: bool = False


class Control(Camel):
    state: Literal["live", "paused"] = "live"
    mode: str = "regular"
    last_action: LastAction | None = None
    last_message: str | None = None
    throws_target: int | None = None
    """How many throws the mode has still to run for."""
    exclusive: bool = False
    """While true, only the window's throws are scored."""
    window: Window | None = None
    baseline_after_seq: int = 0
    target_game_id: str | None = None
    target_miss: TargetMiss | None = None
    session_id: str = Field(default_factory=new_session_id)
    """The session that the throw cap, profit target and stop-loss count over.

    It outlasts a restart.
    """
    is_session_over: bool = False
    """Whether it paused itself at a limit, so that starting it again begins a new session."""

    def after(
        self, action: Action | AutoPause, message: str, game_id: str | None = None
    ) -> "Control":
        changes: dict[str, Any] = {
            "last_action": LastAction(action=action, game_id=game_id),
            "last_message": message,
        }
        if action in ("target_game", "clear_target_game"):
            target = game_id if action == "target_game" else None
            changes |= {"target_game_id": target, "target_miss": None}
        elif action == "end_window":
            changes |= _NO_WINDOW
        elif action == "start":
            changes |= {"state": "live", "is_session_over": False}
            # After a pause a window goes on. Only a start during play ends it.
            if self.state == "live":
                changes |= _NO_WINDOW
            if self.is_session_over:
                changes["session_id"] = new_session_id()
        else:
            changes |= {
                "state": "paused",
                "is_session_over": self.is_session_over or action != "stop",
            }
        return self.model_copy(update=changes)

    def opening(
        self, action: WindowAction, throws: int, last_seq: int, exclusive: bool
    ) -> "Control":
        """Return the control with a new scoring window, playing unless a limit paused it."""
        modes = {"calibrate": "calibrate-50", "full_clean": "full-clean-2000"}
        is_reset = action == "baseline_reset"
        is_exclusive = action == "full_clean" or (exclusive and not is_reset)
        message = f"Scoring the next {throws} throws by themselves"
        return self.model_copy(
            update={
                "state": "paused" if self.is_session_over else "live",
                "mode": modes.get(action, f"baseline-reset-{throws}"),
                "last_action": LastAction(
                    action=action, throws_target=throws, exclusive=is_exclusive
                ),
                "last_message": message
                + (", once play is started." if self.is_session_over else "."),
                "throws_target": throws,
                "exclusive": is_exclusive,
                "window": Window(after_seq=last_seq, throws=throws),
                "baseline_after_seq": last_seq if is_reset else self.baseline_after_seq,
            }
        )

    def target_closed(self) -> "Control":
        miss = self.target_miss or TargetMiss(game_id=self.target_game_id or "")
        closed = miss.model_copy(update={"has_closed": True})
        changes: dict[str, Any] = {"target_game_id": None, "target_miss": closed}
        if self.last_action and self.last_action.action == "target_game":
            changes["last_message"] = "The target game has closed."
        return self.model_copy(update=changes)

    def after_throw(self) -> "Control":
        if self.throws_target is None:
            return self
        left = self.throws_target - 1
        changes: dict[str, Any] = {"throws_target": left} if left else {**_REGULAR}
        if not left and self.last_action and self.last_action.throws_target:
            changes["last_message"] = "The window's throws are all made. Play goes on."
        return self.model_copy(update=changes)

    @property
    def is_neutral(self) -> bool:
        return self.mode.startswith("baseline-reset")


class Holding(Camel):
    asset: str
    symbol: str
    decimals: int
    amount: Units


class PlannerReport(Camel):
    """The planner's latest status."""

    seat: str = ""
    user: str | None = None
    problem: str | None = None
    """Why it cannot play, if it cannot."""
    balances: list[Holding] = []
    hole_names: dict[int, str] = STANDARD_HOLES
    """The standard types of hole, and those of each board that it has searched."""
    latest_eligibility: Eligibility | None = None
    latest_candidates: dict[str, Any] | None = None

    @property
    def is_staking(self) -> bool:
        return PLANNING_ONLY not in self.seat and DRY_RUN not in self.seat

    @property
    def has_test_tokens(self) -> bool:
        return TEST_TOKENS in self.seat
