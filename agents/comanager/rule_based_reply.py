"""The answer with no model: what the current label means, and the smallest thing that fixes it."""

import re
from typing import Any

Json = dict[str, Any]

_MARK = "Rule-based answer; no model is connected."
_ABOUT_DUELS = re.compile(r"\b(duel|verdict|judge|scoreboard|market|edge|brier)s?\b", re.IGNORECASE)
_RESUME = "Press Start"
_LABELS = {
    "READY": ("The last cycle found a throw worth making.", "Nothing needs fixing."),
    "NO-EDGE": (
        "It searched, and no throw beat passing.",
        "Wait for more stakes to land; a larger maxCandidates may also find one.",
    ),
    "CHECK": ("No cycle has finished yet.", "Wait a few seconds."),
    "WAIT": (
        "It is waiting for a game to close, since on this map the last throw decides it.",
        "Nothing needs fixing; Urgent Throw would search that game at once.",
    ),
    "TARGET/BAL": ("The wallet has reached its target.", "Raise or unset targetBalanceUsd."),
    "TARGET/PNL": ("The session has reached targetProfitUsd.", f"{_RESUME}, for a new session."),
    "MAX/S": ("The session has reached maxThrowsPerSession.", f"{_RESUME}, for a new session."),
    "COOLDOWN": (
        "It is waiting out minMillisBetweenLiveThrows.",
        "Nothing needs fixing; it throws again when that has passed.",
    ),
    "MAX/G": (
        "It has made its most throws in every live game.",
        "Wait for a new game, or raise maxThrowsPerGame.",
    ),
    "NO-CAND/BAL": (
        "The wallet cannot cover a throw, once its reserve is kept.",
        "Request test tokens, or lower reserveBalanceBase.",
    ),
    "NO-CAND/MIN": (
        "No size is both within your range and over the game's minimum.",
        "Raise maxThrowUsd, or lower minThrowUsd if it is the larger.",
    ),
    "NO-CAND/RISK": (
        "Every size would break a risk limit.",
        "Lower minThrowUsd to fit under maxSingleThrowUsd and maxGameExposureUsd.",
    ),
    "NO-CAND/SEARCH": ("The search ran out of time with nothing ranked.", "Raise maxMs."),
    "NO-CAND/FILTER": (
        "No allowed asset is both unblocked and priced.",
        "Put USDC in allowedAssets, and take it out of blockedAssets.",
    ),
    "STAKE/MIN": ("Every live game holds too little.", "Wait, or lower minGameStakeUsd."),
    "NO-CAND": ("No game can be played just now.", "Wait for one to open."),
}
_AT_STOP_LOSS = (
    "One more throw could take the session past stopLossUsd.",
    "Wait for open games to settle. If it has paused itself, Start begins a new session.",
)


def explain(asked: str, collider: Json, duels: Json) -> str:
    is_about_duels = _ABOUT_DUELS.search(asked.replace("NO-EDGE", "")) or not collider["control"]
    return f"{_MARK} {_duel_desk(duels) if is_about_duels else _collider_desk(collider)}"


def _collider_desk(desk: Json) -> str:
    code, control, planner = desk["eligibilityCode"], desk["control"], desk["planner"]
    meaning, fix = _AT_STOP_LOSS if "stop_loss" in (desk["reasons"] or ()) else _LABELS[code]
    if not planner["running"]:
        fix = "The planner is not running; start Oddsmesh again."
    elif planner["problem"]:
        fix = f"It cannot play: {planner['problem']}"
    elif control["state"] == "paused":
        fix = f"{control['lastMessage']} {_RESUME}."
    return f"The label is {code}. {meaning} Smallest fix: {fix}"


def _duel_desk(desk: Json) -> str:
    scoreboard = f"The scoreboard: {desk['scoreboard']['sentence']}"
    if not desk["duels"]:
        return f"No duel has been run yet. {scoreboard}"
    duel = desk["duels"][0]
    found = f"is {duel['status']}. {duel['error'] or ''}"
    if answer := duel["advice"]:
        found = f"has its answer. {answer['sentence']}"
    return f'The duel on "{duel["question"]}" {found.strip()} {scoreboard}'
