"""Each holding with what it would sell for, and the latest advice on it."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Literal

from pydantic import BaseModel

from shared.clock import Moment, now
from shared.duel.assessment import FRESH_HOURS, Assessment
from shared.duel.holding_advice import HoldingAdvice, Judged, advise
from shared.duel.lineup import BASELINE_LINEUP
from shared.llm.providers import BASELINE_LABEL
from shared.markets.other_prices import MatchSummary, OtherPrice
from shared.markets.positions import contracts_of
from shared.money import Amount, Share
from shared.record.forecaster_trust import trust_against
from shared.scoring.later_price import LaterPrice
from shared.scoring.trust import Bar
from shared.services.holdings.elsewhere import as_listed_elsewhere, prices_for, proposals_for
from shared.store import duels, holdings, later_prices, matches
from shared.store.database import Transaction
from shared.store.duels import Duel
from shared.store.holdings import Holding, HoldingSource

HoldingStatus = Literal["open", "closed", "won", "lost", "split", "void"]
"""A `closed` one cannot be sold, and has no result yet."""
_OLD_PRICE = timedelta(minutes=30)
_RESULTS: dict[Decimal | None, HoldingStatus] = {
    Decimal(1): "won",
    Decimal(0): "lost",
    None: "void",
}


class HoldingLine(BaseModel):
    """One holding, with its worth and advice. Sums are in dollars, unless it is `play_money`."""

    key: str
    """An id that is the same for as long as this source holds this side."""
    source: str
    market_id: str
    question: str
    url: str | None
    closes_at: Moment | None
    side: str
    """The outcome that is held, or `Not` and the outcome."""
    shares: Amount
    cost: Amount | None
    play_money: bool
    status: HoldingStatus
    price: Share | None
    sell_price: Share | None
    """The average for the shares that are bid for, after fees."""
    unsold_shares: Amount
    """The shares that nobody bids for. They add nothing to its worth."""
    priced_by: str | None
    worth: Amount | None
    """What selling it all would bring; at the last price if it is closed; or what it paid."""
    profit: Amount | None
    priced_at: Moment
    is_price_old: bool
    """It is open, and was last priced over half an hour ago."""
    trouble: str | None
    advice: HoldingAdvice | None
    """Null until a duel has priced it, and once it has paid out."""
    other_prices: list[OtherPrice] = []
    """What the same side costs on other venues. Only the list of holdings gives it."""
    proposed_matches: list[MatchSummary] = []
    """Markets elsewhere that may be the same. They have no price until they are confirmed."""
    running_duel_id: str | None = None
    """A duel on its market that has no verdict yet. Only the list of holdings gives it."""
    day_move: Amount | None = None
    """How far its price has moved in a day, if a mesh has been reading it. Only the report of
    all my markets gives it."""
    is_confirming_move: bool = False
    """Its price has moved, and an alert follows if it stays there. Only that report gives it."""


class HoldingTotals(BaseModel):
    """Totals of the holdings in real money. The profit leaves out those with no known cost."""

    count: int
    worth_usd: float
    profit_usd: float


class HoldingsList(BaseModel):
    holdings: list[HoldingLine]
    """What is to be sold comes first, then to be added to or looked at, then the largest."""
    sources: list[HoldingSource]
    totals: HoldingTotals
    later_prices: list[LaterPrice]
    """Where the price went after the purchases of each account and history file."""

    def is_older_than(self, moment: datetime) -> bool:
        """Return whether any open price or followed account was last read before `moment`."""
        accounts = [each.read_at for each in self.sources if each.account]
        prices = [each.priced_at for each in self.holdings if each.status in ("open", "closed")]
        return min(accounts + prices, default=moment) < moment


async def holdings_report(tx: Transaction, every: list[Holding] | None = None) -> HoldingsList:
    """Return the list of holdings. A caller that has read them all gives them as `every`."""
    every = every or await holdings.every(tx)
    lines = [_line(each, await _latest(tx, each, in_all)) for each, in_all in _with_totals(every)]
    paired = await matches.of_markets(tx, [each.market_id for each in every])
    for (held, in_all), line in zip(_with_totals(every), lines, strict=True):
        if found := paired.get(held.market_id):
            # A game is debated on one venue only, and that verdict serves for both.
            for twin in as_listed_elsewhere(held, found):
                line.advice = line.advice or await _latest(tx, twin, in_all)
            line.other_prices = prices_for(held, found)
            line.proposed_matches = proposals_for(held, found)
    lines.sort(key=_urgency)
    running = await running_by_market(tx) if lines else {}
    for line in lines:
        line.running_duel_id = running.get(line.market_id)
    real = [line for line in lines if not line.play_money]
    return HoldingsList(
        holdings=lines,
        sources=[*(await holdings.sources(tx)).values()],
        later_prices=await later_prices.of_sources(tx),
        totals=HoldingTotals(
            count=len(real),
            worth_usd=float(sum(line.worth or 0 for line in real)),
            profit_usd=float(sum(line.profit or 0 for line in real)),
        ),
    )


async def running_by_market(tx: Transaction) -> dict[str, str]:
    """Return the running live duels' ids, under each id that their markets can be held by."""
    live = (duel for duel in await duels.running(tx) if duel.mode == "live")
    return {market_id: duel.duel_id for duel in live for market_id in contracts_of(duel.market)}


