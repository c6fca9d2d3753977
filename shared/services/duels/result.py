"""How a duel's market ended, and whether its advice won."""

from typing import Literal

from pydantic import BaseModel

from shared.clock import Moment
from shared.duel.advice import has_a_rival
from shared.duel.assessment import Assessment
from shared.protocol.record import Resolution


class MarketResult(BaseModel):
    status: Literal["resolved", "split", "void"]
    in_words: str
    closed_at: Moment | None
    advice_won: bool | None
    """Whether the advised position won. Null with no position, or with no winner."""


def result_of(
    resolution: Resolution | None, outcome: str, assessment: Assessment | None
) -> MarketResult | None:
    """Return the result for the bull's `outcome`, which may come before the rest of its event's."""
    if resolution is None:
        return None
    payout = resolution.payouts.get(outcome.casefold())
    status = payout.result if payout else resolution.result
    if status == "pending" or status == "unreadable":
        return None
    words = {"void": "voided", "split": "ended in a split"}.get(status)
    if resolution.winner:
        words = words or f"resolved to {resolution.winner}"
    answer = "Yes" if _happened(resolution, outcome) else "No"
    return MarketResult(
        status=status,
        in_words=words or f"resolved to {answer} on {outcome}",
        closed_at=(payout and payout.closed_at) or resolution.closed_at,
        advice_won=_won(resolution, assessment) if assessment and status == "resolved" else None,
    )


def _won(resolution: Resolution, assessment: Assessment) -> bool | None:
    position = assessment.recommended_position
    if position == "neutral":
        return None
    if position.endswith("NO") and has_a_rival(assessment):
        return _happened(resolution, assessment.no.outcome)
    happened = _happened(resolution, assessment.yes.outcome)
    return None if happened is None else happened == position.endswith("YES")


def _happened(resolution: Resolution, outcome: str) -> bool | None:
    if payout := resolution.payouts.get(outcome.casefold()):
        return payout.per_share == 1
    return resolution.winner.casefold() == outcome.casefold() if resolution.winner else None
