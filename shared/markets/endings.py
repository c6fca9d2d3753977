"""A market's status and result, worked out from what each of its contracts has paid."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from shared.markets.costs import complement, order_book_cost
from shared.markets.market import NONE_LISTED, Market, Outcome, Status
from shared.markets.payout import Payout


@dataclass(frozen=True)
class MarketState:
    """A market's status and result, with the outcomes that it shows and leaves out."""

    status: Status
    resolution: str | None
    outcomes: list[Outcome]
    left_out: list[Outcome]


def market_state(
    outcomes: Sequence[Outcome], trading: Sequence[bool], *, exclusive: bool = True
) -> MarketState:
    """Return the state of these outcomes. `trading` says whether each one's contract is open."""
    winners = [each.name for each in outcomes if each.payout and each.payout.per_share == 1]
    if winners and exclusive:
        # The rest have lost, whether or not the venue has got round to saying so.
        lost = {"payout": Payout.of(has_won=False)}
        settled = [each if each.payout else each.model_copy(update=lost) for each in outcomes]
        return MarketState("resolved", winners[0], settled, [])
    live = [each for each, is_open in zip(outcomes, trading, strict=True) if is_open]
    if len(live) > 1:
        ended = [each for each, is_open in zip(outcomes, trading, strict=True) if not is_open]
        return MarketState("open", None, live, ended)
    results = {each.payout and each.payout.result for each in outcomes}
    if "resolved" in results and not exclusive:
        results -= {"split", "void"}  # Those are each contract's own affair.
    by_precedence: dict[Status, bool] = {
        "open": bool(live),
        "closed": None in results,
        "split": "split" in results,
        "void": "void" in results,
        "resolved": True,
    }
    status = next(status for status, applies in by_precedence.items() if applies)
    resolution = ("; ".join(winners) or NONE_LISTED) if status == "resolved" else None
    return MarketState(status, resolution, list(outcomes), [])


def as_held_since(market: Market, outcome: Outcome, since: datetime) -> Outcome:
    """Return a catch-all outcome together with those split from it since it was bought.

    Its holders were given shares in each of those.
    """
    later = [each for each in market.outcomes if each.added_at and each.added_at > since]
    if not (outcome.is_catch_all and later):
        return outcome
    parts = [outcome, *(each for each in later if each != outcome)]
    if outcome.payout:
        paid = [each.payout.per_share for each in parts if each.payout]
        return outcome.model_copy(update={"payout": Payout(per_share=_sum_of(paid))})
    price = _sum_of([each.price for each in parts])
    costs = {"cost_to_back": price, "cost_to_oppose": complement(price)}
    return outcome.model_copy(
        update={"price": price} | {name: order_book_cost(cost) for name, cost in costs.items()}
    )


def _sum_of(shares: Sequence[Decimal | None]) -> Decimal | None:
    return None if None in shares else min(sum(filter(None, shares), Decimal(0)), Decimal(1))
