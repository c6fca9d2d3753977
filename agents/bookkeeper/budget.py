"""Whether one more call fits in the day's budget. A call counts dollars, or else tokens."""

from decimal import Decimal

from mesh.errors import MeshError
from shared.money import dollars, from_micro_usd
from shared.protocol.budget import BUDGET_BUSY, BUDGET_SPENT
from shared.store.model_calls import Charge, Spend


def fits(worst_case: Charge, spent: Spend, budget_usd: Decimal, budget_tokens: int) -> bool:
    if worst_case.micro_usd is None:
        return spent.unpriced_tokens + worst_case.tokens <= budget_tokens
    return spent.priced_usd + from_micro_usd(worst_case.micro_usd) <= budget_usd


def with_room_for_duels(worst_case: Charge, duels_ahead: int, *, is_research: bool) -> Charge:
    """Return a call's charge plus what the duels under way need in order to finish.

    That is two calls' worth each, or four for duels that begin with research.
    """
    return _times(worst_case, 1 + (4 if is_research else 2) * duels_ahead)


def with_its_debate(search: Charge) -> Charge:
    """Return a search's charge plus room for the debate that it is for."""
    return _times(search, 3)


def _times(charge: Charge, calls: int) -> Charge:
    micro_usd = None if charge.micro_usd is None else charge.micro_usd * calls
    return Charge(charge.tokens * calls, micro_usd, charge.is_price_assumed)


def refusal(
    worst_case: Charge, settled: Spend, budget_usd: Decimal, budget_tokens: int
) -> MeshError:
    """Return the error for a call that does not fit. `settled` leaves out calls in flight."""
    if fits(worst_case, settled, budget_usd, budget_tokens):
        return MeshError("Work under way holds the rest of today's model budget.", BUDGET_BUSY)
    if worst_case.micro_usd is None:
        used = f"{settled.unpriced_tokens:,} of {budget_tokens:,} tokens for unpriced models"
        needed, setting = f"{worst_case.tokens:,}", "MESH_DAILY_BUDGET_TOKENS"
    else:
        used = f"{dollars(settled.priced_usd)} of {dollars(budget_usd)}"
        needed, setting = dollars(from_micro_usd(worst_case.micro_usd)), "MESH_DAILY_BUDGET_USD"
    if worst_case.is_price_assumed:
        needed += ", at an assumed price that MESH_PRICES can correct"
    return MeshError(
        f"Today's model budget has no room ({used} used{settled.assumptions}; "
        f"the next call may take {needed}). "
        f"Wait for midnight UTC, or raise {setting} and restart any running mesh.",
        BUDGET_SPENT,
    )