async def held_in(tx: Transaction, duel: Duel, assessment: Assessment) -> list[HoldingLine]:
    """Return what is held in a duel's market, with that duel's advice on it."""
    held = await holdings.in_markets(tx, contracts_of(duel.market))
    if not held or duel.mode != "live":
        return []
    return [
        _line(each, await _advise(tx, duel, assessment, each, in_all))
        for each, in_all in _with_totals(held)
    ]


def judged_by(duel: Duel, assessment: Assessment) -> Judged:
    held_back = None if assessment.proven else duel.deliberation.doubt
    if (duel.ended_at or now()) - duel.started_at > timedelta(hours=FRESH_HOURS):
        held_back = f"its debate took over {FRESH_HOURS} hours"
    if assessment.warning:
        held_back = "such a forecast advises no trade"
    if is_baseline := duel.models == BASELINE_LINEUP:
        held_back = f"this is the {BASELINE_LABEL}"
    return Judged(
        duel.duel_id, duel.market, duel.framing, assessment, duel.started_at, held_back, is_baseline
    )


def _with_totals(every: list[Holding]) -> Iterable[tuple[Holding, Decimal]]:
    """Pair each holding with the shares that all sources hold of its side."""
    totals = defaultdict[tuple[str, str], Decimal](Decimal)
    for each in every:
        totals[each.side_id] += each.shares
    return ((each, totals[each.side_id]) for each in every)


async def _advise(
    tx: Transaction, duel: Duel, assessment: Assessment, held: Holding, in_all: Decimal
) -> HoldingAdvice | None:
    """Advise at today's price, so by today's trust: a forecaster may have lost its proof since."""
    if assessment.proven:
        trust = await trust_against(tx, duel.forecaster, Bar(held.margins.proven_markets))
        assessment = assessment.model_copy(update={"proven": trust.is_proven})
    judged = judged_by(duel, assessment)
    return advise(judged, held, held.shares, held.quote, held.margins, now(), in_all=in_all)


async def _latest(tx: Transaction, held: Holding, in_all: Decimal) -> HoldingAdvice | None:
    """Return the newest advice, unless an earlier one from a proven forecaster still stands."""
    found: list[HoldingAdvice | None] = []
    duel_ids = await holdings.forecasts_on(tx, held.market)
    proven = await holdings.proven_among(tx, duel_ids[1:]) if duel_ids[1:] else set()
    for duel_id in duel_ids:
        if any(found) and duel_id not in proven:
            continue
        duel, (_, assessment) = await duels.get(tx, duel_id), await duels.verdict_of(tx, duel_id)
        if duel and assessment:
            found.append(await _advise(tx, duel, assessment, held, in_all))
    every = list(filter(None, found))
    trusted = (each for each in every if each.proven and not each.is_outdated)
    return next(trusted, next(iter(every), None))


def worth_of(held: Holding) -> Decimal | None:
    """Return what selling it would bring; at the last price if it is closed; or what it paid."""
    quote = held.quote
    if quote.paid:
        return held.cost if quote.paid.per_share is None else held.shares * quote.paid.per_share
    if quote.bids is None and quote.price is not None:
        return held.shares * quote.price
    return quote.proceeds


def _line(held: Holding, advice: HoldingAdvice | None) -> HoldingLine:
    quote, market = held.quote, held.market
    status: HoldingStatus = "closed" if market.status != "open" else "open"
    worth, proceeds = worth_of(held), quote.proceeds
    if quote.paid:
        status = _RESULTS.get(quote.paid.per_share, "split")
    return HoldingLine(
        key=held.id,
        source=held.source,
        market_id=held.market_id,
        question=market.question,
        url=market.url,
        closes_at=market.closes_at,
        side=held.side,
        shares=held.shares,
        cost=held.cost,
        play_money=market.play_money,
        status=status,
        price=quote.price,
        sell_price=proceeds / quote.sellable if proceeds and quote.sellable else None,
        unsold_shares=Decimal(0) if quote.bids is None else held.shares - quote.sellable,
        priced_by=quote.priced_by,
        worth=worth,
        profit=None if worth is None or held.cost is None else worth - held.cost,
        priced_at=quote.read_at,
        is_price_old=status == "open" and now() - quote.read_at > _OLD_PRICE,
        trouble=held.trouble,
        advice=advice,
    )


def _urgency(line: HoldingLine) -> tuple[int, bool, bool, Decimal]:
    rank = ("sell", "add", "look", "hold").index(line.advice.action if line.advice else "hold")
    return rank, line.status != "open", line.play_money, -(line.worth or Decimal(0))
