"""What a forecast means for shares that are already held: hold, look, add or sell.

Selling a side is buying the other one, so it must clear the same margins as any position.
"""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from typing import Literal, Protocol

from shared.clock import Moment
from shared.duel.advice import (
    NO_EDGE,
    TENTH_OF_A_CENT,
    TOO_SMALL_A_GAP,
    WORTH_A_LOOK,
    Answer,
    at_up_to,
    belief_in,
    capitalised,
    cents,
    in_plain_words,
    sentences,
    what_to_check,
)
from shared.duel.assessment import PLAY_MONEY_STAKE, Assessment, Margins, Side, in_points
from shared.duel.terms import Framing
from shared.llm.providers import BASELINE_LABEL
from shared.markets.costs import complement
from shared.markets.market import Market
from shared.markets.positions import DUST_SHARES, HeldQuote, side_name
from shared.money import Amount, Share
from shared.scoring.trust import Trust

FORECAST_LASTS = timedelta(days=3)
PRICE_LASTS = timedelta(hours=12)
_CENT = Decimal("0.01")

Action = Literal["hold", "look", "add", "sell"]


class Held(Protocol):
    market_id: str
    outcome: str
    backs: bool
    contract: str | None
    is_first_side: bool | None


class HoldingAdvice(Answer):
    action: Action
    """Where a proven forecaster's would be `add` or `sell`, an unproven one's is `look`."""
    duel_id: str
    forecast_at: Moment
    probability: Share
    """The final probability of the side that is held."""
    is_against: bool
    """Whether that is under the side's price. It is an opinion, whatever the action."""
    remark: str | None = None
    """What the reason adds to its own duel's verdict, which gives the figures and the caution."""
    is_outdated: bool = False
    """The forecast is old, or the price has moved since. Only a new duel can advise."""
    awaits_price: bool = False
    """It is `hold` only because no fresh price has been read."""
    sell_shares: Amount | None = None
    sell_down_to: Amount | None = None
    """The lowest price to sell at, after fees. Sizes and limits are null until proven."""
    add_usd: Amount | None = None
    buy_up_to: Amount | None = None


@dataclass(frozen=True)
class Judged:
    """A duel that has its verdict."""

    duel_id: str
    market: Market
    framing: Framing
    assessment: Assessment
    made_at: datetime
    held_back: str | None
    """Why it may advise no trade, whatever its numbers."""
    is_baseline: bool = False

    def on(self, held: Held) -> tuple[Decimal, Decimal | None] | None:
        """Return a side's probability and price at the verdict, or None if it was not priced."""
        if (found := self._side_of(held)) is None:
            return None
        side, backs = found
        if backs:
            return side.probability, side.price
        return 1 - side.probability, complement(side.price)

    def objection_to(self, held: Held) -> str | None:
        """Return why this duel can advise no trade in a holding, if it cannot."""
        found = self._side_of(held)
        if found and self.assessment.of(found[0].outcome).untradable_reason:
            return "it could not be traded at the verdict; run a new duel"
        return self.held_back

    def _side_of(self, held: Held) -> tuple[Side, bool] | None:
        """Return the outcome that was priced, and whether the holding backs it."""
        advice, market = self.assessment, self.market
        sides = [each.yes for each in advice.contracts] or [advice.yes]
        for side in [*sides, *[advice.no] * self.framing.has_a_rival]:
            outcome = market.named(side.outcome)
            contract = outcome and outcome.contract
            if not contract and market.is_binary and side is advice.yes:
                contract = market.ref
            if contract and contract == held.contract:
                return side, bool(held.is_first_side)
            if (market.ref, side.outcome.casefold()) == (held.market_id, held.outcome.casefold()):
                return side, held.backs
        return None


def advise(
    judged: Judged,
    held: Held,
    shares: Decimal,
    quote: HeldQuote,
    margins: Margins,
    at: datetime,
    *,
    in_all: Decimal,
) -> HoldingAdvice | None:
    """Return the advice on a holding, or None if the duel did not price it or it has paid out.

    `in_all` is the shares of this side in every source, which one advised stake has to cover.
    """
    if quote.paid or (figures := judged.on(held)) is None:
        return None
    probability, price_then = figures
    price, proven = price_then if quote.price is None else quote.price, judged.assessment.proven
    outdated = _outdated(judged, price_then, quote, margins.lean, at)
    obstacle = outdated or quote.untradable_reason or "no fresh price could be read"
    hold = HoldingAdvice(
        action="hold",
        warning=judged.assessment.warning,
        headline="Hold",
        reason=sentences(capitalised(obstacle)),
        remark=sentences(capitalised(obstacle)),
        duel_id=judged.duel_id,
        forecast_at=judged.made_at,
        proven=proven,
        probability=probability,
        is_against=price is not None and probability < price,
        is_outdated=outdated is not None,
    )
    if judged.is_baseline:
        reason = f"Its duel was the {BASELINE_LABEL}, which gives no advice."
        unasked = {"headline": "No model asked", "reason": reason, "remark": None}
        return hold.model_copy(update=unasked | {"is_against": False})
    is_unread = quote.read_at < max(at - PRICE_LASTS, judged.made_at)
    if outdated or quote.untradable_reason:
        return hold
    if is_unread or quote.price is None:
        return hold.model_copy(update={"awaits_price": True})
    belief = probability
    if proven:
        blend = Trust(weight=judged.assessment.weight).blend
        belief = Decimal(str(blend(float(quote.price), float(probability))))
    side = side_name(held.outcome, held.backs)
    case = _Case(side, belief, proven, shares, in_all, quote, margins)
    trade = case.sale() or case.purchase(judged.market.play_money) or case.no_trade()
    if objection := trade.objection or judged.objection_to(held):
        why = sentences(in_plain_words(objection))
        return hold.model_copy(update={"reason": sentences(trade.figures, why), "remark": why})
    if not proven:
        headline = f"{WORTH_A_LOOK}: {'selling' if hold.is_against else 'buying more'}"
        reason = sentences(trade.figures, what_to_check(judged.assessment))
        return hold.model_copy(
            update={"action": "look", "headline": headline, "reason": reason, "remark": None}
        )
    words = {"reason": sentences(trade.figures, trade.remark), "remark": sentences(trade.remark)}
    return HoldingAdvice.model_validate(dict(hold) | trade.order | words)


