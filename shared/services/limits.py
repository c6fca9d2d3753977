"""Comparing two sets of settings by the limits in `shared.config.limits`."""

from typing import Any

from pydantic import SecretStr

from mesh.errors import MeshError
from shared.collider.first_settings import stored_or_first
from shared.collider.play_mode import settings_path
from shared.config.home import Home
from shared.config.limits import LIMITS, is_stricter, stricter_when
from shared.config.settings import Settings
from shared.llm.providers import first_choice

_OUTSIDE_CHAINS = ("collider_rpc_url", "collider_rc1")


def tightened(home: Home, current: Settings, wanted: Settings) -> Settings:
    """Return `current`, with each limit that `wanted` lowers and each call that it turns off."""
    changes = lower_limits(home, current, wanted)
    switches = stricter_when("off").items()
    changes |= {name: each.off for name, each in switches if getattr(wanted, name) == each.off}
    for name in stricter_when("fewer"):
        items = getattr(current, name)
        changes[name] = type(items)(each for each in items if each in getattr(wanted, name))
    for name, value in current:
        # Without its token the gateway would let more callers in.
        if isinstance(value, SecretStr) and not getattr(wanted, name) and name != "mesh_token":
            changes[name] = None
    if wanted.mesh_search == "searxng" and current.mesh_search not in ("searxng", "keyless"):
        changes["mesh_search"] = "searxng" if current.searxng_url else "keyless"
    if any(getattr(current, name) and not getattr(wanted, name) for name in _OUTSIDE_CHAINS):
        changes["collider_live"] = False
    result = current.model_copy(
        update={n: v for n, v in changes.items() if v != getattr(current, n)}
    )
    if not (current.mesh_model or current.delphi_duel_model) and (
        (provider := first_choice(current)) != first_choice(result)
    ):
        # Its duels fail for want of the key, and do not pass to another model unsaid.
        return result.model_copy(update={"mesh_model": provider})
    return result


def lower_limits(home: Home, current: Settings, wanted: Settings) -> dict[str, Any]:
    """Return the figures in `wanted` that are stricter than those of `current`."""
    held = dict(with_planner_limits(home, current))
    stricter = {}
    for name, limit in stricter_when("lower", "higher").items():
        new, old = getattr(wanted, name), held[name]
        if is_stricter(new, old, is_floor=limit.stricter == "higher"):
            stricter[name] = new
    return stricter


def with_planner_limits(home: Home, settings: Settings) -> Settings:
    """Return the settings, with each unset limit of the planner's taken from its own file."""
    try:
        planner = stored_or_first(settings_path(home, settings), settings)
    except MeshError:
        return settings  # A planner that cannot read its file stakes nothing.
    fields = {name: each.planner_field for name, each in LIMITS.items() if each.planner_field}
    unset = [name for name in fields if getattr(settings, name) is None]
    return settings.model_copy(update={name: getattr(planner, fields[name]) for name in unset})


def differing(one: Settings, other: Settings) -> list[str]:
    """Return the names of the settings whose values differ."""
    return [name for name, value in one if value != getattr(other, name)]
