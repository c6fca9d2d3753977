"""Every limit, and every switch of an outside call, with what makes each one stricter.

A running mesh, a command beside it, a restore and the co-manager's proposals all read these.
"""

from contextlib import suppress
from decimal import Decimal
from typing import Any, Literal, NamedTuple


class Limit(NamedTuple):
    stricter: Literal["lower", "higher", "off", "fewer"] | None
    """The edit that a running mesh obeys at once. With None, every edit waits for a restart."""
    binds_commands: bool = True
    """Whether a command takes the running mesh's value, since agents enforce it."""
    off: object = None
    """The value that switches it off."""
    planner_field: str | None = None
    """The field of the planner's own file that holds while it is unset."""


LIMITS = {
    # Models
    "mesh_daily_budget_usd": Limit("lower"),
    "mesh_daily_budget_tokens": Limit("lower"),
    "mesh_max_output_tokens": Limit("lower"),
    "mesh_max_concurrent_calls": Limit("lower", binds_commands=False),
    "mesh_prices": Limit(None),
    # Research
    "mesh_research": Limit("off", off="off", binds_commands=False),
    "mesh_search": Limit("off", off="keyless"),
    "mesh_web_search_model": Limit(None),
    "searxng_url": Limit("off", binds_commands=False),
    "news_rss_url": Limit("off", binds_commands=False),
    "mesh_formulas": Limit("fewer"),
    # Advice and paper bets
    "mesh_lean_margin": Limit(None),
    "mesh_unproven_margin": Limit(None),
    "mesh_moderate_margin": Limit(None),
    "mesh_strong_margin": Limit(None),
    "mesh_long_shot_price": Limit(None),
    "mesh_proven_markets": Limit(None),
    "mesh_kelly_fraction": Limit("lower"),
    "mesh_max_stake_share": Limit("lower"),
    "mesh_bankroll_usd": Limit("lower"),
    "mesh_max_market_usd": Limit("lower"),
    "mesh_max_event_usd": Limit("lower"),
    "mesh_max_day_usd": Limit("lower"),
    # Stamps, alerts and the monitor
    "mesh_timestamp_urls": Limit("fewer"),
    "mesh_notify_urls": Limit("fewer", binds_commands=False),
    "mesh_webhook_url": Limit("off", binds_commands=False),
    "mesh_digest_at": Limit("off"),
    "mesh_timezone": Limit(None),
    "mesh_view_only": Limit("off", off=True, binds_commands=False),
    # Collider
    "collider_live": Limit("off", off=False),
    "collider_dry_run": Limit("off", off=True),
    "collider_rc1": Limit(None),
    "collider_cluster": Limit("off", binds_commands=False),
    "collider_max_cycles": Limit("lower", binds_commands=False),
    "collider_default_asset": Limit(None),
    "collider_default_amount": Limit("lower", planner_field="amount"),
    "collider_max_throws_per_game": Limit("lower", planner_field="max_throws_per_game"),
    "collider_max_throws_per_session": Limit("lower", planner_field="max_throws_per_session"),
    "collider_min_ms_between_live_throws": Limit(
        "higher", planner_field="min_millis_between_live_throws"
    ),
}
"""By the setting's name."""

PLANNER_CEILINGS = (
    *("stop_loss_usd", "max_throw_usd", "max_single_throw_usd", "max_game_exposure_usd"),
    *("max_throws_per_game", "max_throws_per_session", "target_balance_usd", "target_profit_usd"),
    # These two are not caps, but raising either raises the stakes that are tried.
    *("min_throw_usd", "amount"),
)
"""The fields of the planner's own file that are stricter when lower."""
PLANNER_FLOORS = ("min_millis_between_live_throws", "min_game_stake_usd")
"""Those that are stricter when higher."""
BOOK_CEILINGS = ("bankroll_usd", "max_market_usd", "max_event_usd", "max_day_usd")
"""The paper book's stored limits. While one is unset, the setting `mesh_NAME` holds."""


def stricter_when(*edits: str) -> dict[str, Limit]:
    """Return the limits that one of these edits makes stricter."""
    return {name: limit for name, limit in LIMITS.items() if limit.stricter in edits}


def is_stricter(new: Any, old: Any, *, is_floor: bool = False) -> bool:
    """Return whether one limit allows less than another. None is no limit."""
    if new is None or old is None:
        return new is not None
    # An amount may be written as text. The planner refuses one that is no number.
    with suppress(ArithmeticError):
        return Decimal(new) > Decimal(old) if is_floor else Decimal(new) < Decimal(old)
    return False