def _outdated(
    judged: Judged, price_then: Decimal | None, quote: HeldQuote, margin: Decimal, at: datetime
) -> str | None:
    """Return why a forecast is outdated, if it is: its age, or a move in the price since."""
    if quote.bids is None and quote.untradable_reason:
        return None  # No new duel could advise on it either.
    if at - judged.made_at > FORECAST_LASTS:
        return f"the forecast is over {FORECAST_LASTS.days} days old; run a new duel"
    if price_then is None or quote.price is None:
        return None
    if (move := abs(quote.price - price_then)) > margin:
        return f"the price has moved {in_points(move)} since the forecast; run a new duel"
    return None


@dataclass(frozen=True)
class _Trade:
    """The figures for a trade, and either what stands in its way or a proven forecaster's order."""

    figures: str
    objection: str | None = None
    order: dict[str, object] = field(default_factory=dict)
    remark: str | None = None


@dataclass(frozen=True)
class _Case:
    side: str
    belief: Decimal
    proven: bool
    shares: Decimal
    in_all: Decimal
    quote: HeldQuote
    margins: Margins

    @property
    def needed(self) -> Decimal:
        return self.margins.moderate if self.proven else self.margins.unproven

    def _figures(self, price_in_words: str) -> str:
        return f"{belief_in(self.side, self.belief, is_fair=self.proven)}, and {price_in_words}"

    def sale(self) -> _Trade | None:
        floor = self.belief + self.needed
        bids = [
            bid for bid in self.quote.bids or [] if bid.price >= floor and bid.price > self.belief
        ]
        if not bids:
            return None
        figures = self._figures(f"selling brings {cents(bids[0].price)} a share")
        count = sum(bid.shares for bid in bids)
        if 1 - (self.quote.price or 0) < self.margins.long_shot_price:
            return _Trade(figures, "selling it is a bet on a long shot")
        if count < min(self.shares, Decimal(DUST_SHARES)):
            return _Trade(figures, "less than one share is bid for at that price")
        limit = floor.quantize(TENTH_OF_A_CENT, ROUND_CEILING)
        size = f"{count:,.2f}".removesuffix(".00") + (" share" if count == 1 else " shares")
        headline = f"Sell {self.side}: {size} at {cents(limit)} or more"
        order = {"action": "sell", "headline": headline, "sell_shares": count}
        remark = "Nobody bids that much for the rest" if count < self.shares else None
        return _Trade(figures, order=order | {"sell_down_to": limit}, remark=remark)

    def purchase(self, is_play_money: bool) -> _Trade | None:
        cost, price, margins = self.quote.cost_to_add, self.quote.price or Decimal(0), self.margins
        if cost is None or (edge := self.belief - cost) < self.needed or edge <= 0:
            return None
        figures = self._figures(f"buying more costs {cents(cost)} a share")
        if price < margins.long_shot_price:
            return _Trade(figures, "it is a long shot")
        if not self.proven:
            return _Trade(figures)
        limit = (self.belief - self.needed).quantize(TENTH_OF_A_CENT, ROUND_FLOOR)
        order, at_most = {"action": "add", "buy_up_to": limit}, at_up_to(limit)
        if is_play_money:
            order["headline"] = f"Add to {self.side} {at_most}"
            return _Trade(figures, order=order, remark=in_plain_words(PLAY_MONEY_STAKE))
        stake = margins.share_to_stake(edge, cost) * margins.bankroll_usd
        room = (stake - self.in_all * price).quantize(_CENT, ROUND_FLOOR)
        if room < 1:
            return _Trade(figures, f"you already hold the advised ${stake:,.2f}")
        order |= {"headline": f"Add to {self.side}: ${room:,.2f} {at_most}", "add_usd": room}
        return _Trade(figures, order=order)

    def no_trade(self) -> _Trade:
        bids, cost = self.quote.bids, self.quote.cost_to_add
        if cost is not None and self.belief >= (self.quote.price or 0):
            price, gap = f"buying more costs {cents(cost)} a share", self.belief - cost
        elif bids:
            price, gap = (
                f"selling brings {cents(bids[0].price)} a share",
                bids[0].price - self.belief,
            )
        else:
            return _Trade(self._figures("nobody is bidding for it"), "it cannot be sold")
        return _Trade(self._figures(price), TOO_SMALL_A_GAP if gap > 0 else NO_EDGE)
