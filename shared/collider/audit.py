"""The settings audit: what each of the reference's audited settings does, and its value."""

from typing import Any, Literal

from pydantic.alias_generators import to_camel

from shared.clock import Moment, now
from shared.collider.camel_models import Camel
from shared.collider.settings import PlannerSettings

State = Literal["implemented", "partial", "missing"]

_AUDITED = (
    *("asset", "amount", "max_candidates", "max_ms", "poll_ms", "max_throws_per_game"),
    *("max_throws_per_session", "min_millis_between_live_throws", "min_game_stake_usd"),
    *("max_single_throw_usd", "max_game_exposure_usd", "min_throw_usd", "max_throw_usd"),
    *("risk_mode", "copy_slammer_when_same_hole_type", "allowed_assets", "blocked_assets"),
    *("reserve_balance_base", "target_balance_usd", "target_profit_usd", "keep_assets"),
    "dispose_assets",
)
_SUMMARIES = {
    to_camel(name): PlannerSettings.model_fields[name].description or "" for name in _AUDITED
}


class AuditRow(Camel):
    key: str
    state: State
    current_value: Any
    summary: str
    evidence: list[str]
    """Where to see the setting at work."""
    gaps: list[str] = []


class Audit(Camel):
    ts: Moment
    counts: dict[State, int]
    matrix: list[AuditRow]


def audit(in_force: dict[str, Any]) -> Audit:
    matrix = [
        AuditRow(
            key=key,
            state="implemented" if key in in_force else "missing",
            current_value=in_force.get(key),
            summary=summary,
            evidence=["docs/settings.md#the-planner"],
        )
        for key, summary in _SUMMARIES.items()
    ]
    states: list[State] = ["implemented", "partial", "missing"]
    counts = {state: sum(row.state == state for row in matrix) for state in states}
    return Audit(ts=now(), counts=counts, matrix=matrix)
