"""Which money limits a change of settings would loosen."""

from pydantic.alias_generators import to_camel

from shared.collider.settings import PlannerSettings
from shared.config.limits import PLANNER_CEILINGS, PLANNER_FLOORS

_BY_BOLDNESS = ("defensive", "balanced", "aggressive")


def loosened(old: PlannerSettings, new: PlannerSettings) -> list[str]:
    def is_raised(name: str) -> bool:
        before, after = getattr(old, name), getattr(new, name)
        return before is not None and (after is None or after > before)

    def boldness(settings: PlannerSettings) -> int:
        return _BY_BOLDNESS.index(settings.profile.effective.risk_mode)

    reserved = old.reserve_balance_base if isinstance(old.reserve_balance_base, dict) else ()
    checks = {
        **{name: is_raised(name) for name in PLANNER_CEILINGS},
        **{name: (getattr(new, name) or 0) < (getattr(old, name) or 0) for name in PLANNER_FLOORS},
        "reserve_balance_base": any(
            new.reserve_of(asset) < old.reserve_of(asset) for asset in (old.asset, *reserved)
        ),
        "allowed_assets": bool(set(new.assets_to_stake) - set(old.assets_to_stake)),
        "blocked_assets": bool(set(old.blocked_assets) - set(new.blocked_assets)),
        "keep_assets": bool(set(old.keep_assets) - set(new.keep_assets)),
        "risk_mode": boldness(new) > boldness(old),
    }
    return [to_camel(name) for name, is_looser in checks.items() if is_looser]
