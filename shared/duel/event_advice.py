"""The one contract of a whole event that is most worth trading."""

from collections.abc import Callable
from decimal import Decimal

from shared.duel.assessment import Assessment, Contract
from shared.duel.model_answers import EventRuling, Ruling
from shared.duel.terms import Framing
from shared.markets.market import Market


def best_contract(
    ruling: Ruling,
    framing: Framing,
    market: Market,
    assess: Callable[[Ruling, Framing], Assessment],
) -> Assessment:
    """Assess each contract as in a duel of its own, and return the best. `market` is as debated."""
    if not (framing.event and isinstance(ruling, EventRuling)):
        return assess(ruling, framing)
    every = [assess(ruling.on(name), framing.about(name, market)) for name in framing.priced]
    debated = every[framing.priced.index(framing.event.debated)]
    contracts = [Contract.model_validate(each, from_attributes=True) for each in every]
    # Where nothing stands out, the verdict stays about the outcome that was debated.
    return max([debated, *every], key=_rank).model_copy(update={"contracts": contracts})


def _rank(advice: Assessment) -> tuple[bool, bool, bool, Decimal]:
    lead = advice.lead(advice.best_side)
    leans = advice.suggested_lean != "too close to call" and not advice.untradable_reason
    is_advised = advice.recommended_position != "neutral"
    if lead is None or not (leans or is_advised or advice.has_a_bet):
        return False, False, False, Decimal(0)
    return is_advised, advice.has_a_bet, True, lead
