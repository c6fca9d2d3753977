"""Why the planner did or did not throw, in one vocabulary for every view."""

from collections.abc import Iterable
from typing import Literal

from pydantic import Field

from shared.clock import Moment, now
from shared.collider.camel_models import Camel
from shared.collider.units import Units

Reason = Literal[
    "cooldown",
    "per_game_cap",
    "session_cap",
    "target_profit",
    "target_balance",
    "asset_not_allowed",
    "asset_blocked",
    "reserve_balance",
    "no_balance_for_amounts",
    "missing_price_basis",
    "below_game_min_throw",
    "below_min_throw_usd",
    "above_max_throw_usd",
    "above_max_single_throw_usd",
    "above_game_exposure",
    "no_candidates_after_filter",
    "search_budget_stop",
    "below_min_game_stake",
    "no_game",
    "stop_loss",
    "waiting_for_close",
]


class GameEligibility(Camel):
    game_id: str = ""
    eligible: bool = False
    reasons: list[Reason] = []
    throws: int = 0
    stake: Units = 0
    stake_usd: float = 0
    min_throw_value: Units = 0
    status: int = 0
    close_deadline_height: int | None = None
    closes_at: Moment | None = None
    """When it will close unless somebody throws, once the length of a block has been measured."""
    throws_to_start: int = 0
    """How many throws it lacks before its countdown begins."""
    quiet_decision: str | None = None
    """Whether the planner will help it start, and why, once it has been quiet for a while."""


class AssetPlan(Camel):
    asset: str
    allowed: bool
    blocked: bool
    reasons: list[Reason]
    balance_base: Units
    reserve_base: Units
    usable_balance_base: Units
    price_basis_usd_per_base: float | None
    price_source: str | None
    price_age_seconds: float | None
    requested_usd_targets: list[float]
    generated_amounts: list[Units]
    usable_amounts: list[Units]
    keep_priority: bool
    dispose_priority: bool


class FilterSummary(Camel):
    reason_counts: dict[Reason, int] = {}
    total_raw_candidates: int = 0
    total_eligible_candidates: int = 0
    limited_candidates: int = 0
    planned_candidates: int = 0


class Eligibility(Camel):
    ts: Moment = Field(default_factory=now)
    global_reasons: list[Reason] = []
    selected_game_id: str | None = None
    per_game: list[GameEligibility] = []
    asset_planning: list[AssetPlan] = []
    candidate_filter_summary: FilterSummary = Field(default_factory=FilterSummary)
    notes: list[str] = []
    finding: Literal["throw", "pass"] | None = None
    """What the search concluded, if it got that far."""

    def add_reasons(self, reasons: Iterable[Reason]) -> None:
        self.global_reasons = list(dict.fromkeys([*self.global_reasons, *reasons]))


def label(snapshot: Eligibility | None) -> str:
    if snapshot is None:
        return "CHECK"
    if snapshot.finding:
        return "READY" if snapshot.finding == "throw" else "NO-EDGE"

    def raised(*reasons: Reason) -> bool:
        return any(reason in snapshot.global_reasons for reason in reasons)

    def counted(*reasons: Reason) -> bool:
        return any(map(snapshot.candidate_filter_summary.reason_counts.get, reasons))

    def in_every_game(reason: Reason) -> bool:
        return bool(snapshot.per_game) and all(reason in game.reasons for game in snapshot.per_game)

    ladder = {
        "TARGET/BAL": raised("target_balance"),
        "TARGET/PNL": raised("target_profit"),
        "MAX/S": raised("session_cap"),
        "COOLDOWN": raised("cooldown") or in_every_game("cooldown"),
        "MAX/G": in_every_game("per_game_cap"),
        "WAIT": raised("waiting_for_close"),
        "NO-CAND/BAL": raised("reserve_balance", "no_balance_for_amounts"),
        "NO-CAND/MIN": raised("below_game_min_throw")
        or counted("below_game_min_throw", "below_min_throw_usd", "above_max_throw_usd"),
        "NO-CAND/RISK": raised("stop_loss")
        or counted("above_max_single_throw_usd", "above_game_exposure"),
        "NO-CAND/SEARCH": raised("search_budget_stop"),
        "NO-CAND/FILTER": raised(
            "missing_price_basis",
            "asset_blocked",
            "asset_not_allowed",
            "no_candidates_after_filter",
        ),
        "STAKE/MIN": raised("below_min_game_stake"),
    }
    return next((name for name, applies in ladder.items() if applies), "NO-CAND")
