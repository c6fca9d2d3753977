"""What the same side costs on another venue, after fees, for a person and for the reviewer."""

from collections.abc import Iterable
from datetime import timedelta
from decimal import Decimal
from typing import Literal, Self

from pydantic import BaseModel

from shared.clock import Moment
from shared.config.venues import VENUES
from shared.markets.market import Market, Outcome
from shared.markets.matches import Match, MatchState
from shared.money import Amount, Share, in_cents

_READ_TOGETHER = timedelta(minutes=2)
_SAME_WITHIN = Decimal("0.0005")


class OtherPrice(BaseModel):
    """One side of a market, and the cheapest way to buy the same side on another venue."""

    side: str
    venue: str
    market_id: str
    question: str
    url: str | None
    outcome: str
    """What to buy there."""
    matched_by: Literal["game", "you"]
    price: Share
    cost: Amount
    """For each dollar won, fees included, at the best offer."""
    cost_here: Amount
    cheaper: Literal["here", "there", "neither"]
    crosses: bool
    """Whether one side here and the other there cost under a dollar. It is no sure profit."""
    differences: list[str]
    """How the rules differ, or what is known of that."""
    read_at: Moment
    sentence: str


class MatchSummary(BaseModel):
    """A market, and one on another venue that is or may be the same contract."""

    market_id: str
    other_id: str
    venue_title: str
    question: str
    url: str | None
    """These three are the other market's."""
    state: MatchState
    is_opposite: bool
    sides: str
    """Which outcome pays with which."""
    differences: list[str]
    compared_by: str | None
    """The model that read both sets of rules, if one has."""
    prices: list[OtherPrice]
    """Empty unless the match is sure, and both markets can be traded."""

    @classmethod
    def of(cls, match: Match) -> Self:
        paired = (f"{ours.name} here is {theirs.name} there" for ours, theirs in match.sides)
        names = enumerate(each.name for each in match.market.outcomes)
        return cls(
            **match.model_dump(include={"state", "is_opposite", "compared_by"}),
            market_id=match.market.ref,
            other_id=match.other.ref,
            venue_title=VENUES[match.other.venue].title,
            question=match.other.question,
            url=match.other.url,
            sides=f"{', and '.join(paired)}.",
            differences=_differences(match),
            prices=[each for side in names for each in other_prices([match], *side)],
        )


def other_prices(matches: Iterable[Match], index: int, side: str) -> list[OtherPrice]:
    """Return each other venue's best offer for an outcome, given its contract's matches."""
    by_venue: dict[str, list[Match]] = {}
    for match in filter(_can_be_shown, matches):
        by_venue.setdefault(match.other.venue, []).append(match)
    return [_best(each, index, side) for each in by_venue.values()]


def _can_be_shown(match: Match) -> bool:
    """Return whether the match is sure, and both prices were real at the same time."""
    both: tuple[Market, Market] = (match.market, match.other)
    return (
        match.is_sure
        and abs(match.market.fetched_at - match.other.fetched_at) <= _READ_TOGETHER
        and all(each.tradable and not each.play_money for each in both)
        and all(each.cost_to_back and each.price for pair in match.sides for each in pair)
    )


def _best(matches: list[Match], index: int, side: str) -> OtherPrice:
    match = min(matches, key=lambda each: _cost(each.sides[index][1]))
    ours, theirs = match.sides[index]
    here, there = _cost(ours), _cost(theirs)
    pairs = (_cost(e.sides[i][0]) + _cost(e.sides[1 - i][1]) for e in matches for i in (0, 1))
    both_sides = min(pairs)
    names = VENUES[match.market.venue].title, VENUES[match.other.venue].title
    is_level = abs(here - there) < _SAME_WITHIN
    verdict = "they are level" if is_level else f"{names[there < here]} is cheaper"
    sentence = (
        f"{side} costs {in_cents(there)} after fees on {names[1]}, and {in_cents(here)} on "
        f"{names[0]}: {verdict}."
    )
    if both_sides < 1:
        sentence += (
            f" The prices cross by {in_cents(1 - both_sides)}. That is no sure profit: the two can "
            "settle differently, and an offer can be small or gone."
        )
    return OtherPrice(
        side=side,
        venue=match.other.venue,
        market_id=match.other.ref,
        question=match.other.question,
        url=match.other.url,
        outcome=theirs.name,
        matched_by="game" if match.state == "game" else "you",
        price=theirs.price or Decimal(0),
        cost=there,
        cost_here=here,
        cheaper="neither" if is_level else "there" if there < here else "here",
        crosses=both_sides < 1,
        differences=_differences(match),
        read_at=match.other.fetched_at,
        sentence=sentence,
    )


def _differences(match: Match) -> list[str]:
    """Return how the rules differ, or else how far anybody has looked."""
    if match.differences:
        return match.differences
    if match.state == "game":
        return ["No difference was found on a postponement, a cancellation or a tie."]
    if match.compared_by:
        return ["The model found no difference in the rules."]
    return ["No model has compared the rules; read both."]


def _cost(outcome: Outcome) -> Decimal:
    return outcome.cost_to_back or Decimal(1)
