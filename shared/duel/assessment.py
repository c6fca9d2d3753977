"""What a verdict means for a trade. Code decides this, so that it cannot contradict the numbers."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from pydantic import BaseModel

from shared.duel.answers import HeadToHeadRuling, Ruling
from shared.duel.terms import Framing
from shared.markets.costs import complement
from shared.markets.market import Market, Outcome
from shared.money import Amount, Share

PROVEN_AFTER_MARKETS = 100
_EVEN = Decimal("0.5")

Lean = Literal["lean YES", "lean NO", "too close to call"]
Position = Literal["strong YES", "moderate YES", "neutral", "moderate NO", "strong NO"]


@dataclass(frozen=True)
class Margins:
    lean: Decimal
    unproven: Decimal
    long_shot_price: Decimal


class Side(BaseModel):
    outcome: str
    probability: Share
    """The judge's."""
    price: Share | None
    payable_price: Amount | None
    """The price with the spread and fees."""
    fair_probability: Share | None


class Assessment(BaseModel):
    yes: Side
    no: Side
    suggested_lean: Lean
    recommended_position: Position
    position_reason: str
    proven: bool
    stake_usd: Amount
    stake_reason: str


def assess(
    ruling: Ruling,
    framing: Framing,
    market: Market,
    margins: Margins,
    *,
    held_back: str | None = None,
) -> Assessment:
    """`held_back` is a reason to stay neutral whatever the numbers say."""
    yes, no = _sides(ruling, framing, market)
    lean = _lean(yes, no, margins.lean)
    favoured = {"lean YES": yes, "lean NO": no}.get(lean)
    is_worth_it, reason = _weigh(favoured or yes, favoured is not None, margins)
    position: Position = "neutral"
    if is_worth_it and not held_back:
        position = "moderate YES" if favoured is yes else "moderate NO"
    return Assessment(
        yes=yes,
        no=no,
        suggested_lean=lean,
        recommended_position=position,
        position_reason=held_back or reason,
        # No forecast is followed to its resolution, so no judge can have earned any trust.
        proven=False,
        stake_usd=Decimal(0),
        stake_reason=f"unproven: 0 of {PROVEN_AFTER_MARKETS} markets resolved",
    )


def _sides(ruling: Ruling, framing: Framing, market: Market) -> tuple[Side, Side]:
    def side(name: str, probability: Decimal, price: Decimal | None, cost: Decimal | None) -> Side:
        # The blend gives an unproven judge no weight, which leaves the price.
        return Side(
            outcome=name,
            probability=probability,
            price=price,
            payable_price=cost,
            fair_probability=price,
        )

    # By name: a venue may have added or dropped outcomes since the duel began.
    bull = market.named(framing.bull_outcome) or Outcome(name=framing.bull_outcome)
    probability = Decimal(str(ruling.probability))
    yes = side(bull.name, probability, bull.price, bull.cost_to_back)
    if framing.mode == "champion":
        price, cost = complement(bull.price), bull.cost_to_oppose
        return yes, side(framing.bear_outcome, 1 - yes.probability, price, cost)
    bear = market.named(framing.bear_outcome) or Outcome(name=framing.bear_outcome)
    if not isinstance(ruling, HeadToHeadRuling):
        return yes, side(bear.name, 1 - yes.probability, bear.price, bear.cost_to_back)
    return yes, side(
        bear.name, Decimal(str(ruling.bear_probability)), bear.price, bear.cost_to_back
    )


def _lean(yes: Side, no: Side, margin: Decimal) -> Lean:
    """The side that the judge rates further above its price, or above evens with no prices."""
    if yes.price is None and no.price is None:
        for_yes = (yes.probability - no.probability) * _EVEN
        for_no = -for_yes
    else:
        for_yes, for_no = (
            Decimal(0) if side.price is None else side.probability - side.price
            for side in (yes, no)
        )
    if max(for_yes, for_no) <= margin or for_yes == for_no:
        return "too close to call"
    return "lean YES" if for_yes > for_no else "lean NO"


def _weigh(side: Side, is_favoured: bool, margins: Margins) -> tuple[bool, str]:
    if side.price is None:
        return False, "there is no price to compare with"
    if not is_favoured:
        return False, f"the judge is not over {_points(margins.lean)} above either side's price"
    if side.payable_price is None:
        return False, f"there is no offer to buy {side.outcome} at"
    if side.price < margins.long_shot_price:
        return False, f"{side.outcome} is a long shot, under {margins.long_shot_price:.0%}"
    edge = side.probability - side.payable_price
    cost = f"the {side.payable_price:.1%} that {side.outcome} costs"
    if edge < margins.unproven:
        return False, f"the judge is less than {_points(margins.unproven)} above {cost}"
    return True, f"the judge is {_points(edge)} above {cost}"


def _points(share: Decimal) -> str:
    return f"{share * 100:.1f}".removesuffix(".0") + " points"
