"""What a reading of a market adds to the record, and how soon the next one is due."""

from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta

from shared.config.venues import takes_results_back
from shared.markets.endings import as_held_since
from shared.markets.market import Market, Outcome
from shared.protocol.record import Resolution
from shared.store.followed_markets import Followed

OutcomeIds = Mapping[str, str | None]

_UNREADABLE_AFTER = timedelta(days=60)
_NEAR, _FAR = timedelta(days=2), timedelta(days=30)
_SOMETIMES, _SELDOM = 6, 36


def id_of(outcome: Outcome) -> str | None:
    return outcome.contract or (outcome.books[0] if outcome.books else None)


def ids_of(market: Market, names: Iterable[str]) -> OutcomeIds:
    return {each.name.casefold(): id_of(each) for each in filter(None, map(market.named, names))}


def outcome_now(quote: Market, ids: OutcomeIds, name: str, since: datetime) -> Outcome | None:
    """Return the outcome that had `name` at `since`, even if it has been renamed."""
    outcomes, id = [*quote.outcomes, *quote.left_out], ids.get(name.casefold())
    matches = [each for each in outcomes if id and id_of(each) == id]
    matches += [each for each in outcomes if each.name.casefold() == name.casefold()]
    return as_held_since(quote, matches[0], since) if matches else None


def is_stale(quote: Market, latest: Resolution | None) -> bool:
    """Return whether a paid market reads as open only because a cache gave an old copy."""
    has_paid = latest is not None and latest.result not in ("pending", "unreadable")
    return has_paid and quote.status == "open" and not takes_results_back(quote.venue)


def new_result(
    followed: Followed, named: Mapping[str, datetime], latest: Resolution | None, today: datetime
) -> Resolution | None:
    """Return the entry that brings the record up to date on some outcomes, if it needs one.

    `named` has the time at which each was first forecast or bet on, by its case-folded name.
    """
    quote, closed_seen_at = followed.market, followed.closed_seen_at
    earlier = latest.payouts if latest else {}
    found = {k: outcome_now(quote, followed.outcome_ids, k, since) for k, since in named.items()}
    # A contract that ended long ago may have left its event's listing.
    read = {name: each.payout if each else earlier.get(name) for name, each in found.items()}
    payouts = {name: payout for name, payout in sorted(read.items()) if payout}
    result: str = quote.status if quote.has_ended else "pending"
    is_stuck = closed_seen_at and today - closed_seen_at > _UNREADABLE_AFTER
    # An outcome that cannot be found would be scored as a miss, whatever happened.
    if (result == "pending" and is_stuck) or (result == "resolved" and len(payouts) < len(read)):
        result = "unreadable"
    resolution = Resolution.model_validate(
        {
            "market_id": followed.market_id,
            "result": result,
            "winner": quote.resolution,
            "closed_at": None if result == "pending" else quote.closed_at or closed_seen_at,
            "read_at": today,
            "payouts": payouts,
            "revision": latest.revision + 1 if latest else 0,
        }
    )
    known = latest or Resolution(market_id=followed.market_id, result="pending")
    return resolution if _adds_to(known, resolution) else None


def _adds_to(known: Resolution, read: Resolution) -> bool:
    if (known.result, known.winner) != (read.result, read.winner):
        return True
    if known.result == "resolved" and not known.payouts:
        return False  # Its winner says it all.
    before, after = ({k: v.per_share for k, v in each.payouts.items()} for each in (known, read))
    return before != after


def spacing(followed: Followed, today: datetime) -> int:
    """Return how many polls apart to read a market: 1 near its end, closing or result."""
    moment = followed.ended_seen_at or followed.closed_seen_at or followed.market.closes_at
    if moment is None:
        # A market whose date has just passed has none, and may be about to resolve.
        return 1 if followed.market.favourite.halt in ("over", "proposed") else _SOMETIMES
    distance = abs(today - moment)
    if distance <= _NEAR:
        return 1
    return _SELDOM if followed.ended_seen_at or distance > _FAR else _SOMETIMES
