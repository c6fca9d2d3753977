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


def leaving_room(worst_case: Charge, duels_ahead: int) -> Charge:
    """A duel may begin only if those under way keep two calls' worth each to finish with."""
    calls, micro_usd = 1 + 2 * duels_ahead, worst_case.micro_usd
    return Charge(worst_case.tokens * calls, None if micro_usd is None else micro_usd * calls)


def refusal(
    worst_case: Charge, settled: Spend, budget_usd: Decimal, budget_tokens: int
) -> MeshError:
    """For a call that does not fit. `settled` leaves out the calls that are in flight."""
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
        f"Today's model budget has no room ({used} used; the next call may take {needed}). "
        f"Wait for midnight UTC, or raise {setting} and restart any running mesh.",
        BUDGET_SPENT,
    )
