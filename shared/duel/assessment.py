"""What a verdict means for a trade. Code decides this, so that it cannot contradict the numbers."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from decimal import ROUND_FLOOR, Decimal
from typing import Literal, Self

from pydantic import BaseModel

from shared.config.settings import Settings
from shared.duel.model_answers import EventRuling, HeadToHeadRuling, Ruling
from shared.duel.terms import Framing
from shared.markets.costs import complement
from shared.markets.market import Market, Outcome
from shared.money import Amount, Share
from shared.scoring.trust import Bar, Trust

_EVEN, _CENT, _TENTH_OF_A_POINT = Decimal("0.5"), Decimal("0.01"), Decimal("0.001")
FRESH_HOURS = 6
"""A debate that began longer than this before its verdict gives no position."""
PLAY_MONEY_STAKE = "play money gets no size"
"""The `stake_reason` of a proven position in play money, since the bankroll is in dollars."""

Lean = Literal["lean YES", "lean NO", "too close to call"]
Recommendation = Literal["strong YES", "moderate YES", "neutral", "moderate NO", "strong NO"]
_POSITIONS: dict[tuple[bool, bool], Recommendation] = {
    (True, True): "strong YES",
    (False, True): "moderate YES",
    (False, False): "moderate NO",
    (True, False): "strong NO",
}


@dataclass(frozen=True)
class Margins:
    lean: Decimal
    unproven: Decimal
    moderate: Decimal
    strong: Decimal
    long_shot_price: Decimal
    kelly_fraction: Decimal
    most_of_bankroll: Decimal
    bankroll_usd: Decimal
    proven_markets: int = Bar().markets

    @classmethod
    def of(cls, settings: Settings, bankroll_usd: Decimal) -> Self:
        return cls(
            *(settings.mesh_lean_margin, settings.mesh_unproven_margin),
            *(settings.mesh_moderate_margin, settings.mesh_strong_margin),
            *(settings.mesh_long_shot_price, settings.mesh_kelly_fraction),
            *(settings.mesh_max_stake_share, bankroll_usd),
            proven_markets=settings.mesh_proven_markets,
        )

    def share_to_stake(self, edge: Decimal, payable_price: Decimal) -> Decimal:
        """Return the share of the bankroll to stake: a capped fraction of Kelly's."""
        return min(self.kelly_fraction * (edge / (1 - payable_price)), self.most_of_bankroll)


def bar_of(settings: Settings) -> Bar:
    return Bar(settings.mesh_proven_markets)


class Side(BaseModel):
    outcome: str
    probability: Share
    """The final probability: the review's, or else the judges'."""
    price: Share | None
    payable_price: Amount | None
    """The price with the spread and fees."""
    fair_probability: Share | None

    def lead(self, *, proven: bool) -> Decimal | None:
        """Return how far the belief that counts is above what this side costs."""
        if self.payable_price is None or self.price is None:
            return None
        belief = self.fair_probability or Decimal(0) if proven else self.probability
        return belief - self.payable_price


class Contract(BaseModel):
    """One outcome of a whole event: its Yes side, its No side, and what is advised on it alone."""

    yes: Side
    no: Side
    recommended_position: Recommendation
    untradable_reason: str | None


class Assessment(BaseModel):
    yes: Side
    no: Side
    suggested_lean: Lean
    recommended_position: Recommendation
    position_reason: str
    warning: str | None = None
    """What the duel had to do without, as a sentence. Every answer from it opens with this."""
    missing_facts: str = ""
    """What the judge said that it did not know."""
    untradable_reason: str | None = None
    """Why the market could not be traded at the verdict. If set: no position, bet or trust."""
    buy_up_to: Amount | None = None
    """The highest payable price at which the position would still be advised. Once proven."""
    shadow_side: Literal["YES", "NO"] | None = None
    """The side that the shadow book measures an unproven forecaster on, advised or not."""
    weight: float = 0
    """The forecaster's weight in the fair probability."""
    proven: bool
    stake_usd: Amount
    stake_reason: str
    contracts: list[Contract] = []
    """Of a whole event, every outcome that was priced. The fields above are about the best."""

    def lead(self, side: Side) -> Decimal | None:
        return side.lead(proven=self.proven)

    def of(self, outcome: str) -> "Contract | Assessment":
        """Return the figures of one outcome that was priced."""
        same = (e for e in self.contracts if e.yes.outcome.casefold() == outcome.casefold())
        return next(same, self)

    @property
    def has_a_bet(self) -> bool:
        """Whether the paper book or the shadow book should bet on it."""
        return self.buy_up_to is not None or self.shadow_side is not None

    @property
    def best_side(self) -> Side:
        return _best_side(self.yes, self.no, proven=self.proven)


