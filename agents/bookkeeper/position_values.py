"""What a position is worth: what it would sell for while open, and then what the venue paid.

Each reading of a market values its positions afresh, so a corrected result corrects the books.
"""

from collections.abc import Sequence
from datetime import datetime
from decimal import ROUND_FLOOR, Decimal

from agents.bookkeeper import pool_shares
from agents.bookkeeper.results import OutcomeIds, outcome_now
from shared.config.venues import is_pool, takes_results_back
from shared.markets.market import Market, Outcome
from shared.markets.payout import Payout
from shared.money import MICRO
from shared.protocol.record import Resolution
from shared.store import paper_bets
from shared.store.database import Transaction
from shared.store.paper_bets import Position, Status

Value = tuple[Decimal, Status]
_STATUSES: dict[Decimal, Status] = {Decimal(0): "lost", Decimal(1): "won"}


async def revalue(tx: Transaction, quote: Market, outcome_ids: OutcomeIds) -> None:
    positions = await paper_bets.positions_in(tx, quote.ref)
    for position in positions:
        if outcome := outcome_of(position, quote, outcome_ids):
            worth, status = value(position, quote, outcome, positions)
            side = contract_side(quote, outcome, position.backs)
            await paper_bets.update(tx, position, worth=worth, status=status, **side)


async def settle_by_hand(tx: Transaction, resolution: Resolution) -> None:
    for position in await paper_bets.positions_in(tx, resolution.market_id):
        if position.status == "open":
            payout = Payout(per_share=None)
            if resolution.winner:
                payout = Payout.of(position.outcome.casefold() == resolution.winner.casefold())
            worth, status = _paid(position, payout)
            await paper_bets.update(tx, position, worth=worth, status=status)


def outcome_of(position: Position, quote: Market, ids: OutcomeIds) -> Outcome | None:
    return outcome_now(quote, ids, position.outcome, datetime.fromisoformat(position.opened_at))


def has_stopped(quote: Market, outcome: Outcome) -> bool:
    return quote.status != "open" or outcome.halt == "closed" or outcome in quote.left_out


def cost_of(outcome: Outcome, backs: bool) -> Decimal | None:
    return outcome.cost_to_back if backs else outcome.cost_to_oppose


def contract_side(quote: Market, outcome: Outcome, backs: bool) -> dict[str, str | bool | None]:
    """Return a bet's contract and side, the same whether named alone or within its event."""
    if outcome.contract:
        return {"contract": outcome.contract, "is_first_side": backs}
    if quote.is_binary:
        return {
            "contract": quote.ref,
            "is_first_side": (outcome.name == quote.outcomes[0].name) == backs,
        }
    return {"contract": None, "is_first_side": None}


def value(position: Position, quote: Market, outcome: Outcome, every: Sequence[Position]) -> Value:
    """Return a position's worth and status. In a pool, `every` other position dilutes it."""
    payout = outcome.payout
    if position.sold_for is not None:
        is_undone = takes_results_back(quote.venue) and payout and payout.result == "void"
        return (position.cost, "void") if is_undone else (position.sold_for, "sold")
    if position.pool_shares:
        return _in_pool(position, position.pool_shares, quote, every)
    if payout:
        return _paid(position, payout)
    if has_stopped(quote, outcome):
        # Nothing can be sold. A result that was taken back leaves no mark but the cost.
        return position.worth if position.status == "open" else position.cost, "open"
    price = selling_price(quote, outcome, position.backs)
    return position.worth if price is None else _rounded(position.payout * price), "open"


def selling_price(quote: Market, outcome: Outcome, backs: bool) -> Decimal | None:
    """Return what one share sells for: 0 if nobody bids, and None if that is unknown."""
    other_side = cost_of(outcome, not backs)
    if other_side is not None:
        return _left_by(other_side)
    # With the fee or the price unread, a missing cost does not show that nobody bids.
    return Decimal(0) if quote.fee_rate is not None and not is_pool(quote.venue) else None


def sale(position: Position, other_side: Decimal) -> Decimal:
    return _rounded(position.payout * _left_by(other_side))


def _left_by(other_side: Decimal) -> Decimal:
    """Return a side's selling price, which is what buying the other side leaves of $1."""
    return max(1 - other_side, Decimal(0))


def _paid(position: Position, payout: Payout) -> Value:
    per_share = (payout if position.backs else payout.opposite).per_share
    if per_share is None:
        return position.cost, "void"
    return _rounded(position.payout * per_share), _STATUSES.get(per_share, "split")


def _in_pool(
    position: Position, held: pool_shares.Shares, quote: Market, every: Sequence[Position]
) -> Value:
    if quote.resolution and quote.resolution not in held:
        return Decimal(0), "lost"
    others = pool_shares.shares_in(quote)
    if others is None or quote.status == "closed":
        return position.worth, position.status
    in_book = [each for each in every if each.book == position.book and each.sold_for is None]
    whole = pool_shares.together(others, *(each.pool_shares or {} for each in in_book))
    if quote.resolution:
        return _rounded(pool_shares.redeemed(whole, held, quote.resolution)), "won"
    if quote.has_ended:
        return _rounded(pool_shares.liquidated(whole, held)), "split"
    return _rounded(pool_shares.sold(whole, held) * (1 - (quote.fee_rate or 0))), "open"


def _rounded(usd: Decimal) -> Decimal:
    """Round down to a micro-dollar, against the trader."""
    return usd.quantize(MICRO, ROUND_FLOOR)
