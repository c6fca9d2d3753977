"""The settings audit: what each of the reference's audited settings does, and its value."""

from typing import Any, Literal

from shared.clock import Moment, now
from shared.collider.camel_models import Camel

State = Literal["implemented", "partial", "missing"]

_SUMMARIES = {
    "asset": "The asset played when allowedAssets is empty.",
    "amount": "The size tried when minThrowUsd is null.",
    "maxCandidates": "Throws examined in a search.",
    "maxMs": "The deadline of a search.",
    "pollMs": "The wait between cycles.",
    "maxThrowsPerGame": "Own throws in one game.",
    "maxThrowsPerSession": "It pauses after this many throws.",
    "minMillisBetweenLiveThrows": "The cooldown between throws.",
    "minGameStakeUsd": "Smaller games are left alone.",
    "maxSingleThrowUsd": "A hard cap on any one throw.",
    "maxGameExposureUsd": "A cap on own stake in one game.",
    "minThrowUsd": "The smallest size tried.",
    "maxThrowUsd": "The largest size tried. An asset with no price is refused.",
    "riskMode": "Sizes, the weight of a loss, the scenarios tried and the least edge.",
    "copySlammerWhenSameHoleType": "Also tries the board's quick winners, and own past ones.",
    "allowedAssets": "What may be staked.",
    "blockedAssets": "What may never be staked.",
    "reserveBalanceBase": "What must stay in the wallet.",
    "targetBalanceUsd": "No throws once the wallet is worth this much.",
    "targetProfitUsd": "It pauses at this realised profit.",
    "keepAssets": "Staked last, and valued when won.",
    "disposeAssets": "Staked first, on boards rich in kept assets.",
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
            evidence=["docs/planner.md#settings"],
        )
        for key, summary in _SUMMARIES.items()
    ]
    states: list[State] = ["implemented", "partial", "missing"]
    counts = {state: sum(row.state == state for row in matrix) for state in states}
    return Audit(ts=now(), counts=counts, matrix=matrix)