def assess(
    ruling: Ruling,
    framing: Framing,
    market: Market,
    margins: Margins,
    trust: Trust,
    *,
    held_back: str | None = None,
    doubt: str | None = None,
) -> Assessment:
    """Return the lean, the position and the stake that a ruling gives at a market's prices.

    `held_back` is a reason to stay neutral whatever the numbers say.

    `doubt` is one that binds only the unproven. The shadow book measures them in spite of it.
    """
    yes, no = _sides(ruling, framing, market, trust)
    lean = _lean(yes, no, margins.lean)
    is_proven = trust.is_proven
    needed = margins.moderate if is_proven else margins.unproven
    side = {"lean YES": yes, "lean NO": no}.get(lean) or _best_side(yes, no, proven=is_proven)
    edge = side.lead(proven=is_proven) or Decimal(0)
    whose = "the fair probability" if is_proven else "the forecast"
    untradable = framing.why_untradable(market)
    objection = held_back or untradable or _objection(side, edge, needed, whose, margins)
    if not (objection or is_proven):
        objection = doubt or _best_by_chance(edge, framing, market, margins)
    assessment = Assessment(
        yes=yes,
        no=no,
        suggested_lean=lean,
        recommended_position="neutral",
        position_reason=objection or f"{whose} is {in_points(edge)} above {_cost_of(side)}",
        missing_facts=ruling.missing_facts,
        untradable_reason=untradable,
        weight=trust.weight,
        proven=is_proven,
        stake_usd=Decimal(0),
        stake_reason="there is no position" if is_proven else f"unproven: {trust.shortfall}",
    )
    if not (is_proven or held_back or untradable) and edge >= needed and edge > 0:
        assessment.shadow_side = "YES" if side is yes else "NO"
    if objection:
        return assessment
    is_strong = is_proven and edge >= margins.strong
    assessment.recommended_position = _POSITIONS[is_strong, side is yes]
    if is_proven:
        assessment.buy_up_to = (side.payable_price or 0) + edge - needed
    if is_proven and market.play_money:
        assessment.stake_reason = PLAY_MONEY_STAKE
    elif is_proven:
        share = margins.share_to_stake(edge, side.payable_price or Decimal(0))
        assessment.stake_usd = (share * margins.bankroll_usd).quantize(_CENT, ROUND_FLOOR)
        assessment.stake_reason = f"{share:.1%} of a ${margins.bankroll_usd:,.0f} bankroll"
    return assessment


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


def _best_side(yes: Side, no: Side, *, proven: bool) -> Side:
    leads = [(lead, side) for side in (yes, no) if (lead := side.lead(proven=proven)) is not None]
    return max(leads, key=lambda each: each[0])[1] if leads else yes


def _sides(ruling: Ruling, framing: Framing, market: Market, trust: Trust) -> tuple[Side, Side]:
    def side(name: str, probability: Decimal, price: Decimal | None, cost: Decimal | None) -> Side:
        fair = price and Decimal(str(trust.blend(float(price), float(probability))))
        return Side(
            outcome=name,
            probability=probability,
            price=price,
            payable_price=cost,
            fair_probability=fair,
        )

    # By name: a venue may have added or dropped outcomes since the duel began.
    bull = market.named(framing.bull_outcome) or Outcome(name=framing.bull_outcome)
    yes = side(bull.name, Decimal(str(ruling.probability)), bull.price, bull.cost_to_back)
    if not framing.has_a_rival:
        price, cost = complement(bull.price), bull.cost_to_oppose
        return yes, side(framing.bear_outcome, 1 - yes.probability, price, cost)
    bear = market.named(framing.bear_outcome) or Outcome(name=framing.bear_outcome)
    probability = 1 - yes.probability
    if isinstance(ruling, HeadToHeadRuling):
        probability = Decimal(str(ruling.bear_probability))
    return yes, side(bear.name, probability, bear.price, bear.cost_to_back)


def _lean(yes: Side, no: Side, margin: Decimal) -> Lean:
    """Return the side rated further above its price, or above evens with no prices."""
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


def _objection(
    side: Side, edge: Decimal, needed: Decimal, whose: str, margins: Margins
) -> str | None:
    if side.price is None or side.payable_price is None:
        return f"there is no offer to buy {side.outcome} at"
    if edge < needed or edge <= 0:
        return f"{whose} is less than {in_points(needed)} above {_cost_of(side)}"
    if side.price < margins.long_shot_price:
        return f"{side.outcome} is a long shot, under {margins.long_shot_price:.0%}"
    return None


def _best_by_chance(
    edge: Decimal, framing: Framing, market: Market, margins: Margins
) -> str | None:
    """Return an objection to an edge that noise could give the best of an event's contracts.

    The margin grows as the fourth root of the number of independent contracts, and n that are
    tied by a sum or an order count as the root of n. In simulation, noise then passes it about as
    often as it passes a lone contract's. A proven edge has already been shrunk toward the price.
    """
    if (event := framing.event) is None:
        return None
    contenders = {
        each.name
        for each in map(market.named, event.outcomes)
        if each and each.price is not None and not market.why_untradable(each.name)
        if margins.long_shot_price <= each.price <= 1 - margins.long_shot_price
    }
    tied = [event.outcomes] if event.kind == "exclusive" else event.ladders
    independent = len(contenders.difference(*tied)) + sum(
        math.sqrt(len(contenders.intersection(group))) for group in tied
    )
    needed = (margins.unproven * Decimal(independent**0.25)).quantize(_TENTH_OF_A_POINT)
    if independent <= 1 or edge >= needed:
        return None
    return (
        f"the best of {len(contenders)} contracts needs an edge of {in_points(needed)}, "
        "since one often stands out by chance"
    )


def _cost_of(side: Side) -> str:
    return f"the {side.payable_price:.1%} that {side.outcome} costs"


def in_points(share: Decimal) -> str:
    return f"{share * 100:.1f}".removesuffix(".0") + " points"
