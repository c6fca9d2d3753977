"""What the planner's settings are on each kind of network, until its file is written."""

from decimal import Decimal
from pathlib import Path

from shared.clock import now
from shared.collider.rc1.bridge import Bridge
from shared.collider.settings import Onboarding, PlannerSettings, read_settings
from shared.config.limits import PLANNER_CEILINGS, PLANNER_FLOORS, is_stricter
from shared.config.settings import PLANNER_FILE, Settings

RC1_SIZES = {
    "min_throw_usd": Decimal("0.10"),
    "max_throw_usd": Decimal(1),
    "max_single_throw_usd": Decimal(1),
}
RC1_STOP_LOSS = {"stop_loss_usd": Decimal(20)}


def stored_or_first(path: Path, environment: Settings) -> PlannerSettings:
    """Return the settings in the planner's file, or those that a new file would hold."""
    if path.exists():
        return read_settings(path)
    if environment.collider_rc1:
        return _for_rc1(environment)
    if environment.collider_rpc_url:
        return _for_outside_chain(read_settings(path.with_name(PLANNER_FILE)))
    return PlannerSettings()


def stricter_limits(ours: PlannerSettings, theirs: PlannerSettings) -> list[str]:
    """Return the name of each limit that allows less in `ours` than in `theirs`."""
    return [
        name
        for name in (*PLANNER_CEILINGS, *PLANNER_FLOORS)
        if is_stricter(getattr(ours, name), getattr(theirs, name), is_floor=name in PLANNER_FLOORS)
    ]


def _for_rc1(environment: Settings) -> PlannerSettings:
    """Return settings that suit the grant of RC1's faucet."""
    granted = Bridge.pinned_by(environment).faucet_asset
    chosen = {
        "asset": granted.asset,
        "allowed_assets": [granted.asset],
        "amount": 4 * 10**granted.decimals,
        "onboarding": Onboarding(suited_to_rc1_at=now()),
    }
    return PlannerSettings().model_copy(update=chosen | RC1_SIZES | RC1_STOP_LOSS)


def _for_outside_chain(practice: PlannerSettings) -> PlannerSettings:
    """Return practice's settings, with no limit looser than its default.

    The address is kept, since it may hold funds on that chain.
    """
    defaults = PlannerSettings()
    limits = {name: getattr(defaults, name) for name in stricter_limits(defaults, practice)}
    onboarding = practice.onboarding.model_copy(update={"suited_to_rc1_at": None})
    return practice.model_copy(update=limits | {"rpc": None, "onboarding": onboarding})
