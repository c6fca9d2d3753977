"""The settings audit: each audited setting, and the tests that show it changing behaviour."""

from typing import Any, Literal

from shared.clock import Moment, now
from shared.collider.schema import Camel

State = Literal["implemented", "partial", "missing"]

_LIMIT = "test_settings.py::test_a_limit_stops_the_throw_and_is_named"
_SIZES = "test_settings.py::test_sizes"
_ASSETS = "test_settings.py::test_assets_are_chosen_by_the_lists_and_priced_in_integers"
_DISPOSAL = "test_settings.py::test_while_disposing_it_prefers_the_board_richest_in_kept_assets"
_PER_GAME = "test_settings.py::test_throws_and_exposure_in_each_game_are_capped"
_ROWS: dict[str, tuple[str, ...]] = {
    "asset": ("The asset played when allowedAssets is empty.", _ASSETS),
    "amount": ("The size tried when minThrowUsd is null.", _SIZES),
    "maxCandidates": ("Throws examined in a search.", "test_settings.py::test_max_candidates"),
    "maxMs": ("The deadline of a search.", _LIMIT),
    "pollMs": (
        "The wait between cycles.",
        "test_cycle.py::test_the_planner_waits_for_poll_ms_between_cycles",
    ),
    "maxThrowsPerGame": ("Own throws in one game.", _LIMIT, _PER_GAME),
    "maxThrowsPerSession": ("It pauses after this many throws.", _LIMIT),
    "minMillisBetweenLiveThrows": (
        "The cooldown between throws.",
        "test_settings.py::test_the_cooldown_between_throws",
    ),
    "minGameStakeUsd": ("Smaller games are left alone.", _LIMIT),
    "maxSingleThrowUsd": ("A hard cap on any one throw.", _LIMIT, _SIZES),
    "maxGameExposureUsd": ("A cap on own stake in one game.", _LIMIT, _PER_GAME),
    "minThrowUsd": ("The smallest size tried.", _SIZES),
    "maxThrowUsd": ("The largest size tried. An asset with no price is refused.", _LIMIT, _SIZES),
    "riskMode": ("Sizes, the weight of a loss, the scenarios tried and the least edge.", _SIZES),
    "copySlammerWhenSameHoleType": (
        "Seeds the search with the board's quick winners and own past ones.",
        "test_settings.py::test_copying_seeds_the_search_with_real_slammers_and_past_winners",
    ),
    "allowedAssets": ("What may be staked.", _ASSETS),
    "blockedAssets": ("What may never be staked.", _LIMIT),
    "reserveBalanceBase": ("What must stay in the wallet.", _LIMIT, _SIZES),
    "targetBalanceUsd": ("No throws once the wallet is worth this much.", _LIMIT),
    "targetProfitUsd": (
        "It pauses at this realised profit.",
        "test_settings.py::test_the_profit_target_pauses",
    ),
    "keepAssets": ("Staked last, and valued when won.", _ASSETS, _DISPOSAL),
    "disposeAssets": ("Staked first, on boards rich in kept assets.", _ASSETS, _DISPOSAL),
}


class AuditRow(Camel):
    key: str
    state: State
    current_value: Any
    summary: str
    evidence: list[str]
    gaps: list[str] = []


class Audit(Camel):
    ts: Moment
    counts: dict[State, int]
    matrix: list[AuditRow]


def audit(in_force: dict[str, Any]) -> Audit:
    matrix = [
        AuditRow(
            key=key,
            state="missing" if key not in in_force else "implemented" if tests else "partial",
            current_value=in_force.get(key),
            summary=summary,
            evidence=[f"tests/agents/planner/{test}" for test in tests],
        )
        for key, (summary, *tests) in _ROWS.items()
    ]
    states: list[State] = ["implemented", "partial", "missing"]
    counts = {state: sum(row.state == state for row in matrix) for state in states}
    return Audit(ts=now(), counts=counts, matrix=matrix)
