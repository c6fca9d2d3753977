"""Spreading a day's budget over the day. A day runs from midnight UTC, as the mesh's cap does."""

from datetime import datetime, timedelta
from decimal import Decimal

from shared.protocol.jobs import AutopilotSpec, DailyBudget
from shared.store import autopilot, model_calls
from shared.store.database import Transaction
from shared.store.model_calls import Spend

DAY = timedelta(days=1)
MOST_EVENTS_A_DAY = 100
"""The cap that paces a model that costs next to nothing."""
_HEADROOM = 2
"""Spare budget, in duels. Each call is reserved at its worst case, above what it uses."""


def midnight_before(moment: datetime) -> datetime:
    return moment.replace(hour=0, minute=0, second=0, microsecond=0)


def share_used(spent: Spend, budget: DailyBudget) -> float:
    parts = ((spent.priced_usd, budget.usd), (Decimal(spent.unpriced_tokens), budget.tokens))
    return max(float(used / limit) if limit else float(used > 0) for used, limit in parts)


def has_room(spent: Spend, budget: DailyBudget, events: int) -> bool:
    """Return whether the budget covers one more event, going by the day's earlier ones."""
    return share_used(spent, budget) * (1 + _HEADROOM / max(events, 1)) <= 1


async def next_turn(
    tx: Transaction, spec: AutopilotSpec, switched_on_at: datetime, at: datetime
) -> datetime:
    """Return when the next event is due: once as much of the day has gone as of its budget.

    So the day's first is due at once, and it makes up for the hours when the machine was off.
    """
    midnight = midnight_before(at)
    today = await model_calls.spent_by_autopilot(tx, midnight)
    events = await autopilot.count_events_since(tx, midnight)
    if events >= MOST_EVENTS_A_DAY or not has_room(today, spec.budget, events):
        return midnight + DAY
    # A start that is dated ahead was made before the clock was put back.
    began = switched_on_at if midnight < switched_on_at <= at else midnight
    # Neither a change of terms nor switching off and on cuts short the last event's wait.
    last = await autopilot.last_picked_at(tx, midnight, began)
    turns = [await _paid_off_at(tx, spec.budget, start) for start in (began, last) if start]
    return min(max(turns), midnight + DAY)


async def _paid_off_at(tx: Transaction, budget: DailyBudget, start: datetime) -> datetime:
    """Return when a budget that flows evenly from `start` covers all that was bought since."""
    used = max(
        share_used(await model_calls.spent_by_autopilot(tx, start), budget),
        await autopilot.count_events_since(tx, start) / MOST_EVENTS_A_DAY,
    )
    return start + used * DAY
