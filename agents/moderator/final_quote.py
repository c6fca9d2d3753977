"""Quotes the market again at the verdict, and assesses the verdict against that price."""

import asyncio
import logging
from contextlib import suppress
from datetime import timedelta

from agents.moderator.quote_batcher import QuoteBatcher
from mesh.errors import MeshError
from shared.clock import now
from shared.config.settings import Settings
from shared.duel.assessment import FRESH_HOURS, Assessment, Margins, assess, bar_of, best_contract
from shared.duel.deliberation import HISTORY, MarketView, Opinion, by_gap
from shared.duel.lineup import BASELINE_LINEUP
from shared.duel.model_answers import Ruling
from shared.duel.terms import Framing
from shared.llm.providers import BASELINE_LABEL
from shared.markets.market import Market
from shared.markets.price_history import Point
from shared.markets.venues import Venues
from shared.record.forecaster_trust import trust_for_advice
from shared.scoring.trust import Trust
from shared.store.database import Transaction
from shared.store.duels import Duel

log = logging.getLogger(__name__)

_QUOTE_S = 8.0
_HISTORY_S, _MOST_HISTORIES = 4.0, 3


async def fresh_quote(venues: Venues | QuoteBatcher, market: Market) -> Market | None:
    try:
        async with asyncio.timeout(_QUOTE_S):
            return await venues.requote(market)
    except (MeshError, TimeoutError) as error:
        log.warning("no fresh quote: %s", str(error) or "the venue was too slow")
        return None


async def view_for_review(
    venues: Venues, duel: Duel, quote: Market | None, blind: Opinion
) -> MarketView | None:
    """Return the reviewer's view, at the live or else opening price. None if it has no price."""
    market = quote if quote and quote.status == "open" and quote.favourite.price else duel.market
    disputed = by_gap(blind.probabilities, market)[:_MOST_HISTORIES]
    if not disputed:
        return None

    async def history(name: str) -> tuple[str, list[Point]]:
        outcome, since = market.outcomes[market.index_of(name)], market.fetched_at - HISTORY
        with suppress(MeshError, TimeoutError):
            return name, await asyncio.wait_for(venues.history(market, outcome, since), _HISTORY_S)
        return name, []

    return MarketView.of(market, duel.framing, dict(await asyncio.gather(*map(history, disputed))))


async def trust_in(tx: Transaction, duel: Duel, settings: Settings) -> Trust:
    """Return the forecaster's current trust. A backtest starts unproven, and fits its own."""
    if duel.mode != "live":
        return Trust(bar=bar_of(settings))
    return await trust_for_advice(tx, duel.forecaster, settings)


def assess_against(
    quote: Market | None, duel: Duel, ruling: Ruling, margins: Margins, trust: Trust
) -> Assessment:
    def assess_one(ruling: Ruling, framing: Framing) -> Assessment:
        framed = duel.model_copy(update={"framing": framing})
        return _assess_contract(quote, framed, ruling, margins, trust)

    return best_contract(ruling, duel.framing, duel.market, assess_one)


def _assess_contract(
    quote: Market | None, duel: Duel, ruling: Ruling, margins: Margins, trust: Trust
) -> Assessment:
    """Assess one contract. With no live price, show the opening one and advise no position."""

    def is_priced(market: Market) -> bool:
        outcome = market.named(duel.framing.bull_outcome)
        return outcome is not None and outcome.price is not None

    market, held_back = duel.market, None
    untradable = duel.framing.why_untradable(quote or duel.market)
    if quote and quote.status != "open":
        held_back = "the market closed during the duel"
    elif quote and (is_priced(quote) or not is_priced(duel.market)):
        market = quote
    else:
        why = untradable or "no fresh price could be read"
        held_back = f"{why}; the price shown is from the start of the duel"
    if now() - duel.started_at > timedelta(hours=FRESH_HOURS):
        held_back = f"the debate began over {FRESH_HOURS} hours ago; run a new one"
    if duel.no_research:
        held_back = "it makes no bet"
    if duel.models == BASELINE_LINEUP:
        held_back = BASELINE_LABEL
    assessment = assess(
        ruling,
        duel.framing,
        market,
        margins,
        trust,
        held_back=held_back,
        doubt=duel.deliberation.doubt,
    )
    return assessment.model_copy(update={"untradable_reason": untradable, "warning": duel.warning})
