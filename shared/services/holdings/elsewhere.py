"""What other venues charge for the sides that are held, from the bookkeeper's stored pairs."""

from decimal import Decimal

from shared.markets.matches import Match
from shared.markets.other_prices import MatchSummary, OtherPrice, other_prices
from shared.store.holdings import Holding

_OUTDATED_BY = Decimal("0.02")


def prices_for(held: Holding, matches: list[Match]) -> list[OtherPrice]:
    """Return a side's costs elsewhere, unless its own price has moved since they were read."""
    index, price = int(not held.is_first_side), held.quote.price
    if price is None or held.quote.untradable_reason:
        return []
    current = (
        each
        for each in matches
        if abs((each.market.outcomes[index].price or 0) - price) < _OUTDATED_BY
    )
    return other_prices(current, index, held.side)


def as_listed_elsewhere(held: Holding, matches: list[Match]) -> list[Holding]:
    """Return a holding in a game, at its own price, under each other venue's contract."""
    return [
        held.model_copy(
            update={
                "market": each.other,
                "contract": each.other.ref,
                "is_first_side": held.is_first_side != each.is_opposite,
            }
        )
        for each in matches
        if each.state == "game"
    ]


def proposals_for(held: Holding, matches: list[Match]) -> list[MatchSummary]:
    """Return the pairs that wait for the user, on venues where none is settled."""
    settled = {each.other.venue for each in matches if each.is_sure}
    return [
        MatchSummary.of(each)
        for each in matches
        if each.state == "proposed"
        and each.other.venue not in settled
        and held.market.status == "open"
    ]
