"""The crypto formula: from the rules and the candles to evidence and a probability."""

import asyncio
import math
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from statistics import fmean

from mesh.errors import MeshError
from shared.duel.terms import Brief
from shared.formulas.crypto import model, rules, sources
from shared.formulas.crypto.model import Candle, Volatility, Walk
from shared.formulas.crypto.rules import BINANCE, CF_BENCHMARKS, Terms
from shared.formulas.crypto.sources import DAY, FIVE_MINUTES, HOUR, MINUTE, Pair, floor
from shared.formulas.feeds import Feeds, or_error
from shared.formulas.formula import (
    Declined,
    Formula,
    FormulaEvidence,
    FormulaResult,
    for_every_outcome,
    in_utc,
)
from shared.specialists.findings import Item

_DOUBT = 0.002
_OTHER_FEED_ERROR = 0.0002
"""How far another feed's price may be from Binance's in dollars. A judgement, not a fit."""
_LEAST_TIME, _MOST_TIME = timedelta(minutes=1), timedelta(days=731)
_TIME_TO_RESOLVE = timedelta(days=2)
"""A market that a touch has settled is taken to be closed within this long."""
_NAMES = {DAY: "daily", HOUR: "hourly", FIVE_MINUTES: "5-minute"}


@dataclass(frozen=True)
class Prices:
    at: datetime
    spot: float
    """The price in the market's terms: USDT, dollars, or multiples of the price to beat."""
    volatility: Volatility
    touched: frozenset[str] = frozenset()


def probabilities(brief: Brief, terms: Terms, prices: Prices) -> dict[str, float]:
    start = max(prices.at, terms.compared_with or prices.at)
    horizon = terms.ends_at - start
    deviation = prices.volatility.over(horizon) * math.sqrt(horizon / model.YEAR)
    error = 0 if terms.source == BINANCE else _OTHER_FEED_ERROR
    waiting = max((terms.opens_at or start) - start, timedelta()) / horizon
    walk = Walk(prices.spot, math.hypot(deviation, error), waiting)
    found = {
        name: 1.0 if name in prices.touched else walk.chance_of(contract)
        for name, contract in terms.contracts.items()
    }
    return for_every_outcome(brief, found, _DOUBT)


async def _answer(brief: Brief, feeds: Feeds, gathered: FormulaEvidence) -> FormulaResult:
    pair = Pair(feeds, rules.coin_in(brief.question) or "")
    try:
        terms = rules.read(brief)
        if not _LEAST_TIME <= terms.ends_at - feeds.at <= _MOST_TIME:
            raise Declined("It forecasts only from one minute to two years ahead.")
    except Declined:
        await or_error(_price_and_volatility(pair, DAY, gathered))
        raise
    size = next((each for each in (DAY, HOUR) if terms.ends_at - feeds.at >= each), FIVE_MINUTES)
    latest, at, volatility = await _price_and_volatility(pair, size, gathered)
    spot, touched = latest.close, frozenset[str]()
    if terms.compared_with:
        spot /= await _price_to_beat(pair, terms, terms.compared_with, gathered) or spot
    elif terms.source != BINANCE:
        spot = await _in_dollars(pair, spot, gathered)
    if terms.touches:
        touched = await _touched(pair, terms, latest, at, gathered)
    found = probabilities(brief, terms, Prices(feeds.at, spot, volatility, touched))
    used = volatility.over(terms.ends_at - feeds.at)
    method = f"A random walk from {_figure(latest.close)}, at {used:.0%} volatility a year."
    return FormulaResult(f"{_reading(terms)} {method}", found, at)


async def _price_and_volatility(
    pair: Pair, size: timedelta, gathered: FormulaEvidence
) -> tuple[Candle, datetime, Volatility]:
    async def implied() -> tuple[float, datetime] | None:
        # It looks 30 days ahead, which says little of the next hours.
        is_useful = size == DAY and pair.coin in sources.WITH_AN_INDEX
        return await sources.implied_volatility(pair.feeds, pair.coin) if is_useful else None

    newest, candles, index = await asyncio.gather(
        or_error(pair.latest()),
        or_error(pair.history(size, model.MOST_CANDLES)),
        or_error(implied()),
    )
    if isinstance(newest, MeshError):
        raise newest
    latest, at = newest
    name = f"{pair.coin}/USDT"
    link = f"https://www.binance.com/en/trade/{pair.coin}_USDT"
    gathered.evidence.append(
        _from_binance(f"{name} was {_figure(latest.close)} at {in_utc(at)}", at, url=link)
    )
    if isinstance(candles, MeshError):
        raise candles
    if isinstance(index, MeshError):
        gathered.missing["Implied volatility"], index = str(index), None
    volatility = model.realised(candles, size, index[0] if index else None)
    if len(candles) < model.FEWEST_CANDLES or not volatility.usual:
        raise Declined(f"{name} has too little history to measure its volatility.")
    gathered.evidence.append(_volatility_item(name, candles, volatility, at))
    if index:
        title = f"Options imply {index[0]:.0%} volatility a year for {pair.coin} over 30 days"
        text = f"The DVOL index at {in_utc(index[1])}."
        gathered.evidence.append(
            Item(title=title, text=text, source="Deribit", published_at=index[1])
        )
    return latest, at, volatility


