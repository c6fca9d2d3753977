"""Settings under which the planner could never throw, whatever the game."""

from collections.abc import Iterator

from mesh.errors import MeshError
from shared.collider.settings import PlannerSettings

_STAKE_CAPS = {
    "maxThrowUsd": "largest throw",
    "maxSingleThrowUsd": "hard cap on a throw",
    "maxGameExposureUsd": "most staked in a game",
    "stopLossUsd": "stop-loss",
}
_OTHER_CAPS = ("maxThrowsPerGame", "maxThrowsPerSession", "targetProfitUsd", "targetBalanceUsd")


def require_playable(settings: PlannerSettings) -> None:
    """Raise if nothing could be thrown, naming the setting to change."""
    for _, reason in reasons_unplayable(settings):
        raise MeshError(reason)


def reasons_unplayable(settings: PlannerSettings) -> Iterator[tuple[set[str], str]]:
    """Yield the keys that rule out every throw, each set with a sentence that says how."""
    values, least = settings.as_json(), settings.min_throw_usd or 0
    for key in (*_STAKE_CAPS, *_OTHER_CAPS):
        if values[key] == 0:
            yield (
                {key},
                f"With {key} at 0 nothing could be thrown; raise it, or pause instead.",
            )
    for key, name in _STAKE_CAPS.items():
        if values[key] is not None and values[key] < float(least):
            yield (
                {key, "minThrowUsd"},
                f"With the {name}, ${values[key]:,.2f}, below the smallest throw, ${least:,.2f}, "
                f"nothing could be thrown; change {key} or minThrowUsd first.",
            )
    if set(settings.assets_to_stake) <= set(settings.blocked_assets):
        yield (
            {"asset", "allowedAssets", "blockedAssets"},
            "With every allowed asset in blockedAssets nothing could be thrown; "
            "unblock one, or pause instead.",
        )