def _volatility_item(name: str, candles: list[Candle], found: Volatility, at: datetime) -> Item:
    ranges = (
        f"The last {count} ranged from {_figure(min(each.low for each in candles[-count:]))} to "
        f"{_figure(max(each.high for each in candles[-count:]))}, starting at "
        f"{_figure(candles[-count].open)}."
        for count in (7, 30)
    )
    title = f"{name} realised volatility is {found.recent:.0%} a year lately"
    usual = f"Over {len(candles)} {_NAMES[found.candle]} candles it is {found.usual:.0%}."
    return _from_binance(title, at, " ".join([usual, *ranges]))


async def _price_to_beat(
    pair: Pair, terms: Terms, when: datetime, gathered: FormulaEvidence
) -> float | None:
    """Return the price that an up-or-down market starts from, or None before it starts."""
    if when > pair.feeds.at:
        return None
    minute = await pair.minute_before(when)
    price = fmean(minute[1:]) if terms.source == CF_BENCHMARKS else minute.close
    title = f"{pair.coin}/USDT started from {_figure(price)} at {in_utc(when)}"
    gathered.evidence.append(_from_binance(title, minute.opens_at))
    return price


async def _in_dollars(pair: Pair, spot: float, gathered: FormulaEvidence) -> float:
    """Convert a USDT price by way of USDC, which stays closer to a dollar."""
    rate, at = await Pair(pair.feeds, "USDC").latest()
    title = f"In dollars, {pair.coin} was about {_figure(spot / rate.close)}"
    gathered.evidence.append(_from_binance(title, at, f"One USDC cost {rate.close:.4f} USDT."))
    return spot / rate.close


async def _touched(
    pair: Pair, terms: Terms, latest: Candle, at: datetime, gathered: FormulaEvidence
) -> frozenset[str]:
    lately = floor(pair.feeds.at, MINUTE) - _TIME_TO_RESOLVE
    start = terms.opens_at or lately
    if start > latest.opens_at:
        return frozenset()
    candles = [*await pair.since(start), latest]
    low, high = min(each.low for each in candles), max(each.high for each in candles)
    title = f"{pair.coin}/USDT ranged from {_figure(low)} to {_figure(high)} since {in_utc(start)}"
    gathered.evidence.append(_from_binance(title, at))
    touched = set()
    for name, touch in terms.touches.items():
        if first := next(filter(touch.is_in, candles), None):
            reached = f"The price reached {_figure(touch.level)} on {first.opens_at:%Y-%m-%d}"
            if terms.opens_at is None:
                raise Declined(f"{reached}, and the rules do not say if it counted by then.")
            if first.opens_at + DAY < lately:
                raise Declined(f"{reached}, yet the market is open, so it may not have counted.")
            touched.add(name)
    return frozenset(touched)


def _reading(terms: Terms) -> str:
    end = in_utc(terms.ends_at)
    if terms.touches:
        start = in_utc(terms.opens_at) if terms.opens_at else "the market's creation"
        asked = f"touching a level from {start} to {end}"
    elif terms.compared_with:
        asked = f"at {end} against {in_utc(terms.compared_with)}"
    else:
        asked = f"at {end}"
    stand_in = "" if terms.source == BINANCE else ", for which Binance's stands in"
    return f"Read as {terms.coin} {asked}, by the price on {terms.source}{stand_in}."


def _from_binance(title: str, at: datetime, text: str = "", url: str | None = None) -> Item:
    return Item(title=title, text=text, source="Binance", url=url, published_at=at)


def _figure(price: float) -> str:
    return f"{price:,.2f}" if price >= 100 else f"{Decimal(f'{price:.5g}'):f}"


CRYPTO = Formula(
    name="crypto",
    concerns=lambda question: bool(rules.coin_in(question)),
    read=rules.read,
    answer=_answer,
    search="bitcoin price",
    samples={"Binance": sources.sample_candles, "Deribit": sources.sample_index},
)
